"""Each function's size, layers and access. Its variables and its policy both follow from its access."""

from enum import Flag, auto
from typing import NamedTuple

from infra.packaging.layers import layers_up_to
from reverie.api.table import FUNCTIONS
from reverie.aws.environment import BACKGROUND_FUNCTIONS


class Access(Flag):
    NONE = 0
    TABLE = auto()
    """Includes writing: whoever opens a scope finishes a large commit that was cut short."""
    DUE_INDEX = auto()
    SEARCH = auto()
    KEEP_INDEX = auto()
    QUEUE_TASKS = auto()
    COUNT_USES = auto()
    START_JOBS = auto()
    LINK_FILES = auto()
    WRITE_FILES = auto()
    DELETE_FILES = auto()
    SEAL_KEYS = auto()
    CALL_MODELS = auto()


class FunctionSpec(NamedTuple):
    access: Access
    last_layer: str
    megabytes: int
    """CPU follows memory, with one whole core at 1,769. A new account allows 3,008 at most."""
    seconds: int

    @property
    def layers(self) -> list[str]:
        return layers_up_to(self.last_layer)


GATEWAY_SECONDS = 29
STREAM_SECONDS = 600
FALLBACK_FUNCTION = "admin"
"""Answers preflights, and requests that match no route."""

_CORE = 1769
_WRITES = Access.TABLE | Access.SEARCH | Access.CALL_MODELS
_RECALLS = _WRITES | Access.COUNT_USES

_SPECS = {
    "recall": FunctionSpec(_RECALLS, "models", _CORE, GATEWAY_SECONDS),
    "remember": FunctionSpec(_WRITES | Access.QUEUE_TASKS, "models", _CORE, GATEWAY_SECONDS),
    "memories": FunctionSpec(Access.TABLE, "base", 1024, GATEWAY_SECONDS),
    "forget": FunctionSpec(Access.TABLE | Access.START_JOBS, "base", 1024, GATEWAY_SECONDS),
    "graph": FunctionSpec(Access.TABLE, "base", 1024, GATEWAY_SECONDS),
    "writes_status": FunctionSpec(Access.TABLE | Access.LINK_FILES, "base", 1024, GATEWAY_SECONDS),
    "admin": FunctionSpec(Access.TABLE | Access.START_JOBS | Access.SEAL_KEYS, "base", 1024, GATEWAY_SECONDS),
    "console": FunctionSpec(Access.NONE, "base", 1024, GATEWAY_SECONDS),
    "export": FunctionSpec(_WRITES | Access.START_JOBS, "models", _CORE, GATEWAY_SECONDS),
    "mem0": FunctionSpec(_RECALLS | Access.START_JOBS, "models", _CORE, GATEWAY_SECONDS),
    "chat": FunctionSpec(_RECALLS | Access.QUEUE_TASKS, "models", _CORE, STREAM_SECONDS),
    "smiths": FunctionSpec(_WRITES | Access.QUEUE_TASKS | Access.START_JOBS, "models", _CORE, STREAM_SECONDS),
    "writeback": FunctionSpec(_WRITES, "models", _CORE, 90),
    "dead_letters": FunctionSpec(Access.TABLE, "base", 512, 60),
    "reinforce": FunctionSpec(Access.TABLE, "base", 512, 30),
    "indexer": FunctionSpec(Access.TABLE | Access.DUE_INDEX | Access.KEEP_INDEX, "search", 1024, 120),
    "workflow_step": FunctionSpec(
        Access.TABLE | Access.CALL_MODELS | Access.WRITE_FILES | Access.DELETE_FILES, "models", _CORE, 900
    ),
    "upkeep": FunctionSpec(Access.TABLE | Access.DUE_INDEX | Access.START_JOBS, "base", 512, 120),
}


def function_specs(with_opensearch: bool) -> dict[str, FunctionSpec]:
    names = [*FUNCTIONS, *BACKGROUND_FUNCTIONS]
    if with_opensearch:
        return {name: _SPECS[name] for name in names}
    kept = ~(Access.SEARCH | Access.KEEP_INDEX)
    return {
        name: _SPECS[name]._replace(access=_SPECS[name].access & kept) for name in names if name != "indexer"
    }
