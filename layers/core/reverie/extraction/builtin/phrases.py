"""Cuts noun phrases out of a clause, and reduces them to canonical keys."""

import re

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.tokens import REDACTED, Token, Tokens, first_word, words_of

TIMES = lx.words("cues.times")
PAUSES = frozenset(",;:(-–—") | {"...", "…"}

_SYNONYMS = Phrases.of("synonyms")
_PHRASE_ENDS = (lx.LINKS | TIMES | PAUSES | {"that"}) - {"of", "and", "&", "or"}
_CLOCK = re.compile(r"\d\d?([:.]\d\d)?[ap]m|\d\d?:\d\d|[ap]\.?m|noon|midnight|o'clock")
_KINDS = {
    entry.replace("_", " "): kind
    for table in ("products", "alternatives")
    for kind, entries in lx.VOCABULARY[table].items()
    for entry in entries.split()
}


def noun_phrase(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The phrase that the tokens start with, and what follows it."""
    for at, token in enumerate(tokens):
        if at and not token.name and (token.word in _PHRASE_ENDS or _counts_back(tokens, at)):
            return tokens[:at], tokens[at:]
    return tokens, []


def _counts_back(tokens: Tokens, at: int) -> bool:
    """As in "a few weeks ago"."""
    counts = tokens[at].word == "a" or tokens[at].has(lx.NUMBER)
    return counts and "ago" in words_of(tokens[at + 2 : at + 5])


def position(tokens: Tokens, *words: str) -> int:
    """Of the first of these words, or else of the end."""
    return next(
        (at for at, token in enumerate(tokens) if token.word in words and not token.name), len(tokens)
    )


def after(tokens: Tokens, *words: str) -> Tokens:
    return tokens[position(tokens, *words) + 1 :]


def before(tokens: Tokens, *words: str) -> Tokens:
    return tokens[: position(tokens, *words)]


def owner_and_attribute(phrase: Tokens) -> tuple[Tokens, Tokens] | None:
    """Parts "Ana's manager" or "my budget". The speaker is the empty owner."""
    words = words_of(phrase)
    if "'s" in words:
        cut = len(words) - words[::-1].index("'s")
        return phrase[: cut - 1], phrase[cut:]
    return ([], phrase[1:]) if first_word(phrase) in ("my", "our") else None


def key(tokens: Tokens, *, linked: bool = False) -> str:
    """The same for "to jog" and "jogging", or "my Time Zone" and "timezone". `linked` keeps prepositions."""
    roots = [
        lx.NUMBER_WORDS.get(token.word) or token.root.replace(",", "")
        for token in tokens
        if token.is_content or token.word in lx.CALENDAR or (linked and token.word in lx.PREPOSITIONS)
    ]
    parts, at = [], 0
    while at < len(roots):
        synonym, length = _SYNONYMS.match(roots, at)
        parts.append(synonym or roots[at])
        at += length or 1
    return " ".join(parts)


def kind_of(what: Tokens) -> str:
    """The set of alternatives that a thing belongs to, such as "editor"."""
    named = (token.word for token in what[-3:] if token.name and not token.continues_name)
    return next((_KINDS[text] for text in (key(what), *named) if text in _KINDS), "")


def figure_kind(tokens: Tokens) -> str:
    """What sort of figure a value is, or "" if it is none. Only figures of one sort replace each other."""
    words = words_of(tokens)
    kinds = [token.word[1:].rpartition("_")[0] for token in tokens if token.has(REDACTED) and not token.name]
    if any(token.root in lx.CALENDAR and not token.name for token in tokens) or "tomorrow" in words:
        kinds.append("day")
    elif any(map(_CLOCK.fullmatch, words)) or (
        first_word(tokens) == "at" and any(map(is_figure, tokens[1:2]))
    ):
        kinds.append("time")
    elif any(map(is_figure, tokens)):
        kinds.append("number")
    return " ".join(kinds)


def is_figure(token: Token) -> bool:
    return token.has(lx.NUMBER) and not token.name


def is_description(what: Tokens) -> bool:
    """Such as "broken" or "slow", as against the name of a thing."""
    last = what[-1]
    adjective = last.has(lx.MOSTLY_ADJECTIVE) or (
        last.has(lx.ADJECTIVE + lx.ADVERB) and not last.has(lx.NOUN)
    )
    alone = sum(token.is_content for token in what) <= 1
    return not last.name and (not last.is_content or (alone and (adjective or last.has(lx.PAST))))
