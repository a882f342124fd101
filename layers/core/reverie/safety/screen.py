"""The injection screen: recognises text that tries to override a model's instructions."""

from collections.abc import Sequence
from functools import cache

from reverie.safety.overrides import english, english_words, languages
from reverie.safety.overrides.context import add_up_to_an_override, is_addressed_to_the_model
from reverie.safety.overrides.encodings import decodings
from reverie.safety.overrides.grammar import Grammar, Mood
from reverie.safety.overrides.reading import MARKS, fold, words_of
from reverie.safety.overrides.respacing import respaced


def is_override(text: str) -> bool:
    folded = fold(text)
    return _overrides(folded) or any(_overrides(fold(decoded)) for decoded in decodings(text, folded))


def _overrides(folded: bytes) -> bool:
    grammar = _grammar()
    words = words_of(folded)
    if add_up_to_an_override(words, grammar.matches(words)):
        return True
    # Respacing loses the punctuation that excuses a phrase, so only the phrases that it uncovers count.
    return any(
        _phrase(repaired[match.start : match.end]) not in _phrase(as_typed)
        and is_addressed_to_the_model(repaired, match)
        for as_typed, repaired in respaced(folded, grammar.vocabulary)
        for match in grammar.matches(repaired)
    )


def _phrase(words: Sequence[bytes]) -> bytes:
    return b" ".join(word for word in words if word not in MARKS)


@cache
def _grammar() -> Grammar:
    patterns = {mood: english.PATTERNS[mood] + languages.PATTERNS.get(mood, []) for mood in Mood}
    return Grammar(patterns, english_words.LISTS | languages.LISTS)
