"""What the engine needs from models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from reverie.models.spend import Spend

# Functions that never embed import this too, and have no numpy.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"


class Embedded(NamedTuple):
    vectors: Vectors
    """One row of unit length per text."""
    spend: Spend


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """The value of the `embeddingModel` setting that selects this embedder."""

    def embed(self, texts: Sequence[str]) -> Embedded: ...


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    truncated: bool
    spend: Spend


class LanguageModel(Protocol):
    def complete(self, system: str, user: str, *, schema: dict[str, object] | None = None) -> Completion:
        """One call, with structured output when `schema` is given. A failure is `ProviderError`."""
