"""The one ranker. An index only nominates memories for it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reverie import clock, english
from reverie.index.corpus import Corpus, Mask, Rows, Slots, speaker_key
from reverie.index.encoding import vectors_of
from reverie.index.periods import named_periods
from reverie.index.protocol import Evidence, Hit, Query
from reverie.index.relevance import DEFAULT_THRESHOLD, relevance
from reverie.index.signals import WEIGHTS, Candidates, Question, log_odds, neighbours_among, signals
from reverie.index.terms import hashed_terms, non_latin_share, query_terms
from reverie.models.protocol import Vectors
from reverie.models.spend import BUILTIN
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot

NOMINEES = 100
_LEADERS = 20
"""The best nominees, whose neighbours are candidates too."""
_AROUND = np.arange(-2, 3)[:, None]
_MAX_CONFIRMATIONS = 2000
_LONG_MESSAGE = 1000
_PRIOR_DOCUMENTS = 10
"""In a small scope, a word that every memory has may still be rare."""


class Statistics(NamedTuple):
    """Term counts over the whole scope, so that other tenants' words never weigh on its ranking."""

    documents: int
    mean_length: float
    """Of `memory_terms`."""
    frequencies: Mapping[str, int]
    """How many memories hold each of `query_terms`."""


def rank_nominees(
    scope: Snapshot, query: Query, memories: Sequence[Memory], statistics: Statistics
) -> list[Hit]:
    """`memories` are rows as stored, in any order. Every filter of `query` and `living` is applied here."""
    by_seq = {memory.seq: memory for memory in memories}
    corpus = Corpus(scope.head.embedder or "")
    corpus.add(by_seq[seq] for seq in sorted(by_seq))
    return best_hits(scope, query, corpus, lambda seqs: [by_seq[seq] for seq in seqs], statistics)


def best_hits(
    scope: Snapshot,
    query: Query,
    corpus: Corpus,
    read: Callable[[list[int]], Iterable[Memory]],
    statistics: Statistics | None = None,
) -> list[Hit]:
    """Confirms each hit against its row. One that fails leaves the ranking, and lends nothing to the rest."""
    if not len(corpus):
        return []
    ranker = Ranker(corpus, query, scope.now, statistics)
    eligible = corpus.eligible(query, scope.head.version)
    threshold = DEFAULT_THRESHOLD if query.threshold is None else query.threshold
    confirmed: dict[int, Memory] = {}
    depth = query.limit
    while True:
        slots, scores = ranker.rank(eligible, depth, threshold)
        seqs: list[int] = corpus.rows["seq"][slots].tolist()
        for memory in scope.living(list(read([seq for seq in seqs if seq not in confirmed]))):
            if query.accept is None or query.accept(memory):
                confirmed[memory.seq] = memory
        failed = [seq not in confirmed for seq in seqs]
        if not any(failed[: query.limit]):
            best = zip(seqs[: query.limit], scores.tolist(), strict=False)
            why = ranker.evidence(eligible, depth) if query.explain and seqs else {}
            return [
                Hit(confirmed[seq], score, ranker.passage(confirmed[seq]), why.get(seq))
                for seq, score in best
            ]
        eligible[slots[failed]] = False
        depth = min(depth * 4, query.limit + _MAX_CONFIRMATIONS)


