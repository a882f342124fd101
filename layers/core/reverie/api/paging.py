"""Opaque cursors, and cutting a page from one row more than was asked for."""

import base64
from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

import msgspec

from reverie.api.wire import CamelRequest, clamped
from reverie.errors import BadRequest

T = TypeVar("T")


class Paged(CamelRequest):
    limit: Annotated[int, clamped(1, 100)] = 50
    cursor: str | None = None

    @property
    def after_id(self) -> str | None:
        position = from_cursor(self.cursor, _Id)
        return position.id if position else None

    @property
    def after_seq(self) -> int | None:
        position = from_cursor(self.cursor, _Seq)
        return position.seq if position else None

    def page(self, items: Sequence[T], position: Callable[[T], str | int]) -> tuple[list[T], str | None]:
        """`items` are up to `limit` + 1. The extra one only shows that there is another page."""
        page = list(items[: self.limit])
        return page, to_cursor([position(page[-1])]) if len(items) > self.limit else None


def to_cursor(position: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(position)).decode().rstrip("=")


def from_cursor(cursor: str | None, position_type: type[T]) -> T | None:
    if not cursor:
        return None
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=position_type)
    except (ValueError, msgspec.MsgspecError):
        raise BadRequest("`cursor` is not one that this route gave out.", param="cursor") from None


class _Seq(msgspec.Struct, array_like=True):
    seq: Annotated[int, msgspec.Meta(ge=0, lt=1 << 40)]


class _Id(msgspec.Struct, array_like=True):
    """The sort key of the last row given out."""

    id: Annotated[str, msgspec.Meta(pattern=r"^[!-~]{1,200}\Z")]
