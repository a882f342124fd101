"""The stretches of time that a question names."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from reverie import clock
from reverie.english import MONTHS

_MAX_DATES = 4
_YEARS_BACK = 10
"""A date without a year stands for that date in each recent year."""

_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_MONTH = "|".join([*MONTHS, "sept", *_MONTH_NUMBERS])
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:({_YEAR})-(\d\d)-(\d\d)"
    rf"|(?:{_DAY} ?(?:of )?|(in|of|during|last|this|since|early|mid|late)[ -])?"
    rf"({_MONTH})\b\.?(?: {_DAY}\b)?(?:,? ?({_YEAR}))?"
    rf"|(?:in|of|during|summer|winter|spring|autumn|fall) ({_YEAR}))\b"
)
_DAYS_AGO = {
    "yesterday": (2, 0.5),
    "last night": (1.5, 0),
    "last weekend": (9, 1),
    "last week": (14, 3),
    "last month": (62, 14),
}
_RELATIVE = re.compile(rf"\b(?:{'|'.join(_DAYS_AGO)})\b")


class Period(NamedTuple):
    start: int
    end: int


def named_periods(text: str, now: int) -> list[Period]:
    text = text.lower()
    periods = [
        Period(now - int(first * clock.DAY), now - int(last * clock.DAY))
        for first, last in (_DAYS_AGO[phrase] for phrase in set(_RELATIVE.findall(text)))
    ]
    for date in _DATE.findall(text)[:_MAX_DATES]:
        periods += _periods_of(date, now)
    return periods


def _periods_of(date: tuple[str, ...], now: int) -> Iterator[Period]:
    iso_year, iso_month, iso_day, day_before, preposition, month_name, day_after, year, lone_year = date
    year, day = year or iso_year or lone_year, iso_day or day_before or day_after
    if not (year or day or preposition):
        return  # "May I", "march on", or someone called June.
    month = _MONTH_NUMBERS[month_name[:3]] if month_name else int(iso_month or 0)
    this_year = clock.to_datetime(now).year
    for each_year in [int(year)] if year else range(this_year - _YEARS_BACK, this_year + 1):
        try:
            start = clock.from_datetime(datetime(each_year, month or 1, int(day or 1), tzinfo=UTC))
        except ValueError:
            continue
        days = 1 if day else monthrange(each_year, month)[1] if month else 365
        yield Period(start, start + days * clock.DAY)
