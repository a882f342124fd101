"""Export lines that are not memories: a `type`, and under `data` a record whose instants are ISO 8601."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from reverie import clock
from reverie.errors import BadRequest
from reverie.scope import keys

T = TypeVar("T")
Line = dict[str, Any]


def line(kind: str, record: object, **more: object) -> Line:
    fields = {**more, **msgspec.to_builtins(record)}
    return {"type": kind, "data": {k: clock.to_iso(v) if k.endswith("_at") else v for k, v in fields.items()}}


def record_in(sent: Mapping[str, Any], kind: type[T]) -> T:
    """The message names the field and never repeats its value."""
    try:
        fields = {k: _instant(v) if k.endswith("_at") else v for k, v in sent["data"].items()}
        record = msgspec.convert(fields, kind)
        msgspec.msgpack.encode(record)
    except (KeyError, AttributeError, TypeError, ValueError, OverflowError, msgspec.ValidationError) as error:
        where = str(error).partition(" - at ")[2] if isinstance(error, msgspec.ValidationError) else ""
        raise damaged(sent, f"its `data` is incomplete or wrong{where and ' at ' + where}") from None
    return record


def checked_id(sent: Mapping[str, Any], prefix: str, its_id: str) -> str:
    if not keys.is_sortable_id(prefix, its_id):
        raise damaged(sent, f"it lacks a valid `{prefix}_…` id")
    return its_id


def damaged(sent: Mapping[str, Any], reason: str) -> BadRequest:
    return BadRequest(f"A `{sent['type']}` line cannot be imported: {reason}.", param="records")


def checked_metadata(sent: Mapping[str, Any], metadata: dict[str, Any]) -> dict[str, Any]:
    """Redaction tokens can make it longer than a request may send."""
    if len(msgspec.json.encode(metadata)) > 32_768:
        raise damaged(sent, "its `metadata` is too large")
    return metadata


def _instant(value: str) -> int:
    instant = clock.from_datetime(datetime.fromisoformat(value))
    if instant < 0:
        raise ValueError
    return min(instant, clock.now() + clock.DAY)
