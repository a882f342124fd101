"""What a caller asks of remembering and of recalling."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reverie.memory.block import Mode
from reverie.safety.screen import is_override
from reverie.scope.records import Memory, MemoryKind

_MOST_PASSED = 100_000
_passed: set[int] = set()
"""Hashes of recalled texts that this process has screened, since the same ones are recalled again."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction:
    """One request's overrides of the project's settings."""

    model: str | None = None
    prompt: str | None = None
    min_importance: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    user: str = ""
    assistant: str = ""
    occurred_at: int
    keep_messages: bool = False
    thread: str | None = None
    extraction: Extraction = Extraction()
    metadata: dict[str, Any] | None = None
    tags: dict[str, str] | None = None
    expires_at: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    text: str
    """Empty only for a `session` scope, which then gives its newest memories."""
    top_k: int = 5
    threshold: float | None = None
    as_of: int | None = None
    graph: bool = True
    max_tokens: int | None = None
    mode: Mode = "inject"
    kind: MemoryKind | None = None
    thread: str | None = None
    accept: Callable[[Memory], bool] | None = None
    reinforce: bool = True
    explain: bool = False

    def admits(self, memory: Memory) -> bool:
        """The screen runs again here, so that rows stored under older rules cannot slip through."""
        return (self.accept is None or self.accept(memory)) and _passes_screen(memory.content)


def _passes_screen(text: str) -> bool:
    if hash(text) not in _passed:
        if is_override(text):
            return False
        if len(_passed) >= _MOST_PASSED:
            _passed.clear()
        _passed.add(hash(text))
    return True
