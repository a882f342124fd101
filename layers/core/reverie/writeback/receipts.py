"""A receipt holds a writeback's state, and no text. Reading one needs nothing but the table."""

import heapq
import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec import Struct, msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.errors import BadRequest, NotFound
from reverie.scope import keys
from reverie.scope.records import ScopeKind
from reverie.store.protocol import Delete, Key, Put, Write, scan
from reverie.tenancy.address import may_reach
from reverie.tenancy.tenant import Tenant

Status = Literal["pending", "success", "error"]

KEPT_FOR = 7 * clock.DAY
_ALL, _UNFINISHED = "writes", "unfinished"
_SHARDS = 4
_ID = re.compile(r"[A-Za-z0-9-]{8,64}")


class Failure(Struct, frozen=True, array_like=True):
    code: str
    message: str


OVERDUE = Failure("timed_out", "The writeback was not finished in time.")


class Receipt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    locator: str
    scope: ScopeKind
    actor: str
    created_at: int
    deadline: int
    """From this instant a pending receipt reads as failed, and only a replay can commit it."""
    version: int = 1
    status: Status = "pending"
    extracted: int = 0
    written: int = 0
    failure: Failure | None = None
    """While pending, why the last delivery failed."""
    finished_at: int | None = None

    @property
    def position(self) -> str:
        """Sorts by time."""
        return f"{keys.ordered_instant(self.created_at)}#{self.id}"

    def as_seen(self) -> "Receipt":
        if self.status == "pending" and self.deadline <= clock.now():
            return replace(self, status="error", failure=self.failure or OVERDUE, finished_at=self.deadline)
        return self

    def succeeded(self, extracted: int = 0, written: int = 0) -> "Receipt":
        return replace(self._ended("success", None), extracted=extracted, written=written)

    def failed(self, failure: Failure) -> "Receipt":
        return self._ended("error", failure)

    def reopened(self, deadline: int) -> "Receipt":
        return replace(self._ended("pending", None), deadline=deadline, finished_at=None)

    def _ended(self, status: Status, failure: Failure | None) -> "Receipt":
        return replace(
            self, version=self.version + 1, status=status, failure=failure, finished_at=clock.now()
        )


def receipt_key(tenant: Tenant, receipt_id: str) -> Key:
    return tenant.store.key("receipt#" + receipt_id.lower())


def receipt_row(tenant: Tenant, receipt: Receipt, expect: int) -> Put:
    key = receipt_key(tenant, receipt.id)
    return Put(key, msgpack.encode(receipt), receipt.version, expect, clock.now() + KEPT_FOR)


def receipt_writes(tenant: Tenant, receipt: Receipt) -> list[Write]:
    """Stores `receipt` on condition that the stored one is the version before it."""
    row = receipt_row(tenant, receipt, receipt.version - 1)
    unfinished = _listing_key(tenant, _UNFINISHED, receipt)
    return [
        row,
        Delete(unfinished) if receipt.status == "success" else Put(unfinished, expires=row.expires),
        *([Put(_listing_key(tenant, _ALL, receipt), expires=row.expires)] if receipt.version == 1 else []),
    ]


def stored_receipt(tenant: Tenant, receipt_id: str) -> Receipt | None:
    row = tenant.store.get([receipt_key(tenant, receipt_id)])[0]
    return msgpack.decode(row.body, type=Receipt) if row else None


def is_receipt_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def get_receipt(tenant: Tenant, receipt_id: str) -> Receipt:
    if not is_receipt_id(receipt_id):
        raise BadRequest("A request id has 8 to 64 letters, digits or hyphens.", param="requestId")
    receipt = stored_receipt(tenant, receipt_id)
    if receipt is None or not may_reach(tenant, receipt.locator):
        raise NotFound("There is no writeback with that id. Receipts are kept for seven days.")
    return receipt.as_seen()


def listed(
    tenant: Tenant, status: Status | None, after: str | None = None, *, reverse: bool = True
) -> Iterator[Receipt]:
    """Newest first, continuing from a `position`."""
    receipts = _listed(tenant, _UNFINISHED if status in ("pending", "error") else _ALL, after, reverse)
    return (each for each in receipts if status in (None, each.status))


def unfinished(tenant: Tenant, after: str | None = None) -> Iterator[Receipt]:
    """The pending and the failed, oldest first."""
    return _listed(tenant, _UNFINISHED, after, reverse=False)


def _listed(tenant: Tenant, listing: str, after: str | None, reverse: bool) -> Iterator[Receipt]:
    store = tenant.store
    scans = [
        scan(store, store.partition(f"{listing}#{shard}"), after=after, reverse=reverse, page_size=101)
        for shard in range(_SHARDS)
    ]
    rows = heapq.merge(*scans, key=lambda row: row.key.sort, reverse=reverse)
    while page := list(islice(rows, 100)):
        found = store.get([receipt_key(tenant, row.key.sort.partition("#")[2]) for row in page])
        yield from (msgpack.decode(row.body, type=Receipt).as_seen() for row in found if row)


def _listing_key(tenant: Tenant, listing: str, receipt: Receipt) -> Key:
    shard = int(keys.digest(receipt.id, digits=2), 16) % _SHARDS
    return tenant.store.key(f"{listing}#{shard}", receipt.position)
