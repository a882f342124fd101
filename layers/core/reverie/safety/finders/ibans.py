"""Finds international bank account numbers."""

import re
from collections.abc import Iterator
from functools import cache

from reverie.safety.finders.labels import label_of
from reverie.safety.finders.spans import Span, alphanumerics_of, digits_of

_START = re.compile(
    r"(?<![a-z\d])(?:iban)?(?=([a-z]{2})(?:\d\d|[ -]\d\d(?=[ -]|\d{8}))"
    r"[\s.-]{0,3}(?:[a-z]{4}|[a-z]? ?\d))",
    re.ASCII,
)
_ANY_LENGTH = re.compile(r"[a-z]{2} ?\d\d(?:[ -]?[a-z]{4})?(?:[ -]?[a-z]?\d){8,30}")
_IN_FOURS = re.compile(r"[a-z]{2}\d\d [a-z\d]{4}(?: \d{4}){2,6}(?: \d{1,3})?")
_WORTH_READING = re.compile(r"\d(?:[\s.-]{0,3}\d){5}", re.ASCII)


def find(lowered: str) -> Iterator[Span]:
    if not _WORTH_READING.search(lowered):
        return
    for start in _START.finditer(lowered):
        shape = _shape(start[1].upper())
        if shape is None:
            continue
        match = shape.match(lowered, start.end())
        if match and _is_valid(match[0]) and len(digits_of(match[0])) > 8:
            yield Span(*match.span(), "iban", alphanumerics_of(match[0]))
        elif mistyped := _mistyped(lowered, start.end(), match):
            yield Span(*mistyped.span(), "iban", alphanumerics_of(mistyped[0]))


def _mistyped(lowered: str, start: int, right_length: re.Match[str] | None) -> re.Match[str] | None:
    """An IBAN with a wrong digit still gives the account away."""
    if right_length and _IN_FOURS.fullmatch(right_length[0]):
        return right_length
    match = _ANY_LENGTH.match(lowered, start)
    return match if match and label_of(lowered, *match.span()).kind == "iban" else None


@cache
def _shape(country: str) -> re.Pattern[str] | None:
    from stdnum import numdb

    layout = numdb.get("iban").info(country)[0][1].get("bban")
    if layout is None:
        return None
    length = 2 + sum(map(int, re.findall(r"\d+", layout)))
    return re.compile(rf"[a-z]{{2}}(?:[\s.-]{{0,3}}[a-z\d]){{{length}}}(?!\d)", re.ASCII)


def _is_valid(typed: str) -> bool:
    from stdnum import iban

    return iban.is_valid(alphanumerics_of(typed), check_country=False)
