"""The server that Lambda Web Adapter calls, for the functions whose replies stream.

Lambda freezes the process when a reply ends, so all work, the log line included, comes before that.
"""

import contextvars
import json
import os
import sys
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial

import uvicorn

from reverie.api.asgi import App
from reverie.api.dispatch import dispatch
from reverie.api.routing import Request, Response, Route
from reverie.api.table import routes_of
from reverie.aws.engine import function_engine
from reverie.aws.environment import STREAMING_PORT
from reverie.aws.observability import InvocationFailed, invoked, log_failure
from reverie.aws.serving import base_url, prepare, report


def streaming_app(function: str) -> App:
    prepare(function)
    return App(function_engine(), routes_of(function), serve=partial(_serve, function))


def _serve(function: str, route: Route | None, request: Request) -> Response:
    if "x-amzn-request-context" not in request.headers:
        return Response()  # The adapter is asking whether the server is up.
    started, gateway = time.perf_counter(), json.loads(request.headers["x-amzn-request-context"])
    request = replace(request, base_url=base_url(gateway, request.headers))
    with invoked(function, gateway["requestId"]):
        response = dispatch(function_engine(), route, request, gateway["requestId"])
        finish = partial(report, route, response, started)
        if isinstance(response.body, bytes):
            finish()
            return response
        return replace(response, body=_within(contextvars.copy_context(), response.body, finish))


def _within(context: contextvars.Context, chunks: Iterator[bytes], finish: partial[None]) -> Iterator[bytes]:
    """Each chunk is made on any thread, and `context` keeps the request's id on what it logs."""
    try:
        while (chunk := context.run(next, chunks, None)) is not None:
            yield chunk
    except Exception as error:
        context.run(log_failure, "Stream failed", error)
        raise InvocationFailed(type(error).__name__) from None
    finally:
        if isinstance(chunks, Generator):
            context.run(chunks.close)
        context.run(finish)


if __name__ == "__main__":
    uvicorn.run(
        streaming_app(sys.argv[1]),
        host="127.0.0.1",
        port=int(os.environ.get("AWS_LWA_PORT", STREAMING_PORT)),
        lifespan="off",
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
        # After a freeze an overdue timer would close the connection just as the adapter uses it again.
        timeout_keep_alive=24 * 3600,
    )
