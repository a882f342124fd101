"""Turning memories into passages, and passages into the vectors that are stored with them."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from reverie.models.protocol import Embedder, Vectors
from reverie.models.spend import Spend
from reverie.scope.records import Encoding, Memory

PASSAGE_CHARACTERS = 600
MAX_PASSAGES = 32
"""Two encodings of 3,072 dimensions then fit in one row beside the longest message."""
_BYTES_PER_SHARE = 3_000_000
"""About a millisecond of scanning, which is worth handing to another core."""
_SCANNERS = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), thread_name_prefix="scan")

# From the best place to cut to the worst.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]


def encode(embedder: Embedder, memories: Sequence[Memory]) -> tuple[list[Encoding], Spend]:
    spans = [passages(memory.content) for memory in memories]
    texts = [
        memory.content[start:end]
        for memory, its_spans in zip(memories, spans, strict=True)
        for start, end in its_spans
    ]
    vectors, spend = embedder.embed(texts)
    peaks = np.abs(vectors).max(axis=-1, keepdims=True, initial=1e-12)
    rows = np.rint(vectors * (127 / peaks)).astype(np.int8)
    encodings, first = [], 0
    for its_spans in spans:
        encodings.append(Encoding(its_spans, rows[first : first + len(its_spans)].tobytes()))
        first += len(its_spans)
    return encodings, spend


def vectors_of(encoding: Encoding) -> Vectors:
    """One row of unit length per passage."""
    rows = stored_rows(encoding.vectors, len(encoding.spans))
    return rows * unit_scales(rows)[:, None]


def stored_rows(stored: bytes | bytearray, count: int) -> NDArray[np.int8]:
    return np.frombuffer(stored, np.int8).reshape(count, -1)


def unit_scales(rows: NDArray[np.int8]) -> Vectors:
    """What to multiply each row by, to give it unit length."""
    scales: Vectors = 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32)), 1)
    return scales


def dot_products(rows: NDArray[np.int8], vector: Vectors) -> Vectors:
    def of(some: NDArray[np.int8]) -> Vectors:
        # `einsum` turns the bytes into floats a block at a time, and unlike `@` leaves no threads spinning.
        products: Vectors = np.einsum("ij,j->i", some, vector)
        return products

    if rows.size < 2 * _BYTES_PER_SHARE:
        return of(rows)
    return np.concatenate(list(_SCANNERS.map(of, np.array_split(rows, rows.size // _BYTES_PER_SHARE))))


def passages(text: str) -> tuple[tuple[int, int], ...]:
    """Ranges of similar length that cover `text`, cut between paragraphs or sentences where possible."""
    spans, start = [], 0
    for remaining in range(min(-(-len(text) // PASSAGE_CHARACTERS), MAX_PASSAGES), 1, -1):
        share = (len(text) - start) // remaining
        end = _best_cut(text, start + share, slack=share // 3)
        spans.append((start, end))
        start = end
    return (*spans, (start, len(text)))


def _best_cut(text: str, ideal: int, *, slack: int) -> int:
    for pattern in _BREAKS:
        if cuts := [match.end() for match in pattern.finditer(text, ideal - slack, ideal + slack)]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal
