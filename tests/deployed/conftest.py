import os
import sysconfig

import pytest

from tests.support.assembly import shared_folder, synthesise_trial
from tests.support.cold_functions import cold_functions
from tests.support.host import Api, Host
from tests.support.ministack import emulator
from tests.support.opensearch_server import require_opensearch
from tests.support.processes import run_json
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    if sysconfig.get_platform() != "linux-x86_64":
        pytest.skip("The layers run only on Linux for x86-64.")
    assembly = synthesise_trial(shared_folder(tmp_path_factory, "trial"))
    with ScriptedModel() as model, emulator(tmp_path_factory.mktemp("ministack")) as aws:
        yield aws.deploy(assembly, model)


@pytest.fixture
def api(deployment):
    """A new project, made as the manual says."""
    env = os.environ | deployment.emulator.env
    made = run_json("projects", "create", "shop", "--env", "dev", env=env)
    host = Host(None, deployment.url)
    with host.http:
        yield Api(host, made["project_id"], made["api_key"])


@pytest.fixture
def cold(deployment):
    with cold_functions(deployment, require_opensearch()) as functions:
        yield functions
