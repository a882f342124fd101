"""Breadth-first walks. An edge exists only while a living, current memory states it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from reverie.scope import names, pointers
from reverie.scope.entities import EntityTable
from reverie.scope.records import Edge, Memory
from reverie.scope.snapshot import Snapshot

_LONGEST_NAME_WORDS = 5
_QUERY_CHARACTERS = 2000
_MOST_LOOKUPS = 50


class Bounds(NamedTuple):
    """What keeps a walk's reads the same however many edges an entity has."""

    frontier: int
    """Entities expanded at each hop."""
    reads: int
    """Memories read at each hop, shared among them."""


@dataclass
class Walk:
    paths: dict[str, list[str]]
    """The relations followed to each entity reached."""
    memories: dict[int, Memory] = field(default_factory=dict)

    def edges(self) -> list[Edge]:
        stated = (edge for memory in self.memories.values() for edge in memory.edges)
        return list(dict.fromkeys(edge for edge in stated if {edge.source, edge.target} <= self.paths.keys()))

    def hops(self, memory: Memory) -> int:
        return len(self.path_to(memory))

    def path_to(self, memory: Memory) -> list[str]:
        """To the farthest reached entity that it mentions."""
        return max((self.paths.get(mention.entity, []) for mention in memory.mentions), key=len)


def entities_named_in(scope: Snapshot, text: str) -> list[str]:
    if not scope.head.entities:
        return []
    words = names.words_of(text[:_QUERY_CHARACTERS])
    starts = [place for place, may in enumerate(names.may_start_name(scope.head.initials, words)) if may]
    spans = [(start, size) for size in range(1, _LONGEST_NAME_WORDS + 1) for start in starts]
    handles = {
        (start, start + size): names.handle(words[start : start + size])
        for start, size in [span for span in spans if sum(span) <= len(words)][:_MOST_LOOKUPS]
    }
    table = EntityTable(scope)
    table.holders(handles.values())
    named = [span for span, handle in handles.items() if table.holders([handle])]
    # "John Smith" names him alone, not every John.
    whole = [a for a in named if not any(a != b and b[0] <= a[0] and a[1] <= b[1] for b in named)]
    return table.holders(handles[span] for span in whole)


def walk(
    scope: Snapshot, seeds: Sequence[str], hops: int, bounds: Bounds, admits: Callable[[Memory], bool]
) -> Walk:
    frontier = list(seeds[: bounds.frontier])
    found = Walk({entity: [] for entity in frontier})
    for _ in range(hops):
        if not frontier:
            break
        share = max(bounds.reads // len(frontier), 2)
        linked = scope.store.gather(
            [partial(pointers.mentioning, scope, entity, share) for entity in frontier]
        )
        unread = dict.fromkeys(seq for seqs in linked for seq in seqs if seq not in found.memories)
        for memory in scope.living(scope.stored(unread)):
            if memory.is_current and admits(memory):
                found.memories[memory.seq] = memory
        frontier = _advance(found, set(frontier))[: bounds.frontier]
    return found


def _advance(found: Walk, frontier: set[str]) -> list[str]:
    reached = []
    for memory in found.memories.values():
        for edge in memory.edges:
            for near, far in ((edge.source, edge.target), (edge.target, edge.source)):
                if near in frontier and far not in found.paths:
                    found.paths[far] = [*found.paths[near], edge.relation]
                    reached.append(far)
    return reached
