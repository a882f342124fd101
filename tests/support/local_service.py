"""Fixtures for tests of programs that call a service: a project on the local host, and a model behind it."""

import pytest

from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def project(local_host):
    """An `Api` for a new project."""
    return local_host.new_project()


@pytest.fixture
def model(local_host):
    with ScriptedModel() as scripted:
        local_host.configure(**scripted.env)
        yield scripted


def service_env(api):
    return {"REVERIE_URL": api.host.url, "REVERIE_API_KEY": api.key, "NO_PROXY": "127.0.0.1"}
