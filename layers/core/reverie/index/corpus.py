"""Memories as columns of numbers, ready to rank. It holds hashes and vectors, never text."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reverie import english
from reverie.index.encoding import dot_products, stored_rows, unit_scales
from reverie.index.postings import Postings
from reverie.index.protocol import Query
from reverie.index.terms import hashed_terms, non_latin_share, speaker_terms
from reverie.models.protocol import Vectors
from reverie.scope.records import Memory

Mask = NDArray[np.bool_]
Slots = NDArray[np.intp]
Rows = NDArray[Any]

_FOREVER = np.iinfo(np.int64).max
_BATCH = 2000
_TIME_TERMS = frozenset(hashed_terms(english.TIME_WORDS))
_ROW = np.dtype(
    [
        *(
            (name, np.int64)
            for name in ("seq", "occurred_at", "valid_to", "retired_in", "namespace", "thread")
        ),
        *((name, np.int32) for name in ("first_passage", "passages", "length")),
        *(
            (name, np.bool_)
            for name in ("is_message", "by_assistant", "asks", "tells_when", "is_personal", "non_latin")
        ),
    ],
    align=True,
)


def speaker_key(term: str) -> int:
    return hash(("speaker", term))


class Corpus:
    """A memory keeps its slot until it is dropped, and no slot is used twice. Not thread-safe."""

    def __init__(self, embedder: str) -> None:
        self.embedder = embedder
        self.postings = Postings()
        self._rows = _Growing()
        self._vectors = _Growing()
        self._scales = _Growing()
        self._present = _Growing()

    def __len__(self) -> int:
        return self._rows.size

    @property
    def rows(self) -> Rows:
        return self._rows.filled

    @property
    def present(self) -> Mask:
        return self._present.filled

    @property
    def dropped(self) -> int:
        return len(self) - int(np.count_nonzero(self.present))

    @property
    def nbytes(self) -> int:
        return (
            sum(each.filled.nbytes for each in (self._rows, self._vectors, self._scales))
            + self.postings.nbytes
        )

    def add(self, memories: Iterable[Memory]) -> None:
        searchable = (memory for memory in memories if self.embedder in memory.encodings)
        while batch := list(islice(searchable, _BATCH)):
            self._add_batch(batch)

    def drop(self, seqs: Collection[int]) -> None:
        if seqs and len(self):
            dropped = np.isin(self.rows["seq"], list(seqs))
            self.present[dropped] = False
            for first, passages in self.rows[["first_passage", "passages"]][dropped]:
                self._vectors.filled[first : first + passages] = 0
                self._scales.filled[first : first + passages] = 0

    def scrub(self) -> None:
        """Dropping a memory blanks its vectors. This removes its terms too, which takes a pass over all."""
        if len(self):
            self.postings.keep(self.present)

    def eligible(self, query: Query, version: int) -> Mask:
        """The slots that pass the query's filters, for a reader of the scope at `version`."""
        rows = self.rows
        holds: Mask = rows["retired_in"] > version
        if query.as_of is not None:
            holds |= rows["valid_to"] > query.as_of
            holds &= rows["occurred_at"] <= query.as_of
        if query.namespace is not None:
            holds &= (rows["namespace"] == _label(query.namespace)) | (rows["namespace"] == _label(None))
        if query.kind is not None:
            holds &= rows["is_message"] == (query.kind == "message")
        if query.thread is not None:
            holds &= rows["thread"] == _label(query.thread)
        return holds & self.present

    def passage_similarities(self, vector: Vectors) -> Vectors:
        similarities: Vectors = dot_products(self._vectors.filled, vector) * self._scales.filled
        return similarities

    def best_similarities(self, by_passage: Vectors) -> Vectors:
        if len(by_passage) == len(self):
            return by_passage
        return np.maximum.reduceat(by_passage, self.rows["first_passage"])

    def best_vectors(self, rows: Rows, by_passage: Vectors) -> Vectors:
        """For each of `rows`, its most similar passage."""
        best, passages = rows["first_passage"], rows["passages"]
        if (most := passages.max()) > 1:
            own = best[:, None] + np.minimum(np.arange(most), passages[:, None] - 1)
            best = best + by_passage[own].argmax(axis=1)
        vectors: Vectors = self._vectors.filled.take(best, axis=0) * self._scales.filled.take(best)[:, None]
        return vectors

    def _add_batch(self, memories: list[Memory]) -> None:
        keys: list[int] = []
        rows, counts = [], []
        first_passage = self._vectors.size
        encodings = [memory.encodings[self.embedder] for memory in memories]
        speakers = {(memory.speaker, memory.role): memory for memory in memories}
        speaker_keys = {who: _speaker_keys(memory) for who, memory in speakers.items()}
        for memory, encoding in zip(memories, encodings, strict=True):
            terms = hashed_terms(memory.content)
            held = {*terms, *speaker_keys[memory.speaker, memory.role]}
            keys += held
            counts.append(len(held))
            rows.append(_row(memory, terms, first_passage, len(encoding.spans)))
            first_passage += len(encoding.spans)
        stored = bytearray().join(each.vectors for each in encodings)
        vectors = stored_rows(stored, first_passage - self._vectors.size)
        slots = np.arange(len(self), len(self) + len(memories), dtype=np.int32)
        self._vectors.extend(vectors)
        self._scales.extend(unit_scales(vectors))
        self._rows.extend(np.array(rows, _ROW))
        self._present.extend(np.ones(len(rows), np.bool_))
        self.postings.add(np.array(keys, np.int64), slots.repeat(counts))


def _speaker_keys(memory: Memory) -> list[int]:
    terms = speaker_terms(memory)
    return [*map(hash, terms), *map(speaker_key, terms)]


def _row(memory: Memory, terms: list[int], first_passage: int, passages: int) -> tuple[int, ...]:
    is_message = memory.kind == "message"
    return (
        memory.seq,
        memory.occurred_at,
        _FOREVER if memory.valid_to is None else memory.valid_to,
        _FOREVER if memory.is_current else memory.retired_in,
        _label(memory.namespace),
        _label(memory.thread),
        first_passage,
        passages,
        len(terms),
        is_message,
        is_message and memory.role == "assistant",
        "?" in memory.content or "？" in memory.content,
        not _TIME_TERMS.isdisjoint(terms),
        not is_message or english.FIRST_PERSON.search(memory.content.lower()) is not None,
        non_latin_share(memory.content) > 0.5,
    )


def _label(text: str | None) -> int:
    return hash((text,))


class _Growing:
    """An array that has room to spare once it has grown. Most scopes are loaded whole, and only read."""

    def __init__(self) -> None:
        self._array: Rows = np.empty(0)
        self.size = 0

    @property
    def filled(self) -> Rows:
        return self._array[: self.size]

    def extend(self, values: Rows) -> None:
        size = self.size + len(values)
        if not self.size:
            self._array = values
        else:
            if size > len(self._array):
                larger = np.empty((size + size // 2, *values.shape[1:]), values.dtype)
                larger[: self.size] = self.filled
                self._array = larger
            self._array[self.size : size] = values
        self.size = size
