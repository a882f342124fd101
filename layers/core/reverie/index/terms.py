"""Text as search terms: folded, stemmed, and free of whitespace."""

import re

from reverie.scope.records import Memory

_WORD = re.compile(r"\w+")


def query_terms(text: str) -> list[str]:
    """Each term once."""
    return list(dict.fromkeys(_WORD.findall(text.casefold())))


def memory_terms(memory: Memory) -> list[str]:
    """With repeats. A memory's length is the length of this list."""
    return _WORD.findall(memory.content.casefold())
