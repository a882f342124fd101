"""Schemathesis sends each documented operation valid and invalid requests. None may get a 500."""

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from reverie.api import openapi
from tests.support.scripted_model import ScriptedModel
from tests.support.talking import Smith

SCHEMA = schemathesis.openapi.from_dict(openapi.document())
OPERATIONS = {each.ok().label: each.ok() for each in SCHEMA.get_all_operations()}


@pytest.fixture
def api(local_host):
    with ScriptedModel() as model:
        local_host.configure(**model.env)
        yield local_host.new_project()
        local_host.settle()


def real_id(api, path):
    """An id that gets a request past the 404, to the code that reads its body."""
    if path.startswith("/v1/smiths"):
        return Smith(api).id
    if path.startswith(("/v1/agents", "/v1/sessions")):
        return api.post(path.partition("/{")[0], name="Coach")["id"]
    return api.write("Sarah works at Zap Corp.")["id"]


@pytest.mark.parametrize("label", OPERATIONS)
def test_no_request_is_a_server_error(api, label):
    operation = OPERATIONS[label]
    known = {"id": real_id(api, operation.path), "projectId": api.project_id, "provider": "openai"}
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

    @settings(max_examples=20, phases=[Phase.generate])
    @given(cases, st.booleans())
    def check(case, is_random):
        if not is_random:
            case.path_parameters |= {name: known[name] for name in known if name in case.path_parameters}
            if isinstance(case.body, dict) and operation.path.startswith("/v1/memory/"):
                case.body.setdefault("userId", "ada")
        credentials = {"Authorization": f"Bearer {api.key}", "CENCORI_API_KEY": api.key}
        reply = case.call(base_url=api.host.url, headers=credentials)
        assert reply.status_code < 500, reply.text
        assert reply.status_code != 401
        if reply.status_code < 400:
            case.validate_response(reply, checks=[schemathesis.checks.response_schema_conformance])

    check()
