"""Reading scopes for an export file, in pieces after any of which the reading can be taken up again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from dataclasses import replace as with_fields
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from reverie.jobs.export_files import covering
from reverie.jobs.job import Job
from reverie.scope.records import Selection
from reverie.tenancy.scopes import linked_locators, open_scope, person_links, scope_locators
from reverie.tenancy.tenant import Tenant
from reverie.transfer.lines import memory_lines
from reverie.transfer.pages import batched

_ROWS_PER_PIECE = 200


class Subject(Struct, frozen=True, omit_defaults=True):
    """What an export is of. With no field set, it is the whole project."""

    locator: str | None = None
    namespace: str | None = None
    user_id: str | None = None
    smith_id: str | None = None


class Piece(NamedTuple):
    lines: Sequence[object]
    counts: dict[str, int]
    position: bytes
    """Given back to the source, which then yields what follows this piece."""


@dataclass(frozen=True, slots=True)
class Reading:
    tenant: Tenant
    job: Job
    subject: Subject

    def cover(self, locator: str) -> None:
        """Call it before reading a scope other than the subject's own, or a session, by its id."""
        if self.subject.locator not in (None, locator):
            self.tenant.store.write_each([covering(self.tenant, self.job, locator)])


Source = Callable[[Reading, bytes | None], Iterator[Piece]]


class _Place(Struct, frozen=True, array_like=True):
    locator: str
    after_seq: int | None
    """None when the scope is finished."""
    version: int = 0
    next_seq: int = 0


def own_scope(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    locator = reading.subject.locator
    assert locator
    wanted = Selection(namespace=reading.subject.namespace)
    return scopes(reading, lambda after: [] if after else [locator], wanted, position)


def every_scope(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    return scopes(reading, lambda after: scope_locators(reading.tenant, after), Selection(), position)


def shared_scopes(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    tenant, user_id = reading.tenant, reading.subject.user_id
    assert user_id
    links = person_links(tenant, user_id)
    return scopes(
        reading, lambda after: linked_locators(tenant, links, after), Selection(author=user_id), position
    )


def scopes(
    reading: Reading,
    locators_after: Callable[[str | None], Iterable[str]],
    wanted: Selection,
    position: bytes | None,
) -> Iterator[Piece]:
    place = msgpack.decode(position, type=_Place) if position else None
    if place and place.after_seq is not None:
        yield from _scope(reading, place, wanted)
    for locator in locators_after(place.locator if place else None):
        reading.cover(locator)
        yield from _scope(reading, _Place(locator, 0), wanted)


def _scope(reading: Reading, place: _Place, wanted: Selection) -> Iterator[Piece]:
    """As it was when its reading began, so that a fact and its successor are never both current."""
    scope = open_scope(reading.tenant, place.locator)
    if place.version:
        scope = with_fields(scope, head=replace(scope.head, version=place.version, next_seq=place.next_seq))
    head = scope.head
    stored = scope.scan(after=place.after_seq) if head.rows and head.kind != "smith" else ()
    for batch in batched(stored, _ROWS_PER_PIECE):
        memories = scope.living([memory for memory in batch if wanted.covers(memory)])
        count = sum(memory.kind != "graph" for memory in memories)
        reached = _Place(place.locator, batch[-1].seq, head.version, head.next_seq)
        yield Piece(memory_lines(scope, memories), {head.kind: count}, msgpack.encode(reached))
    yield Piece([], {}, msgpack.encode(_Place(place.locator, None)))
