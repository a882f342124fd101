"""Finds cards, social security numbers and phones among runs of digits."""

import re
from collections.abc import Iterator

from reverie.safety.finders import cards, national_ids, phones
from reverie.safety.finders.labels import Label, label_of
from reverie.safety.finders.spans import BLANK, Span, blank, digits_of

_RUN = re.compile(r"\d(?:(?:[\s()./_-]{0,3}| {4,8}|[,*])\d){6,}", re.ASCII)
_RUN_OPENING = re.compile(r"(?:\(?\+ ?\(?|\( ?)?\Z")
# Numbers that explain themselves, and so end whatever is typed beside them: dates, addresses, years, times.
_OTHER_NUMBER = re.compile(
    r"""(?<![\d./-])(?:
        (?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d | [0-3]?\d([./-])[0-3]?\d\2(?:19|20)?\d\d
        | (?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:/\d\d?)?
        | (?:19|20)\d\d[ /-]{1,3}(?:19|20)\d\d | \d\d?(?=:\d\d) | (?<=\d:)\d\d | 24/7
    )(?![./-]?\d)""",
    re.VERBOSE,
)
_PIECE = re.compile(r"[(+]{0,3}\d(?:(?!\. )[ ()./_-]{0,3}\d){6,}", re.ASCII)
_BEFORE_QUANTITY = re.compile(r"(?:[$€£¥₹₩] ?|\d\.|[A-Za-z0-9][_/-]?|[*^×÷=] |[a-z\d]=|^[+-]|\s[+-])\Z")
_AFTER_QUANTITY = re.compile(
    r"""\.\d|,\d{1,3}(?!\d)|\ [*^×÷=+]\ \d|\ ?(?:[$€£¥₹₩%]|(?:usd|eur|gbp|euros?|dollars?|pounds
    |yen|won|rupees
    |kr|bytes|[kmgt]b|ms|km|kg|people|users|views|rows|points|steps|units|impressions|downloads|followers
    |seconds|miles|records|tokens)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_MORE_OF_A_CODE = re.compile(r"[A-Za-wyz_]|-[A-Za-z0-9]")

_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGIT_WORD = re.compile("|".join(_DIGIT_WORDS) + "|oh")
_DICTATED = re.compile(rf"\b(?:{_DIGIT_WORD.pattern})(?:[ ,-]{{1,3}}(?:{_DIGIT_WORD.pattern})){{6,}}\b")


def find(text: str) -> Iterator[Span]:
    for run in _RUN.finditer(text):
        opening = _RUN_OPENING.search(text, max(0, run.start() - 4), run.start())
        start, end = (opening or run).start(), run.end()
        rest = list(text[start:end])
        for finder in (cards.find_in_run, national_ids.find_in_run, phones.find_in_run):
            for span in finder(text, start, end):
                if BLANK not in rest[span.start - start : span.end - start]:
                    rest[span.start - start : span.end - start] = BLANK * (span.end - span.start)
                    yield span
        yield from _by_label(text, start, "".join(rest))


def _by_label(text: str, offset: int, rest: str) -> Iterator[Span]:
    """Judges whole what is left of a run: numbers whose shape alone does not say what they are."""
    ending = text[offset + len(rest) : offset + len(rest) + 3]
    for piece in _PIECE.finditer(_OTHER_NUMBER.sub(blank, rest + ending), 0, len(rest)):
        typed = piece[0] if ")" in piece[0] else piece[0].lstrip("(")
        end = offset + piece.end()
        start = end - len(typed)
        label = label_of(text, start, end)
        if label.is_impersonal or _AFTER_QUANTITY.match(text, end):
            continue
        joined = _BEFORE_QUANTITY.search(text, max(0, start - 2), start) or _MORE_OF_A_CODE.match(text, end)
        if label.direct or not joined:
            yield from _judged(typed, start, label)


def _judged(typed: str, start: int, label: Label) -> Iterator[Span]:
    if national_ids.fits(typed, label):
        yield Span(start, start + len(typed), "ssn", digits_of(typed))
    elif cards.fits(typed, label):
        yield Span(start, start + len(typed), "card", digits_of(typed))
    else:
        yield from phones.find_in_piece(typed, start, label)


def find_dictated(lowered: str) -> Iterator[Span]:
    """Numbers spoken digit by digit, as speech recognisers write them."""
    if sum(word in lowered for word in _DIGIT_WORDS) < 3:
        return
    for match in _DICTATED.finditer(lowered):
        words = _DIGIT_WORD.findall(match[0])
        digits = "".join("0" if word == "oh" else str(_DIGIT_WORDS.index(word)) for word in words)
        label = Label("card", True) if cards.is_card(digits) else label_of(lowered, *match.span())
        for span in () if label.is_impersonal else _judged(digits, 0, label):
            yield span._replace(start=match.start(), end=match.end())
