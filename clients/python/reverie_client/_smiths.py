"""`client.smiths`, `client.agents` and `client.tokens`."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar, Unpack

from msgspec import Struct

from reverie_client import options as o
from reverie_client import replies as r
from reverie_client._chat import events
from reverie_client._iterables import Pages, Stream
from reverie_client._plans import D, Plan, operation
from reverie_client._service import Resource, Service, segment

T = TypeVar("T")
Input = str | Sequence[Mapping[str, str]]
"""One user message, or messages with a `role` and `content` each."""


class _Listed(Struct, Generic[T]):
    data: list[T]
    next_cursor: str | None = None


class _Listing(Resource[D]):
    def _pages(self, path: str, reply: type[_Listed[T]], **filters: Any) -> Pages[D, T]:
        def page(cursor: str | None) -> Plan[tuple[Sequence[T], str | None]]:
            listed = yield from self._service.call(
                "GET", path, reply, {**filters, "limit": 100, "cursor": cursor}
            )
            return listed.data, listed.next_cursor

        return Pages(self._driver, page)


class SmithMemory(_Listing[D]):
    @operation
    def get(self, smith_id: str) -> Plan[r.Document]:
        """The smith's working memory: one document about its user."""
        return self._service.call("GET", _smith(smith_id, "/memory"), r.Document)

    @operation
    def replace(self, smith_id: str, content: str) -> Plan[r.Document]:
        return self._service.call("PUT", _smith(smith_id, "/memory"), r.Document, {"content": content})

    @operation
    def recall(
        self, smith_id: str, query: str, *, limit: int | None = None, thread_id: str | None = None
    ) -> Plan[list[r.SmithHit]]:
        """The earlier messages that a run would retrieve, best first."""
        body = {"query": query, "limit": limit, "thread_id": thread_id}
        found = yield from self._service.call(
            "POST", _smith(smith_id, "/memory/recall"), _Listed[r.SmithHit], body
        )
        return found.data

    def observations(self, smith_id: str) -> Pages[D, r.Observation]:
        return self._pages(_smith(smith_id, "/memory/observations"), _Listed[r.Observation])


class Runs(_Listing[D]):
    @operation
    def create(self, smith_id: str, input: Input, **options: Unpack[o.NewRun]) -> Plan[r.Run]:
        body = {**options, "input": _messages(input)}
        return self._service.call("POST", _smith(smith_id, "/runs"), r.Run, body, repeatable=False)

    @operation
    def stream(self, smith_id: str, input: Input, **options: Unpack[o.NewRun]) -> Plan[Stream[r.Event]]:
        body = {**options, "input": _messages(input), "stream": True}
        return events(self._service, _smith(smith_id, "/runs"), body)

    @operation
    def get(self, smith_id: str, run_id: str) -> Plan[r.Run]:
        return self._service.call("GET", _smith(smith_id, f"/runs/{segment(run_id)}"), r.Run)

    def list_all(self, smith_id: str, *, status: str | None = None) -> Pages[D, r.Run]:
        return self._pages(_smith(smith_id, "/runs"), _Listed[r.Run], status=status)


class Smiths(_Listing[D]):
    """A smith is one end user's assistant."""

    def __init__(self, service: Service, driver: D) -> None:
        super().__init__(service, driver)  # type: ignore[arg-type]  # mypy loses D in super()
        self.memory: SmithMemory[D] = SmithMemory(service, driver)
        self.runs: Runs[D] = Runs(service, driver)

    @operation
    def create(self, **options: Unpack[o.NewSmith]) -> Plan[r.Smith]:
        """Gives the existing smith if one has the same `external_id` and agent."""
        return self._service.call("POST", "/v1/smiths", r.Smith, options)

    @operation
    def get(self, smith_id: str) -> Plan[r.Smith]:
        return self._service.call("GET", _smith(smith_id), r.Smith)

    @operation
    def update(self, smith_id: str, **options: Unpack[o.SmithChange]) -> Plan[r.Smith]:
        return self._service.call("PATCH", _smith(smith_id), r.Smith, options)

    @operation
    def delete(self, smith_id: str) -> Plan[None]:
        """Erases the smith and all its memory."""
        return self._service.delete(_smith(smith_id))

    def list_all(self, *, external_id: str | None = None, agent_id: str | None = None) -> Pages[D, r.Smith]:
        return self._pages("/v1/smiths", _Listed[r.Smith], external_id=external_id, agent_id=agent_id)

    def usage(self, smith_id: str) -> Pages[D, r.UsageLine]:
        return self._pages(_smith(smith_id, "/usage"), _Listed[r.UsageLine])

    @operation
    def start_export(self, smith_id: str) -> Plan[r.Started]:
        return self._service.call("POST", _smith(smith_id, "/exports"), r.Started)


class Agents(_Listing[D]):
    """An agent is configuration that smiths share."""

    @operation
    def create(self, *, name: str, **options: Unpack[o.NewAgent]) -> Plan[r.Agent]:
        return self._service.call("POST", "/v1/agents", r.Agent, {**options, "name": name})

    @operation
    def get(self, agent_id: str) -> Plan[r.Agent]:
        return self._service.call("GET", f"/v1/agents/{segment(agent_id)}", r.Agent)

    @operation
    def update(self, agent_id: str, **options: Unpack[o.AgentChange]) -> Plan[r.Agent]:
        return self._service.call("PATCH", f"/v1/agents/{segment(agent_id)}", r.Agent, options)

    @operation
    def delete(self, agent_id: str) -> Plan[None]:
        return self._service.delete(f"/v1/agents/{segment(agent_id)}")

    def list_all(self) -> Pages[D, r.Agent]:
        return self._pages("/v1/agents", _Listed[r.Agent])


class Tokens(Resource[D]):
    @operation
    def create(self, **options: Unpack[o.NewToken]) -> Plan[r.Token]:
        """A credential that lasts a day at most. For a browser, pass `scope="user"` and `user_id`."""
        return self._service.call("POST", "/v1/tenant/tokens", r.Token, options)

    @operation
    def revoke(self, token_id: str) -> Plan[None]:
        return self._service.delete(f"/v1/tenant/tokens/{segment(token_id)}")


def _smith(smith_id: str, rest: str = "") -> str:
    return f"/v1/smiths/{segment(smith_id)}{rest}"


def _messages(input: Input) -> Sequence[Mapping[str, str]]:
    return [{"role": "user", "content": input}] if isinstance(input, str) else input
