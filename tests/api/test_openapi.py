import re
from pathlib import Path

import pytest
import schemathesis
from jsonschema import Draft202012Validator

from reverie import errors
from reverie.api import openapi
from reverie.api.table import all_routes, routes_of

DOCUMENT = openapi.document()
OPERATIONS = {
    (method.upper(), path): operation
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}


def assert_conforms(reply, path):
    responses = OPERATIONS[reply.request.method, path]["responses"]
    response = (
        responses[str(reply.status_code)]
        if reply.is_success
        else DOCUMENT["components"]["responses"]["Error"]
    )
    schema = response["content"]["application/json"]["schema"]
    Draft202012Validator({**schema, "components": DOCUMENT["components"]}).validate(reply.json())


def test_the_committed_document_has_not_drifted():
    committed = (Path(__file__).parents[2] / "docs/openapi.json").read_text(encoding="utf-8")
    is_current = committed == openapi.as_text()
    assert is_current, "docs/openapi.json is out of date. Run `make openapi`."


def test_it_is_valid_openapi():
    schemathesis.openapi.from_dict(DOCUMENT).validate()
    ids = [operation["operationId"] for operation in OPERATIONS.values()]
    assert len(set(ids)) == len(ids)
    shapes = [re.sub(r"\{\w+\}", "{}", path) for path in DOCUMENT["paths"]]
    assert len(set(shapes)) == len(shapes)


def test_every_route_but_the_pages_is_described():
    served = {(route.method, route.path) for route in all_routes()}
    assert OPERATIONS.keys() == served - {(route.method, route.path) for route in routes_of("console")}
    assert [key for key, operation in OPERATIONS.items() if not operation["summary"]] == []


def test_every_json_reply_has_a_schema():
    unexplained = [
        key
        for key, operation in OPERATIONS.items()
        for response in operation["responses"].values()
        if response.get("content", {}).get("application/json") == {}
    ]
    assert unexplained == []


def test_every_error_code_is_listed():
    listed = DOCUMENT["components"]["schemas"]["Error"]["properties"]["error"]["properties"]["code"]
    kinds = [kind for kind in vars(errors).values() if isinstance(kind, type) and issubclass(kind, Exception)]
    assert set(re.findall(r"`(\w+)`", listed["description"])) == {kind.code for kind in kinds}


def test_a_query_is_described_field_by_field():
    parameters = {each["name"]: each for each in OPERATIONS["GET", "/v1/memory/graph"]["parameters"]}
    assert parameters["entity"]["required"]
    assert parameters["hops"]["schema"] == {"type": "integer", "default": 2, "x-clamped": [1, 4]}
    assert parameters["userId"]["schema"] == {"type": "string", "minLength": 1, "maxLength": 256}


@pytest.mark.parametrize(
    ("method", "path", "fields"),
    [
        ("POST", "/v1/memory/recall", {"userId": "ada", "query": "Where does Sarah work?"}),
        ("GET", "/v1/memory/list", {"userId": "ada"}),
        ("GET", "/v1/memory/graph", {"userId": "ada", "entity": "Sarah"}),
        ("GET", "/v1/memory/settings", {}),
        ("POST", "/v1/memory/forget", {"userId": "ada"}),
        ("POST", "/v1/memory/forget", {"user": "ada"}),
        ("POST", "/v1/memory/write", {"userId": "ada", "content": "One more than the cap"}),
    ],
)
def test_real_replies_conform(local_host, method, path, fields):
    api = local_host.new_project(max_stored=1)
    api.write("Sarah works at Zap Corp.")
    assert_conforms(api.send(method, path, **{"params" if method == "GET" else "json": fields}), path)


def test_it_is_served_without_a_credential_and_names_its_own_server(host):
    served = host.http.get("/openapi.json").json()
    assert served["paths"] == DOCUMENT["paths"]
    assert host.http.get(served["servers"][0]["url"] + "/health").is_success
