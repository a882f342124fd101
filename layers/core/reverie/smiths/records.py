"""The stored form of agents, smiths and what they keep. Exports carry the same fields."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from reverie.chat.turns import Message

LONGEST_DOCUMENT = 32_768

Label = Annotated[str, Meta(min_length=1, max_length=256)]
RecallScope = Literal["smith", "thread"]
RunStatus = Literal["queued", "running", "completed", "failed"]
UsageKind = Literal["run", "memory_embedding", "memory_update", "memory_consolidation"]


class Config(Struct, frozen=True, kw_only=True):
    """None leaves the choice to the agent, and then to the default."""

    model: Label | None = None
    instructions: Annotated[str, Meta(max_length=40_960)] | None = None
    auto_memory: bool | None = None
    memory_consolidation: bool | None = None
    recall_scope: RecallScope | None = None

    def over(self, inherited: "Config") -> "Config":
        return replace(inherited, **{name: its for name, its in asdict(self).items() if its is not None})


class Agent(Struct, frozen=True, kw_only=True):
    id: str
    name: Label
    is_default: bool = False
    config: Config = field(default_factory=Config)
    created_at: int
    updated_at: int


class Smith(Struct, frozen=True, kw_only=True):
    id: str
    agent_id: str
    external_id: Label | None = None
    display_name: str | None = None
    metadata: dict[str, Any] = {}
    config: Config = field(default_factory=Config)
    created_at: int


class Usage(Struct, frozen=True, kw_only=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0


class Run(Struct, frozen=True, kw_only=True):
    id: str
    thread_id: Label
    status: RunStatus
    input: list[Message] = []
    output: str = ""
    stop_reason: str | None = None
    error: str | None = None
    warnings: list[str] = []
    usage: Usage = field(default_factory=Usage)
    metadata: dict[str, Any] = {}
    created_at: int
    updated_at: int


class Observation(Struct, frozen=True, kw_only=True):
    id: str
    thread_id: Label
    content: Annotated[str, Meta(max_length=10_240)]
    created_at: int


class UsageLine(Struct, frozen=True, kw_only=True):
    id: str
    kind: UsageKind
    run_id: str | None
    model: str
    input_tokens: int
    output_tokens: int
    provider_cost: float
    margin: float
    """The amount added, in dollars."""
    created_at: int

    @property
    def cost(self) -> float:
        return self.provider_cost + self.margin
