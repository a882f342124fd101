"""Embeddings from a provider."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from reverie.models.deadline import Deadline
from reverie.models.endpoint import Endpoint, Json
from reverie.models.failures import unreadable
from reverie.models.prices import Meter
from reverie.models.protocol import Embedded

PARALLEL_CALLS = 16


class Wire(NamedTuple):
    """One embedding API."""

    path: str
    texts_per_call: int
    bytes_per_text: int
    """A longer text is cut, as the built-in model cuts it. A token is never less than a byte."""
    request: Callable[[Sequence[str]], Json]
    rows: Callable[[Json], Any]
    tokens: Callable[[Json], int]


def openai_wire(model: str) -> Wire:
    return Wire(
        "/embeddings",
        32,
        8000,
        lambda texts: {"model": model, "input": list(texts)},
        lambda reply: [row["embedding"] for row in sorted(reply["data"], key=lambda r: r.get("index", 0))],
        lambda reply: int((reply.get("usage") or {}).get("prompt_tokens") or 0),
    )


def bedrock_wire(model: str) -> Wire:
    """InvokeModel, whose body is each maker's own."""
    path = f"/model/{quote(model, safe='')}/invoke"
    if "cohere." in model:
        return Wire(
            path,
            96,
            2048,
            lambda texts: {
                "texts": list(texts),
                "input_type": "search_document",
                "embedding_types": ["float"],
            },
            lambda reply: reply["embeddings"]["float"],
            lambda _: 0,
        )
    return Wire(
        path,
        1,
        8000,
        lambda texts: {"inputText": texts[0]},
        lambda reply: [reply["embedding"]],
        lambda reply: int(reply.get("inputTextTokenCount") or 0),
    )


@dataclass(frozen=True, slots=True)
class RemoteEmbedder:
    endpoint: Endpoint
    meter: Meter
    wire: Wire
    seconds: float

    @property
    def name(self) -> str:
        return self.meter.name

    def embed(self, texts: Sequence[str]) -> Embedded:
        if not texts:
            return Embedded(np.zeros((0, 0), np.float32), self.meter.spend(None))
        wire, deadline = self.wire, Deadline(self.seconds)
        # Providers refuse an empty string.
        cut = [text.encode()[: wire.bytes_per_text].decode(errors="ignore") or " " for text in texts]
        batches = [cut[at : at + wire.texts_per_call] for at in range(0, len(cut), wire.texts_per_call)]
        with ThreadPoolExecutor(PARALLEL_CALLS) as pool:
            replies = list(
                pool.map(lambda batch: self.endpoint.post(wire.path, wire.request(batch), deadline), batches)
            )
        try:
            vectors = np.array([row for reply in replies for row in wire.rows(reply)], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            tokens = sum(map(wire.tokens, replies))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise unreadable(self.endpoint.provider) from None
        if vectors.shape[:-1] != (len(texts),) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise unreadable(self.endpoint.provider)
        return Embedded(vectors / lengths, self.meter.spend({"prompt_tokens": tokens}))
