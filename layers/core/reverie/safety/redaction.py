"""Replaces personal values with keyed tokens, so that they are never stored yet still match."""

import hmac
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeVar, cast

from reverie.safety import fields
from reverie.safety.categories import Category
from reverie.safety.finders import cards, emails, ibans, keys, national_ids, numbers, passwords
from reverie.safety.finders.spans import BLANK, TOKEN, PlainText, Span, blank, digits_of

__all__ = ["TOKEN", "Redactor"]

# Two values with one token would be one entity in the graph. With six digits, that is more likely than
# not by 5,000 values; with twelve, by 20 million.
_TOKEN_DIGITS = 12

# Taking a value out can uncover one that touched it. The bound keeps the work linear.
_MOST_PASSES = 4
_THREE_DIGITS = re.compile(r"\d[\s()./_-]{0,3}\d[\s()./_-]{0,3}\d", re.ASCII)
_WORD = re.compile(r"[^\s\"'`,;:=()\0]{3,}")

T = TypeVar("T")


class Redactor:
    """Redacts for one project: `secret` keys its tokens, and `categories` is its `redact` setting."""

    def __init__(self, secret: bytes, categories: Collection[Category]) -> None:
        self._secret = secret
        self._categories = frozenset(categories)

    def text(self, text: str) -> str:
        return self._redact(text, "")

    def json(self, value: T) -> T:
        """A copy of a JSON value with its strings, keys and numbers redacted. A key labels its value."""
        return cast(T, self._walk(value, fields.Field()))

    def _walk(self, value: Any, field: fields.Field) -> Any:
        if isinstance(value, dict):
            return self._walk_object(value, field)
        if isinstance(value, list | tuple):
            return [self._walk(item, field) for item in value]
        if value is None or isinstance(value, bool):
            return value
        typed = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        category = field.category_of(typed)
        if category in self._categories and not TOKEN.search(typed):
            return self._token(category, _name_key(typed) if category == "name" else typed)
        if not isinstance(value, str) and not field.may_hold_number(typed):
            return value
        redacted = self._redact(typed, field.label)
        return value if redacted == typed else redacted

    def _walk_object(self, members: dict[str, Any], field: fields.Field) -> dict[str, Any]:
        redacted: dict[str, Any] = {}
        for place, (key, item) in enumerate(members.items(), start=1):
            name = self.text(key)
            # Two spellings of one address become one token, and neither's value may be lost.
            while name in redacted:
                name = f"{name} ({place})"
            redacted[name] = self._walk(item, field.child(name, members))
        return redacted

    def _redact(self, text: str, label: str) -> str:
        """Redacts `text`, read as if `label` stood before it."""
        for _ in range(_MOST_PASSES if self._categories else 0):
            plain = PlainText(text)
            readable = label + TOKEN.sub(blank, plain.text)
            spans = [
                plain.locate(span._replace(start=span.start - len(label), end=span.end - len(label)))
                for span in _with_repeats(readable, list(self._find(readable)))
                if span.start >= len(label) and span.category in self._categories
            ]
            if not spans:
                break
            text = self._replace(text, spans)
        return text

    def _find(self, text: str) -> Iterator[Span]:
        """Finders in order of precedence, for when two claim the same stretch."""
        lowered = text.lower()
        if "email" in self._categories:
            yield from emails.find(lowered)
        if _THREE_DIGITS.search(text):
            yield from ibans.find(lowered)
            yield from national_ids.find_foreign(text)
            yield from numbers.find(text)
            yield from cards.find_security_codes(lowered)
            yield from national_ids.find_last_four(lowered)
        yield from numbers.find_dictated(lowered)
        if "secret" in self._categories:
            yield from keys.find(text)
            yield from passwords.find(text, lowered)
        if "name" in self._categories:
            yield from _people(text)

    def _replace(self, text: str, spans: Iterable[Span]) -> str:
        parts: list[str] = []
        done = 0
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            if span.start >= done:
                parts += text[done : span.start], self._token(span.category, span.value)
            # Where two overlap, the first token covers both, so that no part of either is left.
            done = max(done, span.end)
        return "".join(parts) + text[done:]

    def _token(self, category: Category, value: str) -> str:
        digest = hmac.digest(self._secret, f"{category}:{value}".encode(errors="replace"), "sha256")
        return f"[{category.upper()}_{digest.hex()[:_TOKEN_DIGITS]}]"


def _people(text: str) -> Iterator[Span]:
    from reverie.extraction.builtin.names import find_names

    for name in find_names(text):
        typed = text[name.start : name.end]
        if name.type == "person" and BLANK not in typed and not digits_of(typed):
            yield Span(name.start, name.end, "name", _name_key(typed))


def _name_key(name: str) -> str:
    """The same for "José  Álvarez" and "jose alvarez"."""
    letters = (
        char for char in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(char)
    )
    return " ".join("".join(letters).replace("-", " ").split())


def _with_repeats(text: str, spans: list[Span]) -> list[Span]:
    """A value that a label gave away once is the same value wherever else the text has it."""
    known = {text[span.start : span.end]: span for span in spans if span.end - span.start >= 6}
    known = {typed: span for typed, span in known.items() if not typed.isalpha()}
    if not known:
        return spans
    for word in _WORD.finditer(text):
        typed = word[0] if word[0] in known else word[0].rstrip(".!?")
        if typed in known:
            spans.append(known[typed]._replace(start=word.start(), end=word.start() + len(typed)))
    return spans
