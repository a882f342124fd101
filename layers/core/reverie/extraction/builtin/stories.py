"""Tells when a sentence is set in an earlier part of the speaker's life."""

import re
from itertools import pairwise

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.tokens import PUNCTUATION, Tokens, words_of

YEAR = re.compile(r"(19|20)\d\d")
_DECADE = re.compile(r"(19|20)?\d0s")
_AGE = re.compile(r"\d\d?")
_BEFORE_AGE = (["i", "was"], ["we", "were"], ["age", "of"], ["at", "age"], ["at"], ["age"], ["aged"])
"""Those of one word count only at the start."""
_AFTER_AGE = frozenset({"", "and", "when", "i", "we", "my", "our", "so", "but", "at", "years"})


def is_set_long_ago(tokens: Tokens, year: int | None) -> bool:
    """`year` is when it was said, if that is known."""
    return _names_distant_year(tokens, year) or _names_an_age(tokens)


def _names_distant_year(tokens: Tokens, year: int | None) -> bool:
    for at, (previous, token) in enumerate(pairwise(tokens)):
        if at and _DECADE.fullmatch(token.word) and words_of(tokens[at - 1 : at + 1]) == ["in", "the"]:
            return True
        if YEAR.fullmatch(token.word) and (previous.word == "in" or previous.word in lx.CALENDAR):
            return int(token.word) < year - 1 if year else previous.word == "in"
    return False


def _names_an_age(tokens: Tokens) -> bool:
    """As in "I was five and…", "At 18 I…" or "aged 9", but not "I was 5 minutes late"."""
    words = [word for word in words_of(tokens) if word not in ("only", "just", "about", "around", "like")]
    marks = {token.word for token in tokens if token.has(PUNCTUATION)}
    for at, word in enumerate(words):
        if not (_AGE.fullmatch(word) or word in lx.NUMBER_WORDS):
            continue
        earlier, following = words[max(at - 2, 0) : at], "".join(words[at + 1 : at + 2])
        if earlier in _BEFORE_AGE and (following in _AFTER_AGE or following in marks):
            return True
    return False
