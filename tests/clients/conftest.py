import inspect
from contextlib import ExitStack

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from msgspec import Struct

from reverie_client import AsyncReverie, Reverie
from tests.support.browser import chromium, page  # noqa: F401
from tests.support.local_service import model, project  # noqa: F401


class Awaited:
    """Lets one blocking test drive the async client: every call is awaited, and every loop is `async for`."""

    def __init__(self, target, portal):
        self._target, self._portal = target, portal

    def __getattr__(self, name):
        return self._wrapped(getattr(self._target, name))

    def __call__(self, *args, **options):
        result = self._target(*args, **options)
        assert inspect.isawaitable(result) or hasattr(result, "__aiter__")
        return self._wrapped(self._portal.call(lambda: result) if inspect.isawaitable(result) else result)

    def __iter__(self):
        items = aiter(self._target)

        async def following():
            return await anext(items, None)

        try:
            yield from iter(lambda: self._portal.call(following), None)
        finally:
            self._portal.call(items.aclose)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._portal.call(self._target.__aexit__)

    def _wrapped(self, value):
        is_ours = type(value).__module__.startswith("reverie_client") and not isinstance(value, Struct)
        return Awaited(value, self._portal) if is_ours or callable(value) else value


class Wire(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """The real network, which does to each of the next calls what `faults` says."""

    def __init__(self):
        self.faults, self.requests = [], []
        self._blocking, self._awaiting = httpx2.HTTPTransport(), httpx2.AsyncHTTPTransport()

    def handle_request(self, request):
        fault = self._before(request)
        if isinstance(fault, httpx2.Response):
            return fault
        response = self._blocking.handle_request(request)
        if fault == "lost reply":
            response.read()
            raise httpx2.ReadError("reset")
        return response

    async def handle_async_request(self, request):
        fault = self._before(request)
        if isinstance(fault, httpx2.Response):
            return fault
        response = await self._awaiting.handle_async_request(request)
        if fault == "lost reply":
            await response.aread()
            raise httpx2.ReadError("reset")
        return response

    def close(self):
        self._blocking.close()

    async def aclose(self):
        await self._awaiting.aclose()

    def _before(self, request):
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        if fault == "refused":
            raise httpx2.ConnectError("refused")
        return fault


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture(params=["blocking", "async"])
def connect(request, wire):
    """Makes a client for an `Api`'s project. A test that takes this runs with both clients."""
    with ExitStack() as stack:

        def make(api, **options):
            options = {"api_key": api.key, "base_url": api.host.url, **options}
            if request.param == "blocking":
                return stack.enter_context(Reverie(http_client=httpx2.Client(transport=wire), **options))
            client = AsyncReverie(http_client=httpx2.AsyncClient(transport=wire), **options)
            return stack.enter_context(Awaited(client, portal))

        portal = stack.enter_context(start_blocking_portal())
        yield make


@pytest.fixture
def client(connect, project):  # noqa: F811
    return connect(project)
