"""Empty rows whose keys lead to a memory. Each follows from the memory alone, so none can go stale."""

from collections.abc import Iterator

from reverie.scope import keys
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import prefix_end, scan

_STILL_HOLDS = "z"
_CLOSED_VERSIONS_READ = 64


def plain_text(content: str) -> str:
    """What two spellings of one statement have in common."""
    return " ".join(content.casefold().split()).rstrip(".!。")


def slot_timeline(fact: Memory, slot: str) -> str:
    return keys.digest("slot", fact.namespace, fact.author, slot)


def timeline_of(fact: Memory) -> str:
    """Facts on one timeline can repeat or supersede one another."""
    if fact.key is not None:
        return keys.digest("key", fact.namespace, fact.key)
    if fact.claim is not None:
        return slot_timeline(fact, fact.claim.slot)
    return keys.digest(
        "text", fact.namespace, fact.author, fact.tags, fact.metadata, plain_text(fact.content)
    )


def pointers_to(memory: Memory) -> set[str]:
    """Timeline entries sort by the end of validity. An entity's links sort those with an edge last."""
    place = keys.ordered(memory.seq)
    sorts = set()
    if memory.kind == "fact":
        end = _STILL_HOLDS if memory.valid_to is None else keys.ordered_instant(memory.valid_to)
        sorts.add(f"{keys.TIMELINES}{timeline_of(memory)}#{end}#{place}")
    if memory.is_current:
        joined = {entity for edge in memory.edges for entity in (edge.source, edge.target)}
        sorts |= {f"{keys.LINKS}{each.entity}#{each.entity in joined:d}#{place}" for each in memory.mentions}
    return sorts


def ending_after(scope: Snapshot, timeline: str, instant: int) -> list[int]:
    """The timeline's current facts, and the first of those that were retired after `instant`."""
    prefix = f"{keys.TIMELINES}{timeline}#"
    low = prefix + keys.ordered_instant(instant + 1)
    rows, more = scope.store.query(scope.partition, low, prefix_end(prefix), limit=_CLOSED_VERSIONS_READ)
    if more:
        rows += scan(scope.store, scope.partition, prefix + _STILL_HOLDS)
    return [_seq(row.key.sort) for row in rows]


def whole_timeline(scope: Snapshot, timeline: str) -> list[int]:
    return [_seq(row.key.sort) for row in scan(scope.store, scope.partition, f"{keys.TIMELINES}{timeline}#")]


def mentioning(scope: Snapshot, entity: str, limit: int) -> list[int]:
    """Current memories that mention an entity: those that give it an edge first, then the newest."""
    prefix = f"{keys.LINKS}{entity}#"
    page = scope.store.query(scope.partition, prefix, prefix_end(prefix), limit=limit, reverse=True)
    return [_seq(row.key.sort) for row in page.rows]


def joining(scope: Snapshot, first_entity: str) -> Iterator[tuple[str, int]]:
    """Each entity from this one on, with each current memory that gives it an edge."""
    for row in scan(scope.store, scope.partition, keys.LINKS, after=keys.LINKS + first_entity):
        _, entity, has_edge, place = row.key.sort.split("#")
        if has_edge == "1":
            yield entity, int(place, 16)


def current_facts(scope: Snapshot) -> list[int]:
    """In order of storing, from rows a tenth the size of the facts' own. Hidden ones are among them."""
    sorts = (row.key.sort for row in scan(scope.store, scope.partition, keys.TIMELINES, page_size=10_000))
    return sorted(_seq(sort) for sort in sorts if f"#{_STILL_HOLDS}#" in sort)


def _seq(sort: str) -> int:
    return int(sort.rpartition("#")[2], 16)
