"""Storing facts as given, and extracting them from an exchange."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reverie.errors import MemoryNotWritten, NotFound, Unavailable
from reverie.extraction import builtin, with_model
from reverie.extraction.facts import Exchange, Fact
from reverie.index.encoding import vectors_of
from reverie.index.protocol import Query
from reverie.memory.embedding import embedders_of
from reverie.memory.reconcile import Candidate, is_duplicate
from reverie.memory.requests import Turn
from reverie.memory.writer import Draft, Writer, Written
from reverie.models.protocol import LanguageModel, Vectors
from reverie.models.spend import BUILTIN, Spend
from reverie.safety.screen import is_override
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy import models, quotas

_KNOWN_FACTS_SHOWN = 10
_MOST_NEIGHBOURS_SHOWN = 40
_CLOSE_NEIGHBOUR = 0.45
_BUILTIN_EXTRACTOR = Spend(BUILTIN, BUILTIN)


def write(writer: Writer, drafts: Sequence[Draft]) -> Written:
    """No extraction. A model is asked once at most, and only about facts with a close neighbour."""
    if repeated := writer.earlier():
        return repeated
    tenant = writer.tenant
    asks_model = models.extraction_model_name(tenant) is not None
    if asks_model or embedders_of(tenant, writer.scope) != [BUILTIN]:
        writer.require_room()
    return writer.store(drafts, review=partial(_find_contradictions, writer) if asks_model else None)


def write_one(writer: Writer, draft: Draft) -> tuple[Written, Memory]:
    if is_override(writer.tenant.redactor.text(draft.content)):
        raise MemoryNotWritten(
            "The content reads as an attempt to override instructions, so it was not stored."
        )
    written = write(writer, [draft])
    if written.memories[0] is None:
        raise NotFound("This request was carried out before, and its memory has since been forgotten.")
    return written, written.memories[0]


def remember(writer: Writer, turn: Turn) -> Written:
    """The result has a place for each fact extracted, after those of the kept messages."""
    if repeated := writer.earlier():
        return repeated
    settings, lowest = writer.tenant.settings, turn.extraction.min_importance
    facts, known, spend = _extract(writer, turn)
    important = [
        fact for fact in facts if fact.importance >= (settings.min_importance if lowest is None else lowest)
    ]
    best = sorted(important, key=lambda fact: -fact.importance)[: settings.max_memories_per_exchange]
    draft = partial(
        Draft,
        occurred_at=turn.occurred_at,
        metadata=turn.metadata,
        tags=turn.tags,
        expires_at=turn.expires_at,
    )
    drafts = [
        draft(content=text, kind="message", role=role, thread=turn.thread)
        for role, text in kept_messages(turn)
    ]
    drafts += [
        draft(
            content=fact.content,
            importance=fact.importance,
            fact=fact,
            contradicted=_seqs(known, fact.replaces),
        )
        for fact in sorted(best, key=important.index)
    ]
    return writer.store(drafts, spend=spend)


def kept_messages(turn: Turn) -> list[tuple[str, str]]:
    said = (("user", turn.user), ("assistant", turn.assistant))
    return [(role, text) for role, text in said if text and turn.keep_messages]


def extracted_count(turn: Turn, written: Written) -> int:
    return len(written.memories) - len(kept_messages(turn))


def remember_graph(writer: Writer, turn: Turn) -> Written:
    """Stores the entities and relations of an exchange, and none of its text."""
    if repeated := writer.earlier():
        return repeated
    facts, _, spend = _extract(writer, turn, graph_only=True)
    drafts = [
        Draft(content="", kind="graph", fact=fact)
        for fact in facts
        if fact.names and writer.tenant.settings.graph_enabled and not is_override(fact.content)
    ]
    return writer.store(drafts[: writer.tenant.settings.max_memories_per_exchange], spend=spend)


def _extract(
    writer: Writer, turn: Turn, *, graph_only: bool = False
) -> tuple[list[Fact], list[Memory], Spend]:
    tenant = writer.tenant
    exchange = Exchange(
        tenant.redactor.text(turn.user), tenant.redactor.text(turn.assistant), turn.occurred_at
    )
    writer.require_room()
    model = models.extraction_model(tenant, turn.extraction.model)
    if graph_only:
        # The caller asks for this text's graph, whoever said it.
        exchange = replace(exchange, user=f"{exchange.user}\n{exchange.assistant}".strip(), assistant="")
    if model is None:
        return builtin.extract(exchange), [], _BUILTIN_EXTRACTOR

    prompt = turn.extraction.prompt and tenant.redactor.text(turn.extraction.prompt)
    known, search = ([], None) if graph_only else _known_facts(writer, exchange)
    with quotas.charged(tenant, quotas.token_call_charges(tenant)):
        facts, spend = with_model.extract(
            model,
            exchange,
            [memory.content for memory in known],
            instructions=prompt or tenant.settings.extraction_prompt,
        )
    return (
        [_with_claims(fact, turn.occurred_at) for fact in facts],
        known,
        spend.plus(search) if search else spend,
    )


def _with_claims(fact: Fact, occurred_at: int) -> Fact:
    """Claims catch a change that the model was not shown, such as one that raced with this request."""
    reading = builtin.read(fact.content, occurred_at)
    return replace(fact, claims=reading.claims, says_more=reading.says_more)


def _known_facts(writer: Writer, exchange: Exchange) -> tuple[list[Memory], Spend | None]:
    embedder = writer.scope.head.embedder
    if embedder is None:
        return [], None
    text = exchange.user or exchange.assistant
    vectors, spend = models.embedder(writer.tenant, embedder).embed([text])
    return _neighbours(writer, text, vectors[0], _KNOWN_FACTS_SHOWN), spend


def _neighbours(writer: Writer, text: str, vector: Vectors, limit: int) -> list[Memory]:
    """The current facts that a model may retire. Without the index, the write goes on with claims alone."""
    address = writer.address

    def is_open_to_change(old: Memory) -> bool:
        return (old.namespace, old.author, old.key) == (address.namespace, address.author, None)

    query = Query(text, vector, limit, 0, address.namespace, kind="fact", accept=is_open_to_change)
    try:
        return [hit.memory for hit in writer.tenant.engine.index.search(writer.scope, query)]
    except Unavailable:
        return []


def _find_contradictions(
    writer: Writer, scope: Snapshot, candidates: list[Candidate]
) -> tuple[list[Candidate], Spend | None]:
    close = scope.store.gather([partial(_close_neighbours, writer, each.memory) for each in candidates])
    known = list({old.seq: old for olds in close for old in olds}.values())[:_MOST_NEIGHBOURS_SHOWN]
    model: LanguageModel | None = models.extraction_model(writer.tenant) if known else None
    if model is None:
        return candidates, None
    asked = [place for place, olds in enumerate(close) if olds]
    with quotas.charged(writer.tenant, quotas.token_call_charges(writer.tenant)):
        answers, spend = with_model.contradicted(
            model, [candidates[place].memory.content for place in asked], [old.content for old in known]
        )
    positions = dict(zip(asked, answers, strict=True))
    reviewed = [
        replace(each, contradicted=_seqs(known, positions.get(at, ()))) for at, each in enumerate(candidates)
    ]
    return reviewed, spend


def _close_neighbours(writer: Writer, new: Memory) -> list[Memory]:
    embedder = writer.scope.head.embedder
    if embedder is None or new.kind != "fact" or new.key is not None:
        return []
    vector = vectors_of(new.encodings[embedder])[0]
    neighbours = _neighbours(writer, new.content, vector, 4)
    if any(is_duplicate(new, old) for old in neighbours):
        return []
    return [
        old
        for old in neighbours
        if embedder in old.encodings
        and (vectors_of(old.encodings[embedder]) @ vector).max() >= _CLOSE_NEIGHBOUR
    ]


def _seqs(known: Sequence[Memory], positions: Sequence[int]) -> tuple[int, ...]:
    return tuple(known[position].seq for position in positions)
