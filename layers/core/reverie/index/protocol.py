"""What the engine needs from a search index."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from reverie.models.protocol import Vectors
from reverie.scope.records import Memory, MemoryKind
from reverie.scope.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    vector: Vectors
    """`text` as embedded by the scope's embedder."""
    limit: int
    threshold: float | None = None
    """None is the ranker's default, and 0 filters nothing."""
    namespace: str | None = None
    """Matches this namespace and memories that have none."""
    as_of: int | None = None
    """None matches current memories only."""
    kind: MemoryKind | None = None
    thread: str | None = None
    accept: Callable[[Memory], bool] | None = None
    """A further test, tried on candidates best first until `limit` have passed."""


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    score: float
    """Relevance from 0 to 1, comparable between scopes."""
    passage: str
    """The content, or the part that matched when the memory is a long message."""


class Index(Protocol):
    def search(self, scope: Snapshot, query: Query) -> list[Hit]:
        """The best living memories as of the snapshot's version or later, best first."""
