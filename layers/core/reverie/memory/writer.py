"""The one way in: whatever is stored is redacted, screened, embedded, reconciled and counted here."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reverie import clock
from reverie.extraction import builtin
from reverie.extraction.facts import Claim, Fact, Name, Relation
from reverie.graph import resolution
from reverie.memory.embedding import embedders_of, encoded
from reverie.memory.reconcile import Candidate, Reconciler
from reverie.models.spend import Spend
from reverie.safety.screen import is_override
from reverie.scope.change import Change
from reverie.scope.records import Memory, MemoryKind
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import ConditionFailed, Write
from reverie.tenancy import audit, quotas
from reverie.tenancy.address import Address
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import change_scope, open_scope
from reverie.tenancy.tenant import Tenant

_UNREAD = Fact("")
_READERS = ThreadPoolExecutor(64, thread_name_prefix="read")


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """Something to store, as the caller gave it."""

    content: str
    kind: MemoryKind = "fact"
    importance: float = 0.5
    occurred_at: int | None = None
    expires_at: int | None = None
    metadata: dict[str, Any] | None = None
    tags: dict[str, str] | None = None
    key: str | None = None
    role: str | None = None
    speaker: str | None = None
    thread: str | None = None
    fact: Fact | None = None
    """An extractor's reading of the content. Without one, the built-in extractor reads it."""
    contradicted: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Written:
    scope: Snapshot
    memories: list[Memory | None]
    """One per draft: what now stands for it, or None if it was screened out."""
    spend: Spend
    new_entities: int = 0

    def of_kind(self, kind: MemoryKind) -> list[Memory]:
        return list({each.seq: each for each in self.memories if each and each.kind == kind}.values())


class _Outcome(Struct):
    seqs: list[int]
    model: str
    provider: str
    new_entities: int


Review = Callable[[Snapshot, list[Candidate]], tuple[list[Candidate], Spend | None]]
"""Sees the embedded facts before they are reconciled, and may say what they contradict."""


