"""The values and replies of Mem0's dialect."""

from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from reverie import clock
from reverie.api.wire import SnakeReply, Timestamp
from reverie.mem0.owners import created_at, ids_of, public_id
from reverie.scope.records import Memory


def _read_timestamp(value: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
            instant = clock.from_datetime(datetime.fromisoformat(value))
        else:
            instant = round(float(value) * clock.SECOND)
        clock.to_datetime(instant)
        return instant
    raise ValueError("must be a Unix time in seconds, or an ISO 8601 date or time")


def end_of_day(day: Any) -> int:
    """A memory lasts through its expiration date, in UTC."""
    try:
        return clock.from_datetime(datetime.combine(date.fromisoformat(day), datetime.max.time()))
    except (TypeError, ValueError):
        raise ValueError("must be a date such as 2026-01-15") from None


def _read_expiration(day: Any) -> int:
    if (instant := end_of_day(day)) <= clock.now():
        raise ValueError("must not be in the past")
    return instant


UnixTime = Annotated[int, BeforeValidator(_read_timestamp), WithJsonSchema({"type": ["number", "string"]})]
Expiration = Annotated[
    int, BeforeValidator(_read_expiration), WithJsonSchema({"type": "string", "format": "date"})
]


class Mem0Memory(SnakeReply):
    id: str
    memory: str
    user_id: str | None
    agent_id: str | None
    app_id: str | None
    run_id: str | None
    metadata: dict[str, Any]
    categories: list[str]
    expiration_date: str | None
    created_at: Timestamp
    updated_at: Timestamp


class Mem0Message(SnakeReply):
    message: str


def fields_of(locator: str, owner: tuple[str, str] | None, memory: Memory) -> dict[str, Any]:
    """Those of a `Mem0Memory`."""
    return {
        "id": public_id(locator, memory),
        "memory": memory.content,
        **ids_of(owner, memory),
        "metadata": memory.metadata or {},
        "categories": [],
        "expiration_date": clock.to_iso(memory.expires_at)[:10] if memory.expires_at else None,
        "created_at": created_at(memory),
        "updated_at": memory.updated_at or created_at(memory),
    }
