"""What the engine needs from a table. Key design, quotas and paging are written once, above this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")

# DynamoDB's limits. Every adapter enforces them, so that what passes locally passes on AWS.
MAX_TRANSACTION_ITEMS = 100
MAX_TRANSACTION_BYTES = 4_000_000
MAX_ROW_BYTES = 400_000
MAX_PAGE_BYTES = 1_000_000

ABSENT = 0
"""As an `expect`: the row must be missing or expired. A row that can be expected has a number above 0."""


class Key(NamedTuple):
    partition: str
    sort: str


class Due(NamedTuple):
    """Lists a row in `Store.due`, so that a scheduled worker finds it without a scan."""

    lane: str
    at: int


class Row(NamedTuple):
    key: Key
    body: bytes
    number: int
    """A version or a count: the only part of a row that a condition can test."""


class Page(NamedTuple):
    rows: list[Row]
    more: bool
    """Rows may follow. Never true for an empty page."""


@dataclass(frozen=True, slots=True)
class Put:
    key: Key
    body: bytes = b""
    number: int = 1
    expect: int | None = None
    expires: int | None = None
    """From this instant no read returns the row. Its bytes go some time later."""
    due: Due | None = None


@dataclass(frozen=True, slots=True)
class Delete:
    key: Key
    expect: int | None = None


@dataclass(frozen=True, slots=True)
class Check:
    key: Key
    expect: int


@dataclass(frozen=True, slots=True)
class Add:
    """Adds to a row's number, which starts at 0. Fails if the sum would pass `ceiling`."""

    key: Key
    amount: int
    ceiling: int | None = None
    expires: int | None = None


Write = Put | Delete | Check | Add


class ConditionFailed(Exception):
    """Nothing was written. `keys` are the rows whose conditions did not hold."""

    def __init__(self, keys: Sequence[Key]) -> None:
        super().__init__("a condition failed")
        self.keys = list(keys)


class Store(Protocol):
    """Reads are strongly consistent. An outage that outlasts the adapter's retries is `Unavailable`."""

    def get(self, keys: Sequence[Key]) -> list[Row | None]:
        """One answer per key, in order. Any number of keys; they may repeat."""

    def query(self, partition: str, low: str, high: str, *, limit: int, reverse: bool = False) -> Page:
        """Rows with `low` < sort key < `high`, ending at `limit` rows or about `MAX_PAGE_BYTES`."""

    def transact(self, writes: Sequence[Write]) -> None:
        """All or nothing, exactly once, and durable on return. One write per key."""

    def write_each(self, writes: Sequence[Put | Delete]) -> None:
        """Any number of unconditional writes to distinct keys, not atomic as a whole."""

    def add(self, write: Add) -> None:
        """Counts outside a transaction. The last counts before a power cut may be lost."""

    def due(self, lane: str, until: int, *, limit: int) -> list[Key]:
        """Keys due by `until`, earliest first. The list may lag, so read each row before acting."""

    def gather(self, reads: Sequence[Callable[[], T]]) -> list[T]:
        """Runs independent calls, at the same time where that saves round trips. Calls may nest."""

    def scrub(self) -> None:
        """Removes deleted rows' bytes from the medium, as far as the adapter can."""


def prefix_end(prefix: str) -> str:
    """A bound above every sort key that starts with `prefix`. Sort keys are ASCII."""
    return prefix + "\x7f"


def scan(
    store: Store,
    partition: str,
    prefix: str = "",
    *,
    after: str | None = None,
    reverse: bool = False,
    page_size: int = 1000,
) -> Iterator[Row]:
    """Rows whose sort key extends `prefix`, read lazily. `after` is a sort key to continue from."""
    low, high = prefix, prefix_end(prefix)
    while True:
        if after is not None:
            low, high = (low, min(high, after)) if reverse else (max(low, after), high)
        if low >= high:
            return
        page = store.query(partition, low, high, limit=page_size, reverse=reverse)
        yield from page.rows
        if not page.more:
            return
        after = page.rows[-1].key.sort
