"""A piece of the graph that is small enough to draw, with the memories behind it."""

import heapq
from typing import NamedTuple

from reverie.graph.browse import all_entities
from reverie.graph.walk import Bounds, entities_named_in, walk
from reverie.scope.entities import tally
from reverie.scope.records import Edge, Entity, Memory
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import open_scope
from reverie.tenancy.tenant import Tenant

_READS = 400


class Overview(NamedTuple):
    entities: list[Entity]
    """Tallied over the memories read, so an entity that only superseded facts mention is not among them."""
    edges: list[Edge]
    memories: list[Memory]
    is_partial: bool


def overview(tenant: Tenant, address: Address, around: str | None, limit: int) -> Overview:
    """The most mentioned entities and their neighbours, or two hops from those that `around` names."""
    scope = open_scope(tenant, address.locator)
    if around:
        seeds = entities_named_in(scope, around)
    else:
        leading = heapq.nlargest(limit + 1, all_entities(scope, address), key=lambda each: each.mention_count)
        seeds = [entity.id for entity in leading]
    found = walk(scope, seeds, 2 if around else 1, Bounds(limit, _READS), address.lists)
    seen: dict[str, Entity] = {}
    for memory in found.memories.values():
        tally(seen, memory, 1)
    reached = [seen[entity_id] for entity_id in found.paths if entity_id in seen]
    shown = {entity.id for entity in reached[:limit]}
    return Overview(
        reached[:limit],
        [edge for edge in found.edges() if {edge.source, edge.target} <= shown],
        [memory for memory in found.memories.values() if memory.kind != "graph"],
        max(len(seeds), len(reached)) > limit,
    )
