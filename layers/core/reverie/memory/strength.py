"""Use makes a memory stronger, and idleness weaker. Nothing is deleted for being weak."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import msgpack

from reverie import clock
from reverie.jobs.protocol import Recalled
from reverie.scope import keys
from reverie.scope.records import Head, Memory, Use
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import Delete, Put, Store, scan
from reverie.tenancy.address import Address
from reverie.tenancy.project_store import ProjectStore
from reverie.tenancy.scopes import open_scope, scope_partition
from reverie.tenancy.tenant import Tenant

_HALF_LIFE_DAYS = 45
_WEAK = 0.4


class Suggestion(NamedTuple):
    strength: float
    seq: int
    idle_days: int
    memory: Memory


def strength(importance: float, idle_days: float, uses: int) -> float:
    recency: float = 0.5 ** (idle_days / _HALF_LIFE_DAYS)
    return round(0.5 * importance + 0.3 * recency + 0.2 * uses / (uses + 1), 4)


def suggest_forgetting(
    tenant: Tenant, address: Address, min_idle_days: int, limit: int
) -> tuple[list[Suggestion], int]:
    """The weakest current facts, and how many were weighed."""
    tenant.require_enabled()
    scope = open_scope(tenant, address.locator)
    uses = {
        row.key: msgpack.decode(row.body, type=Use) for row in scan(scope.store, scope.partition, keys.USES)
    }
    weak, evaluated = [], 0
    for memory in scope.scan_living():
        if memory.kind == "fact" and memory.is_current and address.lists(memory):
            evaluated += 1
            use = uses.get(scope.use_key(memory.seq), Use(0, memory.created_at))
            idle_days = max(0, scope.now - use.last_at) / clock.DAY
            score = strength(memory.importance, idle_days, use.times)
            if score < _WEAK and idle_days >= min_idle_days:
                weak.append(Suggestion(score, memory.seq, int(idle_days), memory))
                if len(weak) > 2 * limit:
                    weak = heapq.nsmallest(limit, weak)
    return heapq.nsmallest(limit, weak), evaluated


def reinforce(store: Store, recalls: Iterable[Recalled]) -> None:
    by_scope = defaultdict(list)
    for recalled in recalls:
        by_scope[recalled.project, recalled.locator].append(recalled)
    for (project_id, locator), its_recalls in by_scope.items():
        project_store = ProjectStore(store, project_id)
        scope = Snapshot(project_store, scope_partition(project_store, locator), Head(), None, clock.now())
        _count_uses(scope, its_recalls)


def _count_uses(scope: Snapshot, recalls: list[Recalled]) -> None:
    times = Counter(seq for recalled in recalls for seq in recalled.seqs)
    last_at = {seq: each.at for each in sorted(recalls, key=lambda each: each.at) for seq in each.seqs}
    before = scope.uses(list(times))
    rows = []
    for seq, count in times.items():
        use = before.get(seq, Use(0, 0))
        rows.append(
            Put(scope.use_key(seq), msgpack.encode(Use(use.times + count, max(use.last_at, last_at[seq]))))
        )
    scope.store.write_each(rows)
    # Looking afterwards leaves no gap: a forget that comes later deletes the use row itself.
    memories = scope.store.get([scope.memory_key(seq) for seq in times])
    if orphans := [Delete(row.key) for row, memory in zip(rows, memories, strict=True) if memory is None]:
        scope.store.write_each(orphans)
