"""What every reader of a file yields."""

from typing import Any, Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]


class Row(NamedTuple):
    where: str
    """As a person would look for it, such as "line 12"."""
    record: dict[str, Any] | None = None
    problem: str | None = None
    rank: int = 0
    """A scope's rows are stored in this order, and then in the file's."""


class BadFile(Exception):
    """Nothing more of the file can be read."""
