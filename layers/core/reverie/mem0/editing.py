"""Editing a memory under its own id. The text that it had becomes an earlier version."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from reverie.errors import BadRequest, MemoryNotWritten, NotFound
from reverie.graph import resolution
from reverie.mem0.owners import created_at
from reverie.mem0.reading import fetch_each
from reverie.memory.reconcile import Candidate
from reverie.memory.writer import Draft, Writer
from reverie.safety.screen import is_override
from reverie.scope.change import Change
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy.address import Address
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """What is None stays as it is."""

    memory_id: str
    text: str | None = None
    metadata: dict[str, Any] | None = None
    occurred_at: int | None = None
    expires_at: int | None = None
    clears_expiry: bool = False


def edit(tenant: Tenant, edits: Sequence[Edit], once: Once) -> list[tuple[Snapshot, Memory]]:
    """All are checked first. Then each scope's edits are one commit and one write operation."""
    tenant.require_enabled()
    by_scope: defaultdict[str, list[tuple[Edit, Memory]]] = defaultdict(list)
    scopes = {}
    for each, (scope, memory) in zip(edits, fetch_each(tenant, [e.memory_id for e in edits]), strict=True):
        _require_current(memory)
        if is_override(tenant.redactor.text(each.text or memory.content)):
            raise MemoryNotWritten(
                "The text reads as an attempt to override instructions. Nothing was changed."
            )
        by_scope[scope.locator].append((each, memory))
        scopes[scope.locator] = scope
    edited = []
    for locator, pairs in by_scope.items():
        head = scopes[locator].head
        address = Address(head.kind, head.key or "", locator)
        drafts = [
            Draft(content=each.text or old.content, kind=old.kind, metadata=each.metadata)
            for each, old in pairs
        ]
        editor = _Editor(tenant, address, once.part(locator), action="update", edits=pairs)
        written = editor.earlier() or editor.store(drafts)
        edited += [(scopes[locator], memory) for memory in written.memories if memory]
    return edited


def _require_current(memory: Memory) -> None:
    if not memory.is_current:
        raise BadRequest("A later memory has superseded this one. Update that one; `history` names it.")


@dataclass(kw_only=True)
class _Editor(Writer):
    edits: list[tuple[Edit, Memory]]

    def _arrange(self, change: Change, candidates: list[Candidate]) -> list[Memory]:
        seqs = [memory.seq for _, memory in self.edits]
        if len(change.scope.living(change.get(seqs))) < len(set(seqs)):
            raise NotFound("There is no memory with that id.")
        resolution.preload(change, [each.fact for each in candidates])
        return [
            _apply(change, change.get([memory.seq])[0], each, candidate)
            for (each, memory), candidate in zip(self.edits, candidates, strict=True)
        ]


def _apply(change: Change, old: Memory, edit: Edit, candidate: Candidate) -> Memory:
    _require_current(old)
    new, now = candidate.memory, change.scope.now
    if edit.text is not None and new.content != old.content:
        _rewrite(change, old, candidate, now if edit.occurred_at is None else edit.occurred_at)
    elif edit.occurred_at is not None:
        for earlier in change.get(old.replaces):
            if earlier.valid_to == old.occurred_at:
                change.update(earlier, valid_to=max(earlier.occurred_at, edit.occurred_at))
        change.update(old, occurred_at=edit.occurred_at, restated_at=())
    expires_at = None if edit.clears_expiry else edit.expires_at or old.expires_at
    metadata = old.metadata if edit.metadata is None else new.metadata
    return change.update(old, metadata=metadata, expires_at=expires_at, updated_at=now)


def _rewrite(change: Change, old: Memory, candidate: Candidate, at: int) -> None:
    new, ended = candidate.memory, max(at, old.occurred_at)
    closing = {"valid_to": ended, "retired_in": change.version}
    if old.kind == "fact":
        copy = change.add(replace(old, superseded_by=old.seq, former_ids=(), **closing))
        for earlier in change.get(old.replaces):
            change.update(earlier, superseded_by=copy.seq)
        for message in change.get(old.sources):
            if message.is_current:
                change.update(message, superseded_by=old.seq, **closing)
        change.update(old, replaces=(copy.seq,), sources=(), occurred_at=at, restated_at=())
    mentions, edges = resolution.resolve(change, candidate.fact, {each.entity for each in old.mentions})
    change.update(
        old,
        content=new.content,
        encodings=new.encodings,
        claim=new.claim,
        mentions=mentions,
        edges=edges,
        created_at=created_at(old),
    )
