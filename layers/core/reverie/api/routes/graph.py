"""Reading the entity graph."""

from typing import Annotated

from pydantic import Field

from reverie.api.addressing import Addressed
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Label, OptionalLabel, Timestamp, clamped
from reverie.graph import browse

route = Router("user")


class WalkRequest(Addressed):
    entity: Label = Field(description="A name or alias. Case and punctuation are ignored.")
    hops: Annotated[int, clamped(1, 4)] = 2


class EntitiesRequest(Addressed):
    type: OptionalLabel = None
    limit: Annotated[int, clamped(1, 200)] = 50


class Seed(CamelReply):
    id: str
    name: str
    type: str


class Node(Seed):
    hops: int
    path: list[str]


class GraphEdge(CamelReply):
    source: str
    relation: str
    target: str
    source_id: str
    target_id: str


class WalkReply(CamelReply):
    seed: Seed | None
    nodes: list[Node]
    edges: list[GraphEdge]
    message: str | None = Field(None, exclude_if=lambda message: message is None)


class ListedEntity(Seed):
    aliases: list[str]
    mention_count: int
    created_at: Timestamp


class EntitiesReply(CamelReply):
    entities: list[ListedEntity]
    count: int


@route("GET", "/v1/memory/graph")
def walk_graph(call: Call, request: WalkRequest) -> WalkReply:
    """Walk outward from one entity, breadth first."""
    found = browse.neighbourhood(call.tenant, request.address(call.tenant), request.entity, request.hops)
    if found is None:
        return WalkReply(seed=None, nodes=[], edges=[], message="No entity goes by that name.")
    entities, paths, edges = found
    nodes = [
        Node(id=each.id, name=each.name, type=each.type, hops=len(paths[each.id]), path=paths[each.id])
        for each in entities.values()
    ]
    return WalkReply(
        seed=Seed(id=nodes[0].id, name=nodes[0].name, type=nodes[0].type),
        nodes=nodes,
        edges=[
            GraphEdge(
                source=entities[edge.source].name,
                relation=edge.relation,
                target=entities[edge.target].name,
                source_id=edge.source,
                target_id=edge.target,
            )
            for edge in edges
        ],
    )


@route("GET", "/v1/memory/entities")
def list_entities(call: Call, request: EntitiesRequest) -> EntitiesReply:
    """List entities, most mentioned first."""
    entities = [
        ListedEntity(
            id=entity.id,
            name=entity.name,
            type=entity.type,
            aliases=entity.aliases,
            mention_count=entity.mention_count,
            created_at=entity.created_at,
        )
        for entity in browse.most_mentioned(
            call.tenant, request.address(call.tenant), request.type, request.limit
        )
    ]
    return EntitiesReply(entities=entities, count=len(entities))
