"""The lines of an export file. Files outlive releases, so a field changes only with `VERSION`."""

from collections.abc import Sequence
from typing import Any, Literal

from typing_extensions import TypedDict

from reverie import clock
from reverie.scope.records import Memory, Use
from reverie.scope.snapshot import Snapshot

FORMAT = "reverie"
VERSION = 1
FRAME_TYPES = ("export", "end")
"""The first and last lines of a file. An import passes over them."""


class MentionLine(TypedDict):
    entity: str
    name: str
    type: str


class RelationLine(TypedDict):
    source: str
    relation: str
    target: str


class ClaimLine(TypedDict):
    slot: str
    value: str
    holds: bool
    announcesChange: bool


class MemoryLine(TypedDict):
    """One memory with all that an import needs to restore it. It names its own scope."""

    type: Literal["memory"]
    id: str
    kind: str
    scope: str
    scopeKey: str | None
    namespace: str | None
    author: str | None
    content: str
    importance: float
    metadata: dict[str, Any]
    tags: dict[str, str]
    key: str | None
    status: Literal["active", "superseded"]
    createdAt: str
    occurredAt: str
    updatedAt: str | None
    expiresAt: str | None
    validTo: str | None
    supersededBy: str | None
    restatedAt: list[str]
    sources: list[str]
    role: str | None
    name: str | None
    threadId: str | None
    accessCount: int
    lastAccessedAt: str | None
    formerIds: list[str]
    claim: ClaimLine | None
    mentions: list[MentionLine]
    relations: list[RelationLine]


def first_line(exported_at: int) -> dict[str, Any]:
    return {"type": "export", "format": FORMAT, "version": VERSION, "exportedAt": clock.to_iso(exported_at)}


def last_line(count: int) -> dict[str, Any]:
    """Shows that the file is whole."""
    return {"type": "end", "count": count}


def memory_lines(scope: Snapshot, memories: Sequence[Memory]) -> list[MemoryLine]:
    uses = scope.uses([memory.seq for memory in memories])
    return [_line(scope, memory, uses.get(memory.seq)) for memory in memories]


def _line(scope: Snapshot, memory: Memory, use: Use | None) -> MemoryLine:
    claim = memory.claim
    return {
        "type": "memory",
        "id": scope.memory_id(memory.seq),
        "kind": memory.kind,
        "scope": scope.head.kind,
        "scopeKey": scope.head.key,
        "namespace": memory.namespace,
        "author": memory.author,
        "content": memory.content,
        "importance": memory.importance,
        "metadata": memory.metadata or {},
        "tags": memory.tags or {},
        "key": memory.key,
        "status": "active" if memory.is_current else "superseded",
        "createdAt": clock.to_iso(memory.created_at),
        "occurredAt": clock.to_iso(memory.occurred_at),
        "updatedAt": _iso(memory.updated_at),
        "expiresAt": _iso(memory.expires_at),
        "validTo": _iso(memory.valid_to),
        "supersededBy": scope.memory_id(memory.superseded_by) if memory.superseded_by else None,
        "restatedAt": [clock.to_iso(instant) for instant in memory.restated_at],
        "sources": [scope.memory_id(seq) for seq in memory.sources],
        "role": memory.role,
        "name": memory.speaker,
        "threadId": memory.thread,
        "accessCount": use.times if use else 0,
        "lastAccessedAt": _iso(use.last_at if use else None),
        "formerIds": list(memory.former_ids),
        "claim": None
        if claim is None
        else {
            "slot": claim.slot,
            "value": claim.value,
            "holds": claim.holds,
            "announcesChange": claim.announces_change,
        },
        "mentions": [{"entity": m.entity, "name": m.name, "type": m.type} for m in memory.mentions],
        "relations": [{"source": e.source, "relation": e.relation, "target": e.target} for e in memory.edges],
    }


def _iso(instant: int | None) -> str | None:
    return None if instant is None else clock.to_iso(instant)
