"""The routes as an ASGI application, for the local host and for the functions that stream."""

import asyncio
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import parse_qsl, quote, unquote

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response as HttpResponse
from starlette.responses import StreamingResponse
from starlette.routing import compile_path
from starlette.types import Receive, Scope, Send

from reverie.api.dispatch import MAX_BODY_BYTES, dispatch
from reverie.api.routing import Request, Response, Route
from reverie.api.table import canonical_path
from reverie.engine import Engine

# Handlers block, and one that waits on a model holds its thread for as long as the model takes.
# Threads start only as they are needed.
_THREADS = 2048


class App:
    def __init__(
        self,
        engine: Engine,
        routes: Sequence[Route],
        serve: Callable[[Route | None, Request], Response] | None = None,
    ) -> None:
        """`serve` is for a host that wraps `dispatch`."""
        self._serve = serve or partial(dispatch, engine)
        self._fixed = {(route.method, route.path): route for route in routes if "{" not in route.path}
        self._patterns = [(compile_path(route.path)[0], route) for route in routes if "{" in route.path]
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="request")
        self._relays = ThreadPoolExecutor(_THREADS, thread_name_prefix="stream")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        http = HttpRequest(scope, receive)
        try:
            body = await _read_body(http)
        except ClientDisconnect:
            return
        path, headers = canonical_path(scope["path"]), dict(http.headers.items())
        route, params = self._match(http.method, canonical_path(_encoded_path(scope)))
        query = dict(parse_qsl(scope["query_string"].decode(errors="replace"), keep_blank_values=True))
        request = Request(
            http.method, path, params, query, headers, body, f"{scope['scheme']}://{headers.get('host')}"
        )
        response = await asyncio.wrap_future(self._threads.submit(self._serve, route, request))
        if isinstance(response.body, bytes):
            await HttpResponse(response.body, response.status, response.headers)(scope, receive, send)
        else:
            await self._stream(response.body, response.status, response.headers, scope, receive, send)

    def _match(self, method: str, path: str) -> tuple[Route | None, dict[str, str]]:
        if fixed := self._fixed.get((method, path)):
            return fixed, {}
        for pattern, route in self._patterns:
            if route.method == method and (match := pattern.match(path)):
                return route, {name: unquote(value) for name, value in match.groupdict().items()}
        return None, {}

    async def _stream(
        self,
        chunks: Iterator[bytes],
        status: int,
        headers: dict[str, str],
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        """When the client hangs up the generator is closed, so its `finally` runs before this returns."""
        reading = self._relays.submit(next, chunks, None)

        async def relay() -> AsyncIterator[bytes]:
            nonlocal reading
            while (chunk := await asyncio.shield(asyncio.wrap_future(reading))) is not None:
                yield chunk
                reading = self._relays.submit(next, chunks, None)

        try:
            await StreamingResponse(relay(), status, headers)(scope, receive, send)
        except ClientDisconnect:
            pass
        finally:
            await asyncio.wait([asyncio.wrap_future(reading)])
            if isinstance(chunks, Generator):
                await asyncio.wrap_future(self._relays.submit(chunks.close))


def _encoded_path(scope: Scope) -> str:
    """Each segment encoded the same way, so that a slash inside a parameter does not split it."""
    raw: bytes = scope["raw_path"]
    if b"%" not in raw:
        return raw.decode(errors="replace")
    return "/".join(quote(unquote(segment), safe="") for segment in raw.split(b"/"))


async def _read_body(http: HttpRequest) -> bytes:
    """Stops just past the limit, which is enough for the request to be refused."""
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            break
    return bytes(body)
