"""Lambda and API Gateway for tests: the real handlers, called in this process with AWS's events."""

import asyncio
import base64
import json
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import compile_path

from reverie.api.failures import error_response
from reverie.api.table import FUNCTIONS, all_routes, canonical_path, routes_of
from reverie.aws.environment import STREAMING_FUNCTIONS
from reverie.aws.streaming import streaming_app
from reverie.errors import PayloadTooLarge

FUNCTIONS_FOLDER = Path(__file__).parents[2] / "functions"
PAYLOAD_BYTES = 6 * 1024 * 1024
DOWNLOADS = "/_s3"


class Context:
    def __init__(self, function, seconds=120):
        self.function_name = function
        self.aws_request_id = str(uuid.uuid4())
        self._ends_at = time.monotonic() + seconds

    def get_remaining_time_in_millis(self):
        return int(1000 * (self._ends_at - time.monotonic()))


class Lambdas:
    """As on Lambda, one copy of a handler serves one call at a time, and all that passes is JSON."""

    def __init__(self):
        self._idle = defaultdict(list)

    def invoke(self, function, event, context=None):
        try:
            handler = self._idle[function].pop()
        except IndexError:
            spec = spec_from_file_location("handler", FUNCTIONS_FOLDER / function / "handler.py")
            spec.loader.exec_module(module := module_from_spec(spec))
            handler = module.handler
        try:
            reply = json.dumps(handler(event, context or Context(function)), ensure_ascii=False).encode()
        finally:
            self._idle[function].append(handler)
        assert len(reply) <= PAYLOAD_BYTES, "Lambda refuses a reply of this size"
        return json.loads(reply)


def proxy_event(method, path, *, headers=None, query="", body=b"", domain="api.example.com", stage="live"):
    """What a REST API sends: the path still encoded, the query decoded, and nulls for what is absent."""
    return {
        "resource": path,
        "path": path,
        "httpMethod": method,
        "headers": headers or None,
        "queryStringParameters": dict(parse_qsl(query, keep_blank_values=True)) or None,
        "pathParameters": None,
        "body": base64.b64encode(body).decode() or None,
        "isBase64Encoded": bool(body),
        "requestContext": {"requestId": str(uuid.uuid4()), "domainName": domain, "stage": stage},
    }


class Gateway:
    """An ASGI app. A request that no route matches goes to `admin`. `download` answers for S3's links."""

    def __init__(self, lambdas, download):
        self._lambdas = lambdas
        self._download = download
        owners = {route: function for function in FUNCTIONS for route in routes_of(function)}
        self._routes = [(route.method, compile_path(route.path)[0], owners[route]) for route in all_routes()]
        self._streaming_app = cache(streaming_app)
        self._threads = ThreadPoolExecutor(256, "lambda")

    async def __call__(self, scope, receive, send):
        http, path = Request(scope, receive), scope["raw_path"].decode()
        function, query = self._function(http.method, path), scope["query_string"].decode(errors="replace")
        headers = {name.title(): value for name, value in http.headers.items()} | {
            "X-Forwarded-Proto": "http"
        }
        request = {"headers": headers, "query": query, "domain": headers.get("Host", "")}
        if function in STREAMING_FUNCTIONS:
            context = json.dumps(proxy_event(http.method, path, **request)["requestContext"])
            added = [(b"x-amzn-request-context", context.encode()), (b"x-forwarded-proto", b"http")]
            await self._streaming_app(function)({**scope, "headers": scope["headers"] + added}, receive, send)
            return
        try:
            body = await http.body()
        except ClientDisconnect:
            return
        if path.startswith(DOWNLOADS):
            work = self._download, unquote(path.removeprefix(DOWNLOADS + "/")), dict(parse_qsl(query))
        else:
            work = self._proxy, function, proxy_event(http.method, path, body=body, **request)
        await (await asyncio.wrap_future(self._threads.submit(*work)))(scope, receive, send)

    def _function(self, method, path):
        path = canonical_path(path)
        matching = (owner for verb, pattern, owner in self._routes if verb == method and pattern.match(path))
        return next(matching, "admin")

    def _proxy(self, function, event):
        if len(json.dumps(event, ensure_ascii=False).encode()) > PAYLOAD_BYTES:
            refusal = error_response(PayloadTooLarge("The request body is over 4 MB."))
            return Response(refusal.body, refusal.status, refusal.headers)
        reply = self._lambdas.invoke(function, event)
        body = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else reply["body"]
        headers = {name: ", ".join(values) for name, values in reply["multiValueHeaders"].items()}
        return Response(body, reply["statusCode"], headers)