@dataclass
class Writer:
    tenant: Tenant
    address: Address
    once: Once
    alongside: Callable[[Change, Written], Sequence[Write]] = lambda change, written: ()
    """Further writes that commit with the memories or not at all, such as a receipt."""
    charges_write: bool = True
    action: str = "write"
    """What the audit log calls it."""
    scope: Snapshot = field(init=False)

    def __post_init__(self) -> None:
        self.tenant.require_enabled()
        self.scope = open_scope(self.tenant, self.address.locator)

    def earlier(self) -> Written | None:
        """What this request did, if it has been made before. Memories forgotten since are left out."""
        outcome = self.once.earlier(_Outcome)
        if outcome is None:
            return None
        scope = open_scope(self.tenant, self.address.locator)
        living = {memory.seq: memory for memory in scope.living(scope.stored(outcome.seqs))}
        spend = Spend(outcome.model, outcome.provider)
        return Written(scope, [living.get(seq) for seq in outcome.seqs], spend, outcome.new_entities)

    def require_room(self) -> None:
        if self.charges_write:
            quotas.require_room_to_write(self.tenant, self.address)

    def store(
        self, drafts: Sequence[Draft], *, spend: Spend | None = None, review: Review | None = None
    ) -> Written:
        """Messages among the drafts become the sources of the facts. `spend` is what extraction cost."""
        now = clock.now()
        prepared = [self._prepare(draft, now) for draft in drafts]
        candidates, embedding = self._read_and_embed(list(filter(None, prepared)))
        if review:
            candidates, spend = review(self.scope, candidates)
        spend = spend.plus(embedding) if spend else embedding

        def plan(change: Change) -> Written:
            placed = iter(self._place(change, candidates))
            memories = [next(placed) if each else None for each in prepared]
            written = Written(change.scope, memories, spend, change.entities.growth)
            seqs = [memory.seq if memory else 0 for memory in written.memories]
            change.alongside += [
                *self.once.record(_Outcome(seqs, spend.model, spend.provider, written.new_entities)),
                *self.alongside(change, written),
                *audit.entry(
                    self.tenant,
                    self.action,
                    scope=self.address.kind,
                    locator=self.address.locator,
                    count=len(candidates),
                ),
            ]
            return written

        try:
            return change_scope(self.tenant, self.address, plan, charges_write=self.charges_write)
        except ConditionFailed:
            if repeated := self.earlier():
                return repeated
            raise

    def _prepare(self, draft: Draft, now: int) -> Candidate | None:
        redact = self.tenant.redactor.text
        content, speaker = redact(draft.content), draft.speaker and redact(draft.speaker)
        if is_override(content) or (speaker and is_override(speaker)):
            return None
        # A reading of text that has since been redacted would carry the raw value in its claims.
        given = draft.fact if content == draft.content else None
        fact = Fact(content) if draft.kind == "message" else self._safe(given) if given else _UNREAD
        memory = Memory(
            seq=0,
            kind=draft.kind,
            content=content,
            created_at=now,
            occurred_at=now if draft.occurred_at is None else draft.occurred_at,
            expires_at=draft.expires_at,
            importance=draft.importance,
            namespace=self.address.namespace,
            author=self.address.author,
            metadata=self.tenant.redactor.json(draft.metadata) if draft.metadata else None,
            tags=draft.tags or None,
            role=draft.role,
            speaker=speaker,
            thread=draft.thread,
            key=draft.key and redact(draft.key),
            claim=_only_claim(fact),
        )
        return Candidate(memory, fact, draft.contradicted)

    def _read_and_embed(self, candidates: list[Candidate]) -> tuple[list[Candidate], Spend]:
        unread = {place: each.memory for place, each in enumerate(candidates) if each.fact is _UNREAD}
        if not unread:
            return self._embed(self.scope, candidates)
        # Embedding leaves the interpreter free, so the extractor reads meanwhile.
        reading = _READERS.submit(
            lambda: [builtin.read(memory.content, memory.occurred_at) for memory in unread.values()]
        )
        candidates, spend = self._embed(self.scope, candidates)
        for place, fact in zip(unread, map(self._safe, reading.result()), strict=True):
            memory = replace(candidates[place].memory, claim=_only_claim(fact))
            candidates[place] = with_fields(candidates[place], memory=memory, fact=fact)
        return candidates, spend

    def _safe(self, fact: Fact) -> Fact:
        if not self.tenant.settings.graph_enabled:
            return with_fields(fact, names=(), relations=())
        redact = self.tenant.redactor.text
        return with_fields(
            fact,
            names=tuple(Name(redact(name.text), name.type) for name in fact.names),
            relations=tuple(Relation(redact(r.source), r.relation, redact(r.target)) for r in fact.relations),
        )

    def _embed(self, scope: Snapshot, candidates: list[Candidate]) -> tuple[list[Candidate], Spend]:
        memories, spend = encoded(
            self.tenant, embedders_of(self.tenant, scope), [c.memory for c in candidates]
        )
        return [
            with_fields(each, memory=memory) for each, memory in zip(candidates, memories, strict=True)
        ], spend

    def _place(self, change: Change, candidates: list[Candidate]) -> list[Memory]:
        embedders = embedders_of(self.tenant, change.scope)
        if embedders != embedders_of(self.tenant, self.scope):
            candidates, _ = self._embed(change.scope, candidates)
        change.set_head(embedder=embedders[0])
        return self._arrange(change, candidates)

    def _arrange(self, change: Change, candidates: list[Candidate]) -> list[Memory]:
        """Gives each candidate, by now safe and embedded, its row. An import or an edit has its own way."""
        placed = {
            place: _add_as_is(change, each)
            for place, each in enumerate(candidates)
            if each.memory.kind != "fact"
        }
        sources = tuple(memory.seq for memory in placed.values() if memory.kind == "message")
        facts = {
            place: with_fields(each, memory=replace(each.memory, sources=sources))
            for place, each in enumerate(candidates)
            if place not in placed
        }
        reconciler = Reconciler(change, list(facts.values()))
        placed |= {place: reconciler.place(each) for place, each in facts.items()}
        return [change.get([placed[place].seq])[0] for place in range(len(candidates))]


def _only_claim(fact: Fact) -> Claim | None:
    return fact.claims[0] if fact.claims and not fact.says_more else None


def _add_as_is(change: Change, candidate: Candidate) -> Memory:
    mentions, edges = resolution.resolve(change, candidate.fact, ())
    return change.add(replace(candidate.memory, mentions=mentions, edges=edges, claim=None))
