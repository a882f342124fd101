"""The gateway's routes and refusals, as synthesised."""

import json
import re

import pytest

from reverie.api.dispatch import CORS_HEADERS
from reverie.api.table import FUNCTIONS, routes_of
from reverie.aws.environment import STREAMING_FUNCTIONS


@pytest.fixture
def document(prod):
    return prod.only("ApiGateway::RestApi")["Body"]


def integration_for(document, method, path):
    """As the gateway chooses: among paths that declare the method, a fixed name beats a parameter."""
    matching = [
        pattern
        for pattern, methods in document["paths"].items()
        if method.lower() in methods
        and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern).replace("{unknown+}", ".+"), path)
    ]
    best = min(matching, key=lambda each: [("+" in part, "{" in part) for part in each.split("/")])
    return document["paths"][best][method.lower()]["x-amazon-apigateway-integration"]


def function_behind(stack, integration):
    target = re.search(r"\$\{(\w+)\.Arn\}", integration["uri"]["Fn::Sub"])[1]
    return stack.referred({"Ref": target})["FunctionName"].removeprefix(f"{stack.stack_name}-")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_route_reaches_the_function_that_serves_it(prod, document, function):
    streams = function in STREAMING_FUNCTIONS
    for route in routes_of(function):
        assert not (streams and route.status == 204), "an empty stream can hang"
        path = re.sub(r"\{\w+\}", "some-id", route.path)
        for alias in [path, f"/api{path}"] if path.startswith("/v1/") else [path]:
            integration = integration_for(document, route.method, alias)
            assert function_behind(prod, integration) == function, alias
            assert integration["timeoutInMillis"] == 1000 * prod.functions[function]["Timeout"]
            assert (integration.get("responseTransferMode") == "STREAM") == streams
            assert integration["uri"]["Fn::Sub"].endswith("/response-streaming-invocations") == streams
            assert function_behind(prod, integration_for(document, "OPTIONS", alias)) == "admin"


@pytest.mark.parametrize(("method", "path"), [("GET", "/"), ("POST", "/v9/nothing"), ("PUT", "/health")])
def test_an_unknown_route_reaches_a_function(prod, document, method, path):
    assert function_behind(prod, integration_for(document, method, path)) == "admin"


def test_the_gateway_may_call_just_the_functions_behind_it(prod):
    permissions = prod.resources("Lambda::Permission").values()
    called = [each["FunctionName"] for each in permissions if each["Principal"] == "apigateway.amazonaws.com"]
    assert sorted(prod.referred(each)["FunctionName"] for each in called) == sorted(
        f"{prod.stack_name}-{name}" for name in FUNCTIONS
    )


def test_the_paths_fit_the_gateway(document):
    paths = [tuple(path.split("/")) for path in document["paths"]]
    resources = {path[:end] for path in paths for end in range(1, len(path) + 1)}
    assert len(resources) <= 300
    parents_of_parameters = [each[:-1] for each in resources if each[-1].startswith("{")]
    assert len(parents_of_parameters) == len(set(parents_of_parameters))
    assert {"/ping", "/sping"}.isdisjoint(document["paths"]), "the gateway reserves them"


def test_the_gateways_own_refusals_have_our_body_and_cors(document):
    refusals = document["x-amazon-apigateway-gateway-responses"]
    for refusal in refusals.values():
        body = json.loads(refusal["responseTemplates"]["application/json"])
        assert body["code"] and body["message"]
        for name, value in CORS_HEADERS.items():
            assert refusal["responseParameters"][f"gatewayresponse.header.{name}"] == f"'{value}'"
    assert {"DEFAULT_4XX", "DEFAULT_5XX"} <= set(refusals)
    assert refusals["MISSING_AUTHENTICATION_TOKEN"]["statusCode"] == "404"
    assert refusals["THROTTLED"]["responseParameters"]["gatewayresponse.header.Retry-After"] == "'1'"


def test_the_endpoint_is_regional_and_throttled(stack):
    assert stack.only("ApiGateway::RestApi")["EndpointConfiguration"]["Types"] == ["REGIONAL"]
    [every_method] = stack.only("ApiGateway::Stage")["MethodSettings"]
    assert 0 < every_method["ThrottlingRateLimit"] <= every_method["ThrottlingBurstLimit"] <= 1250
