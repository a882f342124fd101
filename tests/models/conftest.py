import pytest

from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def provider():
    with ScriptedModel() as server:
        yield server
