"""One smith's own partition. Its messages lie apart, as the memories of a scope of kind `smith`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from msgspec import msgpack

from reverie import clock
from reverie.errors import NotFound, SmithMismatch
from reverie.scope import keys
from reverie.store.protocol import Check, Key, Put, Row, scan
from reverie.tenancy.address import Address, resolve
from reverie.tenancy.tenant import Tenant

T = TypeVar("T")

ALIVE = "alive"
"""Every write checks this row or the lease. Both go with the smith, so nothing lands after a deletion."""
LEASE = "lease"
DOCUMENT = "document"
CONDENSED = "condensed"
"""Its number is the seq of the first message that consolidation has not read."""
ERASING = "erasing"
RUNS = "R#"
OBSERVATIONS = "O#"
THREAD_OBSERVATIONS = "P#"
THREADS = "T#"
USAGE = "U#"


def no_such_smith() -> NotFound:
    return NotFound("There is no smith with that id.")


@dataclass(frozen=True, slots=True)
class Home:
    tenant: Tenant
    smith_id: str

    def __post_init__(self) -> None:
        credential = self.tenant.credential
        if credential.is_restricted and (credential.kind, credential.subject) != ("smith", self.smith_id):
            raise SmithMismatch("This token belongs to another smith.")
        if not keys.is_sortable_id("smt", self.smith_id):
            raise no_such_smith()

    @property
    def address(self) -> Address:
        return resolve(self.tenant, "smith", smith_id=self.smith_id)

    @property
    def partition(self) -> str:
        return self.tenant.store.partition(f"smith#{self.smith_id}")

    @property
    def is_alive(self) -> Check:
        return Check(self.key(ALIVE), 1)

    def key(self, sort: str) -> Key:
        return Key(self.partition, sort)

    def row(self, sort: str) -> Row:
        """One of the rows that every smith has."""
        row = self.tenant.store.get([self.key(sort)])[0]
        if row is None:
            raise no_such_smith()
        return row

    def history_row(self, sort: str, record: object, number: int = 1) -> Put:
        """A row of text, which lasts as long as the project's tier keeps an unused memory."""
        retention = self.tenant.project.retention("smith")
        expires = retention and retention.deadline(clock.now())
        return Put(self.key(sort), msgpack.encode(record), number, expires=expires)

    def rows(
        self, prefix: str, after: str | None = None, *, reverse: bool = True, page_size: int = 100
    ) -> Iterator[Row]:
        """Newest first. `after` is what follows the prefix in a sort key."""
        start = after and prefix + after
        return scan(
            self.tenant.store, self.partition, prefix, after=start, reverse=reverse, page_size=page_size
        )

    def newest(self, prefix: str, kind: type[T], after: str | None, page_size: int) -> Iterator[T]:
        return (msgpack.decode(row.body, type=kind) for row in self.rows(prefix, after, page_size=page_size))
