"""One scope in pages: memories, then entities, then edges.

Each is walked in an order that no write disturbs, so a cursor neither skips nor repeats.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from msgspec import Meta, Struct, json
from typing_extensions import TypedDict

from reverie import clock
from reverie.graph.browse import all_entities
from reverie.scope import pointers
from reverie.scope.records import Edge, Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy import audit
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import open_scope
from reverie.tenancy.tenant import Tenant
from reverie.transfer.lines import memory_lines

T = TypeVar("T")
Section = Literal["memories", "entities", "edges"]

# Lambda returns 6 MB at most, and escaping a body for the gateway can triple it.
_PAGE_BYTES = 1_800_000
_READ_AT_ONCE = 100


class EntityLine(TypedDict):
    id: str
    name: str
    type: str
    aliases: list[str]
    mentionCount: int
    createdAt: str


class EdgeLine(TypedDict):
    source: str
    relation: str
    target: str
    sourceId: str
    targetId: str


class Position(Struct, frozen=True, array_like=True):
    """The last item given out."""

    section: Section = "memories"
    seq: Annotated[int, Meta(ge=0, lt=1 << 40)] = 0
    entity: Annotated[str, Meta(pattern=r"^[0-9a-z_]{0,64}\Z")] = ""
    target: str = ""
    relation: str = ""


class Page(NamedTuple):
    items: dict[Section, list[Any]]
    next: Position | None


def export_page(tenant: Tenant, address: Address, after: Position | None, limit: int) -> Page:
    scope, start = open_scope(tenant, address.locator), after or Position()
    following = chain(
        _memories(scope, address, start, min(limit + 1, _READ_AT_ONCE)),
        _entities(scope, address, start),
        _edges(scope, address, start),
    )
    page, size, last = Page({"memories": [], "entities": [], "edges": []}, None), 0, None
    for taken, (position, item) in enumerate(following):
        size += len(json.encode(item))
        if taken == limit or (taken and size > _PAGE_BYTES):
            page = page._replace(next=last)
            break
        page.items[position.section].append(item)
        last = position
    count = len(page.items["memories"])
    tenant.store.transact(
        audit.entry(tenant, "export", scope=address.kind, locator=address.locator, count=count)
    )
    return page


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _memories(
    scope: Snapshot, address: Address, after: Position, page_size: int
) -> Iterator[tuple[Position, object]]:
    if after.section != "memories":
        return
    living = scope.scan_living(after=after.seq, page_size=page_size)
    for batch in batched(
        (each for each in living if each.kind != "graph" and address.lists(each)), page_size
    ):
        for memory, line in zip(batch, memory_lines(scope, batch), strict=True):
            yield Position("memories", memory.seq), line


def _entities(scope: Snapshot, address: Address, after: Position) -> Iterator[tuple[Position, object]]:
    if after.section == "edges" or not scope.head.entities:
        return
    for entity in all_entities(scope, address, after=after.entity):
        line = EntityLine(
            id=entity.id,
            name=entity.name,
            type=entity.type,
            aliases=entity.aliases,
            mentionCount=entity.mention_count,
            createdAt=clock.to_iso(entity.created_at),
        )
        yield Position("entities", entity=entity.id), line


def _edges(scope: Snapshot, address: Address, after: Position) -> Iterator[tuple[Position, object]]:
    """By source entity, so that an edge which several memories state is given once."""
    if not scope.head.entities:
        return
    start = (after.entity, after.target, after.relation) if after.section == "edges" else ("", "", "")
    for source, stating in groupby(_stating(scope, address, start[0]), key=lambda pair: pair[0]):
        lines = {
            (source, edge.target, edge.relation): _edge_line(memory, edge)
            for _, memory in stating
            for edge in memory.edges
            if edge.source == source
        }
        for place in sorted(lines):
            if place > start:
                yield Position("edges", 0, *place), lines[place]


def _stating(scope: Snapshot, address: Address, first_entity: str) -> Iterator[tuple[str, Memory]]:
    for links in batched(pointers.joining(scope, first_entity), _READ_AT_ONCE):
        read = {each.seq: each for each in scope.living(scope.stored({seq for _, seq in links}))}
        yield from ((entity, read[seq]) for entity, seq in links if seq in read and address.lists(read[seq]))


def _edge_line(memory: Memory, edge: Edge) -> EdgeLine:
    names = {mention.entity: mention.name for mention in reversed(memory.mentions)}
    return EdgeLine(
        source=names[edge.source],
        relation=edge.relation,
        target=names[edge.target],
        sourceId=edge.source,
        targetId=edge.target,
    )
