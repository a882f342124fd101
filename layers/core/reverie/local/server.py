"""Serving a local engine over HTTP."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from reverie.api.asgi import App
from reverie.api.table import all_routes
from reverie.errors import Unavailable
from reverie.local import files
from reverie.local.engine import LocalEngine
from reverie.memory.warm_up import warm_up


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """The socket, and the URL at which this machine reaches it. Port 0 picks a free one."""
    is_v6 = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if is_v6 else host)
    return listener, f"http://{shown}:{listener.getsockname()[1]}"


def local_app(engine: LocalEngine) -> App:
    return App(engine, [*all_routes(), *files.route.routes])


def ready_app(engine: LocalEngine) -> App:
    """Loads everything that a first request would otherwise wait for."""
    warm_up(engine)
    return local_app(engine)


def http_server(app: ASGIApp) -> uvicorn.Server:
    # There is no access log, since a URL can hold a user's id.
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


@contextmanager
def serving_in_background(app: ASGIApp) -> Iterator[str]:
    """Serves on a free loopback port, and yields its URL."""
    listener, url = listen("127.0.0.1", 0)
    server = http_server(app)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join()
