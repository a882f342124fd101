"""`client.memory`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, Unpack

from reverie_client import options as o
from reverie_client import replies as r
from reverie_client._iterables import Pages
from reverie_client._plans import D, Plan, checking_keywords, operation
from reverie_client._service import Resource, camel, segment

T = TypeVar("T")


class Memories(Resource[D]):
    @operation
    def recall(self, user_id: str | None, query: str, **options: Unpack[o.Recall]) -> Plan[str]:
        """What is known that bears on `query`, as a block for a system message. Empty if nothing does."""
        found = yield from self._post("recall", r.Found, {**options, "user_id": user_id, "query": query})
        return found.context

    @operation
    def remember(self, user_id: str | None, **options: Unpack[o.Remember]) -> Plan[r.Remembered]:
        """Extracts the durable facts of one exchange, given as `user` and `assistant`, and stores them."""
        return self._post("remember", r.Remembered, {**options, "user_id": user_id})

    @operation
    def remember_later(self, user_id: str | None, **options: Unpack[o.Remember]) -> Plan[r.Queued]:
        """As `remember`, but returns once the exchange is queued. `receipts.wait` gives the outcome."""
        return self._post("remember", r.Queued, {**options, "user_id": user_id, "async": True})

    @operation
    def search_user(self, **options: Unpack[o.Search]) -> Plan[r.Found]:
        """The hits for `query`, best first, with the block that `recall` would give."""
        return self._post("recall", r.Found, options)

    search = search_user

    @operation
    def write(self, **options: Unpack[o.Write]) -> Plan[r.Written]:
        """Stores `content` as one fact, with no extraction."""
        return self._post("write", r.Written, options)

    @operation
    def write_batch(
        self, *, memories: Sequence[o.NewFact], **options: Unpack[o.Storing]
    ) -> Plan[r.WrittenBatch]:
        """Stores up to 50 facts, all or none."""
        return self._post("write/batch", r.WrittenBatch, {**options, "memories": memories})

    @operation
    def write_messages(
        self, *, messages: Sequence[o.NewMessage], **options: Unpack[o.WriteMessages]
    ) -> Plan[r.KeptMessages]:
        """Keeps up to 50 messages for recall, with no extraction."""
        return self._post("messages", r.KeptMessages, {**options, "messages": messages})

    @operation
    def list(self, **options: Unpack[o.List]) -> Plan[r.MemoryPage]:
        """One page of current facts, newest first."""
        return self._get("list", r.MemoryPage, options)

    @checking_keywords
    def list_all(self, **options: Unpack[o.List]) -> Pages[D, r.Memory]:
        """Every current fact, newest first. `limit` is the size of a page."""

        def page(cursor: str | None) -> Plan[tuple[Sequence[r.Memory], str | None]]:
            fields = {"limit": 100, **options, "cursor": cursor or options.get("cursor")}
            reply = yield from self._get("list", r.MemoryPage, fields)
            return reply.memories, reply.next_cursor

        return Pages(self._driver, page)

    @operation
    def fetch(self, id: str) -> Plan[r.Memory]:
        return self._service.call("GET", _path_of(id), r.Memory)

    @operation
    def history(self, id: str) -> Plan[r.History]:
        """A fact's earlier and later versions, oldest first."""
        return self._service.call("GET", f"{_path_of(id)}/history", r.History)

    @operation
    def forget(self, id: str) -> Plan[None]:
        """Erases one memory, with the versions that it superseded."""
        return self._service.delete(_path_of(id))

    @operation
    def forget_by_filter(self, **options: Unpack[o.Forget]) -> Plan[r.Forgotten]:
        """Erases what matches every filter, or with none the whole scope. A filter of None is refused."""
        return self._post("forget", r.Forgotten, options)

    @operation
    def forget_suggestions(self, **options: Unpack[o.Suggestions]) -> Plan[r.Suggestions]:
        """Weak, long unused facts. Deletes nothing."""
        return self._get("forget-suggestions", r.Suggestions, options)

    @operation
    def remember_graph(self, **options: Unpack[o.RememberGraph]) -> Plan[r.GraphWritten]:
        """Stores the entities and relations in a text, and none of the text."""
        return self._post("graph", r.GraphWritten, options)

    @operation
    def graph(self, **options: Unpack[o.Walk]) -> Plan[r.Graph]:
        """Walks outward from `entity`."""
        return self._get("graph", r.Graph, options)

    @operation
    def entities(self, **options: Unpack[o.Entities]) -> Plan[r.Entities]:
        """Most mentioned first."""
        return self._get("entities", r.Entities, options)

    @operation
    def export(self, **options: Unpack[o.Paged]) -> Plan[r.ExportPage]:
        """One page of everything in a scope, oldest first."""
        return self._post("export", r.ExportPage, options)

    @checking_keywords
    def export_pages(self, **options: Unpack[o.Limited]) -> Pages[D, r.ExportPage]:
        def page(cursor: str | None) -> Plan[tuple[Sequence[r.ExportPage], str | None]]:
            reply = yield from self._post("export", r.ExportPage, {**options, "cursor": cursor})
            return [reply], reply.next_cursor

        return Pages(self._driver, page)

    @operation
    def start_export(self, **options: Unpack[o.StartExport]) -> Plan[r.Started]:
        """Exports a scope, or with `all=True` the project, to a file. `jobs.download` reads it."""
        return self._post("exports", r.Started, options)

    @operation
    def import_records(self, records: Sequence[Mapping[str, Any]]) -> Plan[r.Imported]:
        """Imports up to 200 lines of an export. A record that was imported before is skipped."""
        return self._service.call("POST", "/v1/memory/import", r.Imported, {"records": records})

    @operation
    def export_person(self, user_id: str, **options: Unpack[o.Once]) -> Plan[r.Started]:
        """Exports all that one person wrote, in every scope and smith."""
        return self._post("people/export", r.Started, {**options, "user_id": user_id})

    @operation
    def forget_person(self, user_id: str, **options: Unpack[o.Once]) -> Plan[r.Started]:
        """Erases all that one person wrote, in every scope and smith."""
        return self._post("people/forget", r.Started, {**options, "user_id": user_id})

    @operation
    def usage(self) -> Plan[r.Usage]:
        """Stored memories, and this month's operations, against their limits."""
        return self._get("usage", r.Usage, {})

    def _post(self, route: str, reply: type[T], fields: Mapping[str, Any]) -> Plan[T]:
        return self._service.call("POST", f"/v1/memory/{route}", reply, camel(fields))

    def _get(self, route: str, reply: type[T], fields: Mapping[str, Any]) -> Plan[T]:
        return self._service.call("GET", f"/v1/memory/{route}", reply, camel(fields))


def _path_of(id: str) -> str:
    """The prefix keeps an id such as `settings` from naming a route."""
    return "/v1/memory/" + segment("mem_" + id.removeprefix("mem_"))
