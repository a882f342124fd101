"""Finds payment card numbers, and the security codes that go with them."""

import re
from collections.abc import Iterator

from reverie.safety.finders.labels import Label, label_of
from reverie.safety.finders.spans import Span, digits_of

_GAP = r"(?:[\s./_-]{1,3}| {4,8}|[,*])"
# Each alternative is tried at each group, so a year before the card or an expiry after it does not hide it.
_SHAPES = [
    re.compile(rf"(?<!\d)(?<!\d\.)(?=({shape})(?!\d))", re.ASCII)
    for shape in (
        rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}|\d{{13,19}}|\d{{4}} \d{{12}}",
        rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}{_GAP}\d{{1,3}}|\d{{4}}(?:{_GAP}\d{{4}}){{2}}{_GAP}\d{{1,3}}",
    )
]
# The first digits that each network issues, with its lengths.
_ISSUED = re.compile(
    r"""4(?:\d{12}|\d{15}|\d{18}) | (?:5[1-5]|2[2-7]|8[12]|9[78])\d{14} | 3[47]\d{13} | 3[0689]\d{12}(?:\d\d)?
    | 35\d{14}(?:\d{3})? | (?:5[06-8]|6\d)\d{14,17} | (?:1800|2131)\d{11}""",
    re.VERBOSE,
)
_IN_FOURS = re.compile(r"\d{4}(?:[ -]\d{4}){3}")
_IN_LONGER_CODE = re.compile(r"\d[A-Za-z]{1,3}\Z|\w{3}\d-\Z")
_MORE_GROUPS = re.compile(r"[ -]\d{4}[ -]\d|-\d|[A-Za-z]{0,6}\d")
_SECURITY_CODE = re.compile(
    r"""(?:cv[vc]2?|csc|security\ code)(?:\ (?:code|number|on\ (?:the|my)\ (?:back|card)))?
    (?:\W{1,4}(?:is|was))?\W{0,4}(\d{3,4})(?![\w-]|[.,]\d) | \b(\d{3,4})\ is\ (?:the|my)\ cv[vc]""",
    re.VERBOSE,
)


def is_card(digits: str) -> bool:
    if not _ISSUED.fullmatch(digits):
        return False
    from stdnum import ean, luhn

    # Thirteen digits are a barcode far more often than one of the oldest Visa cards.
    return luhn.is_valid(digits) and not (len(digits) == 13 and ean.is_valid(digits))


def find_in_run(text: str, start: int, end: int) -> Iterator[Span]:
    if end - start < 13:
        return
    for shape in _SHAPES:
        for match in shape.finditer(text, start, end):
            digits = digits_of(match[1])
            if is_card(digits) and not _is_something_else(text, *match.span(1)):
                yield Span(*match.span(1), "card", digits)


def _is_something_else(text: str, start: int, end: int) -> bool:
    """One long number in ten passes the check digit by chance."""
    label = label_of(text, start, end)
    if label.kind == "card":
        return False
    if _IN_LONGER_CODE.search(text, max(0, start - 5), start) and text[start:end].isdecimal():
        return True
    return label.kind in ("reference", "code") and not _stands_alone_in_fours(text, start, end)


def _stands_alone_in_fours(text: str, start: int, end: int) -> bool:
    return bool(_IN_FOURS.fullmatch(text, start, end)) and not _MORE_GROUPS.match(text, end)


def fits(typed: str, label: Label) -> bool:
    """Whether a whole number is a card grouped unusually, or one with a mistyped digit."""
    digits = digits_of(typed)
    if label.kind == "card":
        return len(digits) == 16 or (label.direct and len(digits) in (12, 13, 15, 19)) or is_card(digits)
    return len(digits) in (15, 16) and not typed.isdecimal() and typed.count(".") != 1 and is_card(digits)


def find_security_codes(lowered: str) -> Iterator[Span]:
    if "cv" in lowered or "csc" in lowered or "security code" in lowered:
        for match in _SECURITY_CODE.finditer(lowered):
            yield Span(*match.span(match.lastindex or 0), "card", match[1] or match[2])
