"""Each function's size, layers and access. Its variables and its policy both follow from its access."""

from enum import Flag, auto
from typing import NamedTuple

from infra.packaging.layers import layers_up_to
from reverie.api.table import FUNCTIONS
from reverie.aws.environment import BACKGROUND_FUNCTIONS


class Access(Flag):
    NONE = 0
    READ_TABLE = auto()
    WRITE_TABLE = auto()
    """Whoever opens a scope needs this, to finish a large commit that was cut short."""
    DUE_INDEX = auto()
    SEARCH = auto()
    KEEP_INDEX = auto()
    QUEUE_TASKS = auto()
    DELAY_TASKS = auto()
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

_TABLE = Access.READ_TABLE | Access.WRITE_TABLE
_REMEMBERS = _TABLE | Access.SEARCH | Access.CALL_MODELS
_RECALLS = _REMEMBERS | Access.COUNT_USES
# A forget destroys the exports that cover its scope.
_FORGETS = _TABLE | Access.START_JOBS | Access.DELETE_FILES


def _light(access: Access, last_layer: str = "base", seconds: int = GATEWAY_SECONDS) -> FunctionSpec:
    return FunctionSpec(access, last_layer, 1024, seconds)


def _with_models(access: Access, seconds: int = GATEWAY_SECONDS) -> FunctionSpec:
    return FunctionSpec(access, "models", 1769, seconds)


SPECS = {
    "recall": _with_models(_RECALLS),
    "remember": _with_models(_REMEMBERS | Access.QUEUE_TASKS),
    "export": _with_models(_TABLE | Access.CALL_MODELS | Access.START_JOBS),
    "mem0": _with_models(_RECALLS | _FORGETS),
    "chat": _with_models(_RECALLS | Access.QUEUE_TASKS, STREAM_SECONDS),
    "smiths": _with_models(_RECALLS | _FORGETS),
    "runs": _with_models(_RECALLS | Access.QUEUE_TASKS, STREAM_SECONDS),
    "memories": _light(_TABLE),
    "graph": _light(_TABLE),
    "forget": _light(_FORGETS),
    "writes_status": _light(Access.READ_TABLE | Access.LINK_FILES),
    "admin": _light(_TABLE | Access.START_JOBS | Access.SEAL_KEYS),
    "console": _light(Access.NONE, "search"),
    "writeback": _with_models(_REMEMBERS | Access.DELAY_TASKS, 90),
    "workflow_step": _with_models(
        _TABLE | Access.CALL_MODELS | Access.WRITE_FILES | Access.DELETE_FILES, 900
    ),
    "dead_letters": _light(_TABLE, "search", 60),
    "reinforce": _light(_TABLE, "base", 30),
    "indexer": _light(_TABLE | Access.DUE_INDEX | Access.KEEP_INDEX, "search", 120),
    "upkeep": _light(_TABLE | Access.DUE_INDEX | Access.START_JOBS, "base", 120),
}


def function_specs(with_opensearch: bool) -> dict[str, FunctionSpec]:
    names = [*FUNCTIONS, *BACKGROUND_FUNCTIONS]
    if with_opensearch:
        return {name: SPECS[name] for name in names}
    kept = ~(Access.SEARCH | Access.KEEP_INDEX)
    return {
        name: SPECS[name]._replace(access=SPECS[name].access & kept) for name in names if name != "indexer"
    }
