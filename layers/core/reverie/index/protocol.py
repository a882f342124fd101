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
    explain: bool = False
    """Whether each hit carries its `Evidence`."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why a hit ranks where it does."""

    similarity: float
    """The cosine between the query and the hit."""
    terms: list[str]
    """The query's terms that the hit holds."""
    signals: dict[str, float]
    """What each of the ranker's signals added to the hit's log odds."""


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    score: float
    """Relevance from 0 to 1, comparable between scopes."""
    passage: str
    """The content, or the part that matched when the memory is a long message."""
    evidence: Evidence | None = None


class Index(Protocol):
    def search(self, scope: Snapshot, query: Query) -> list[Hit]:
        """The best living memories as of the snapshot's version or later, best first."""
