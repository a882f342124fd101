"""Text as search terms: folded, stemmed, and free of whitespace."""

import re
import threading
import unicodedata
from itertools import chain, pairwise

from Stemmer import Stemmer

from reverie.english import BASE_FORMS, FRAMING_WORDS, STOP_WORDS
from reverie.scope.records import Memory

MAX_QUERY_TERMS = 128
_MAX_TERM_CHARACTERS = 64

# Thai, Lao, Myanmar, Khmer, kana and Han do not part words with spaces, and Hangul joins its particles on.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff"
)
# Python's \w leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:[-_./:]{_LETTER}+)*)(\+\+|#(?!\w))?")
_JOINERS = re.compile(r"[-_./:]")
_LETTERS_THEN_DIGITS = re.compile(r"([^\W\d]+)(\d+)")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_CLITICS_AND_THOUSANDS = re.compile(r"\b\w+n['’]t\b|['’](?:s|m|d|re|ve|ll)\b|(?<=\d),(?=\d{3}\b)")
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *range(0x591, 0x5C8), *range(0x64B, 0x660)])
_PLAIN = _ACCENTS | str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_LATIN = re.compile("[\x00-\u02ff\u1e00-\u1eff\uff21-\uff5a]+")
_SAMPLE_CHARACTERS = 300
_PUNCTUATION = ".,!?:;\"'()*"

_MAX_KNOWN = 100_000
_LONGEST_KNOWN = 32
_known: dict[int, tuple[int, ...]] = {}
"""Hashes on both sides, so that no word outlives the memory that it came from."""


class _Stemmers(threading.local):
    """Threads cannot share a stemmer."""

    def __init__(self) -> None:
        self.english = Stemmer("english", 0).stemWord
        self.russian = Stemmer("russian", 0).stemWord


_stemmers = _Stemmers()


def query_terms(text: str) -> list[str]:
    """Each term once. A long query keeps its start and its end, where the question usually is."""
    terms = list(dict.fromkeys(text_terms(text)))
    terms = [term for term in terms if term not in _FRAMING_TERMS] or terms
    half = MAX_QUERY_TERMS // 2
    return terms if len(terms) <= MAX_QUERY_TERMS else terms[:half] + terms[-half:]


def memory_terms(memory: Memory) -> list[str]:
    """With repeats. A memory's length is the length of this list."""
    return speaker_terms(memory) + text_terms(memory.content)


def speaker_terms(memory: Memory) -> list[str]:
    return text_terms(memory.speaker) if memory.speaker and memory.speaker != memory.role else []


def text_terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_chunk_terms, text.split())))


def hashed_terms(text: str) -> list[int]:
    """The hashes of `text_terms`, several times sooner when the words have been met before."""
    hashes: list[int] = []
    for chunk in text.split():
        known = _known.get(hash(chunk))
        hashes += _learn(chunk) if known is None else known
    return hashes


def non_latin_share(text: str) -> float:
    """Of its letters."""
    if text.isascii():
        return 0.0
    letters = _NOT_LETTERS.sub("", text[:_SAMPLE_CHARACTERS])
    return len(_LATIN.sub("", letters)) / max(len(letters), 1)


def _learn(chunk: str) -> tuple[int, ...]:
    hashes = tuple(map(hash, _chunk_terms(chunk)))
    if len(_known) >= _MAX_KNOWN:
        _known.clear()
    if len(chunk) <= _LONGEST_KNOWN:
        _known[hash(chunk)] = hashes
    return hashes


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if chunk.isascii() and (word := chunk.strip(_PUNCTUATION)).isalpha():
        word = word.lower()
        return () if word in STOP_WORDS else (_stem(word),)
    terms: list[str] = []
    for unspaced, compound, suffix in _PIECE.findall(_CLITICS_AND_THOUSANDS.sub("", _fold(chunk))):
        if unspaced:
            terms += _character_grams(unspaced)
        elif suffix:
            terms.append(compound[:_MAX_TERM_CHARACTERS] + suffix)
        else:
            terms += _stems(_words_of(compound))
    return tuple(terms)


def _fold(text: str) -> str:
    # Russian endings need й, which is a letter and not an accented и.
    apart = unicodedata.normalize("NFKD", text).casefold().replace("и\u0306", "й")
    return unicodedata.normalize("NFC", apart.translate(_PLAIN))


def _character_grams(run: str) -> list[str]:
    """Pairs of characters, and those that can be a word alone."""
    alone = [character for character in run if character >= "\u3400" or len(run) == 1]
    return alone + [first + second for first, second in pairwise(run)]


def _words_of(compound: str) -> list[str]:
    """A code's parts and its whole, so that ERR-4021, ERR4021 and "err 4021" find one another."""
    if ordinal := _ORDINAL.fullmatch(compound):
        return [ordinal[1]]
    code = _LETTERS_THEN_DIGITS.fullmatch(compound)
    parts = list(code.groups()) if code else _JOINERS.split(compound)
    return [*parts, "".join(parts)] if len(parts) > 1 else parts


def _stems(words: list[str]) -> list[str]:
    return [_stem(word) for word in words if word not in STOP_WORDS]


def _stem(word: str) -> str:
    stemmer = _stemmers.russian if "а" <= word[-1:] <= "я" else _stemmers.english
    stem: str = stemmer(BASE_FORMS.get(word, word[:_MAX_TERM_CHARACTERS]))
    return stem


_FRAMING_TERMS = frozenset(_stems(FRAMING_WORDS.split()))
