"""Reading what is stored. These routes are never counted, and work with memory switched off."""

from typing import Annotated, Any, Literal

from pydantic import Field

from reverie.api.addressing import Addressed
from reverie.api.paging import Paged
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Timestamp, clamped
from reverie.memory import browse, strength
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot

route = Router("user")


class ListRequest(Addressed, Paged):
    kind: Literal["fact", "message", "all"] = Field(
        "fact", description="Kept messages are listed on request."
    )


class SuggestionsRequest(Addressed):
    limit: Annotated[int, clamped(1, 100)] = 20
    min_idle_days: Annotated[int, clamped(0, 3650)] = 60


class StoredMemory(CamelReply):
    id: str
    kind: str
    scope: str
    scope_key: str | None
    namespace: str | None
    author: str | None
    content: str
    metadata: dict[str, Any]
    importance: float
    key: str | None
    status: Literal["active", "superseded"]
    access_count: int
    last_accessed_at: Timestamp | None
    expires_at: Timestamp | None
    occurred_at: Timestamp
    valid_to: Timestamp | None
    created_at: Timestamp
    updated_at: Timestamp


class ListReply(CamelReply):
    memories: list[StoredMemory]
    count: int
    next_cursor: str | None


class Version(CamelReply):
    id: str
    content: str
    occurred_at: Timestamp
    valid_to: Timestamp | None
    created_at: Timestamp


class HistoryReply(CamelReply):
    versions: list[Version]


class Suggestion(CamelReply):
    id: str
    content: str
    strength: float
    idle_days: int
    importance: float


class SuggestionsReply(CamelReply):
    suggestions: list[Suggestion]
    count: int
    evaluated: int


@route("GET", "/v1/memory/list")
def list_memories(call: Call, request: ListRequest) -> ListReply:
    """List current facts, newest first."""
    kinds = ["fact", "message"] if request.kind == "all" else [request.kind]
    address = request.address(call.tenant)
    scope, memories = browse.newest(call.tenant, address, kinds, request.after_seq, request.limit + 1)
    page, next_cursor = request.page(memories, lambda memory: memory.seq)
    return ListReply(memories=_described(scope, page), count=len(page), next_cursor=next_cursor)


@route("GET", "/v1/memory/{id}")
def fetch(call: Call) -> StoredMemory:
    """Fetch one memory."""
    scope, memory = browse.fetch(call.tenant, call.param("id"))
    return _described(scope, [memory])[0]


@route("GET", "/v1/memory/{id}/history")
def history(call: Call) -> HistoryReply:
    """List a fact's earlier and later versions, oldest first."""
    scope, memory = browse.fetch(call.tenant, call.param("id"))
    versions = [
        Version(
            id=scope.memory_id(version.seq),
            content=version.content,
            occurred_at=version.occurred_at,
            valid_to=version.valid_to,
            created_at=version.created_at,
        )
        for version in browse.history(scope, memory)
    ]
    return HistoryReply(versions=versions)


@route("GET", "/v1/memory/forget-suggestions")
def forget_suggestions(call: Call, request: SuggestionsRequest) -> SuggestionsReply:
    """List weak, long unused facts, weakest first. Deletes nothing."""
    address = request.address(call.tenant)
    weak, evaluated = strength.suggest_forgetting(call.tenant, address, request.min_idle_days, request.limit)
    suggestions = [
        Suggestion(
            id=address.memory_id(each.seq),
            content=each.memory.content,
            strength=each.strength,
            idle_days=each.idle_days,
            importance=each.memory.importance,
        )
        for each in weak
    ]
    return SuggestionsReply(suggestions=suggestions, count=len(suggestions), evaluated=evaluated)


def _described(scope: Snapshot, memories: list[Memory]) -> list[StoredMemory]:
    uses = scope.uses([memory.seq for memory in memories])
    return [
        StoredMemory(
            id=scope.memory_id(memory.seq),
            kind=memory.kind,
            scope=scope.head.kind,
            scope_key=scope.head.key,
            namespace=memory.namespace,
            author=memory.author,
            content=memory.content,
            metadata=memory.metadata or {},
            importance=memory.importance,
            key=memory.key,
            status="active" if memory.is_current else "superseded",
            access_count=use.times if use else 0,
            last_accessed_at=use.last_at if use else None,
            expires_at=scope.expiry(memory, use),
            occurred_at=memory.occurred_at,
            valid_to=memory.valid_to,
            created_at=memory.created_at,
            updated_at=memory.updated_at or memory.created_at,
        )
        for memory, use in ((memory, uses.get(memory.seq)) for memory in memories)
    ]
