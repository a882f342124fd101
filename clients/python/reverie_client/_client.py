"""The two clients. They differ only in their driver."""

from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar

import httpx2

from reverie_client._background import Jobs, Receipts
from reverie_client._chat import Chat, Sessions
from reverie_client._memory import Memories
from reverie_client._plans import Awaiting, Blocking, D, Plan, operation
from reverie_client._service import Service
from reverie_client._smiths import Agents, Smiths, Tokens

Http = TypeVar("Http")


class _Client(Generic[D, Http]):
    def __init__(
        self,
        api_key: str | None = None,
        base_url: str | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60,
        max_retries: int = 2,
        http_client: Http | None = None,
    ) -> None:
        """The key and the URL default to REVERIE_API_KEY and REVERIE_URL.

        `timeout` is the longest silence, in seconds, that an attempt waits through.
        `http_client` is for proxies, certificates and pool sizes, and is closed with this client.
        """
        self._service = service = Service(api_key, base_url, headers, timeout, max_retries)
        self._driver: D = self._drive(http_client)
        self.base_url = service.base_url
        self.memory: Memories[D] = Memories(service, self._driver)
        self.receipts: Receipts[D] = Receipts(service, self._driver)
        self.jobs: Jobs[D] = Jobs(service, self._driver)
        self.chat: Chat[D] = Chat(service, self._driver)
        self.sessions: Sessions[D] = Sessions(service, self._driver)
        self.smiths: Smiths[D] = Smiths(service, self._driver)
        self.agents: Agents[D] = Agents(service, self._driver)
        self.tokens: Tokens[D] = Tokens(service, self._driver)

    @operation
    def request(self, method: str, path: str, fields: Mapping[str, Any] | None = None) -> Plan[Any]:
        """Calls any route, and gives its JSON. `fields` are the body or the query, named as the API does."""
        repeatable = method != "POST" or path.startswith("/v1/memory/")
        return self._service.call(method, path, object, fields, repeatable=repeatable)

    def _drive(self, http: Http | None) -> D:
        raise NotImplementedError


class Reverie(_Client[Blocking, httpx2.Client]):
    """Make one and share it: it keeps connections open, and threads may use it together."""

    def _drive(self, http: httpx2.Client | None) -> Blocking:
        return Blocking(http or httpx2.Client())

    def close(self) -> None:
        self._driver.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncReverie(_Client[Awaiting, httpx2.AsyncClient]):
    """`Reverie`, with `await` before each call and `async for` over pages and streams."""

    def _drive(self, http: httpx2.AsyncClient | None) -> Awaiting:
        return Awaiting(http or httpx2.AsyncClient())

    async def close(self) -> None:
        await self._driver.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
