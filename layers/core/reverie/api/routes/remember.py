"""The routes that store: facts as given, exchanges, messages and graphs."""

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, Field, model_validator
from pydantic_core import to_json

from reverie import clock
from reverie.api.addressing import Addressed
from reverie.api.directives import Extract, extraction
from reverie.api.routing import Call, Reply, Response, Router
from reverie.api.wire import (
    CamelReply,
    CamelRequest,
    Costed,
    FactText,
    Fraction,
    FutureInstant,
    Instant,
    LongText,
    Metadata,
    OptionalLabel,
    Timestamp,
    cost_of,
)
from reverie.memory import remember
from reverie.memory.requests import Turn
from reverie.memory.writer import Draft, Writer, Written
from reverie.writeback import queueing

route = Router("user")


class FactInput(CamelRequest):
    content: FactText
    importance: Fraction = 0.5
    occurred_at: Instant | None = Field(None, description="When it became true. The default is now.")
    key: OptionalLabel = Field(
        None, description="A name for a slot: this supersedes the fact with the same key."
    )


class Storing(Addressed):
    metadata: Metadata | None = None
    expires_at: FutureInstant | None = None

    def draft(self, fact: FactInput) -> Draft:
        return Draft(
            content=fact.content,
            importance=fact.importance,
            occurred_at=fact.occurred_at,
            key=fact.key,
            metadata=self.metadata,
            expires_at=self.expires_at,
        )


class WriteRequest(Storing, FactInput):
    pass


class BatchRequest(Storing):
    memories: list[FactInput] = Field(min_length=1, max_length=50)


class ExchangeInput(Addressed):
    user: LongText = ""
    assistant: LongText = ""

    @model_validator(mode="after")
    def says_something(self) -> Self:
        if not (self.user or self.assistant):
            raise ValueError("Send `user`, `assistant` or both")
        return self


class RememberRequest(ExchangeInput):
    occurred_at: Instant | None = None
    keep_messages: bool = Field(False, description="Also keep the two messages, to be searched beside facts.")
    thread_id: OptionalLabel = None
    extract: Extract | None = None
    is_async: bool = Field(False, alias="async", description="Answer 202 with a receipt, and store later.")


class GraphRequest(ExchangeInput):
    user: LongText = Field("", validation_alias=AliasChoices("user", "text"))


class MessageInput(CamelRequest):
    content: Annotated[LongText, Field(min_length=1)]
    role: Literal["user", "assistant", "system", "tool"] = "user"
    name: OptionalLabel = None
    occurred_at: Instant | None = None


class MessagesRequest(Addressed):
    thread_id: OptionalLabel = None
    messages: list[MessageInput] = Field(min_length=1, max_length=50)


class WrittenFact(CamelReply):
    id: str
    content: str
    importance: float


class WriteReply(Costed, WrittenFact):
    scope: str
    scope_key: str
    namespace: str | None
    author: str | None
    expires_at: Timestamp | None
    created_at: Timestamp


class BatchReply(Costed):
    written: list[WrittenFact]
    count: int
    requested: int
    scope: str
    scope_key: str


class RememberReply(Costed):
    written: list[WrittenFact]
    extracted: int
    count: int
    scope: str


class QueuedReply(CamelReply):
    request_id: str = Field(description="Opens the receipt at `/v1/memory/writes/{requestId}`.")


class WrittenMessage(CamelReply):
    id: str
    content: str
    index: int


class MessagesReply(Costed):
    written: list[WrittenMessage]
    count: int
    requested: int


class GraphWriteReply(Costed):
    entities: int
    created: int
    merged: int
    relations: int


@route("POST", "/v1/memory/write", status=201)
def write(call: Call, request: WriteRequest) -> WriteReply:
    """Store one fact as given. A duplicate returns the existing memory."""
    writer = _writer(call, request)
    written, memory = remember.write_one(writer, request.draft(request))
    return WriteReply(
        id=written.scope.memory_id(memory.seq),
        scope=writer.address.kind,
        scope_key=writer.address.key,
        namespace=memory.namespace,
        author=memory.author,
        content=memory.content,
        importance=memory.importance,
        expires_at=written.scope.expiry(memory, None),
        created_at=memory.created_at,
        **cost_of(written.spend),
    )


@route("POST", "/v1/memory/write/batch", status=201)
def write_batch(call: Call, request: BatchRequest) -> BatchReply:
    """Store up to 50 facts, all or none. Screened ones are left out."""
    writer = _writer(call, request)
    written = remember.write(writer, [request.draft(fact) for fact in request.memories])
    facts = _facts(written)
    return BatchReply(
        written=facts,
        count=len(facts),
        requested=len(request.memories),
        scope=writer.address.kind,
        scope_key=writer.address.key,
        **cost_of(written.spend),
    )


@route("POST", "/v1/memory/remember", status=201, reply=RememberReply, also=(Reply(202, QueuedReply),))
def remember_exchange(call: Call, request: RememberRequest) -> RememberReply | Response:
    """Extract the durable facts of one exchange, and store what is new."""
    turn = Turn(
        user=request.user,
        assistant=request.assistant,
        occurred_at=clock.now() if request.occurred_at is None else request.occurred_at,
        keep_messages=request.keep_messages,
        thread=request.thread_id,
        extraction=extraction(call.tenant, request.extract),
    )
    if request.is_async:
        receipt_id = queueing.submit(call.tenant, request.address(call.tenant), turn, call.once)
        return Response(202, to_json(QueuedReply(request_id=receipt_id), by_alias=True))
    written = remember.remember(_writer(call, request), turn)
    facts = _facts(written)
    return RememberReply(
        written=facts,
        extracted=remember.extracted_count(turn, written),
        count=len(facts),
        scope=request.scope,
        **cost_of(written.spend),
    )


@route("POST", "/v1/memory/messages", status=201)
def keep_messages(call: Call, request: MessagesRequest) -> MessagesReply:
    """Keep up to 50 messages for recall, with no extraction."""
    drafts = [
        Draft(
            kind="message",
            content=message.content,
            role=message.role,
            speaker=message.name,
            thread=request.thread_id,
            occurred_at=message.occurred_at,
        )
        for message in request.messages
    ]
    written = remember.write(_writer(call, request), drafts)
    kept = [
        WrittenMessage(id=written.scope.memory_id(memory.seq), content=memory.content, index=index)
        for index, memory in enumerate(written.memories)
        if memory
    ]
    return MessagesReply(written=kept, count=len(kept), requested=len(drafts), **cost_of(written.spend))


@route("POST", "/v1/memory/graph")
def remember_graph(call: Call, request: GraphRequest) -> GraphWriteReply:
    """Store the entities and relations in a text, and none of the text."""
    turn = Turn(user=request.user, assistant=request.assistant, occurred_at=clock.now())
    written = remember.remember_graph(_writer(call, request), turn)
    supports = written.of_kind("graph")
    entities = len({mention.entity for memory in supports for mention in memory.mentions})
    return GraphWriteReply(
        entities=entities,
        created=written.new_entities,
        merged=entities - written.new_entities,
        relations=len({edge for memory in supports for edge in memory.edges}),
        **cost_of(written.spend),
    )


def _writer(call: Call, request: Addressed) -> Writer:
    return Writer(call.tenant, request.address(call.tenant), call.once)


def _facts(written: Written) -> list[WrittenFact]:
    return [
        WrittenFact(
            id=written.scope.memory_id(memory.seq), content=memory.content, importance=memory.importance
        )
        for memory in written.of_kind("fact")
    ]
