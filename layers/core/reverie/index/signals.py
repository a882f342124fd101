"""What the ranker knows about each candidate, and how much each thing counts."""

from typing import NamedTuple

import numpy as np

from reverie import clock
from reverie.index.corpus import Mask, Rows
from reverie.models.protocol import Vectors

WEIGHTS = {
    "meaning": 3.7,
    "nearby_meaning": 2.5,
    "words": 3.0,
    "nearby_words": 2.0,
    "question_words": 1.6,
    "speaker": 2.9,
    "period": 3.2,
    "tells_when": 1.3,
    "same_day": 1.5,
    "personal": 0.6,
    "echo": -4.1,
}
"""Log odds per unit of each signal, fitted by `python -m bench tune`."""

REACH = 4
"""How many memories on each side are a memory's context."""
_SITTING = 6 * clock.HOUR
_OFFSETS = np.array([*range(-1, -REACH - 1, -1), *range(1, REACH + 1)])[:, None]
_BEFORE = 0
# What came before says more about a turn than what follows it.
_WORD_CARRY = (0.85 ** (abs(_OFFSETS) - 1) * np.where(_OFFSETS < 0, 1, 0.7)).astype(np.float32)
_MEANING_CARRY = (0.95 ** (abs(_OFFSETS) - 1) * np.where(_OFFSETS < 0, 1, 0.9) * (abs(_OFFSETS) <= 2)).astype(
    np.float32
)
_TURN_TERMS = 30
"""A memory with more terms than this matches more questions by chance."""
_CENTRE_PRIOR = 20


class Neighbours(NamedTuple):
    """A row per offset, and a column per candidate."""

    places: Rows
    exist: Mask
    """Whether the candidate at that place was stored at that offset, in the same thread and sitting."""


class Candidates(NamedTuple):
    """In order of storing."""

    rows: Rows
    vectors: Vectors
    holds: Vectors
    """A row per query term: 1 where the candidate has it."""
    named_speaker: Mask
    in_period: Vectors
    similarity: Vectors
    neighbours: Neighbours


class Question(NamedTuple):
    vector: Vectors
    term_weights: Vectors
    """Rarer terms weigh more. Of unit length."""
    term_shares: Vectors
    """The same, summing to 1."""
    asks_when: bool
    asks_about_self: bool
    asks_about_assistant: bool
    unreadable: float
    """The share of it that is in scripts which the embedder was not trained on."""


def log_odds(question: Question, candidates: Candidates) -> Vectors:
    values = signals(question, candidates)
    return np.array([*WEIGHTS.values()], np.float32) @ np.array(
        [values[name] for name in WEIGHTS], np.float32
    )


def signals(question: Question, candidates: Candidates) -> dict[str, Vectors]:
    rows, weights = candidates.rows, question.term_weights
    length = rows["length"].astype(np.float32)
    brevity = _TURN_TERMS / np.maximum(length, _TURN_TERMS)
    damping = np.sqrt(brevity)
    neighbours, is_neighbour = candidates.neighbours
    follows_question = is_neighbour[_BEFORE] & rows["asks"][neighbours[_BEFORE]]

    meaning = _distinctive_similarity(question.vector, candidates.vectors)
    lent_meaning = (meaning * damping)[neighbours] * (is_neighbour * _MEANING_CARRY)
    own_words = candidates.holds * np.maximum(damping, 0.5)
    lent_words = (candidates.holds * brevity).take(neighbours, axis=1) * (is_neighbour * _WORD_CARRY)
    words = weights @ own_words
    match = np.maximum(meaning, 0) + 0.5 * words
    return {
        "meaning": meaning,
        "nearby_meaning": np.maximum(meaning, lent_meaning.max(axis=0)),
        "words": words,
        "nearby_words": weights @ np.maximum(lent_words.max(axis=1) - own_words, 0),
        "question_words": weights @ np.maximum(lent_words[:, _BEFORE] - own_words, 0) * follows_question,
        "speaker": candidates.named_speaker,
        "period": candidates.in_period,
        "tells_when": rows["tells_when"] * np.maximum(candidates.in_period, question.asks_when),
        "same_day": _share_of_day(rows, match * brevity**0.25),
        "personal": rows["is_personal"],
        "echo": (1 - brevity) * _echo(question, rows, match),
    }


def _echo(question: Question, rows: Rows, match: Vectors) -> Vectors:
    """An assistant's reply mostly repeats the user, so it yields as far as the user's own words match."""
    by_assistant = rows["by_assistant"]
    if question.asks_about_assistant:
        return np.zeros_like(match)
    echo: Vectors = by_assistant * ((match * ~by_assistant).max() / max(match.max(), 1e-6))
    return echo


def _share_of_day(rows: Rows, match: Vectors) -> Vectors:
    """A subject is mostly talked through in one go, so the day of a good match likely holds more."""
    days = rows["occurred_at"] // clock.DAY
    day_numbers = np.sort(days).searchsorted(days)
    strength = np.exp(5 * (match - match.max()))
    shares = np.sqrt(np.bincount(day_numbers, strength)[day_numbers] / strength.sum())
    # A fact stands alone, so its day counts neither for nor against it.
    return np.asarray(np.where(rows["is_message"], shares, shares.sum() / len(shares)), np.float32)


def _distinctive_similarity(query: Vectors, vectors: Vectors) -> Vectors:
    """Cosine after taking away what the candidates have in common, which cannot tell them apart."""
    centre = np.full(len(vectors), 1 / (len(vectors) + _CENTRE_PRIOR), np.float32) @ vectors
    query = query - centre
    lengths = np.sqrt((1 + centre @ centre - 2 * np.vecdot(vectors, centre)) * (query @ query))
    similarities: Vectors = (np.vecdot(vectors, query) - centre @ query) / np.maximum(lengths, 1e-6)
    return similarities


def neighbours_among(rows: Rows) -> Neighbours:
    seqs, threads, times = rows["seq"], rows["thread"], rows["occurred_at"]
    wanted = seqs + _OFFSETS
    places = np.minimum(seqs.searchsorted(wanted), len(rows) - 1)
    together = (
        (seqs[places] == wanted) & (threads[places] == threads) & (abs(times[places] - times) < _SITTING)
    )
    return Neighbours(places, together)
