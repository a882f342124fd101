"""Fits the ranker's weights, and measures them on conversations left out of the fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bench.conversations import Document, History, Question, load_histories, recall, unrelated_questions
from bench.harness import options, print_table, progress
from reverie import clock
from reverie.index.corpus import Corpus
from reverie.index.encoding import encode
from reverie.index.protocol import Query
from reverie.index.ranking import NOMINEES, Ranker
from reverie.index.relevance import DEFAULT_THRESHOLD
from reverie.index.signals import WEIGHTS, signals
from reverie.models.minilm import MiniLM
from reverie.models.minilm_files import fetch
from reverie.scope.records import Memory

_SHRINKAGE = 0.002
_STEP_SIZES = (0.25,) * 5 + (0.8,) * 6


class Example(NamedTuple):
    history: History
    question: Question
    candidates: list[Document]
    signals: np.ndarray
    """A row per candidate."""
    credit: np.ndarray
    """Each candidate's share of the question's evidence."""


def _corpus(history: History, embedder: MiniLM) -> Corpus:
    progress(f"Embedding {history.user}")
    memories = [
        Memory(
            seq=seq,
            kind=history.kind,
            content=document.content,
            created_at=0,
            occurred_at=clock.from_datetime(document.at),
            role=document.role,
            speaker=document.name,
            thread=document.thread if history.kind == "message" else None,
        )
        for seq, document in enumerate(history.documents, 1)
    ]
    corpus = Corpus(embedder.name)
    pairs = zip(memories, encode(embedder, memories)[0], strict=True)
    corpus.add(replace(memory, encodings={embedder.name: encoding}) for memory, encoding in pairs)
    return corpus


def _ranker(corpus: Corpus, embedder: MiniLM, text: str) -> Ranker:
    return Ranker(corpus, Query(text, embedder.embed([text]).vectors, 1), clock.now())


def _examples(history: History, corpus: Corpus, embedder: MiniLM) -> Iterator[Example]:
    for question in history.questions:
        ranker = _ranker(corpus, embedder, question.text)
        slots = ranker.nominate(corpus.present, NOMINEES)
        values = signals(ranker.question, ranker.candidates(slots))
        candidates = [history.documents[slot] for slot in slots]
        covers = np.array([[source in each.covers for each in candidates] for source in question.evidence])
        credit = (covers / np.maximum(covers.sum(axis=1, keepdims=True), 1)).mean(axis=0)
        yield Example(history, question, candidates, np.array([values[name] for name in WEIGHTS]).T, credit)


def _fit(examples: Sequence[Example]) -> np.ndarray:
    """Newton's method on a softmax over each question's candidates. Every set counts the same."""
    sizes = Counter(example.history.label for example in examples)
    weights = np.zeros(len(WEIGHTS))
    for step in _STEP_SIZES:
        gradient, curvature = _SHRINKAGE * weights, _SHRINKAGE * np.eye(len(weights))
        for history, _, _, values, credit in examples:
            chances = np.exp(values @ weights)
            chances /= chances.sum()
            centred = values - chances @ values
            gradient -= credit @ centred / sizes[history.label]
            curvature += credit.sum() * (centred.T * chances) @ centred / sizes[history.label]
        weights -= step * np.linalg.solve(curvature, gradient)
    return weights


def _recall_at_10(example: Example, weights: np.ndarray) -> float:
    best = np.argsort(-example.signals @ weights)[:10]
    return recall(example.question, [example.candidates[place] for place in best])


def _conversation(example: Example) -> tuple[str, str]:
    return example.history.source, example.history.conversation


def main() -> None:
    embedder = MiniLM(fetch())
    histories = load_histories(options(__doc__).parse_args().data)
    corpora = [_corpus(history, embedder) for history in histories]
    examples = [each for pair in zip(histories, corpora, strict=True) for each in _examples(*pair, embedder)]
    fitted, in_use = _fit(examples), np.array([*WEIGHTS.values()])
    print_table(["Signal", "In use", "Fitted"], zip(WEIGHTS, in_use, fitted.round(1), strict=True))

    without = {
        left_out: _fit([example for example in examples if _conversation(example) != left_out])
        for left_out in set(map(_conversation, examples))
    }
    rows = []
    for label in dict.fromkeys(history.label for history in histories):
        its_own = [example for example in examples if example.history.label == label]
        seen = fmean(_recall_at_10(example, in_use) for example in its_own)
        unseen = fmean(_recall_at_10(example, without[_conversation(example)]) for example in its_own)
        rows.append([label, f"{seen:.3f}", f"{unseen:.3f}"])
    print_table(["Recall at 10, no threshold", "Weights in use", "Fitted without the conversation"], rows)

    noisy = fmean(
        len(_ranker(corpus, embedder, text).rank(corpus.present, 1, DEFAULT_THRESHOLD)[0])
        for corpus in corpora
        for text in unrelated_questions(for_tuning=True)
    )
    print(f"Of the unrelated questions kept for tuning the threshold, {noisy:.1%} recall something.")
