"""Adding and editing with Mem0's client, which works once its `host` is this service."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reverie import clock
from reverie.api.directives import Prompt
from reverie.api.mem0_wire import Expiration, Mem0Memory, Mem0Message, UnixTime, fields_of
from reverie.api.routing import Call, Router
from reverie.api.wire import FactText, Label, LongText, Metadata, SnakeReply, SnakeRequest, Timestamp
from reverie.errors import BadRequest
from reverie.mem0 import editing, events, filters, owners
from reverie.memory import remember
from reverie.memory.requests import Extraction, Turn
from reverie.memory.writer import Draft, Writer, Written
from reverie.scope.change import Change
from reverie.scope.records import Memory
from reverie.store.protocol import Write
from reverie.tenancy.scopes import open_scope

route = Router("key")

_LONGEST_FACT = 10_240
_LONGEST_SIDE = 40_960
_MOST_STORED_AS_GIVEN = 50


def _text_of(content: Any) -> Any:
    parts = [content] if isinstance(content, dict) else content
    if not isinstance(parts, list):
        return content
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        raise ValueError("must be text. Images and documents are not supported")
    return "\n".join(part["text"] for part in parts)


class Mem0Turn(SnakeRequest):
    role: Label = "user"
    content: Annotated[LongText, BeforeValidator(_text_of)] = ""


class Mem0AddRequest(SnakeRequest):
    messages: list[Mem0Turn] = Field(min_length=1, max_length=1000)
    user_id: Label | None = None
    agent_id: Label | None = None
    app_id: Label | None = None
    run_id: Label | None = None
    filters: dict[str, Any] | None = Field(None, description="Another place for the four ids.")
    metadata: Metadata | None = None
    infer: bool = Field(True, description="False stores each message as it is, with no extraction.")
    custom_instructions: Prompt | None = None
    timestamp: UnixTime | None = None
    expiration_date: Expiration | None = None

    def said_by(self, role: str) -> str:
        text = "\n\n".join(each.content for each in self.messages if each.role == role and each.content)
        if len(text) > _LONGEST_SIDE:
            raise BadRequest(
                f"The {role}'s messages are over {_LONGEST_SIDE:,} characters. Add them in several calls.",
                param="messages",
            )
        return text

    def as_given(self) -> list[str]:
        texts = [each.content for each in self.messages if each.role != "system" and each.content]
        if len(texts) > _MOST_STORED_AS_GIVEN or any(len(text) > _LONGEST_FACT for text in texts):
            raise BadRequest(
                f"With `infer` false, send up to {_MOST_STORED_AS_GIVEN} messages of up to "
                f"{_LONGEST_FACT:,} characters.",
                param="messages",
            )
        return texts


class Mem0UpdateRequest(SnakeRequest):
    text: FactText | None = None
    metadata: Metadata | None = Field(None, description="Replaces the whole object.")
    timestamp: UnixTime | None = None
    expiration_date: Expiration | None = Field(None, description="Null clears it.")

    @model_validator(mode="before")
    @classmethod
    def drop_nulls(cls, sent: Any) -> Any:
        return sent

    @model_validator(mode="after")
    def changes_something(self) -> Self:
        if (self.text, self.metadata, self.timestamp) == (None,) * 3 and not self._sets_expiry:
            raise ValueError("Send `text`, `metadata`, `timestamp` or `expiration_date`")
        return self

    @property
    def _sets_expiry(self) -> bool:
        return "expiration_date" in self.model_fields_set

    def edit(self, memory_id: str) -> editing.Edit:
        return editing.Edit(
            memory_id=memory_id,
            text=self.text,
            metadata=self.metadata,
            occurred_at=self.timestamp,
            expires_at=self.expiration_date,
            clears_expiry=self._sets_expiry and self.expiration_date is None,
        )


class Mem0BatchEdit(Mem0UpdateRequest):
    memory_id: Label


class Mem0BatchUpdateRequest(SnakeRequest):
    memories: list[Mem0BatchEdit] = Field(min_length=1, max_length=1000)


class Mem0Text(SnakeReply):
    memory: str


class Mem0Result(Mem0Text):
    id: str
    data: Mem0Text
    event: Literal["ADD", "NOOP"] = Field(description="`NOOP` names a memory that said this already.")


class Mem0AddReply(SnakeReply):
    event_id: str
    status: Literal["SUCCEEDED"]
    results: list[Mem0Result]


class Mem0Event(SnakeReply):
    id: str
    status: Literal["RUNNING", "SUCCEEDED"]
    results: list[Mem0Result]
    error: None
    created_at: Timestamp
    updated_at: Timestamp


@route("POST", "/v3/memories/add")
def add(call: Call, request: Mem0AddRequest) -> Mem0AddReply:
    """Remember a conversation. The work is done before the reply."""
    tenant, once = call.tenant, call.once
    top_level = {name: value for name in owners.ID_FIELDS if (value := getattr(request, name))}
    given = filters.parse(tenant, top_level, request.filters)
    if not given.is_only_ids:
        raise BadRequest("On an add, `filters` may only give each id one value.", param="filters")
    address, tags = owners.address_of(tenant, *given.owner), owners.split(given.pinned)[1]
    event_id = events.new_id(once)

    def record(change: Change, written: Written) -> list[Write]:
        results = tuple(
            (each.seq, each.seq >= change.scope.head.next_seq) for each in written.of_kind("fact")
        )
        event = events.Event(id=event_id, locator=address.locator, created_at=clock.now(), results=results)
        return [events.event_row(tenant, event)]

    written = _store(Writer(tenant, address, once, record), request, tags)
    results = _results(events.get_event(tenant, event_id), written.of_kind("fact"))
    return Mem0AddReply(event_id=event_id, status="SUCCEEDED", results=results)


@route("GET", "/v1/event/{eventId}")
def fetch_event(call: Call) -> Mem0Event:
    """See what an add stored, or whether a `delete_all` has finished. An event lasts a week."""
    event = events.get_event(call.tenant, call.param("eventId"))
    scope = open_scope(call.tenant, event.locator)
    status, updated_at = events.status_of(call.tenant, event)
    return Mem0Event(
        id=event.id,
        status=status,
        results=_results(event, scope.living(scope.stored(seq for seq, _ in event.results))),
        error=None,
        created_at=event.created_at,
        updated_at=updated_at,
    )


@route("PUT", "/v1/memories/{id}")
def update(call: Call, request: Mem0UpdateRequest) -> Mem0Memory:
    """Edit a memory under its own id. The old text stays in its history."""
    ((scope, memory),) = editing.edit(call.tenant, [request.edit(call.param("id"))], call.once)
    return Mem0Memory(**fields_of(scope.locator, owners.owner_of(scope.head), memory))


@route("PUT", "/v1/batch")
def batch_update(call: Call, request: Mem0BatchUpdateRequest) -> Mem0Message:
    """Edit up to 1,000 memories. If an id is unknown or a text is screened out, none is changed."""
    edited = editing.edit(call.tenant, [each.edit(each.memory_id) for each in request.memories], call.once)
    return Mem0Message(message=f"Updated {len(edited)} memories.")


def _store(writer: Writer, request: Mem0AddRequest, tags: dict[str, str]) -> Written:
    occurred_at = clock.now() if request.timestamp is None else request.timestamp
    shared: dict[str, Any] = {
        "occurred_at": occurred_at,
        "metadata": request.metadata,
        "tags": tags,
        "expires_at": request.expiration_date,
    }
    if not request.infer:
        return remember.write(writer, [Draft(content=text, **shared) for text in request.as_given()])
    user, assistant = request.said_by("user"), request.said_by("assistant")
    if not (user or assistant):
        return remember.write(writer, [])
    extraction = Extraction(prompt=request.custom_instructions)
    return remember.remember(writer, Turn(user=user, assistant=assistant, extraction=extraction, **shared))


def _results(event: events.Event, memories: list[Memory]) -> list[Mem0Result]:
    is_new = dict(event.results)
    return [
        Mem0Result(
            id=owners.public_id(event.locator, memory),
            memory=memory.content,
            data=Mem0Text(memory=memory.content),
            event="ADD" if is_new[memory.seq] else "NOOP",
        )
        for memory in memories
    ]
