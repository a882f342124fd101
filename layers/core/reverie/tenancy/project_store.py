"""A view of the table that cannot reach outside one project."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from reverie.store.protocol import Add, Delete, Key, Page, Put, Row, Store, Write

T = TypeVar("T")


def project_partition(project_id: str, name: str) -> str:
    return f"p#{project_id}#{name}"


def project_of(partition: str) -> str:
    return partition.split("#")[1]


class ProjectStore:
    def __init__(self, store: Store, project_id: str) -> None:
        self._store = store
        self._prefix = project_partition(project_id, "")

    def partition(self, name: str) -> str:
        return self._prefix + name

    def key(self, partition_name: str, sort: str = "-") -> Key:
        return Key(self._prefix + partition_name, sort)

    def get(self, keys: Sequence[Key]) -> list[Row | None]:
        self._confine([key.partition for key in keys])
        return self._store.get(keys) if keys else []

    def query(self, partition: str, low: str, high: str, *, limit: int, reverse: bool = False) -> Page:
        self._confine([partition])
        return self._store.query(partition, low, high, limit=limit, reverse=reverse)

    def transact(self, writes: Sequence[Write]) -> None:
        self._confine([write.key.partition for write in writes])
        self._store.transact(writes)

    def write_each(self, writes: Sequence[Put | Delete]) -> None:
        self._confine([write.key.partition for write in writes])
        self._store.write_each(writes)

    def add(self, write: Add) -> None:
        self._confine([write.key.partition])
        self._store.add(write)

    def due(self, lane: str, until: int, *, limit: int) -> list[Key]:
        raise PermissionError("lanes span projects")

    def gather(self, reads: Sequence[Callable[[], T]]) -> list[T]:
        return self._store.gather(reads)

    def scrub(self) -> None:
        self._store.scrub()

    def _confine(self, partitions: list[str]) -> None:
        if not all(partition.startswith(self._prefix) for partition in partitions):
            raise PermissionError("a key lies outside the project")
