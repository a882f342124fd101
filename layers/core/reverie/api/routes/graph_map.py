"""The graph as a whole, for drawing."""

from typing import Annotated

from pydantic import Field

from reverie.api.addressing import Addressed
from reverie.api.routes.graph import Seed
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, OptionalLabel, clamped
from reverie.graph.overview import overview
from reverie.memory.block import summary

route = Router("user")


class MapRequest(Addressed):
    around: OptionalLabel = Field(None, description="Text that names entities. The map reaches two hops out.")
    limit: Annotated[int, clamped(1, 200)] = Field(60, description="The most entities to return.")


class MapNode(Seed):
    aliases: list[str]


class MapEdge(CamelReply):
    source_id: str
    relation: str
    target_id: str


class MapFact(CamelReply):
    id: str
    summary: str
    entity_ids: list[str]


class MapReply(CamelReply):
    nodes: list[MapNode]
    edges: list[MapEdge]
    facts: list[MapFact] = Field(description="A sample of the current facts that mention each node.")
    truncated: bool = Field(description="There are more entities than `limit`.")


@route("GET", "/v1/memory/graph/map")
def map_graph(call: Call, request: MapRequest) -> MapReply:
    """Get the most mentioned entities, the relations between them and the facts behind them."""
    address = request.address(call.tenant)
    entities, edges, memories, is_partial = overview(call.tenant, address, request.around, request.limit)
    return MapReply(
        nodes=[
            MapNode(id=each.id, name=each.name, type=each.type, aliases=each.aliases) for each in entities
        ],
        edges=[
            MapEdge(source_id=edge.source, relation=edge.relation, target_id=edge.target) for edge in edges
        ],
        facts=[
            MapFact(
                id=address.memory_id(memory.seq),
                summary=summary(memory.content),
                entity_ids=list(dict.fromkeys(mention.entity for mention in memory.mentions)),
            )
            for memory in memories
        ],
        truncated=is_partial,
    )
