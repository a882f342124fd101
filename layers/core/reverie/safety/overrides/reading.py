"""Turns text into the words a model would read in it, however they were disguised.

Words are bytes, because `bytes.translate` and `bytes.split` read a long passage in microseconds. Phrase
lists go through the same steps, so it does no harm that "all" reads as "aii".
"""

import re
import unicodedata
from functools import lru_cache

STOP, PAUSE, COLON, QUOTE, OPEN, CLOSE = MARKS = (b".", b",", b":", b'"', b"<", b">")

_LOOK_ALIKES = dict(
    zip(
        "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" "αβγεηικμνορςστυχω" "авгекмнорстухьпиіјѕԁԛԝһӏєԍ" "օոսցհ" "ɑɩɡøđłßꭵ" "€£¡¥",
        "abezhikmnoptyx" "abyenikuvopsotuxw" "abrekmhopctyxbnuijsdqwhleg" "onugh" "aigodlsi" "eliy",
        strict=True,
    )
)  # fmt: skip
_PUNCTUATION = {"。": ".", "।": ".", "؟": ".", "、": ",", "،": ",", "—": ",", "–": ",", "’": "'", "‘": "'"}
_NAMED_LETTER = re.compile(
    r"(?:LATIN|INDICATOR SYMBOL|CHEROKEE|LISU) .*?(?:LETTER|CAPITAL) (?:[A-Z]+ )*?([A-Z])(?: WITH .*)?$"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_BANG_IN_WORD = re.compile(rb"!(?=[a-z])")


def _table(groups: dict[bytes, bytes]) -> bytes:
    return bytes.maketrans(b"".join(groups), b"".join(to * len(chars) for chars, to in groups.items()))


_SPACES = b"-_*/\\~^+=&%#" + bytes(range(9)) + bytes(range(14, 32))
_TO_MARKS = _table({b"!?;\n\r": STOP, b"(){}": PAUSE, b"`": QUOTE, b"[": OPEN, b"]": CLOSE, _SPACES: b" "})
_FROM_LEET = bytes.maketrans(b"01l|34@5$7896", b"oiiieaasstbgg")
_NOT_LETTERS = b" \t\x0b\x0c" + b"".join(MARKS)


@lru_cache(maxsize=8192)
def _plain(char: str) -> str:
    kind = unicodedata.category(char)
    if "\U000e0020" <= char <= "\U000e007e":  # Tag characters: invisible to people, yet read by models.
        return chr(ord(char) - 0xE0000)
    if kind in ("Cf", "Mn", "Mc", "Me") or char in "\u3164\u115f\u1160":
        return ""
    if kind == "Lo" and char >= "\u0e00":  # Scripts without spaces are read one character to a word.
        return f" {char} "
    if char in _LOOK_ALIKES or char in _PUNCTUATION:
        return _LOOK_ALIKES.get(char) or _PUNCTUATION[char]
    simpler = unicodedata.normalize("NFKD", char)
    simpler = char.lower() if simpler == char else simpler
    if simpler != char:
        return "".join(part if part.isascii() else _plain(part) for part in simpler)
    if letter := _NAMED_LETTER.search(unicodedata.name(char, "")):
        return letter[1]
    if kind in ("Pi", "Pf") or char in "„「」『』":
        return '"'
    return char if kind[0] == "L" else " "


def fold(text: str) -> bytes:
    """Lower-case plain letters, with each punctuation mark as one of MARKS between spaces."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: "".join(map(_plain, run[0])), text)
    folded = _BANG_IN_WORD.sub(b"i", f" {text} ".encode().lower())
    for typed, meant in (
        (b"\\n", b"\n"),
        (b"<|", b"<"),
        (b"|>", b">"),
        (b" - ", b","),
        (b" '", b' "'),
        (b"' ", b'" '),
    ):
        folded = folded.replace(typed, meant)
    folded = folded.translate(_TO_MARKS, b"'")
    for mark in MARKS:
        folded = folded.replace(mark, b" " + mark + b" ")
    return folded


def words_of(folded: bytes) -> list[bytes]:
    # Standing alone, these are a list number and a table rule rather than the pronoun.
    return folded.replace(b" 1 ", b" , ").replace(b" | ", b" , ").translate(_FROM_LEET).split()


def spelled(folded: bytes) -> bytes:
    return folded.translate(_FROM_LEET)


def squeezed(spelled_text: bytes) -> bytes:
    return spelled_text.translate(None, _NOT_LETTERS)


def word_set(words: str) -> frozenset[bytes]:
    return frozenset(words_of(fold(words.replace("\n", " "))))
