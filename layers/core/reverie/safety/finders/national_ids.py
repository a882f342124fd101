"""Finds US social security numbers and other countries' personal numbers."""

import re
from collections.abc import Iterator
from importlib import import_module

from reverie.safety.finders.labels import Label, label_of
from reverie.safety.finders.spans import Span, alphanumerics_of, digits_of

_SSN = re.compile(r"(?<!\d)(?<!\d[./-])\d{3}[ ._-]{1,3}\d\d[ ._-]{1,3}\d{4}(?![./-]?\d)")
_LAST_FOUR = re.compile(
    r"""(?:last\ (?:four|4)(?:\ digits)?\ of\ (?:\w+\ )?(?:ssn|social(?:\ security(?:\ number)?)?)
    |(?:ssn|social(?:\ security(?:\ number)?)?)\ (?:ends|ending)\ (?:in|with))
    (?:\ (?:is|are))?\W{1,3}(\d{4})\b""",
    re.VERBOSE,
)
# Shapes distinctive enough to need no label once the check digit holds, by their python-stdnum module.
_CHECKED_SHAPES = {
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "cn.ric": r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[A-]\d{3}[A-Y]",
    "fr.nir": r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "kr.rrn": r"\d{6}-[1-4]\d{6}",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
    "se.personnummer": r"(?:19|20)?\d\d[01]\d[0-3]\d-\d{4}",
}
_FOREIGN = re.compile(
    r"(?<![A-Z\d])(?<!\d\.)(?:"
    + "".join(f"({shape})|" for shape in _CHECKED_SHAPES.values())
    + r"([A-Z]{2}(?: ?\d\d){3} ?[A-D])"  # British: no check digit, but unlike anything else.
    + r"|([A-Z]\d{7}[A-Z]|\d{7}[A-Z]{1,2}|[A-Z]{2}(?: ?\d\d){3} ?[A-Z]"  # These need a label.
    + r"|\d\d?\.\d{3}\.\d{3}-?[A-Z]|\d\d ?\d{6} ?[A-Z] ?\d{3})"
    + r")(?![A-Z\d])",
    re.ASCII | re.IGNORECASE,
)
_NATIONAL_INSURANCE = len(_CHECKED_SHAPES) + 1
_WORTH_READING = re.compile(r"\d(?:\d{5}|\d[ .]\d\d\d?[ .]\d\d|\d[A-Za-z]\d\d[A-Za-z]|\d\.\d{4}\.)", re.ASCII)


def find_in_run(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _SSN.finditer(text, start, end):
        label = label_of(text, *match.span())
        if label.kind == "ssn" or not _is_something_else(text, match, label):
            yield Span(*match.span(), "ssn", digits_of(match[0]))


def _is_something_else(text: str, match: re.Match[str], label: Label) -> bool:
    before, after = text[max(0, match.start() - 2) : match.start()], text[match.end() : match.end() + 2]
    in_a_list = "-" not in match[0] and bool(digits_of(before + after))
    in_a_code = re.search(r"[A-Z]-?\Z|\+\Z", before) is not None
    return in_a_list or in_a_code or (label.direct and label.kind in ("reference", "phone"))


def find_last_four(lowered: str) -> Iterator[Span]:
    if "ssn" in lowered or "social" in lowered:
        for match in _LAST_FOUR.finditer(lowered):
            yield Span(*match.span(1), "ssn", match[1])


def fits(typed: str, label: Label) -> bool:
    """Whether a whole number is what its label says."""
    digits = digits_of(typed)
    if label.kind != "ssn":
        return False
    return 8 <= len(digits) <= 18 if label.direct else len(digits) == 9 and not digits.endswith("00000")


def find_foreign(text: str) -> Iterator[Span]:
    if not _WORTH_READING.search(text):
        return
    for match in _FOREIGN.finditer(text):
        label = label_of(text, *match.span())
        if label.kind == "ssn" or (not label.is_impersonal and _speaks_for_itself(match)):
            yield Span(*match.span(), "ssn", alphanumerics_of(match[0]))


def _speaks_for_itself(match: re.Match[str]) -> bool:
    shape = match.lastindex or 0
    if match[0] != match[0].upper() or shape > _NATIONAL_INSURANCE:
        return False
    if shape == _NATIONAL_INSURANCE:
        return True
    return bool(import_module(f"stdnum.{list(_CHECKED_SHAPES)[shape - 1]}").is_valid(match[0]))
