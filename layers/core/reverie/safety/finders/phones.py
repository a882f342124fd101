"""Finds phone numbers. Which numbers exist in which country is libphonenumber's knowledge."""

import re
from collections.abc import Iterator

from reverie.safety.finders.labels import Label, label_of
from reverie.safety.finders.spans import Span, digits_of

FEWEST_DIGITS, MOST_DIGITS = 7, 15

_INTERNATIONAL = re.compile(
    r"(?:\((?=\+\d{1,3}\)))?(?:(?<![\d+])\+ ?\(?|(?<![\w.,/-])(?<!\d )(?:00 ?|011[ -]))([1-9](?:[ ()./-]{0,3}\d){6,16})",
    re.ASCII,
)
_NORTH_AMERICAN = re.compile(
    r"""(?<!\d)(?<!\d[.,-])(?:1[ .-]?)?(?: \(\ ?\d{3}\ ?\)[ .-]{0,3}\d{3}[ .-]{0,3}\d{4}
    | \d{3}(?:\ ?[./-]\ ?\d{3}\ ?[.-]\ ?|\ \d{3}[.-]|-\d{3}\ )\d{4} )(?![.-]?\d)""",
    re.VERBOSE,
)
_GROUP = re.compile(r"\d+")
_AMOUNT = re.compile(r"\d+\.\d{1,2}|\d{1,3}\.\d{5,}|\d{1,3}(?:[ .]\d{3})*[ .]000|\d*00 ?- ?\d*00|\d+0000")
_TIMESTAMP = re.compile(r"1[4-9]\d{8}(?:\d{3})?|(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?")
_SEVEN_DIGITS = re.compile(r"555[.-]\d{4}")
_WITH_AREA_CODE = re.compile(r"(?:\d ?)?\(\d{2,5}\) ?\d{2,5}(?:[ .-]\d{2,5}){1,3}")
_WITH_TRUNK_ZERO = re.compile(r"\(?0[1-9]\d{0,3}\)?(?:[ ./-]{1,3}\d{2,8}){1,4}|0[1-9]\d{8,9}")
_ZIP_PLUS_FOUR = re.compile(r"\d{5}-\d{4}")
_TRUNK_ZERO_REGIONS = ("GB", "FR", "AU", "JP", "KR", "NL", "IN", "CH", "ZA", "NG", "ID", "TR", "DE")
# How numbers are usually written where no prefix marks them out.
_LOCAL_SHAPES = [
    (region, re.compile(shape))
    for region, shape in {
        "US": r"(?:1[ -]?)?\d{3}[ -]?\d{3} ?\d{4}",
        "IN": r"[6-9]\d{4}[ -]\d{5}",
        "CN": r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}",
        "ES": r"[6-9]\d\d \d\d \d\d \d\d",
        "RU": r"[78][ -]?\d{3}[ -]?\d{3}[ -]\d\d[ -]\d\d|[78]9\d{9}",
        "BR": r"\d\d 9\d{4}-\d{4}",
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
        if "(" in match[0] or not (in_code or label.kind == "reference" or label == ("ssn", True)):
            yield Span(*match.span(), "phone", _national(digits_of(match[0])))


def _international(text: str, match: re.Match[str]) -> Span | None:
    has_plus = "+" in match[0]
    if _AMOUNT.fullmatch(match[1]) and len(digits_of(match[1])) < 11:
        return None
    if not has_plus and label_of(text, *match.span()).kind == "reference":
        return None
    # The longest stretch that is a real number, since a count or a time may follow it.
    for group in reversed(list(_GROUP.finditer(match[1]))):
        ends_cleanly = not text[match.start(1) + group.end() :][:1].isdecimal()
        if ends_cleanly and _is_valid("+" + digits_of(match[1][: group.end()])):
            return Span(
                match.start(), match.start(1) + group.end(), "phone", _subscriber(match[1][: group.end()])
            )
    if has_plus and 9 <= len(digits_of(match[1])) <= MOST_DIGITS and not _AMOUNT.fullmatch(match[1]):
        return Span(*match.span(), "phone", _subscriber(match[1]))
    return None


def find_in_piece(typed: str, start: int, label: Label) -> Iterator[Span]:
    """A whole number that is a phone by its label or by some country's custom, less any count after it."""
    if _is_phone(typed, label):
        yield Span(start, start + len(typed), "phone", _normalised(typed))
    elif label.kind in ("phone", "call") and len(digits_of(typed)) > MOST_DIGITS:
        yield from _side_by_side(typed, start)


def _side_by_side(typed: str, start: int) -> Iterator[Span]:
    for part in re.finditer(r"\S{9,}", typed):
        if _is_phone(part[0], Label("phone", False)):
            yield Span(start + part.start(), start + part.end(), "phone", _normalised(part[0]))


def _is_phone(typed: str, label: Label) -> bool:
    digits = digits_of(typed)
    if not FEWEST_DIGITS <= len(digits) <= MOST_DIGITS:
        return False
    if label == ("phone", True):
        return True
    if _AMOUNT.fullmatch(typed) or _TIMESTAMP.fullmatch(typed) or _is_machine_limit(int(digits)):
        return False
    if label.kind in ("phone", "call") and (label.direct or len(digits) >= 9 or not typed.isdecimal()):
        return label.direct or not _is_list(typed)
    return _is_written_as_a_phone(typed, digits)


def _is_list(typed: str) -> bool:
    return sum(len(group) == 1 for group in _GROUP.findall(typed)) > 1


def _is_written_as_a_phone(typed: str, digits: str) -> bool:
    if _SEVEN_DIGITS.fullmatch(typed) or (
        _WITH_AREA_CODE.fullmatch(typed) and typed[1:3] not in ("19", "20")
    ):
        return True
    if _WITH_TRUNK_ZERO.fullmatch(typed) and not _ZIP_PLUS_FOUR.fullmatch(typed):
        return len(digits) >= 9 and any(_is_valid(digits, region) for region in _TRUNK_ZERO_REGIONS)
    if re.fullmatch(r"555 \d{3} \d{4}|\d{3} 555 \d{4}", typed):
        return True
    return any(shape.fullmatch(typed) and _is_valid(digits, region) for region, shape in _LOCAL_SHAPES)


def _is_machine_limit(number: int) -> bool:
    return any(near.bit_count() == 1 for near in (number, number + 1))


def _is_valid(number: str, region: str | None = None) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _normalised(typed: str) -> str:
    digits = digits_of(typed)
    lacks_only_the_plus = len(digits) > 10 and digits[0] not in "018" and _is_valid("+" + digits)
    return _subscriber(digits) if lacks_only_the_plus else _national(digits)


def _subscriber(international: str) -> str:
    """Drops the country code, which a number typed the national way does not have."""
    import phonenumbers

    digits = digits_of(international)
    size = next((n for n in (1, 2, 3) if int(digits[:n]) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE), 0)
    return _national(digits[size:])


def _national(digits: str) -> str:
    """Drops the trunk prefix: 0 in most countries, 1 in North America, 8 in Russia."""
    return digits[1:] if len(digits) == 11 and digits[0] in "18" else digits.lstrip("0")
