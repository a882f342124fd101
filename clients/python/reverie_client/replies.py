"""What methods return. `msgspec.to_builtins(reply)` gives it back under the API's own field names."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

Status = Literal["pending", "success", "error"]


class _Camel(Struct, rename="camel"):
    pass


class _Costed(_Camel):
    cost_usd: float
    model: str
    provider: str


class Fact(_Camel):
    id: str
    content: str
    importance: float


class Written(_Costed):
    id: str
    content: str
    importance: float
    scope: str
    scope_key: str
    namespace: str | None
    author: str | None
    expires_at: datetime | None
    created_at: datetime


class WrittenBatch(_Costed):
    written: list[Fact]
    count: int
    requested: int
    scope: str
    scope_key: str


class Remembered(_Costed):
    written: list[Fact]
    extracted: int
    count: int
    scope: str


class KeptMessage(_Camel):
    id: str
    content: str
    index: int


class KeptMessages(_Costed):
    written: list[KeptMessage]
    count: int
    requested: int


class Hit(_Camel, omit_defaults=True):
    id: str
    kind: str
    content: str
    score: float
    scope: str
    namespace: str | None
    author: str | None
    importance: float
    created_at: datetime
    occurred_at: datetime
    source: str
    hops: int | None = None
    role: str | None = None
    name: str | None = None


class Found(_Costed):
    results: list[Hit]
    count: int
    latency_ms: float
    context: str
    """The hits as a block for a system message. Empty when there are none."""


class Memory(_Camel):
    id: str
    kind: str
    scope: str
    scope_key: str | None
    namespace: str | None
    author: str | None
    content: str
    metadata: dict[str, Any]
    importance: float
    key: str | None
    status: str
    access_count: int
    last_accessed_at: datetime | None
    expires_at: datetime | None
    occurred_at: datetime
    valid_to: datetime | None
    created_at: datetime
    updated_at: datetime


class MemoryPage(_Camel):
    memories: list[Memory]
    count: int
    next_cursor: str | None


class Version(_Camel):
    id: str
    content: str
    occurred_at: datetime
    valid_to: datetime | None
    created_at: datetime


class History(_Camel):
    versions: list[Version]


class Forgotten(_Camel, omit_defaults=True):
    forgotten: int
    truncated: bool
    scope: str
    scope_key: str
    job_id: str | None
    cleared_session: bool = False


class Suggestion(Fact):
    strength: float
    idle_days: int


class Suggestions(_Camel):
    suggestions: list[Suggestion]
    count: int
    evaluated: int


class ExportPage(_Camel):
    """Records stay as they came, so that nothing is lost when they are saved."""

    scope: str
    scope_key: str
    exported_at: datetime
    memories: list[dict[str, Any]]
    count: int
    next_cursor: str | None
    truncated: bool
    entities: list[dict[str, Any]]
    edges: list[dict[str, Any]]


class Imported(_Camel):
    imported: int
    skipped: int
    expired: list[int]
    screened: list[int]
    """Both hold places in the records that were sent."""


class GraphWritten(_Costed):
    entities: int
    created: int
    merged: int
    relations: int


class Named(_Camel):
    id: str
    name: str
    type: str


class Node(Named):
    hops: int
    path: list[str]


class Edge(_Camel):
    source: str
    relation: str
    target: str
    source_id: str
    target_id: str


class Graph(_Camel, omit_defaults=True):
    seed: Named | None
    nodes: list[Node]
    edges: list[Edge]
    message: str | None = None


class Entity(Named):
    aliases: list[str]
    mention_count: int
    created_at: datetime


class Entities(_Camel):
    entities: list[Entity]
    count: int


class Queued(_Camel):
    request_id: str


class Receipt(_Camel):
    request_id: str
    status: Status
    extracted: int | None
    written: int | None
    scope: str | None
    error: str | None
    message: str | None
    finished_at: datetime | None


class Started(_Camel):
    job_id: str


class Job(_Camel):
    job_id: str
    kind: str
    status: Status
    count: int
    counts: dict[str, int]
    error: str | None
    download_url: str | None
    created_at: datetime
    finished_at: datetime | None


class Counter(_Camel):
    used: int
    limit: int | None


class Usage(_Camel):
    tier: str
    stored: Counter
    searches: Counter
    writes: Counter


class Token(Struct):
    id: str
    token: str
    scope: str
    sub: str | None
    scopes: list[str]
    expires_at: datetime


class Config(Struct):
    model: str | None
    instructions: str | None
    auto_memory: bool | None
    memory_consolidation: bool | None
    recall_scope: str | None


class Smith(Config):
    id: str
    external_id: str | None
    display_name: str | None
    metadata: dict[str, Any]
    agent_id: str
    created_at: datetime


class Agent(Struct):
    id: str
    name: str
    is_default: bool
    draft: Config
    created_at: datetime
    updated_at: datetime


class Document(Struct):
    content: str


class SmithHit(Struct):
    thread_id: str | None
    content: str
    score: float


class Observation(Struct):
    content: str
    thread_id: str | None
    created_at: datetime


class RunUsage(Struct):
    input_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float


class RunOutput(Struct):
    content: str | None


class Run(Struct):
    id: str
    smith_id: str
    thread_id: str
    status: str
    input: list[dict[str, Any]]
    output: RunOutput | None
    stop_reason: str | None
    warnings: list[Any]
    usage: RunUsage | None
    metadata: dict[str, Any]
    created_at: datetime
    updated_at: datetime


class UsageLine(Struct):
    kind: str
    run_id: str | None
    model: str
    input_tokens: int
    output_tokens: int
    provider_cost: float
    margin: float
    cost: float
    created_at: datetime


class Event(Struct):
    """One event of a run or a turn. `delta` is its text, if it has any."""

    name: str
    delta: str
    raw: dict[str, Any]


class Session(Struct):
    id: str
    status: str
    turn_count: int
    metadata: dict[str, Any]
    created_at: datetime
    updated_at: datetime


class FunctionCall(Struct):
    name: str
    arguments: str


class ToolCall(Struct):
    id: str
    type: str
    function: FunctionCall


class ChatMessage(Struct, omit_defaults=True):
    """It can be appended to `messages` as it is."""

    role: str
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[ToolCall] | None = None


class Choice(Struct):
    index: int
    message: ChatMessage
    finish_reason: str | None = None


class Retrieved(Struct):
    id: str
    score: float
    content: str


class ChatMemoryReport(Struct):
    retrieved: list[Retrieved]
    write_status: str
    write_request_id: str | None


class ChatCompletion(Struct):
    choices: list[Choice]
    id: str | None = None
    model: str | None = None
    usage: dict[str, Any] | None = None
    memory: ChatMemoryReport | None = None
    raw: dict[str, Any] = {}
    """The whole reply, with whatever else the provider sent."""

    @property
    def content(self) -> str:
        return self.choices[0].message.content or ""


class ChatChunk(Struct):
    delta: str
    raw: dict[str, Any]
