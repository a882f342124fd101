"""Finding memories by Mem0's ids and filters."""

from collections import defaultdict
from collections.abc import Sequence

from reverie.errors import NotFound
from reverie.mem0.filters import Filter
from reverie.mem0.owners import whole_address
from reverie.memory import browse
from reverie.scope import pointers
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy.scopes import open_scope, open_scopes
from reverie.tenancy.tenant import Tenant


def numbered_page(tenant: Tenant, wanted: Filter, skip: int, size: int) -> tuple[Snapshot, list[Memory], int]:
    """Current facts, newest first, and how many match in all."""
    scope = open_scope(tenant, whole_address(tenant, *wanted.owner).locator)
    if wanted.takes_whole_scope and not scope.may_hide_rows:
        seqs = [seq for seq in reversed(pointers.current_facts(scope)) if seq < scope.head.next_seq]
        return scope, scope.stored(seqs[skip : skip + size]), len(seqs)
    page, count, accepts = [], 0, wanted.accepts()
    for memory in scope.scan_living(reverse=True):
        if memory.kind == "fact" and memory.is_current and accepts(memory):
            if skip <= count < skip + size:
                page.append(memory)
            count += 1
    return scope, page, count


def fetch_each(tenant: Tenant, ids: Sequence[str]) -> list[tuple[Snapshot, Memory]]:
    """As `browse.fetch`, in a few reads however many there are. One that is missing fails them all."""
    places = browse.locate(tenant, ids)
    seqs = defaultdict(set)
    for locator, seq in (place for its_places in places for place in its_places):
        seqs[locator].add(seq)
    found = {
        (scope.locator, memory.seq): (scope, memory)
        for scope in open_scopes(tenant, list(seqs))
        if scope.head.kind != "smith"
        for memory in scope.living(scope.stored(seqs[scope.locator]))
        if memory.kind != "graph"
    }
    pairs = []
    for position, its_places in enumerate(places):
        pair = next((found[place] for place in its_places if place in found), None)
        if pair is None:
            which = f"the id at position {position}. Nothing was changed" if len(ids) > 1 else "that id"
            raise NotFound(f"There is no memory with {which}.")
        pairs.append(pair)
    return pairs
