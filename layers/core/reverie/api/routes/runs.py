"""A smith's turns."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from typing import Annotated, Any, Literal

from msgspec import to_builtins
from pydantic import BeforeValidator, Field, field_validator

from reverie.api import streams
from reverie.api.paging import Paged, to_cursor
from reverie.api.routing import EVENT_STREAM, Call, Response, Router
from reverie.api.smith_wire import Listing, home_of
from reverie.api.wire import Label, LongText, Metadata, SnakeReply, SnakeRequest, Timestamp
from reverie.chat.calls import text_of
from reverie.chat.turns import Event, Message
from reverie.errors import PayloadTooLarge, ReverieError
from reverie.models.failures import ProviderRefused
from reverie.smiths import running, runs
from reverie.smiths.records import Run, RunStatus

route = Router("smith")

_MOST_RUNS_READ = 2000
# Well under what a function may return, so that a page of long runs ends early.
_PAGE_BYTES = 1_800_000


def _words(content: Any) -> Any:
    is_text = isinstance(content, list) and all(isinstance(p, dict) and "text" in p for p in content)
    return text_of(content) if is_text else content


class InputMessage(SnakeRequest):
    role: Literal["user", "assistant"] = "user"
    content: Annotated[LongText, Field(min_length=1), BeforeValidator(_words)]


class RunRequest(SnakeRequest):
    input: list[InputMessage] = Field(min_length=1, max_length=50)
    thread_id: Label | None = Field(None, description="Any string. Without it, a new thread begins.")
    stream: bool = False
    metadata: Metadata = Field(default_factory=dict)
    response_format: dict[str, Any] | None = Field(None, description="As in OpenAI's chat format.")

    @field_validator("input")
    @classmethod
    def fits(cls, messages: list[InputMessage]) -> list[InputMessage]:
        if sum(len(each.content.encode()) for each in messages) > runs.MOST_INPUT_BYTES:
            raise PayloadTooLarge("`input` holds more than 160,000 bytes of text.", param="input")
        return messages


class RunsRequest(Paged):
    status: RunStatus | None = None


class RunMessage(SnakeReply):
    role: str
    content: str


class RunOutput(SnakeReply):
    content: str


class RunUsage(SnakeReply):
    input_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float = Field(description="Of the answer alone. Memory's calls have usage lines of their own.")


class RunReply(SnakeReply):
    id: str
    smith_id: str
    thread_id: str
    status: RunStatus
    input: list[RunMessage]
    output: RunOutput
    stop_reason: str | None
    error: str | None
    warnings: list[str]
    usage: RunUsage
    metadata: dict[str, Any]
    created_at: Timestamp
    updated_at: Timestamp


class RunsReply(Listing[RunReply]):
    pass


@route("POST", "/v1/smiths/{id}/runs", permission="runs:write", reply=RunReply, also=(EVENT_STREAM,))
def create_run(call: Call, request: RunRequest) -> RunReply | Response:
    """Take a turn. A stream has `run.started`, `message.delta`, then `run.completed` or `run.failed`."""
    home = home_of(call)
    wanted = running.RunRequest(
        input=[Message(each.role, each.content) for each in request.input],
        thread_id=request.thread_id,
        metadata=request.metadata,
        response_format=request.response_format,
        streams=request.stream,
        once=call.once,
    )
    events = running.run_smith(home, wanted)
    if request.stream:
        return streams.event_stream(_framed(home.smith_id, events), call.tenant.request_id, _failed)
    try:
        return _described(home.smith_id, deque(events, maxlen=1)[0].data["run"])
    except ProviderRefused as refusal:
        return streams.forwarded(refusal)


@route("GET", "/v1/smiths/{id}/runs", permission="runs:read")
def list_runs(call: Call, request: RunsRequest) -> RunsReply:
    """List a smith's runs, newest first. A page can be short or empty: follow `next_cursor` to its end."""
    home = home_of(call)
    found = runs.list_runs(home, request.after_id)
    data: list[RunReply] = []
    size, last_id = 0, None
    for read, run in enumerate(found):
        is_wanted = request.status in (None, run.status)
        if read == _MOST_RUNS_READ or (is_wanted and (len(data) == request.limit or size > _PAGE_BYTES)):
            return RunsReply(data=data, next_cursor=to_cursor([last_id]), has_more=True)
        if is_wanted:
            data.append(_described(home.smith_id, run))
            size += len(data[-1].model_dump_json().encode())
        last_id = run.id
    return RunsReply(data=data, next_cursor=None, has_more=False)


@route("GET", "/v1/smiths/{id}/runs/{runId}", permission="runs:read")
def fetch_run(call: Call) -> RunReply:
    """Read a run as it is stored, which is after redaction."""
    home = home_of(call)
    return _described(home.smith_id, runs.get_run(home, call.param("runId")))


def _described(smith_id: str, run: Run) -> RunReply:
    fields = to_builtins(run)
    fields["usage"]["total_tokens"] = run.usage.input_tokens + run.usage.output_tokens
    return RunReply.model_validate({**fields, "smith_id": smith_id, "output": {"content": run.output}})


def _framed(smith_id: str, events: Generator[Event, None, None]) -> Generator[Event, None, None]:
    shown = {"run.started": {"smith_id", "thread_id"}, "run.completed": {"stop_reason", "usage", "warnings"}}
    run_id = None
    with closing(events):
        for name, data in events:
            if run := data.get("run"):
                run_id, data = run.id, _described(smith_id, run).model_dump(include=shown[name])
            yield Event(name, {"v": 1, "run_id": run_id, **data})


def _failed(started: Event, error: ReverieError) -> Event:
    data = {"v": 1, "run_id": started.data["run_id"], "error": error.message, "code": error.code}
    return Event("run.failed", data)
