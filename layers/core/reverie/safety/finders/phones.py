"""Finds phone numbers. Which numbers exist in which country is libphonenumber's knowledge."""

import re
import string
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reverie.safety.finders.labels import Label, label_of
from reverie.safety.finders.spans import Span, digits_of

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

FEWEST_DIGITS, MOST_DIGITS = 7, 15

_INTERNATIONAL = re.compile(
    r"""(?:\((?=\+\d{1,3}\)))? (?:(?<![\d+])\+\ ?\(? | (?<![\w.,/-])(?<!\d\ )(?:00\ ?|011[ -]))
    ([1-9](?:(?!\.\ )[ ()./-]{0,3}\d){6,16})""",
    re.ASCII | re.VERBOSE,
)
_NORTH_AMERICAN = re.compile(
    r"""(?<!\d)(?<!\d[.-])(?:1[ .-]?|8\ ?(?=\())?(?: \(\ ?\d{3}\ ?\)[ .-]{0,3}\d{3}[ .-]{0,3}\d{4}
    | \d{3}(?:\ ?[./-]\ ?\d{3}\ ?[.-]\ ?|\ \d{3}[.-]|-\d{3}\ )\d{4} )(?![.-]?\d)""",
    re.VERBOSE,
)
_CHUNK = re.compile(r"[^ /]+")
_MOST_CHUNKS = 6
_GROUP = re.compile(r"\d+")
_AMOUNT = re.compile(r"\d+\.\d{1,2}|\d{1,3}\.\d{5,}|\d{1,3}(?:[ .]\d{3})*[ .]000|\d*00 ?- ?\d*00|\d+0000")
_TIMESTAMP = re.compile(r"1[4-9]\d{8}(?:\d{3})?|(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?")
# North American without the area code, unless it reads as a range; and the numbers that people make up.
_TELLING = re.compile(
    r"(?!\d\d0-\d{3}0)[2-9]\d\d-[03-9]\d{3}|555[.-]\d{4}|555 ?\d{3} ?\d{4}|\d{3} ?555 ?\d{4}"
)
_WITH_COUNTRY_CODE = re.compile(r"[2-9]\d{0,2}(?:[ -]\(?\d{1,8}\)?){2,5}")
_WITH_AREA_CODE = re.compile(r"(?:\d ?)?\(\d{2,5}\) ?\d{2,5}(?:[ .-]\d{2,5}){1,3}")
_WITH_TRUNK_ZERO = re.compile(r"\(?0[1-9]\d{0,3}\)?(?:[ ./-]{1,3}\d{2,8}){1,4}|0[1-9]\d{8,9}")
_ZIP_PLUS_FOUR = re.compile(r"\d{5}-\d{4}")
_TRUNK_ZERO_REGIONS = ("GB", "FR", "AU", "JP", "KR", "NL", "IN", "CH", "ZA", "NG", "ID", "TR", "DE")
# How numbers are usually written where no prefix marks them out.
_LOCAL_SHAPES = [
    (region, re.compile(shape))
    for region, shape in {
        "US": r"(?:1[ -]?)?\d{3}[ -]?\d{3} ?\d{4}",
        "IN": r"[6-9]\d{4}[ -]?\d{5}",
        "CN": r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}",
        "ES": r"[6-9]\d\d \d\d \d\d \d\d",
        "RU": r"[78][ -]?\d{3}[ -]?\d{3}[ -]\d\d[ -]\d\d|[78]9\d{9}",
        "BR": r"\d\d 9?\d{4}-\d{4}",
        "IT": r"3\d\d \d{3} ?\d{4}",
        "MX": r"(?:55|33|81) \d{4} \d{4}",
    }.items()
]


def find_in_run(text: str, start: int, end: int) -> Iterator[Span]:
    """Numbers whose shape says that they are phones."""
    for match in _INTERNATIONAL.finditer(text, start, end):
        if span := _international(text, match):
            yield span
    for match in _NORTH_AMERICAN.finditer(text, start, end):
        label = label_of(text, *match.span())
        in_code = re.search(r"[A-Z]-\Z", text[max(0, match.start() - 2) : match.start()]) and not label.kind
        if "(" in match[0] or not (in_code or label.kind in ("reference", "code") or label == ("ssn", True)):
            yield Span(*match.span(), "phone", _national(digits_of(match[0])))


def _international(text: str, match: re.Match[str]) -> Span | None:
    typed, has_plus = match[1], "+" in match[0]
    if _AMOUNT.fullmatch(typed) and len(digits_of(typed)) < 11:
        return None
    if re.search(r"[\d)] \+ \d{6}", text[max(0, match.start() - 2) : match.end()]):
        return None  # A sum.
    if not has_plus and label_of(text, *match.span()).is_impersonal:
        return None
    # A count or a time may follow, so take the longest stretch that is a number, or else could be one.
    ends = [group.end() for group in _GROUP.finditer(typed)][::-1]
    if text[match.end() : match.end() + 1].isdecimal():
        del ends[0]
    checks = (_is_valid, _is_possible) if has_plus or " " in match[0] else (_is_valid,)
    end = next((end for check in checks for end in ends if check("+" + digits_of(typed[:end]))), 0)
    if not end and has_plus and 9 <= len(digits_of(typed)) <= MOST_DIGITS and not _AMOUNT.fullmatch(typed):
        end = len(typed)
    return Span(match.start(), match.start(1) + end, "phone", _subscriber(typed[:end])) if end else None