class Ranker:
    """One query against one corpus."""

    def __init__(self, corpus: Corpus, query: Query, now: int, statistics: Statistics | None = None) -> None:
        self._corpus = corpus
        self._terms = terms = query_terms(query.text)
        table = corpus.postings.table([*map(hash, terms), *map(speaker_key, terms)], len(corpus))
        self._holds = table[: len(terms)] & corpus.present
        spoken_by = table[len(terms) :]
        self._named_speaker: Mask = np.logical_or.reduce(spoken_by)
        if (speakers := spoken_by.any(axis=1)).any():
            # A fact about a speaker counts as much as their own words.
            self._named_speaker |= self._holds[speakers].any(axis=0) & ~corpus.rows["is_message"]

        documents = len(corpus) - corpus.dropped
        frequencies = [int(np.count_nonzero(row)) for row in self._holds]
        if statistics is not None:
            documents = max(documents, statistics.documents)
            frequencies = [
                min(documents, max(seen, statistics.frequencies.get(term, 0)))
                for term, seen in zip(terms, frequencies, strict=True)
            ]
        self._documents = documents
        rarity = np.array(
            [math.log((documents + _PRIOR_DOCUMENTS) / (count + 0.5)) for count in frequencies], np.float32
        )

        text = query.text.lower()
        self.question = Question(
            vector=query.vector.reshape(-1),
            term_weights=rarity / max(math.sqrt(rarity @ rarity), 1e-6),
            term_shares=rarity / max(rarity.sum(), 1e-6),
            asks_when=english.ASKS_WHEN.search(text) is not None,
            asks_about_self=english.ASKS_ABOUT_ONESELF.search(text) is not None,
            asks_about_assistant=english.ASKS_WHAT_THE_ASSISTANT_SAID.search(text) is not None,
            unreadable=non_latin_share(text) if corpus.embedder == BUILTIN else 0,
        )
        self._by_passage = corpus.passage_similarities(self.question.vector)
        self._similarity = corpus.best_similarities(self._by_passage)
        self._in_period = _nearness(corpus.rows, text, now if query.as_of is None else query.as_of)

    def rank(self, eligible: Mask, limit: int, threshold: float) -> tuple[Slots, Vectors]:
        """The best slots that reach `threshold`, and their scores."""
        slots = self.nominate(eligible, max(NOMINEES, limit))
        if not len(slots):
            return slots, np.empty(0, np.float32)
        candidates = self.candidates(slots)
        odds = log_odds(self.question, candidates)
        scores = relevance(self.question, candidates, odds, documents=self._documents)
        order = np.lexsort((odds, scores))[::-1][:limit]
        order = order[scores[order] >= threshold]
        return slots[order], scores[order]

    def evidence(self, eligible: Mask, limit: int) -> dict[int, Evidence]:
        """For each candidate that `rank` weighs, by seq."""
        candidates = self.candidates(self.nominate(eligible, max(NOMINEES, limit)))
        values = signals(self.question, candidates)
        return {
            seq: Evidence(
                float(candidates.similarity[place]),
                [term for term, held in zip(self._terms, candidates.holds[:, place], strict=True) if held],
                {name: weight * float(values[name][place]) for name, weight in WEIGHTS.items()},
            )
            for place, seq in enumerate(candidates.rows["seq"].tolist())
        }

    def nominate(self, eligible: Mask, count: int) -> Slots:
        """The most promising slots by what is cheap to know, with their neighbours, in order of storing."""
        rows = self._corpus.rows
        slots = eligible.nonzero()[0]
        if len(slots) > count:
            promise = self._similarity + 0.5 * self._in_period + np.float32(0.25) * self._named_speaker
            for weight, holds in zip(self.question.term_weights, self._holds, strict=True):
                promise += 0.4 * weight * holds
            if not self.question.asks_about_assistant:
                promise -= np.float32(0.25) * rows["by_assistant"]
            slots = slots[promise[slots].argpartition((-count, -_LEADERS))[-count:]]
            chosen = np.zeros_like(eligible)
            chosen[slots] = True
            chosen.put(slots[-_LEADERS:] + _AROUND, True, mode="clip")
            slots = (chosen & eligible).nonzero()[0]
        return slots[rows["seq"][slots].argsort()]

    def candidates(self, slots: Slots) -> Candidates:
        rows = self._corpus.rows.take(slots)
        return Candidates(
            rows=rows,
            vectors=self._corpus.best_vectors(rows, self._by_passage),
            holds=self._holds.take(slots, axis=1).astype(np.float32),
            named_speaker=self._named_speaker[slots],
            in_period=self._in_period[slots],
            similarity=self._similarity[slots],
            neighbours=neighbours_among(rows),
        )

    def passage(self, memory: Memory) -> str:
        encoding = memory.encodings.get(self._corpus.embedder)
        if memory.kind != "message" or len(memory.content) <= _LONG_MESSAGE or encoding is None:
            return memory.content
        texts = [memory.content[start:end] for start, end in encoding.spans]
        held = [[hash(term) in terms for term in self._terms] for terms in map(set, map(hashed_terms, texts))]
        fit = vectors_of(encoding) @ self.question.vector + 0.5 * (
            np.array(held) @ self.question.term_weights
        )
        return texts[int(fit.argmax())].strip()


def _nearness(rows: Rows, text: str, now: int) -> Vectors:
    """1 inside a period that `text` names. It fades more slowly afterwards, when people tell of it."""
    nearness = np.zeros(len(rows), np.float32)
    if periods := named_periods(text, now):
        times = rows["occurred_at"].astype(np.float64)
        first, last = times.min() - 30 * clock.DAY, times.max() + 30 * clock.DAY
        for start, end in periods:
            if start < last and end > first:
                distance = np.maximum((times - end) / (7 * clock.DAY), (start - times) / (2 * clock.DAY))
                np.maximum(nearness, np.exp(-distance.clip(0, 30), dtype=np.float32), out=nearness)
    return nearness
