"""Search and recall."""

import time
from typing import Any, Literal

from pydantic import Field

from reverie.api.directives import Searching
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Costed, LongText, Timestamp, cost_of
from reverie.memory import block, recall
from reverie.memory.block import Found, Mode
from reverie.memory.requests import Search

route = Router("user")


class SearchRequest(Searching):
    query: LongText = Field(
        "", description="Required, except in a `session` scope, which then gives its newest."
    )


class RecallRequest(SearchRequest):
    mode: Mode = "inject"


class Hit(CamelReply):
    id: str
    kind: str
    content: str
    score: float
    scope: str
    namespace: str | None
    author: str | None
    importance: float
    created_at: Timestamp
    occurred_at: Timestamp
    source: Literal["vector", "graph", "session"]
    hops: int | None = Field(None, exclude_if=lambda hops: hops is None)
    role: str | None = Field(None, exclude_if=lambda role: role is None)
    name: str | None = Field(None, exclude_if=lambda name: name is None)


class SearchReply(Costed):
    results: list[Hit]
    count: int
    latency_ms: float


class RecallReply(SearchReply):
    context: str = Field(description="The block to put in a system message. Empty when nothing matched.")


@route("POST", "/v1/memory/search")
def search(call: Call, request: SearchRequest) -> SearchReply:
    """Find the memories that bear on a query."""
    return SearchReply(**searched(call, request, request.search(request.query))[1])


@route("POST", "/v1/memory/recall")
def recall_context(call: Call, request: RecallRequest) -> RecallReply:
    """Search, and format the hits as a block for a prompt."""
    found, fields = searched(call, request, request.search(request.query, request.mode))
    return RecallReply(context=block.render(found, request.mode), **fields)


def searched(call: Call, request: SearchRequest, wanted: Search) -> tuple[list[Found], dict[str, Any]]:
    """The hits, and the fields of a `SearchReply`."""
    started = time.perf_counter()
    found, spend = recall.search(call.tenant, request.addresses(call.tenant), wanted)
    latency_ms = round((time.perf_counter() - started) * 1000, 2)
    return found, {
        "results": list(map(_hit, found)),
        "count": len(found),
        "latency_ms": latency_ms,
        **cost_of(spend),
    }


def _hit(found: Found) -> Hit:
    memory = found.memory
    return Hit(
        id=found.id,
        kind=memory.kind,
        content=found.content,
        score=round(found.score, 4),
        scope=found.address.kind,
        namespace=memory.namespace,
        author=memory.author,
        importance=memory.importance,
        created_at=memory.created_at,
        occurred_at=memory.occurred_at,
        source=found.source,
        hops=found.hops,
        role=memory.role,
        name=memory.speaker,
    )
