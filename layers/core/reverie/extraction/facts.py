"""What an extractor reads and what it yields."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

EntityType = Literal["person", "org", "project", "product", "place", "entity"]


class Claim(Struct, frozen=True, omit_defaults=True):
    """One attribute of one subject, and the value that a statement gives it. Stored with the fact."""

    slot: str
    """Subject and attribute in canonical form. Only claims with the same slot are ever compared."""
    value: str
    holds: bool = True
    """False when the statement ends or denies this value."""
    announces_change: bool = False


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    type: EntityType


@dataclass(frozen=True, slots=True)
class Relation:
    """`source` and `target` are the `text` of names in the same fact."""

    source: str
    relation: str
    target: str


@dataclass(frozen=True, slots=True)
class Fact:
    content: str
    importance: float = 0.5
    names: tuple[Name, ...] = ()
    relations: tuple[Relation, ...] = ()
    claims: tuple[Claim, ...] = ()
    """What this fact can supersede."""
    says_more: bool = False
    """The text states something besides its one claim, so no later claim may retire it."""
    replaces: tuple[int, ...] = ()
    """Positions, among the known facts that a model was shown, of those that this one contradicts."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """One turn of a conversation, already redacted."""

    user: str
    assistant: str
    occurred_at: int
