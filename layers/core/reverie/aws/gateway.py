"""The route table behind a Powertools resolver: the handler of each API function."""

import base64
import json
import re
import time
from typing import Any
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler import APIGatewayRestResolver
from aws_lambda_powertools.event_handler import Response as ProxyResponse
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent
from aws_lambda_powertools.utilities.typing import LambdaContext

from reverie.api.dispatch import dispatch
from reverie.api.failures import error_response
from reverie.api.routing import Request, Response, Route
from reverie.api.table import canonical_path, routes_of
from reverie.aws.engine import function_engine
from reverie.aws.observability import Event, Handler, observed
from reverie.aws.serving import base_url, prepare, report
from reverie.errors import PayloadTooLarge

# Lambda returns 6 MiB, counted with the headers and after the body is quoted as a JSON string.
MAX_REPLY_BYTES = 6 * 1024 * 1024 - 16_384
_MOST_BYTES_PER_QUOTED_BYTE = 6


def api_handler(function: str) -> Handler:
    resolver = APIGatewayRestResolver()

    def view(route: Route | None) -> Any:
        return lambda *_unmatched, **params: _serve(route, resolver.current_event, params)

    for route in routes_of(function):
        rule = re.sub(r"\{(\w+)\}", r"<\1>", route.path.replace(".", r"\."))
        resolver.route(rule, route.method)(view(route))
    resolver.not_found(view(None))
    prepare(function)

    def resolve(event: Event, context: LambdaContext) -> Event:
        # The gateway passes a path on as it was typed. Encoded one way, any id fits Powertools' patterns.
        path = "/".join(quote(unquote(segment), safe="") for segment in event["path"].split("/"))
        return resolver.resolve({**event, "path": canonical_path(path)}, context)

    return observed(function, resolve)


def _serve(route: Route | None, event: APIGatewayProxyEvent, params: dict[str, str]) -> ProxyResponse[Any]:
    started = time.perf_counter()
    headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
    body = event.body or ""
    request = Request(
        event.http_method,
        unquote(event.path),
        {name: unquote(value) for name, value in params.items()},
        event.get("queryStringParameters") or {},
        headers,
        base64.b64decode(body) if event.is_base64_encoded else body.encode(errors="surrogatepass"),
        base_url(event["requestContext"], headers),
    )
    response = dispatch(function_engine(), route, request, event["requestContext"].get("requestId"))
    content = _as_text(response)
    if _is_too_large(content):
        refusal = error_response(PayloadTooLarge("The reply is over Lambda's 6 MB. Ask for fewer items."))
        response = Response(refusal.status, refusal.body, response.headers | refusal.headers)
        content = _as_text(response)
    report(route, response, started)
    return ProxyResponse(response.status, body=content, headers=response.headers)


def _as_text(response: Response) -> str | bytes:
    """Powertools sends bytes as base64, which the gateway decodes only for its binary media types."""
    body = response.body if isinstance(response.body, bytes) else b"".join(response.body)
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body


def _is_too_large(content: str | bytes) -> bool:
    if isinstance(content, bytes):
        return len(content) * 4 / 3 > MAX_REPLY_BYTES
    may_be = len(content) * _MOST_BYTES_PER_QUOTED_BYTE > MAX_REPLY_BYTES
    return may_be and len(json.dumps(content, ensure_ascii=False).encode()) > MAX_REPLY_BYTES
