"""What a smith remembers, and what that has cost."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field

from reverie.api.paging import Paged
from reverie.api.routes.jobs import JobStarted
from reverie.api.routing import Call, Router
from reverie.api.smith_wire import Listing, home_of, listing
from reverie.api.wire import Label, LongText, SnakeReply, SnakeRequest, Timestamp, clamped
from reverie.smiths import consolidation, directory, document, messages, usage
from reverie.smiths.context import RECALL_LIMIT
from reverie.smiths.home import ALIVE, USAGE
from reverie.smiths.records import LONGEST_DOCUMENT, UsageKind, UsageLine
from reverie.transfer import exports

route = Router("smith")


class DocumentRequest(SnakeRequest):
    content: str = Field(max_length=LONGEST_DOCUMENT, description="Plain text. It may be empty.")


class DocumentReply(SnakeReply):
    content: str


class SmithRecallRequest(SnakeRequest):
    query: Annotated[LongText, Field(min_length=1)]
    limit: Annotated[int, clamped(1, 50)] = RECALL_LIMIT
    thread_id: Label | None = None


class RecalledMessage(SnakeReply):
    thread_id: str | None
    role: str | None
    content: str
    score: float
    created_at: Timestamp


class SmithRecallReply(SnakeReply):
    data: list[RecalledMessage]


class ObservationReply(SnakeReply):
    content: str
    thread_id: str
    created_at: Timestamp


class ObservationsReply(Listing[ObservationReply]):
    pass


class UsageLineReply(SnakeReply):
    kind: UsageKind
    run_id: str | None
    model: str
    input_tokens: int
    output_tokens: int
    provider_cost: float
    margin: float = Field(description="The amount added to `provider_cost`, in dollars.")
    cost: float
    created_at: Timestamp


class UsageLinesReply(Listing[UsageLineReply]):
    pass


@route("GET", "/v1/smiths/{id}/memory", permission="memories:read")
def read_document(call: Call) -> DocumentReply:
    """Read the working-memory document."""
    return DocumentReply(content=document.read_document(home_of(call)).content)


@route("PUT", "/v1/smiths/{id}/memory", permission="memories:write")
def replace_document(call: Call, request: DocumentRequest) -> DocumentReply:
    """Replace the whole document. This beats the rewrite of a run that is under way."""
    return DocumentReply(content=document.replace_document(home_of(call), request.content, call.once))


@route("POST", "/v1/smiths/{id}/memory/recall", permission="memories:read")
def recall_messages(call: Call, request: SmithRecallRequest) -> SmithRecallReply:
    """Find the smith's earlier messages that a run would recall, best first."""
    home = home_of(call)
    if not directory.config_of(home).auto_memory:
        return SmithRecallReply(data=[])
    found, spend = messages.recall_messages(home, request.query, request.limit, request.thread_id)
    usage.bill(home, "memory_embedding", spend)
    return SmithRecallReply(
        data=[
            RecalledMessage(
                thread_id=each.memory.thread,
                role=each.memory.role,
                content=each.content,
                score=round(each.score, 4),
                created_at=each.memory.occurred_at,
            )
            for each in found
        ]
    )


@route("GET", "/v1/smiths/{id}/memory/observations", permission="memories:read")
def list_observations(call: Call, request: Paged) -> ObservationsReply:
    """List what consolidation has made of the smith's history, newest first."""
    home = home_of(call)
    home.row(ALIVE)
    found = consolidation.newest_observations(home, None, request.after_id)
    return ObservationsReply(**listing(request, found, _each_as(ObservationReply)))


@route("POST", "/v1/smiths/{id}/exports", status=202, permission="memories:read")
def export_smith(call: Call) -> JobStarted:
    """Start writing the smith's document, messages, observations, runs and usage to one JSON Lines file."""
    home = home_of(call)
    home.row(ALIVE)
    return JobStarted(job_id=exports.export_smith(call.tenant, home.address, call.once))


@route("GET", "/v1/smiths/{id}/usage", permission="usage:read")
def list_usage(call: Call, request: Paged) -> UsageLinesReply:
    """List the model calls made for the smith, newest first."""
    home = home_of(call)
    home.row(ALIVE)
    found = home.newest(USAGE, UsageLine, request.after_id, request.limit + 1)
    return UsageLinesReply(**listing(request, found, _each_as(UsageLineReply)))


def _each_as(reply: type[BaseModel]) -> Callable[[list[Any]], list[Any]]:
    return lambda page: [reply.model_validate(each, from_attributes=True) for each in page]
