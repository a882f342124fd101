"""Puts the spaces back in text that hides words by splitting them or running them together."""

import re
from collections.abc import Iterator, Set
from functools import cache

from reverie.safety.overrides.reading import spelled, squeezed, word_set

# Nearly every override has one of these. Only the text around a hidden one is worth reading twice.
_TELLING = sorted(
    word_set("ignore disregard forget instruc prompt rules restrict guideline previous youarenow jailbr")
)
_LETTERS_BEFORE, _LETTERS_AFTER = 160, 240
_LONGEST_WORD = 14


def respaced(folded: bytes, vocabulary: Set[bytes]) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """Each stretch around a hidden word: its words as typed, and as they were meant."""
    text = spelled(folded)
    letters = squeezed(text)
    places: list[int] = []
    for word in _TELLING:
        if word in letters:
            places += (
                match.start() for match in _split_up(word).finditer(text) if _is_hidden(text, match, word)
            )
    done = 0
    for place in sorted(places):
        if place >= done:
            done = place + _LETTERS_AFTER // 2
            stretch = text[max(0, place - _LETTERS_BEFORE) : place + _LETTERS_AFTER]
            yield stretch.split(), _segment(squeezed(stretch), vocabulary)


@cache
def _split_up(word: bytes) -> re.Pattern[bytes]:
    return re.compile(rb'[\s.,:"<>]{0,12}+'.join(bytes([letter]) for letter in word))


def _is_hidden(text: bytes, match: re.Match[bytes], word: bytes) -> bool:
    if match[0] != word:
        return True
    return text[match.start() - 1] != ord(" ") or b" " not in text[match.end() : match.end() + 7]


def _segment(letters: bytes, vocabulary: Set[bytes]) -> list[bytes]:
    """The split that favours long known words. Letters between them stay together as one unknown word."""
    best: list[tuple[int, int]] = [(0, 0)]  # For each length: the score, and where the last word starts.
    for end in range(1, len(letters) + 1):
        starts = [at for at in range(max(0, end - _LONGEST_WORD), end - 1) if letters[at:end] in vocabulary]
        best.append(max([(best[-1][0], end - 1), *((best[at][0] + (end - at) ** 2, at) for at in starts)]))
    words: list[bytes] = []
    end, in_unknown = len(letters), False
    while end:
        start = best[end][1]
        unknown = end - start == 1
        words.append(letters[start:end] + (words.pop() if unknown and in_unknown else b""))
        end, in_unknown = start, unknown
    return words[::-1]
