"""Finds people's names in Chinese, Japanese and Korean, where neither spaces nor capitals mark them."""

import re
from collections.abc import Iterator

from reverie.extraction.builtin import lexicon as lx

_RUN = re.compile("[\u30a1-\u30fc]+|[\u4e00-\u9fff]+|[\uac00-\ud7a3]+")
_HONORIFICS = tuple(lx.words("names.honorifics"))
_INTRODUCTIONS = tuple(lx.words("names.introductions"))
_LONGEST_PART = 3
_LONGEST_TRANSCRIPTION = 8


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_RUN.search(text))


def people(text: str) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text):
        at = run.start()
        while at < run.end():
            length = _name_length(text, at, run.end() - at)
            if not length and at == run.start() and len(run[0]) <= _LONGEST_TRANSCRIPTION:
                length = len(run[0]) * text.startswith(_HONORIFICS, run.end())
            if length:
                yield at, at + length
            at += length or 1


def _name_length(text: str, at: int, room: int) -> int:
    """A listed surname, then a listed given name or an honorific."""
    if text.endswith(_INTRODUCTIONS, 0, at):
        return min(room, _LONGEST_PART + 1)
    for surname in range(min(room, _LONGEST_PART), 0, -1):
        if not lx.is_listed(text[at : at + surname], lx.SURNAME):
            continue
        for length in range(min(room, surname + _LONGEST_PART), surname - 1, -1):
            given = text[at + surname : at + length]
            alone = length == len(text) and 1 < length <= _LONGEST_PART and text[0] < "\uac00"
            if (
                alone
                or text.startswith(_HONORIFICS, at + length)
                or (given and lx.is_listed(given, lx.GIVEN_NAME))
            ):
                return length
    return 0
