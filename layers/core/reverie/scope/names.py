"""The forms under which an entity's name is looked up, without case, Latin accents or punctuation."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence

from reverie.extraction.facts import EntityType

_COMPANY_SUFFIXES = frozenset(
    {"ag", "bv", "co", "company", "corp", "corporation", "gmbh", "inc", "limited", "llc", "ltd", "plc", "sa"}
)
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "prof"})
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_UNSPACED_LETTER = re.compile("([\u3040-\u30ff\u3400-\u9fff])")
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_INITIAL_BITS = 1024


def words_of(text: str) -> list[str]:
    """Chinese and Japanese have no spaces, so each of their letters counts as a word."""
    folded = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    letters = "".join(
        c if c.isalnum() or c in "+#" or unicodedata.category(c)[0] == "M" else " " for c in folded
    )
    return _UNSPACED_LETTER.sub(r" \1 ", unicodedata.normalize("NFC", letters)).split()


def handle(words: Sequence[str]) -> str:
    return _SPACE_NOT_BETWEEN_DIGITS.sub("", " ".join(words))


def full_handle(name: str) -> str:
    return handle(words_of(name))


def forms(name: str, kind: EntityType) -> list[list[str]]:
    """The whole name, then the shorter ways in which people refer to the same thing."""
    words = words_of(name)
    parts = [words_of(part) for part in name.split()]
    if len(parts) < 2 or any(c.isdigit() for c in name):
        return [words]
    if kind == "person":
        return [words, *(part for part in (parts[0], parts[-1]) if part and handle(part) not in _TITLES)]
    if handle(parts[-1]) in _COMPANY_SUFFIXES and (core := words[: -len(parts[-1])]):
        return [words, core]
    return [words]


def with_initials(initials: bytes, words: Iterable[str]) -> bytes:
    bits = int.from_bytes(initials)
    for word in words:
        bits |= _bit(word)
    return bits.to_bytes(_INITIAL_BITS // 8)


def may_start_name(initials: bytes, words: Sequence[str]) -> list[bool]:
    bits = int.from_bytes(initials)
    return [bool(bits & _bit(word)) for word in words]


def _bit(word: str) -> int:
    return 1 << zlib.crc32(word.encode()) % _INITIAL_BITS
