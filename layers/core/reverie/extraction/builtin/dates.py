"""Replaces dates that depend on when they were said."""

import calendar
import re
from datetime import date, timedelta

from reverie import clock
from reverie.extraction.builtin import lexicon as lx

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = {**lx.NUMBER_WORDS, "a": "1", "an": "1", "a couple of": "2"}
_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_STEPS = {"last": -1, "this": 0, "next": 1}
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_UNIT = "day|week|month|year"
_RELATIVE = re.compile(
    rf"\b(?:(?P<link>in|since|until|till|by|from|to|for|of|before|after|on|the|my|our|every) )?"
    rf"(?:(?P<day>{'|'.join(_DAYS)})"
    rf"|(?P<step>last|this|next) (?P<period>weekend|week|month|year|{'|'.join(_WEEKDAYS + _MONTHS)})"
    rf"|(?P<back>{_COUNT}) (?P<back_unit>{_UNIT})s? ago"
    rf"|in (?P<ahead>{_COUNT}) (?P<ahead_unit>{_UNIT})s?(?:'? time| from now))\b(?!['’]s)",
    re.IGNORECASE | re.ASCII,
)


def resolve_dates(text: str, occurred_at: int) -> str:
    def replace(match: re.Match[str]) -> str:
        link = (match["link"] or "").lower()
        in_title = match.start() > 0 and match[0].istitle()
        if in_title or (link in ("the", "my", "our", "every") and match["step"]):
            return match[0]
        try:
            preposition, when = _resolve(match, clock.to_datetime(occurred_at).date())
        except (OverflowError, ValueError):
            return match[0]
        if link:
            return f"{match['link']} {when}"
        if text.endswith((" is ", " was "), 0, match.start()) or text.startswith(
            (" is ", " was "), match.end()
        ):
            return when
        return f"{preposition.capitalize() if match[0][0].isupper() else preposition} {when}"

    return _RELATIVE.sub(replace, text)


def _resolve(match: re.Match[str], today: date) -> tuple[str, str]:
    if match["day"]:
        return _shift(today, _DAYS[match["day"].lower()], "day")
    if count := (match["back"] or match["ahead"] or "").lower():
        steps = int(_COUNTS.get(count, count))
        return _shift(
            today, -steps if match["back"] else steps, (match["back_unit"] or match["ahead_unit"]).lower()
        )
    step, period = _STEPS[match["step"].lower()], match["period"].lower()
    if period.capitalize() in _MONTHS:
        month = _MONTHS.index(period.capitalize()) + 1
        year = today.year + (step if (month - today.month) * step <= 0 else 0)
        return "in", f"{period.capitalize()} {year}"
    if period == "weekend":
        saturday = today + timedelta(calendar.SATURDAY - today.weekday() + 7 * step)
        return "on", f"the weekend of {_day(saturday)}"
    if period in _WEEKDAYS:
        gap = _WEEKDAYS.index(period) - today.weekday()
        return _shift(today, -(-gap % 7 or 7) if step < 0 else gap % 7 or 7 * step, "day")
    return _shift(today, step, period)


def _shift(today: date, steps: int, unit: str) -> tuple[str, str]:
    if unit == "day":
        return "on", _day(today + timedelta(steps))
    if unit == "week":
        return "in", f"the week of {_day(today + timedelta(7 * steps - today.weekday()))}"
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return "in", f"{_MONTHS[month]} {year}"
    return "in", str(today.year + steps)


def _day(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
