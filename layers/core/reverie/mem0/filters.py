"""Mem0's filters. What cannot be honoured is refused, since ignoring it would widen a read or a delete."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from reverie import clock
from reverie.errors import BadRequest
from reverie.mem0.owners import ID_FIELDS, NO_ID, created_at, ids_of
from reverie.scope.records import Memory
from reverie.tenancy.tenant import Tenant

Test = Callable[[Memory, Mapping[str, str | None]], bool]
"""Takes a memory and its ids."""

_MOST_LEVELS = 8
_MOST_CONDITIONS = 500
_MOST_CHOICES = 1000
_LONGEST_ID = 256 - len("agent:")
_OPERATORS = {"eq", "ne", "in", "nin", "gt", "gte", "lt", "lte", "contains", "icontains"}


@dataclass(frozen=True, slots=True)
class Filter:
    test: Test
    pinned: dict[str, str] = field(default_factory=dict)
    """The ids that every match has."""
    named: frozenset[str] = frozenset()
    """The id fields that it mentions."""
    is_only_ids: bool = False
    """Having the pinned ids is enough to match."""

    @property
    def owner(self) -> tuple[str, str]:
        """The id of the one scope that every match lies in."""
        first = next((each for each in ID_FIELDS if each in self.named), None)
        if first is None:
            raise BadRequest(NO_ID, param="filters")
        if first not in self.pinned:
            raise _refusal(f"They must come down to one `{first}`. Make a call for each")
        return first, self.pinned[first]

    @property
    def takes_whole_scope(self) -> bool:
        return self.is_only_ids and len(self.pinned) == 1

    def accepts(self) -> Callable[[Memory], bool]:
        owner = self.owner
        return lambda memory: self.test(memory, ids_of(owner, memory))


def parse(tenant: Tenant, *filters: Any) -> Filter:
    """Several combine with AND."""
    return _all_of([_Parser(tenant).node(each, _MOST_LEVELS) for each in filters if each])


def read_id(name: str, value: Any) -> str:
    text = str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""
    if text == "*":
        raise BadRequest(f"`{name}` cannot be a wildcard. Name one.", param=name)
    if not 0 < len(text) <= (256 if name == "user_id" else _LONGEST_ID):
        raise BadRequest(f"`{name}` must be text of 1 to {_LONGEST_ID} characters.", param=name)
    return text


@dataclass
class _Parser:
    tenant: Tenant
    conditions: int = 0

    def node(self, node: Any, levels_left: int) -> Filter:
        if not isinstance(node, dict) or not node:
            raise _refusal("Each must be an object with at least one condition")
        if not levels_left:
            raise _refusal(f"They may be nested {_MOST_LEVELS} deep")
        self._count(len(node))
        return _all_of([self._condition(name, value, levels_left) for name, value in node.items()])

    def _count(self, conditions: int) -> None:
        self.conditions += conditions
        if self.conditions > _MOST_CONDITIONS:
            raise _refusal(f"They may have {_MOST_CONDITIONS} conditions")

    def _condition(self, name: Any, value: Any, levels_left: int) -> Filter:
        if name in ("AND", "OR"):
            if not isinstance(value, list) or not value:
                raise _refusal(f"`{name}` takes a list of conditions")
            parts = [self.node(each, levels_left - 1) for each in value]
            return _all_of(parts) if name == "AND" else _any_of(parts)
        if name in ID_FIELDS:
            return _id_among(name, {read_id(name, each) for each in _choices(name, value)})
        if name == "metadata" and isinstance(value, dict) and value:
            return _all_of([self._metadata(str(key), each) for key, each in value.items()])
        if name == "created_at" and isinstance(value, dict) and value and value.keys() <= {"gte", "lte"}:
            return _all_of([_created(bound, each) for bound, each in value.items()])
        raise _refusal(
            f"`{str(name)[:64]}` is not supported in this form. Use equality or `in` on ids and `metadata`, "
            "`gte` or `lte` on `created_at`, `AND` and `OR`"
        )

    def _metadata(self, key: str, value: Any) -> Filter:
        """Stored metadata is redacted, so an address that is asked for must become the same token."""
        choices = _choices("metadata", value)
        self._count(len(choices))
        redacted = [pair for each in choices for pair in self.tenant.redactor.json({key: each}).items()]
        return _metadata_among(redacted[0][0], [*choices, *(each for _, each in redacted)])


def _choices(name: str, value: Any) -> list[Any]:
    choices = [value]
    if isinstance(value, dict) and (name != "metadata" or value.keys() & _OPERATORS):
        if value.keys() == {"eq"}:
            choices = [value["eq"]]
        elif (
            value.keys() == {"in"} and isinstance(value["in"], list) and 0 < len(value["in"]) <= _MOST_CHOICES
        ):
            choices = value["in"]
        else:
            raise _refusal(f"`{name}` supports only equality, and `in` with 1 to {_MOST_CHOICES} values")
    if "*" in choices:
        raise _refusal(f"`{name}` cannot be a wildcard")
    return choices


def _id_among(name: str, values: set[str]) -> Filter:
    pinned = {name: min(values)} if len(values) == 1 else {}
    return Filter(lambda _, ids: ids[name] in values, pinned, frozenset([name]), is_only_ids=bool(pinned))


def _metadata_among(key: str, values: list[Any]) -> Filter:
    def test(memory: Memory, ids: object) -> bool:
        if memory.metadata is None or key not in memory.metadata:
            return False
        stored = memory.metadata[key]
        return any(stored == each and isinstance(stored, bool) == isinstance(each, bool) for each in values)

    return Filter(test)


def _created(bound: str, value: Any) -> Filter:
    try:
        instant = clock.from_datetime(datetime.fromisoformat(value))
    except (TypeError, ValueError, OverflowError):
        raise _refusal("A date must be in ISO 8601, such as 2026-01-15 or 2026-01-15T09:30:00Z") from None
    if bound == "gte":
        return Filter(lambda memory, _: created_at(memory) >= instant)
    with suppress(ValueError):
        date.fromisoformat(value)
        instant += clock.DAY - 1  # "On or before" a day takes in all of it.
    return Filter(lambda memory, _: created_at(memory) <= instant)


def _all_of(parts: list[Filter]) -> Filter:
    if len(parts) == 1:
        return parts[0]
    pinned: dict[str, str] = {}
    for name, value in (pair for part in parts for pair in part.pinned.items()):
        if pinned.setdefault(name, value) != value:
            raise _refusal(f"No memory has two values of `{name}`")
    return Filter(
        lambda memory, ids: all(part.test(memory, ids) for part in parts),
        pinned,
        _named_by(parts),
        all(part.is_only_ids for part in parts),
    )


def _any_of(parts: list[Filter]) -> Filter:
    if len(parts) == 1:
        return parts[0]
    shared = set.intersection(*(set(part.pinned.items()) for part in parts))
    return Filter(
        lambda memory, ids: any(part.test(memory, ids) for part in parts), dict(shared), _named_by(parts)
    )


def _named_by(parts: Iterable[Filter]) -> frozenset[str]:
    return frozenset(name for part in parts for name in part.named)


def _refusal(reason: str) -> BadRequest:
    return BadRequest(f"`filters`: {reason}.", param="filters")
