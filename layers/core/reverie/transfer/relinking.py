"""Joining imported memories to one another and to entities, in whatever order and batches they come."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.extraction.facts import Fact
from reverie.graph import resolution
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.scope.records import Edge, Mention
from reverie.store.protocol import Delete, Put
from reverie.tenancy.tenant import Tenant
from reverie.transfer.records import Record

Link = tuple[int, Literal["successor", "source"]]
"""A memory, and what the one that it waits for is to it."""

_AWAITED_FOR = 30 * clock.DAY
_decode_links = msgpack.Decoder(list[Link]).decode


def link(
    tenant: Tenant, change: Change, placed: Sequence[tuple[Record, int]], seqs: Mapping[str, int]
) -> None:
    """`seqs` says where ids lead. A link to a memory that has not come yet waits for it in a row."""
    awaited: dict[str, list[Link]] = {record.ids[-1]: [] for record, _ in placed if record.is_restored}
    for record, seq in placed:
        for source in record.sources:
            awaited.setdefault(source, []).append((seq, "source"))
        if record.superseded_by:
            awaited.setdefault(record.superseded_by, []).append((seq, "successor"))

    rows = [tenant.store.key("awaited#" + keys.digest(change.scope.locator, each)) for each in awaited]
    stored = tenant.store.get(rows) if change.scope.head.rows else [None] * len(rows)
    for (source_id, new), key, row in zip(awaited.items(), rows, stored, strict=True):
        links = list(dict.fromkeys([*(_decode_links(row.body) if row else ()), *new]))
        if source_id in seqs:
            for each in links:
                _join(change, each, seqs[source_id])
            if row:
                change.write(Delete(key))
        elif links:
            change.write(Put(key, msgpack.encode(links), expires=change.scope.now + _AWAITED_FOR))


def _join(change: Change, link: Link, awaited_seq: int) -> None:
    seq, role = link
    pair = change.get([seq, awaited_seq])
    if len(pair) < 2:
        return
    memory, awaited = pair
    if role == "source":
        if awaited.kind == "message" and awaited.seq not in memory.sources:
            change.update(memory, sources=(*memory.sources, awaited.seq))
    elif not memory.is_current and memory.superseded_by is None:
        change.update(memory, superseded_by=awaited.seq)
        if memory.kind == "fact":
            change.update(awaited, replaces=(*awaited.replaces, seq))


def graph_of(
    change: Change, fact: Fact, entities: Mapping[str, str], origin: str
) -> tuple[tuple[Mention, ...], tuple[Edge, ...]]:
    """Entities from one `origin` stay as they were there. They merge with others as any name would."""
    resolved, edges = resolution.resolve(change, fact, ())
    if not entities:
        return resolved, edges
    family = "ent_" + keys.digest(origin, digits=6)
    mentions = {}
    for mention in resolved:
        own = family + keys.digest(entities.get(mention.name, mention.entity), digits=14)
        is_local = not mention.entity.startswith(family) and change.entities.get([mention.entity])
        keeps_match = is_local and not change.entities.get([own])
        mentions[mention.name] = mention if keeps_match else replace(mention, entity=own)
    return tuple(mentions.values()), resolution.edges_between(mentions, fact)