def find_in_piece(typed: str, start: int, label: Label) -> Iterator[Span]:
    """Phones by their label or by some country's custom, in a number that is nothing else."""
    places = [(0, len(typed))]
    if not _is_phone(typed, Label()):
        parts = list(_side_by_side(typed, labelled=label.kind in ("phone", "call")))
        places = parts or (places if _is_phone(typed, label) else [])
    for first, last in places:
        yield Span(start + first, start + last, "phone", _normalised(typed[first:last]))


def _side_by_side(typed: str, *, labelled: bool) -> Iterator[tuple[int, int]]:
    """Several phones in a row, or a labelled one with a count after it."""
    if len(digits_of(typed)) < (11 if labelled else 20):
        return
    chunks = deque(chunk.span() for chunk in _CHUNK.finditer(typed))
    while chunks:
        start = chunks[0][0]
        sizes = range(min(len(chunks), _MOST_CHUNKS), 0, -1)
        size = next((n for n in sizes if _is_phone(typed[start : chunks[n - 1][1]], Label())), 0)
        if not size:
            return
        yield start, chunks[size - 1][1]
        for _ in range(size):
            chunks.popleft()


def _is_phone(typed: str, label: Label) -> bool:
    digits = digits_of(typed)
    if not FEWEST_DIGITS <= len(digits) <= MOST_DIGITS:
        return False
    if label == ("phone", True):
        return True
    if _AMOUNT.fullmatch(typed) or _TIMESTAMP.fullmatch(typed) or _is_machine_limit(int(digits)):
        return False
    if typed == string.digits:
        return label.direct
    if label.kind in ("phone", "call") and (label.direct or len(digits) >= 9 or not typed.isdecimal()):
        return label.direct or not _is_list(typed)
    return _is_written_as_a_phone(typed, digits)


def _is_list(typed: str) -> bool:
    return sum(len(group) == 1 for group in _GROUP.findall(typed)) > 1


def _is_written_as_a_phone(typed: str, digits: str) -> bool:
    if _TELLING.fullmatch(typed):
        return not _is_machine_limit(int(digits[-4:])) or "555" in typed
    if _WITH_AREA_CODE.fullmatch(typed):
        return not re.match(r"\((?:19|20)\d\d\)", typed)
    if _WITH_TRUNK_ZERO.fullmatch(typed) and not _ZIP_PLUS_FOUR.fullmatch(typed):
        return 9 <= len(digits) <= 12 and any(_is_valid(digits, region) for region in _TRUNK_ZERO_REGIONS)
    if any(shape.fullmatch(typed) and _is_valid(digits, region) for region, shape in _LOCAL_SHAPES):
        return True
    return len(digits) > 10 and bool(_WITH_COUNTRY_CODE.fullmatch(typed)) and _lacks_only_the_plus(typed)


def _lacks_only_the_plus(typed: str) -> bool:
    """Grouped just as its country groups it."""
    import phonenumbers

    number = _parsed("+" + typed)
    if number is None or not phonenumbers.is_valid_number(number) or re.fullmatch(r"\d+(?: \d{3})+", typed):
        return False
    usual = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    return _GROUP.findall(usual) == _GROUP.findall(typed)


def _is_machine_limit(number: int) -> bool:
    return any(near.bit_count() == 1 for near in (number, number + 1))


def _parsed(number: str, region: str | None = None) -> "PhoneNumber | None":
    import phonenumbers

    try:
        return phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return None


def _is_valid(number: str, region: str | None = None) -> bool:
    import phonenumbers

    parsed = _parsed(number, region)
    return parsed is not None and phonenumbers.is_valid_number(parsed)


def _is_possible(number: str) -> bool:
    import phonenumbers

    parsed = _parsed(number) if len(number) > 10 else None
    return parsed is not None and phonenumbers.is_possible_number(parsed)


def _normalised(typed: str) -> str:
    digits = digits_of(typed)
    has_country_code = len(digits) > 10 + (digits[0] in "18") and _is_valid("+" + digits)
    return _subscriber(digits) if has_country_code else _national(digits)


def _subscriber(international: str) -> str:
    """Drops the country code, which a number typed the national way does not have."""
    import phonenumbers

    digits = digits_of(international)
    size = next((n for n in (1, 2, 3) if int(digits[:n]) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE), 0)
    return _national(digits[size:])


def _national(digits: str) -> str:
    """Drops the trunk prefix: 0 in most countries, 1 in North America, 8 in Russia."""
    return digits[1:] if len(digits) == 11 and digits[0] in "18" else digits.lstrip("0")
