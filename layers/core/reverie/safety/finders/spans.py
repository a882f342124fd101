"""What a finder reports, and the plain form of text that finders read."""

import re
import unicodedata
from bisect import bisect_right
from typing import NamedTuple

from reverie.safety.categories import Category

TOKEN = re.compile(r"\[(?:SSN|CARD|IBAN|SECRET|EMAIL|PHONE|NAME)_(?:[0-9a-f]{6}){1,2}\]")

# Stands in for text that is already dealt with. No pattern matches it or reads a value across it.
BLANK = "\0"

_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\u20e3\ufe00-\ufe0f\ufeff]"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_JAPANESE_DASH = re.compile(r"ー(?<=\dー)(?=\d)")
# Dotted İ is the one letter that lower() makes longer, which would shift every offset.
_STAND_INS = {"−": "-", "·": ".", "・": ".", "’": "'", "‘": "'", "“": '"', "”": '"', "İ": "I"}


class Span(NamedTuple):
    start: int
    end: int
    category: Category
    value: str  # Normalised: the same however it was typed.


class PlainText:
    """Text with ASCII digits, dashes and spaces and nothing invisible, and the way back to the original."""

    def __init__(self, original: str) -> None:
        self.text = original
        self._removed_at: list[int] = []
        if original.isascii():
            return
        self._removed_at = [m.start() - earlier for earlier, m in enumerate(_INVISIBLE.finditer(original))]
        visible = _JAPANESE_DASH.sub("-", _INVISIBLE.sub("", original))
        plain = {char: _plain(char) for char in set(_NOT_ASCII.findall(visible))}
        self.text = _NOT_ASCII.sub(lambda m: plain[m[0]], visible)

    def locate(self, span: Span) -> Span:
        """The same span, in the original's offsets."""
        return span._replace(
            start=span.start + bisect_right(self._removed_at, span.start),
            end=span.end + bisect_right(self._removed_at, span.end - 1),
        )


def _plain(char: str) -> str:
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    if unicodedata.category(char) == "Pd":
        return "-"
    compatible = unicodedata.normalize("NFKC", char)
    return compatible if len(compatible) == 1 and compatible.isascii() else _STAND_INS.get(char, char)


def blank(match: re.Match[str]) -> str:
    return BLANK * len(match[0])


def digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def alphanumerics_of(text: str) -> str:
    return "".join(filter(str.isalnum, text)).upper()
