import inspect
from contextlib import ExitStack
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """Mem0 writes a settings folder as it is imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEM0_DIR", str(tmp_path_factory.mktemp("mem0")))
        from mem0 import exceptions
        from mem0.client import main

    return main, exceptions


@pytest.fixture
def errors(package):
    return package[1]


class Awaited:
    """Lets a blocking test drive the async client."""

    def __init__(self, client, portal):
        self._client, self._portal = client, portal

    def __getattr__(self, name):
        member = getattr(self._client, name)
        if not inspect.ismethod(member):
            return member
        return lambda *args, **options: self._portal.call(partial(member, *args, **options))


@pytest.fixture(params=["blocking", "async"])
def connect(request, package, host, monkeypatch):
    """Makes Mem0's own client for a key. A test that takes this runs with both clients on both hosts."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with start_blocking_portal() as portal, ExitStack() as stack:

        def make(key):
            if request.param == "blocking":
                client = package[0].MemoryClient(key, host=host.url)
                stack.callback(client.client.close)
                return client
            client = package[0].AsyncMemoryClient(key, host=host.url)
            stack.callback(portal.call, client.async_client.aclose)
            return Awaited(client, portal)

        yield make


@pytest.fixture
def client(connect, api):
    return connect(api.key)
