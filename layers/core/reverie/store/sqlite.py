"""The table in one SQLite file, shared safely by threads and processes."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

from reverie import clock
from reverie.errors import Unavailable
from reverie.store import sqlite_slots
from reverie.store.limits import check_rows, check_transaction
from reverie.store.protocol import (
    ABSENT,
    MAX_PAGE_BYTES,
    Add,
    ConditionFailed,
    Delete,
    Due,
    Key,
    Page,
    Put,
    Row,
    Write,
)
from reverie.store.sqlite_slots import BODY, WITH_SLOTS, fill_slot

T = TypeVar("T")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS rows (
    part TEXT NOT NULL, sort TEXT NOT NULL, number INTEGER NOT NULL,
    expires INTEGER, lane TEXT, due INTEGER, slot INTEGER, size INTEGER NOT NULL,
    PRIMARY KEY (part, sort)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS rows_due ON rows (lane, due) WHERE lane IS NOT NULL;
CREATE INDEX IF NOT EXISTS rows_expiry ON rows (expires) WHERE expires IS NOT NULL;
"""
_LIVE = "(expires IS NULL OR expires > ?)"
_NUMBER = f"SELECT number FROM rows WHERE part = ? AND sort = ? AND {_LIVE}"
_RANGE = (
    f"SELECT sort, {BODY}, number FROM rows {WITH_SLOTS} WHERE part = ? AND sort > ? AND sort < ? AND {_LIVE}"
)
_INSERT = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_DELETE = "DELETE FROM rows WHERE part = ? AND sort = ?"
_BUSY_SECONDS = 20
_KEYS_AT_ONCE = 25


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle_readers: list[sqlite3.Connection] = []
        self._write_lock = threading.Lock()
        self._writer = self._connect()
        self._writer.execute("PRAGMA journal_mode = WAL")
        self._writer.executescript(_SCHEMA + sqlite_slots.SCHEMA)
        self._counter = self._connect()
        self._counter.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        with self._write_lock:
            for connection in (*self._idle_readers, self._counter, self._writer):
                connection.close()

    def get(self, keys: Sequence[Key]) -> list[Row | None]:
        found: list[Row | None] = [None] * len(keys)
        with self._reading() as connection:
            for first in range(0, len(keys), _KEYS_AT_ONCE):
                some = keys[first : first + _KEYS_AT_ONCE]
                values = (*chain.from_iterable(some), clock.now())
                for place, body, number in connection.execute(_get_each(len(some)), values):
                    found[first + place] = Row(some[place], body, number)
        return found

    def query(self, partition: str, low: str, high: str, *, limit: int, reverse: bool = False) -> Page:
        statement = f"{_RANGE} ORDER BY sort {'DESC' if reverse else 'ASC'} LIMIT ?"
        rows, size = [], 0
        with self._reading() as connection:
            cursor = connection.execute(statement, (partition, low, high, clock.now(), limit))
            for sort, body, number in cursor:
                rows.append(Row(Key(partition, sort), body, number))
                size += len(body)
                if size >= MAX_PAGE_BYTES:
                    break
            cursor.close()
        return Page(rows, more=len(rows) == limit or size >= MAX_PAGE_BYTES)

    def transact(self, writes: Sequence[Write]) -> None:
        check_transaction(writes)
        self._apply(self._writer, writes)

    def write_each(self, writes: Sequence[Put | Delete]) -> None:
        check_rows(writes)
        self._apply(self._writer, writes)

    def add(self, write: Add) -> None:
        self._apply(self._counter, [write])

    def due(self, lane: str, until: int, *, limit: int) -> list[Key]:
        statement = (
            f"SELECT part, sort FROM rows WHERE lane = ? AND due <= ? AND {_LIVE} ORDER BY due LIMIT ?"
        )
        with self._reading() as connection:
            return [Key(*row) for row in connection.execute(statement, (lane, until, clock.now(), limit))]

    def gather(self, reads: Sequence[Callable[[], T]]) -> list[T]:
        return [read() for read in reads]

    def scrub(self) -> None:
        """A deleted body is zeroed in its slot. Old page images go when the log is emptied."""
        with self._write_lock, _reporting_outages():
            busy, _, _ = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise Unavailable("The data folder is busy in another process.")

    def purge_expired(self) -> None:
        """Does what DynamoDB's time to live does."""
        with self._writing(self._writer):
            purged = self._writer.execute("DELETE FROM rows WHERE expires <= ?", (clock.now(),)).rowcount
        if purged:
            self.scrub()

    def copy_to(self, path: Path) -> None:
        """Writes a snapshot, while others go on writing."""
        with self._reading() as connection, closing(sqlite3.connect(path)) as copy:
            connection.backup(copy)

    def everything(self) -> Iterator[Put]:
        """Each row as the write that would make it."""
        statement = (
            f"SELECT part, sort, {BODY}, number, expires, lane, due FROM rows {WITH_SLOTS} WHERE {_LIVE}"
        )
        with self._reading() as connection, closing(connection.execute(statement, (clock.now(),))) as rows:
            for partition, sort, body, number, expires, lane, due in rows:
                yield Put(Key(partition, sort), body, number, None, expires, lane and Due(lane, due))

    def _apply(self, connection: sqlite3.Connection, writes: Sequence[Write]) -> None:
        with self._writing(connection):
            failed = [write.key for write in writes if not _apply_one(connection, write)]
            if failed:
                raise ConditionFailed(failed)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
        )
        return connection

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._idle_readers.pop()
        except IndexError:
            connection = self._connect()
        try:
            with _reporting_outages():
                yield connection
        finally:
            self._idle_readers.append(connection)

    @contextmanager
    def _writing(self, connection: sqlite3.Connection) -> Iterator[None]:
        with self._write_lock, _reporting_outages(), connection:
            connection.execute("BEGIN IMMEDIATE")
            yield


@cache
def _get_each(count: int) -> str:
    """One statement takes the file's read lock once, which costs as much as finding a row."""
    wanted = ", ".join(f"({place}, ?, ?)" for place in range(count))
    return (
        f"SELECT column1, {BODY}, number FROM (VALUES {wanted}) "
        f"CROSS JOIN rows ON part = column2 AND sort = column3 {WITH_SLOTS} WHERE {_LIVE}"
    )


@contextmanager
def _reporting_outages() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Unavailable(f"The data folder cannot be used: {error}.") from error


def _apply_one(connection: sqlite3.Connection, write: Write) -> bool:
    """Returns whether the write's condition held."""
    if isinstance(write, Add):
        total = _number(connection, write.key) + write.amount
        _put(connection, Put(write.key, number=total, expires=write.expires))
        return write.ceiling is None or total <= write.ceiling
    if write.expect is not None and _number(connection, write.key) != write.expect:
        return False
    if isinstance(write, Put):
        _put(connection, write)
    elif isinstance(write, Delete):
        connection.execute(_DELETE, write.key)
    return True


def _put(connection: sqlite3.Connection, write: Put) -> None:
    connection.execute(_DELETE, write.key)
    lane, due = write.due or (None, None)
    slot = fill_slot(connection, write.body)
    connection.execute(_INSERT, (*write.key, write.number, write.expires, lane, due, slot, len(write.body)))


def _number(connection: sqlite3.Connection, key: Key) -> int:
    row = connection.execute(_NUMBER, (*key, clock.now())).fetchone()
    return int(row[0]) if row else ABSENT
