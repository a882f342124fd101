"""A score from 0 to 1 that means the same in every scope.

Log odds only put candidates in order, so something comes first for any question. Whether a memory has to do
with the question at all is judged here, from raw similarity and the share of the question's words found.
"""

import math

import numpy as np

from reverie.index.signals import Candidates, Question
from reverie.models.protocol import Vectors

DEFAULT_THRESHOLD = 0.2

_CHANCE = 0.22
"""The evidence that one unrelated memory seldom reaches. The best of many reaches more."""
_CHANCE_GROWTH = 0.018
_STRANGE_GROWTH = 0.012
"""The more a scope holds, the more it tells that none of it has the question's words."""
_MAX_CHANCE = 0.44
_SELF_ALLOWANCE = 0.05
"""Only memory can answer "what is my job?", so less evidence will do."""
_SAME_SCRIPT = 0.6
"""To an English model, any two texts in one foreign script are this similar. Shared words must earn it."""
_SHARE_OF_BEST = 0.33
"""Beside a strong match, a faint one is noise."""
_FADE = 10
"""A candidate this far behind the first in log odds has 1/e of its score."""


def relevance(question: Question, candidates: Candidates, odds: Vectors, *, documents: int) -> Vectors:
    evidence = (
        candidates.similarity
        + 0.4 * np.square(question.term_shares @ candidates.holds)
        + 0.15 * np.maximum(candidates.named_speaker, candidates.in_period)
    )
    if question.unreadable:
        # One shared character or particle earns nothing, and one shared word nearly all.
        earned = (2 * (question.term_weights @ candidates.holds) - 0.3).clip(0, 1)
        evidence -= _SAME_SCRIPT * question.unreadable * candidates.rows["non_latin"] * (1 - earned)
    best = float(evidence.max())
    passages = documents * int(candidates.rows["passages"].sum()) / len(evidence)
    strangeness = 1 - float(question.term_shares @ candidates.holds.max(axis=1))
    chance = min(_CHANCE + (_CHANCE_GROWTH + _STRANGE_GROWTH * strangeness) * math.log(passages), _MAX_CHANCE)
    chance = max(_CHANCE, chance - _SELF_ALLOWANCE * question.asks_about_self)
    by_rank = _score_of(np.float32(7 * (best - chance))) * np.exp((odds - odds.max()) / _FADE)

    # A message may matter for what was said around it.
    places, exist = candidates.neighbours
    evidence = np.maximum(evidence, (evidence[places] * exist).max(axis=0) * candidates.rows["is_message"])
    scores: Vectors = np.minimum(by_rank, _score_of(30 * (evidence - max(_CHANCE, _SHARE_OF_BEST * best))))
    return scores


def _score_of(margin: "Vectors | np.float32") -> Vectors:
    """A logistic curve that passes through the default threshold where the margin is 0."""
    return np.asarray(1 / (1 + (1 / DEFAULT_THRESHOLD - 1) * np.exp(-margin)), np.float32)
