"""The keyword arguments that methods take. The service's defaults apply to those left out."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, Required, TypedDict

Instant = datetime | date | str
"""A `datetime` with no zone is local time, as elsewhere in Python. A date, or text with no zone, is UTC."""
Scope = Literal["user", "session", "workspace", "org"]
Mode = Literal["inject", "index"]


class Where(TypedDict, total=False):
    scope: Scope
    session_id: str | None
    workspace_id: str | None
    org_id: str | None
    namespace: str | None


class Address(Where, total=False):
    user_id: str | None


class Once(TypedDict, total=False):
    idempotency_key: str
    """The client makes one for each call. Give your own to make a repeat from another process harmless."""


class Extract(TypedDict, total=False):
    model: str
    prompt: str
    min_importance: float


class NewFact(TypedDict, total=False):
    content: Required[str]
    importance: float | None
    occurred_at: Instant | None
    key: str | None


class NewMessage(TypedDict, total=False):
    content: Required[str]
    role: str
    name: str | None
    occurred_at: Instant | None


class Storing(Address, Once, total=False):
    metadata: Mapping[str, Any] | None
    expires_at: Instant | None


class Write(Storing, NewFact):
    pass


class WriteMessages(Address, Once, total=False):
    thread_id: str | None


class Exchange(Where, Once, total=False):
    user: str | None
    assistant: str | None


class Remember(Exchange, total=False):
    occurred_at: Instant | None
    keep_messages: bool
    thread_id: str | None
    extract: Extract | None


class RememberGraph(Exchange, Address):
    pass


class Searching(Where, total=False):
    top_k: int | None
    threshold: float | None
    as_of: Instant | None
    graph: bool
    max_tokens: int | None
    include: Sequence[Address]


class Recall(Searching, total=False):
    mode: Mode


class Search(Recall, Address, total=False):
    query: str


class ChatMemory(Recall, Address, total=False):
    retrieve: bool
    write: bool
    keep_messages: bool
    extract: Extract | None


class Limited(Address, total=False):
    limit: int | None


class Paged(Limited, total=False):
    cursor: str | None


class List(Paged, total=False):
    kind: Literal["fact", "message", "all"]


class Forget(Address, Once, total=False):
    before: Instant
    ids: Sequence[str]


class Suggestions(Limited, total=False):
    min_idle_days: int | None


class Walk(Address, total=False):
    entity: Required[str]
    hops: int | None


class Entities(Limited, total=False):
    type: str | None


class StartExport(Address, Once, total=False):
    all: bool


class Config(TypedDict, total=False):
    """None clears an override."""

    model: str | None
    instructions: str | None
    auto_memory: bool | None
    memory_consolidation: bool | None
    recall_scope: Literal["smith", "thread"] | None


class SmithChange(Config, total=False):
    display_name: str | None
    metadata: Mapping[str, Any] | None
    agent_id: str


class NewSmith(SmithChange, Once, total=False):
    external_id: str


class AgentChange(Config, total=False):
    name: str


class NewAgent(Config, Once):
    pass


class NewRun(TypedDict, total=False):
    thread_id: str | None
    metadata: Mapping[str, Any] | None
    response_format: Mapping[str, Any] | None


class NewToken(TypedDict, total=False):
    scope: Literal["smith", "user", "admin"]
    user_id: str
    smith_id: str
    permissions: Sequence[str]
    ttl_seconds: int
    name: str
