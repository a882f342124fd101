"""Serving one request, the same way on both hosts: authenticate, validate, handle, reply."""

import uuid
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from reverie.api.failures import error_response, invalid, unexpected
from reverie.api.routing import Call, Request, Response, Route
from reverie.engine import Engine
from reverie.errors import BadRequest, Forbidden, MissingApiKey, NotFound, PayloadTooLarge, ReverieError
from reverie.tenancy.tenant import Tenant, authenticate

MAX_BODY_BYTES = 4 * 1024 * 1024

# Credentials travel in headers and never in cookies, so no origin gains anything by being allowed.
CORS_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "X-Request-Id, Retry-After, X-Cencori-Memory-Retrieved, "
    "X-Cencori-Memory-Write, X-Cencori-Memory-Write-Request",
}
PREFLIGHT_HEADERS = {
    **CORS_HEADERS,
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE, OPTIONS",
    "Access-Control-Allow-Headers": "Authorization, CENCORI_API_KEY, Content-Type, IC-Api-Version, "
    "Idempotency-Key, *",
    "Access-Control-Max-Age": "7200",
}


def dispatch(
    engine: Engine, route: Route | None, request: Request, request_id: str | None = None
) -> Response:
    """`route` is None when none matched. Never raises."""
    request_id = request_id or str(uuid.uuid4())
    try:
        response = _serve(engine, route, request, request_id)
    except ReverieError as error:
        response = error_response(error)
    except Exception as error:
        response = error_response(unexpected(error, request_id))
    response.headers |= CORS_HEADERS
    response.headers["X-Request-Id"] = request_id
    return response


def _serve(engine: Engine, route: Route | None, request: Request, request_id: str) -> Response:
    if request.method == "OPTIONS":
        return Response(204, headers=dict(PREFLIGHT_HEADERS))
    if route is None:
        raise NotFound("There is no such route. The reference is at /docs.")
    if len(request.body) > MAX_BODY_BYTES:
        raise PayloadTooLarge("The request body is over 4 MB.")
    tenant = None if "public" in route.access else _admit(engine, route, request, request_id)
    call = Call(engine, request, tenant, request.query if route.reads_query else _json_object(request.body))
    if route.request_model is None:
        reply = route.handler(call)
    else:
        try:
            model = route.request_model.model_validate(call.sent)
        except ValidationError as failure:
            raise invalid(failure) from None
        reply = route.handler(call, model)
    return reply if isinstance(reply, Response) else Response(route.status, to_json(reply, by_alias=True))


def _admit(engine: Engine, route: Route, request: Request, request_id: str) -> Tenant:
    tenant = authenticate(engine, _secret(request.headers), request_id)
    credential = tenant.credential
    if credential.is_restricted and credential.kind not in route.access:
        raise Forbidden(f"A {credential.kind} token cannot use this route.")
    if credential.kind == "smith" and route.permission:
        granted_by = {route.permission, route.permission.partition(":")[0] + ":*"}
        if granted_by.isdisjoint(credential.permissions):
            raise Forbidden(f"This token lacks the permission `{route.permission}`.")
    return tenant


def _secret(headers: Mapping[str, str]) -> str:
    scheme, _, in_authorization = headers.get("authorization", "").strip().partition(" ")
    secret = headers.get("cencori_api_key") or (
        in_authorization if scheme.lower() in ("bearer", "token") else ""
    )
    if not secret.strip():
        raise MissingApiKey("Send the project's key as `Authorization: Bearer <key>`.")
    return secret.strip()


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise PayloadTooLarge("The request body is nested too deeply.") from None
        raise BadRequest(f"The body is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise BadRequest("The body must be a JSON object.")
    return value
