"""The values in a spreadsheet's cells. One that could mean two things is refused, never guessed."""

import re
import unicodedata
import warnings
from contextlib import suppress
from datetime import datetime
from typing import Any

from dateutil import parser
from pydantic_core import from_json

from reverie.cli.import_files.rows import DateOrder

_NUMBER = re.compile(r"\+?(\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(%?)", re.IGNORECASE)
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+")
_KEPT_AS_TEXT = re.compile(r'="(.*)"')
_YEAR_FIRST = re.compile(r"\d{4}\D")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2")
# Two defaults that differ in every part show whether a cell left one out.
_DEFAULTS = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-02")


def read(field: str, value: str, dates: DateOrder | None) -> Any:
    """Raises `ValueError` with the rest of a sentence about the value."""
    if field == "importance":
        return _fraction(unicodedata.normalize("NFKC", value))
    if field.endswith("At"):
        return _instant(unicodedata.normalize("NFKC", value), dates).isoformat()
    if field == "metadata":
        return _object(value)
    if field == "scope":
        return value.lower()
    return value if field == "content" else _id(value)


def _id(value: str) -> str:
    if _ROUNDED_ID.fullmatch(value):
        raise ValueError("is an id that the spreadsheet has rounded. Format that column as text")
    return match[1] if (match := _KEPT_AS_TEXT.fullmatch(value)) else value


def _fraction(value: str) -> float:
    if match := _NUMBER.fullmatch(value):
        number = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
        if number <= 1:
            return round(number, 10)
    raise ValueError("is not a number from 0 to 1, or a percentage")


def _object(value: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(parsed := from_json(value, allow_inf_nan=False), dict):
            return parsed
    raise ValueError("is not a JSON object")


def _instant(value: str, dates: DateOrder | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    if re.fullmatch(r"\d+([.,]\d+)?", value):
        raise ValueError("is a number. Format that column as dates, such as 2026-01-15")
    orders = _possible_orders(value, dates)
    try:
        with warnings.catch_warnings(action="error"):  # It only warns of a time zone that it does not know.
            readings = [
                {parser.parse(value, dayfirst=order == "dmy", default=each) for each in _DEFAULTS}
                for order in orders
            ]
    except (ValueError, OverflowError, Warning):
        raise ValueError("is not a date such as 2026-01-15") from None
    if len(readings[0]) > 1:
        raise ValueError("lacks a day, a month or a year")
    if readings[0] != readings[-1]:
        raise ValueError("could have the day or the month first. Say which with --dates dmy or --dates mdy")
    return readings[0].pop()


def _possible_orders(value: str, dates: DateOrder | None) -> list[DateOrder]:
    if _YEAR_FIRST.match(value):
        return ["mdy"]
    numbers = _DAY_AND_MONTH.match(value)
    if dates is None:
        # Those who write dates with dots put the day first.
        return ["dmy"] if numbers and numbers[2] == "." else ["dmy", "mdy"]
    if numbers and int(numbers[3] if dates == "dmy" else numbers[1]) > 12:
        raise ValueError(f"does not fit --dates {dates}")
    return [dates]
