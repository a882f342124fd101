"""Reduces a clause to what its claim depends on, and phrases to canonical keys."""

import re
from dataclasses import dataclass

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.tokens import PUNCTUATION, REDACTED, Token, Tokens, roots_of, words_of

_CUES = Phrases.of("cues", "change addition filler doubt")
_REMOTE = Phrases.of("cues", "remote")
_ASPECTS = Phrases.of("verbs", "stop start")
_SYNONYMS = Phrases.of("synonyms")
_TIMES = lx.words("cues.times")
_LIMITS = lx.words("cues.limits")
_PHRASE_ENDS = (lx.LINKS | _TIMES | {"that"}) - {"of", "and", "&", "or"}
_NEW = ("new", "current")
_YEAR = re.compile(r"(19|20)\d\d")
_CLOCK = re.compile(r"\d\d?([:.]\d\d)?[ap]m|\d\d?:\d\d|[ap]\.?m|noon|midnight|o'clock")


@dataclass(slots=True)
class Gist:
    """A predicate with its negation, cues and filler taken out."""

    tokens: Tokens
    holds: bool = True
    changes: bool = False
    adds: bool = False
    doubtful: bool = False
    remote: bool = False
    """It happened long ago, so it says nothing of the present."""
    mainly: bool = False
    aspect: str = ""
    """`stop` or `start`, when such a verb led the predicate."""


def gist_of(clause: Clause) -> Gist:
    gist = Gist([], changes=clause.corrects or any(token.word == "new" for token in clause.subject))
    _sift(clause.lead, gist)
    _sift(clause.helpers, gist)
    gist.tokens = _sift(clause.predicate, gist, keep_first=True)
    everything = words_of(clause.tokens)
    gist.mainly = not {"mostly", "mainly", "primarily", "exclusively", "only"}.isdisjoint(everything)
    gist.remote = bool(_REMOTE.within(everything)) or any(
        _YEAR.fullmatch(word) and everything[at - 1] == "in" for at, word in enumerate(everything)
    )
    if clause.tense in ("past", "perfect") and "never" in everything:
        gist.doubtful = True
    _take_aspect(gist)
    return gist


def _sift(tokens: Tokens, gist: Gist, keep_first: bool = False) -> Tokens:
    words = words_of(tokens)
    kept, at = tokens[:keep_first], int(keep_first)
    while at < len(tokens):
        token = tokens[at]
        label, length = ("", 0) if token.name else _CUES.match(words, at)
        near_verb = len(kept) <= 1 or not keep_first
        if words[at] in ("not", "never", "no") and near_verb:
            gist.holds = not gist.holds
        elif words[at] in _NEW and not token.name and words[at - 1] in lx.ARTICLES:
            gist.changes |= words[at] == "new"
        elif not length and not (token.has(PUNCTUATION) and token.word not in ",:(;-–—%$£€"):
            kept.append(token)
        gist.changes |= label == "change"
        gist.adds |= label == "addition"
        gist.doubtful |= label == "doubt"
        at += length or 1
    while len(kept) > 1 and kept[-1].has(PUNCTUATION):
        kept.pop()
    return kept


def _take_aspect(gist: Gist) -> None:
    """Reads "stopped eating meat" as "eat meat", ended."""
    tokens = gist.tokens
    if words_of(tokens[:2]) == ["used", "to"] and len(tokens) > 2:
        gist.tokens, gist.holds, gist.aspect, gist.doubtful = (
            tokens[2:],
            False,
            "stop",
            gist.doubtful or not gist.holds,
        )
        return
    aspect, length = _ASPECTS.match(roots_of(tokens))
    if aspect and length < len(tokens) and tokens[0].word != "learning":
        length += tokens[length].word == "to" and length + 1 < len(tokens)
        following = tokens[length]
        if not following.name and (
            following.has(lx.GERUND) or (tokens[length - 1].word == "to" and following.has(lx.BASE))
        ):
            gist.doubtful |= not gist.holds
            gist.tokens, gist.holds, gist.aspect, gist.changes = (
                tokens[length:],
                aspect == "start",
                aspect,
                True,
            )


def noun_phrase(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The phrase that the tokens start with, and what follows it."""
    for at, token in enumerate(tokens):
        if at and not token.name and (token.word in _PHRASE_ENDS or token.word in ",:(;-–—"):
            return tokens[:at], tokens[at:]
    return tokens, []


def after(tokens: Tokens, *words: str) -> Tokens:
    """What follows the first of these words."""
    return next(
        (tokens[at + 1 :] for at, token in enumerate(tokens) if token.word in words and not token.name), []
    )


def key(tokens: Tokens, *, linked: bool = False) -> str:
    """The same for "to jog" and "jogging", or "my Time Zone" and "timezone". `linked` keeps prepositions."""
    kept = [token for token in tokens if token.is_content or (linked and token.word in lx.PREPOSITIONS)]
    roots = [lx.NUMBER_WORDS.get(token.word) or _singular(token) for token in kept]
    parts, at = [], 0
    while at < len(roots):
        synonym, length = _SYNONYMS.match(roots, at)
        parts.append(synonym or roots[at])
        at += length or 1
    return " ".join(parts)


def _singular(token: Token) -> str:
    return token.word.replace(",", "") if token.has(lx.NUMBER) else token.root


def limit(tail: Tokens) -> str:
    """The part of what follows a home or a job that says it holds only at times."""
    if tail and tail[0].word in ("since", "last", "as", "because", "yesterday", "today", ","):
        return ""
    recurring = any(
        token.word in ("on", "in", "at", "for", "during", "until", "till", "every", "when", "while", "this")
        or token.has(lx.NUMBER)
        for token in tail
    )
    return " ".join(token.root for token in tail if token.root in _LIMITS) if recurring else ""


def figure_kind(tokens: Tokens) -> str:
    """What sort of figure a value is, or "" if it is none. Only figures of one sort replace each other."""
    words = words_of(tokens)
    kinds = [token.word[1:].rpartition("_")[0] for token in tokens if token.has(REDACTED) and not token.name]
    if not lx.CALENDAR.isdisjoint(token.root for token in tokens if not token.name) or "tomorrow" in words:
        kinds.append("day")
    elif any(_CLOCK.fullmatch(word) for word in words) or (
        words[:1] == ["at"] and any(map(is_figure, tokens[1:2]))
    ):
        kinds.append("time")
    elif any(map(is_figure, tokens)):
        kinds.append("number")
    return " ".join(kinds)


def is_figure(token: Token) -> bool:
    return token.has(lx.NUMBER) and not token.name
