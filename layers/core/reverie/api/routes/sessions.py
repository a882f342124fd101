"""Conversations whose transcript is kept here."""

from typing import Annotated, Any, Literal

from pydantic import Field

from reverie.api import memory_field, streams
from reverie.api.memory_field import MemoryField
from reverie.api.routing import EVENT_STREAM, Call, Response, Router
from reverie.api.wire import LongText, Metadata, OptionalLabel, SnakeReply, SnakeRequest, Timestamp
from reverie.chat import sessions
from reverie.chat.session_turns import SessionTurn
from reverie.chat.turns import Event
from reverie.errors import ReverieError

route = Router("user")


class SessionRequest(SnakeRequest):
    metadata: Metadata = Field(default_factory=dict)


class TurnRequest(SnakeRequest):
    input: Annotated[LongText, Field(min_length=1)]
    model: OptionalLabel = None
    instructions: LongText | None = Field(None, description="For this turn only. They are not stored.")
    memory: MemoryField = None


class SessionReply(SnakeReply):
    id: str
    status: Literal["active"] = "active"
    turn_count: int
    metadata: dict[str, Any]
    created_at: Timestamp
    updated_at: Timestamp


class DeletedSession(SnakeReply):
    id: str
    deleted: bool


@route("POST", "/v1/sessions", status=201)
def create_session(call: Call, request: SessionRequest) -> SessionReply:
    """Open a session. It expires `sessionTtlSeconds` after its last turn."""
    session = sessions.create_session(call.tenant, request.metadata, call.once)
    return SessionReply.model_validate(session, from_attributes=True)


@route("GET", "/v1/sessions/{id}")
def fetch_session(call: Call) -> SessionReply:
    """Read a session's state."""
    session = sessions.get_session(call.tenant, call.param("id"))
    return SessionReply.model_validate(session, from_attributes=True)


@route("POST", "/v1/sessions/{id}/turns", also=(EVENT_STREAM,))
def take_turn(call: Call, request: TurnRequest) -> Response:
    """Stream `turn.started`, `output_text.delta`, then `turn.completed` or `turn.failed`."""
    tenant = call.tenant
    directive = request.memory.directive(tenant) if request.memory else None
    turn = SessionTurn(
        tenant, call.param("id"), request.input, request.model, request.instructions, directive
    )
    response = streams.event_stream(turn.events(), tenant.request_id, _failed)
    response.headers |= memory_field.headers(turn.memory)
    return response


@route("DELETE", "/v1/sessions/{id}")
def delete_session(call: Call) -> DeletedSession:
    """Erase a session and its transcript. What was remembered from it stays."""
    sessions.delete_session(call.tenant, call.param("id"))
    return DeletedSession(id=call.param("id"), deleted=True)


def _failed(started: Event, error: ReverieError) -> Event:
    return Event("turn.failed", {**started.data, "error": error.message, "code": error.code})
