"""The one ranker. An index only nominates memories for it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reverie.index.encoding import vectors_of
from reverie.index.protocol import Hit, Query
from reverie.index.terms import memory_terms, query_terms
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot

DEFAULT_THRESHOLD = 0.2


class Statistics(NamedTuple):
    """Term counts over the whole scope, so that other tenants' words never weigh on its ranking."""

    documents: int
    mean_length: float
    """Of `memory_terms`."""
    frequencies: Mapping[str, int]
    """How many memories hold each of `query_terms`."""


def rank_nominees(
    scope: Snapshot, query: Query, memories: Sequence[Memory], statistics: Statistics
) -> list[Hit]:
    """`memories` are rows as stored, in any order. Every filter of `query` and `living` is applied here."""
    terms = query_terms(query.text)
    weights = {
        t: math.log(1 + (statistics.documents + 1) / (statistics.frequencies.get(t, 0) + 1)) for t in terms
    }
    threshold = DEFAULT_THRESHOLD if query.threshold is None else query.threshold
    hits = []
    for memory in scope.living(list({memory.seq: memory for memory in memories}.values())):
        encoding = memory.encodings.get(scope.head.embedder or "")
        if encoding is None or not _matches(memory, query):
            continue
        similarities = vectors_of(encoding) @ query.vector.reshape(-1)
        shared = sum(weights.get(term, 0) for term in set(memory_terms(memory))) / (
            sum(weights.values()) or 1
        )
        score = min(1.0, max(0.0, float(similarities.max()) + 0.1 * shared))
        start, end = encoding.spans[int(similarities.argmax())]
        if score >= threshold and (query.accept is None or query.accept(memory)):
            hits.append(
                Hit(memory, score, memory.content[start:end] if memory.kind == "message" else memory.content)
            )
    return sorted(hits, key=lambda hit: -hit.score)[: query.limit]


def _matches(memory: Memory, query: Query) -> bool:
    return (
        (memory.is_current if query.as_of is None else memory.held_at(query.as_of))
        and (query.namespace is None or memory.namespace in (None, query.namespace))
        and query.kind in (None, memory.kind)
        and query.thread in (None, memory.thread)
    )
