import openai
import pytest

from tests.support.scripted_model import ScriptedModel
from tests.support.talking import Smith


@pytest.fixture
def provider(host):
    """The host's model."""
    with ScriptedModel() as server:
        host.configure(**server.env)
        yield server
        host.settle()


@pytest.fixture
def client(api, provider):
    """OpenAI's own client."""
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"{api.host.url}/v1", api_key=api.key, max_retries=0, http_client=http
    ) as made:
        yield made


@pytest.fixture
def smith(api, provider):
    return Smith(api, external_id="ada")
