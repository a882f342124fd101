"""Reading the graph: a scope's entities, and the neighbourhood of one."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from reverie.graph.walk import Bounds, walk
from reverie.scope import keys, names
from reverie.scope.entities import EntityTable, decode_entity, tally
from reverie.scope.records import Edge, Entity, Memory
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import scan
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import open_scope
from reverie.tenancy.tenant import Tenant

_BOUNDS = Bounds(frontier=50, reads=200)


class Neighbourhood(NamedTuple):
    entities: dict[str, Entity]
    """The seed comes first."""
    paths: dict[str, list[str]]
    edges: list[Edge]


def all_entities(scope: Snapshot, address: Address, after: str = "") -> Iterable[Entity]:
    """In order of id."""
    if _tallies_hold(scope, address):
        rows = scan(scope.store, scope.partition, keys.ENTITIES, after=keys.ENTITIES + after)
        return (decode_entity(row.body) for row in rows)
    tallied = _tallied(memory for memory in scope.scan_living() if address.lists(memory))
    return (tallied[entity_id] for entity_id in sorted(tallied) if entity_id > after)


def most_mentioned(tenant: Tenant, address: Address, kind: str | None, limit: int) -> list[Entity]:
    entities = all_entities(open_scope(tenant, address.locator), address)
    wanted = (entity for entity in entities if kind in (None, entity.type))
    return heapq.nlargest(limit, wanted, key=lambda entity: (entity.mention_count, -entity.created_at))


def neighbourhood(tenant: Tenant, address: Address, name: str, hops: int) -> Neighbourhood | None:
    scope = open_scope(tenant, address.locator)
    table, handle = EntityTable(scope), names.full_handle(name)

    def preference(entity: Entity) -> tuple[bool, int]:
        return any(names.full_handle(alias) == handle for alias in entity.names), entity.mention_count

    for seed in sorted(table.get(table.holders([handle])), key=preference, reverse=True):
        found = walk(scope, [seed.id], hops, _BOUNDS, address.lists)
        if _tallies_hold(scope, address):
            entities = {entity.id: entity for entity in table.get(found.paths)}
        else:
            seen = _tallied(found.memories.values())
            entities = {entity_id: seen[entity_id] for entity_id in found.paths if entity_id in seen}
        if seed.id in entities:
            edges = [edge for edge in found.edges() if {edge.source, edge.target} <= entities.keys()]
            return Neighbourhood(entities, found.paths, edges)
    return None


def _tallies_hold(scope: Snapshot, address: Address) -> bool:
    """Entity rows count every stored memory, so they cannot be shown when some must be left out."""
    return address.namespace is None and not scope.may_hide_rows


def _tallied(memories: Iterable[Memory]) -> dict[str, Entity]:
    entities: dict[str, Entity] = {}
    for memory in memories:
        tally(entities, memory, 1)
    return entities
