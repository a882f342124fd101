"""The stored form of a scope's rows. A change here is a change of storage format."""

from typing import Any, Literal

from msgspec import Struct

from reverie.extraction.facts import Claim, EntityType

ScopeKind = Literal["user", "session", "workspace", "org", "smith"]
MemoryKind = Literal["fact", "message", "graph"]
"""A `graph` memory has no text. It only supports entities and edges, and no route returns it."""


class Mention(Struct, frozen=True, array_like=True):
    entity: str
    name: str
    type: EntityType


class Edge(Struct, frozen=True, array_like=True):
    """`source` and `target` are entity ids."""

    source: str
    relation: str
    target: str


class Encoding(Struct, frozen=True, array_like=True):
    """A memory's passages, as character ranges of its content, and one int8 vector for each."""

    spans: tuple[tuple[int, int], ...]
    vectors: bytes


class Memory(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    seq: int
    """Its place in the scope, in order of storing. Starts at 1 and is never reused."""
    kind: MemoryKind = "fact"
    content: str
    created_at: int
    occurred_at: int
    updated_at: int | None = None
    expires_at: int | None = None
    importance: float = 0.5
    namespace: str | None = None
    author: str | None = None
    metadata: dict[str, Any] | None = None
    tags: dict[str, str] | None = None
    encodings: dict[str, Encoding] = {}
    """By embedder name. It has two entries only while the scope is being re-embedded."""

    role: str | None = None
    speaker: str | None = None
    thread: str | None = None

    key: str | None = None
    claim: Claim | None = None
    restated_at: tuple[int, ...] = ()
    valid_to: int | None = None
    superseded_by: int | None = None
    retired_in: int = 0
    """The scope version that ended its validity, so that a reader of an earlier one still sees it."""
    replaces: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    """The kept messages that this fact came from."""

    mentions: tuple[Mention, ...] = ()
    edges: tuple[Edge, ...] = ()
    former_ids: tuple[str, ...] = ()
    """The ids that it had before it was imported, oldest first. Each still leads to it."""

    @property
    def is_current(self) -> bool:
        return self.valid_to is None

    def held_at(self, instant: int) -> bool:
        return self.occurred_at <= instant and (self.valid_to is None or instant < self.valid_to)


class Use(Struct, frozen=True, array_like=True):
    """Kept apart from its memory, so that recalling never rewrites a vector or spoils a cache."""

    times: int
    last_at: int


class Attachment(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Text kept in a scope that is not a memory, such as queued work. A forget that covers it deletes it."""

    payload: bytes
    occurred_at: int
    namespace: str | None = None
    author: str | None = None
    tags: dict[str, str] | None = None


class Selection(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a forget covers. Filters combine with AND, and none means everything."""

    namespace: str | None = None
    author: str | None = None
    before: int | None = None
    tags: dict[str, str] | None = None
    seqs: frozenset[int] | None = None

    def covers(self, row: Memory | Attachment) -> bool:
        return (
            self.namespace in (None, row.namespace)
            and self.author in (None, row.author)
            and (self.before is None or row.occurred_at < self.before)
            and (self.seqs is None or (isinstance(row, Memory) and row.seq in self.seqs))
            and (self.tags or {}).items() <= (row.tags or {}).items()
        )


class Fence(Struct, frozen=True):
    """Hides what a forget covers until its sweep has deleted it."""

    job: str
    below_seq: int
    selection: Selection

    def hides(self, memory: Memory) -> bool:
        return memory.seq < self.below_seq and self.selection.covers(memory)


class Head(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A scope's first row. Every commit replaces it on condition of `version`, which settles races."""

    version: int = 0
    kind: ScopeKind = "user"
    key: str | None = None
    """The scope key. An emptied scope keeps its numbers but not this."""
    next_seq: int = 1
    rows: int = 0
    counted: int = 0
    """The rows that count toward the stored quota."""
    entities: int = 0
    initials: bytes = b""
    """A bit for the first word of each entity's name, so that most queries skip the graph unread."""
    embedder: str | None = None
    """The embedder for which every row has an encoding."""
    next_embedder: str | None = None
    """The one that the scope is moving to. New rows are encoded by both."""
    fences: tuple[Fence, ...] = ()
    staged: str | None = None
    """The id of an oversized commit that is decided but not yet fully applied."""
    rewrites: tuple[tuple[int, int], ...] = ()
    """(version, seq) of the latest changes to existing rows, by which a cache catches up."""
    rewrites_after: int = 0
    """`rewrites` is complete for versions above this."""
    first_expiry: int | None = None
    """No explicit `expires_at` is earlier."""
    first_use: int | None = None
    """No row was last written or recalled earlier."""
    expiry_shortened_in: int = 0
    """The last version that brought a row's expiry forward, which a sweep under way may have missed."""
    swept_at: int = 0
    sweep_at: int | None = None
    sweep_job: str | None = None
    updated_at: int = 0


class Entity(Struct, omit_defaults=True):
    """A tally of the stored memories that mention one thing. It goes with the last of them."""

    id: str
    created_at: int
    names: dict[str, int] = {}
    types: dict[EntityType, int] = {}
    employers: dict[str, int] = {}
    """The entities that it works at, which tell namesakes apart."""

    @property
    def name(self) -> str:
        return max(self.names, key=lambda name: (len(name.split()), self.names[name], len(name)))

    @property
    def aliases(self) -> list[str]:
        return sorted(self.names.keys() - {self.name})

    @property
    def type(self) -> EntityType:
        return max(self.types, key=lambda kind: (kind != "entity", self.types[kind]))

    @property
    def mention_count(self) -> int:
        return sum(self.names.values())
