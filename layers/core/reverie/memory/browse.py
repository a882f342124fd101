"""Reading memories by id, in order, or through their history. None of this is counted or blocked."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from reverie.errors import NotFound
from reverie.scope import keys, pointers
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy.address import Address, may_reach
from reverie.tenancy.scopes import import_alias_key, open_scope
from reverie.tenancy.tenant import Tenant

_STEPS_BEFORE_READING_AHEAD = 4


def locate(tenant: Tenant, ids: Sequence[str]) -> list[list[keys.Location]]:
    """Where each id may lead: to its own place, or to the memory that was imported under it."""
    aliases = tenant.store.get([import_alias_key(tenant, each) for each in ids])
    return [
        list(filter(None, [alias and keys.locate(alias.body.decode()), keys.locate(each)]))
        for each, alias in zip(ids, aliases, strict=True)
    ]


def fetch(tenant: Tenant, memory_id: str) -> tuple[Snapshot, Memory]:
    for locator, seq in locate(tenant, [memory_id])[0]:
        if may_reach(tenant, locator):
            scope = open_scope(tenant, locator)
            for memory in scope.living(scope.stored([seq])):
                if memory.kind != "graph" and scope.head.kind != "smith":
                    return scope, memory
    raise NotFound("There is no memory with that id.")


def newest(
    tenant: Tenant, address: Address, kinds: Sequence[str], before_seq: int | None, limit: int
) -> tuple[Snapshot, list[Memory]]:
    scope = open_scope(tenant, address.locator)
    memories = scope.scan_living(after=before_seq, reverse=True, page_size=max(limit, 50))
    wanted = (each for each in memories if each.kind in kinds and each.is_current and address.lists(each))
    return scope, list(islice(wanted, limit))


def history(scope: Snapshot, memory: Memory) -> list[Memory]:
    """The versions before and after a fact, oldest first."""
    if memory.kind != "fact":
        return [memory]
    later = follow(scope, [memory], lambda each: filter(None, [each.superseded_by]))
    versions = follow(scope, later, lambda each: each.replaces)
    return sorted(
        scope.living(versions),
        key=lambda each: (each.occurred_at, not each.valid_to, each.valid_to, each.seq),
    )


def follow(
    scope: Snapshot,
    start: Sequence[Memory],
    links: Callable[[Memory], Iterable[int]],
    admits: Callable[[Memory], bool] = lambda memory: True,
) -> list[Memory]:
    """The starting memories and all that `links` leads to."""
    reached = {memory.seq: memory for memory in start}
    read: dict[int, Memory] = {}
    timelines_read: set[str] = set()
    frontier, steps = list(start), 0
    while wanted := {seq for memory in frontier for seq in links(memory)} - reached.keys():
        unread, steps = wanted - read.keys(), steps + 1
        if unread and steps > _STEPS_BEFORE_READING_AHEAD:
            # A long chain would otherwise cost a round trip per version.
            for timeline in {pointers.timeline_of(memory) for memory in frontier} - timelines_read:
                timelines_read.add(timeline)
                unread.update(pointers.whole_timeline(scope, timeline))
        read |= {memory.seq: memory for memory in scope.stored(unread - reached.keys())}
        frontier = [read[seq] for seq in wanted if seq in read and admits(read[seq])]
        reached |= {memory.seq: memory for memory in frontier}
    return list(reached.values())
