"""Finds cards, social security numbers and phones among runs of digits."""

import re
from collections.abc import Iterator

from reverie.safety.finders import cards, national_ids, phones
from reverie.safety.finders.labels import label_of
from reverie.safety.finders.spans import BLANK, Span, digits_of

_RUN = re.compile(r"(?:\(?\+ ?\(?|\()?\d(?:[\s()./_-]{0,3}\d){6,}", re.ASCII)
# Numbers that explain themselves, and so end whatever is typed beside them.
_OTHER_NUMBER = re.compile(
    r"""(?<![\d./-])(?:
        (?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d | [0-3]?\d([./-])[0-3]?\d\2(?:(?:19|20)\d\d|\d\d)
        | (?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:/\d\d?)?
        | (?:19|20)\d\d\ ?[-/]\ ?(?:19|20)\d\d | \d\d?(?=:\d\d) | (?<=\d:)\d\d
    )(?![./-]?\d)""",
    re.VERBOSE,
)
_PIECE = re.compile(r"[(+]{0,3}\d(?:[ ()./_-]{0,3}\d){6,}", re.ASCII)
_ALTERNATIVES = re.compile(r"(?<=\d{4}) ?/ ?(?=[\d(+][\d() .-]{8})|(?<=\d\d) / |  +(?=[0(])")
_BEFORE_QUANTITY = re.compile(r"(?:[$€£¥₹₩] ?|\d[.,]|[A-Za-z0-9][_-]|[A-Za-z0-9])\Z")
_AFTER_QUANTITY = re.compile(
    r"""[A-Za-wyz_]|[.,]\d|-[A-Za-z0-9]|\ ?(?:[$€£¥₹₩%]|(?:usd|eur|gbp|euros?|dollars?|pounds|yen|won|rupees|kr|bytes|ms
    |km|kg|people|users|views|rows|times|points|steps|units)\b)""",
    re.VERBOSE | re.IGNORECASE,
)


def find(text: str) -> Iterator[Span]:
    for run in _RUN.finditer(text):
        start, end = run.span()
        rest = list(run[0])
        for finder in (cards.find_in_run, national_ids.find_in_run, phones.find_in_run):
            for span in finder(text, start, end):
                if BLANK not in rest[span.start - start : span.end - start]:
                    rest[span.start - start : span.end - start] = BLANK * (span.end - span.start)
                    yield span
        yield from _by_label(text, start, "".join(rest))


def _by_label(text: str, offset: int, rest: str) -> Iterator[Span]:
    """Judges whole what is left of a run: numbers whose shape alone does not say what they are."""
    rest = _OTHER_NUMBER.sub(_blank, rest + text[offset + len(rest) :][:3])[: len(rest)]
    if len(digits_of(rest)) > phones.MOST_DIGITS:
        rest = _ALTERNATIVES.sub(_blank, rest)
    for piece in _PIECE.finditer(rest):
        typed = piece[0] if ")" in piece[0] else piece[0].lstrip("(")
        end = offset + piece.end()
        start = end - len(typed)
        label = label_of(text, start, end)
        if label.kind == "reference":
            continue
        if not label.direct and _BEFORE_QUANTITY.search(text, max(0, start - 2), start):
            continue
        if _AFTER_QUANTITY.match(text, end) and not (label.direct and text[end].isalpha()):
            continue
        digits = digits_of(typed)
        if national_ids.fits(typed, label):
            yield Span(start, end, "ssn", digits)
        elif cards.fits(typed, label):
            yield Span(start, end, "card", digits)
        else:
            yield from phones.find_in_piece(typed, start, label)


def _blank(match: re.Match[str]) -> str:
    return BLANK * len(match[0])
