"""The gateway as one OpenAPI document. As resources, its routes would pass CloudFormation's limit of 500."""

import json
from collections.abc import Mapping
from typing import Any

from infra.function_specs import FALLBACK_FUNCTION, GATEWAY_SECONDS, STREAM_SECONDS
from reverie import errors
from reverie.api.dispatch import CORS_HEADERS
from reverie.api.failures import error_body
from reverie.api.table import FUNCTIONS, routes_of
from reverie.aws.environment import STREAMING_FUNCTIONS

Json = dict[str, Any]

BINARY_MEDIA_TYPES = ["*/*"]
"""Bodies pass byte for byte both ways. As text, the gateway would replace bytes that are not UTF-8."""

_METHODS = ("get", "head", "post", "put", "patch", "delete", "options")
_REQUEST_ID = "The request id is $context.requestId."
_REFUSALS: dict[str, tuple[int | None, errors.ReverieError]] = {
    "DEFAULT_4XX": (
        None,
        errors.BadRequest("The gateway refused the request ($context.error.responseType)."),
    ),
    "DEFAULT_5XX": (
        None,
        errors.ReverieError(f"The function failed or was over its concurrency. {_REQUEST_ID}"),
    ),
    "MISSING_AUTHENTICATION_TOKEN": (404, errors.NotFound("There is no such route.")),
    "REQUEST_TOO_LARGE": (413, errors.PayloadTooLarge("The request body is over 4 MB.")),
    "THROTTLED": (
        429,
        errors.Throttled("This deployment is over its rate of requests.", retry_after_ms=1000),
    ),
    "WAF_FILTERED": (403, errors.Forbidden("The firewall refused this address.")),
    "INTEGRATION_TIMEOUT": (504, errors.Unavailable(f"The request took too long. {_REQUEST_ID}")),
}


def gateway_document(title: str, logical_ids: Mapping[str, str]) -> Json:
    """`logical_ids` names each API function's resource in the template."""
    return {
        "openapi": "3.0.1",
        "info": {"title": title, "version": "1"},
        "paths": {
            path: {
                method: _operation(path, function, logical_ids[function])
                for method, function in methods.items()
            }
            for path, methods in sorted(functions_by_path().items())
        },
        "x-amazon-apigateway-binary-media-types": BINARY_MEDIA_TYPES,
        "x-amazon-apigateway-gateway-responses": {
            kind: _refusal(status, error) for kind, (status, error) in _REFUSALS.items()
        },
    }


def functions_by_path() -> dict[str, dict[str, str]]:
    """Left to the gateway, an unknown route with a bearer token is refused for its bad AWS signature."""
    paths = {path: dict.fromkeys(_METHODS, FALLBACK_FUNCTION) for path in ("/", "/{unknown+}")}
    for function in FUNCTIONS:
        for route in routes_of(function):
            for path in [route.path, f"/api{route.path}"] if route.path.startswith("/v1/") else [route.path]:
                methods = paths.setdefault(_by_position(path), {"options": FALLBACK_FUNCTION})
                methods[route.method.lower()] = function
    return paths


def _by_position(path: str) -> str:
    """The gateway allows one name for the parameter under each parent. Functions match the path anew."""
    return "/".join(f"{{p{at}}}" if part.startswith("{") else part for at, part in enumerate(path.split("/")))


def _operation(path: str, function: str, logical_id: str) -> Json:
    streams = function in STREAMING_FUNCTIONS
    version, action = (
        ("2021-11-15", "response-streaming-invocations") if streams else ("2015-03-31", "invocations")
    )
    uri = f"arn:${{AWS::Partition}}:apigateway:${{AWS::Region}}:lambda:path/{version}/functions/"
    integration = {
        "type": "aws_proxy",
        "httpMethod": "POST",
        "uri": {"Fn::Sub": f"{uri}${{{logical_id}.Arn}}/{action}"},
        "timeoutInMillis": 1000 * (STREAM_SECONDS if streams else GATEWAY_SECONDS),
        **({"responseTransferMode": "STREAM"} if streams else {}),
    }
    parameters = [
        {"name": part.strip("{+}"), "in": "path", "required": True, "schema": {"type": "string"}}
        for part in path.split("/")
        if part.startswith("{")
    ]
    return {
        **({"parameters": parameters} if parameters else {}),
        "responses": {"200": {"description": "See /docs"}},
        "x-amazon-apigateway-integration": integration,
    }


def _refusal(status: int | None, error: errors.ReverieError) -> Json:
    headers = {name: f"'{value}'" for name, value in CORS_HEADERS.items()} | {
        "X-Request-Id": "context.requestId"
    }
    if error.retry_after_ms:
        headers["Retry-After"] = f"'{error.retry_after_ms // 1000}'"
    return {
        **({"statusCode": str(status)} if status else {}),
        "responseParameters": {f"gatewayresponse.header.{name}": value for name, value in headers.items()},
        "responseTemplates": {"application/json": json.dumps(error_body(error))},
    }
