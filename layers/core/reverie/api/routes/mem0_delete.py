"""Deleting with Mem0's client."""

import ast
from typing import Any

from pydantic import ConfigDict, Field
from pydantic_core import from_json

from reverie.api.mem0_wire import Mem0Message
from reverie.api.routes.forget import StrictRequest
from reverie.api.routing import Call, Router
from reverie.api.wire import Label, SnakeRequest
from reverie.errors import BadRequest, NotFound
from reverie.mem0 import deleting, filters, owners
from reverie.memory import forget

route = Router("key")

_LITERAL = "An object, as JSON or as a Python literal."


class Mem0DeleteAllRequest(StrictRequest):
    model_config = ConfigDict(alias_generator=None)

    user_id: Label | None = None
    agent_id: Label | None = None
    app_id: Label | None = None
    run_id: Label | None = None
    filters: str | None = Field(None, max_length=8192, description=_LITERAL)
    metadata: str | None = Field(None, max_length=8192, description=_LITERAL)


class Mem0BatchId(SnakeRequest):
    memory_id: Label


class Mem0BatchDeleteRequest(SnakeRequest):
    memories: list[Mem0BatchId] = Field(min_length=1, max_length=1000)


class Mem0DeleteReply(Mem0Message):
    cascade_count: int = Field(description="The earlier versions and kept messages that went with it.")


class Mem0DeleteAllReply(Mem0Message):
    event_id: str


@route("DELETE", "/v1/memories/{id}")
def delete(call: Call) -> Mem0DeleteReply:
    """Erase one memory. Its earlier versions always go too, whatever `delete_linked` says."""
    _, forgotten = forget.forget_one(call.tenant, call.param("id"))
    return Mem0DeleteReply(message="Memory deleted.", cascade_count=max(forgotten.count - 1, 0))


@route("DELETE", "/v1/memories")
def delete_all(call: Call, request: Mem0DeleteAllRequest) -> Mem0DeleteAllReply:
    """Erase what has all of these ids and matches the filters. An unknown or blank parameter is refused."""
    wanted = filters.parse(
        call.tenant,
        {name: value for name in owners.ID_FIELDS if (value := getattr(request, name))},
        request.filters and _object("filters", request.filters),
        request.metadata and {"metadata": _object("metadata", request.metadata)},
    )
    event_id = deleting.delete_matching(call.tenant, wanted, call.once)
    return Mem0DeleteAllReply(message="Memories deleted.", event_id=event_id)


@route("DELETE", "/v1/batch", has_body=True)
def batch_delete(call: Call, request: Mem0BatchDeleteRequest) -> Mem0Message:
    """Erase up to 1,000 memories. If an id is unknown, none is erased."""
    count = deleting.delete_each(call.tenant, [each.memory_id for each in request.memories])
    return Mem0Message(message=f"Deleted {count} memories.")


@route("DELETE", "/v2/entities/{type}/{name}")
def delete_users(call: Call) -> Mem0Message:
    """Erase every memory of one `user`, `agent`, `app` or `run`."""
    field = call.param("type") + "_id"
    if field not in owners.ID_FIELDS:
        raise NotFound("The type of an entity is `user`, `agent`, `app` or `run`.")
    deleting.delete_owner(call.tenant, field, call.param("name").strip())
    return Mem0Message(message="Entity deleted.")


def _object(name: str, text: str) -> dict[Any, Any]:
    """The client puts `str(dict)` in the query. It is parsed as a literal, and never run."""
    for parse in (from_json, ast.literal_eval):
        try:
            value = parse(text)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            continue
        if isinstance(value, dict) and value:
            return value
    raise BadRequest(f"`{name}` must be an object with at least one condition.", param=name)
