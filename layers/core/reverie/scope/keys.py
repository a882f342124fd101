"""Where a scope's rows live. Users' text enters a key only as a hash, so no id can imitate another."""

import hashlib
import re
import secrets
import time
from typing import NamedTuple

import msgspec

HEAD = "H"
MEMORIES = "M#"
USES = "U#"
TIMELINES = "T#"
ENTITIES = "E#"
NAMES = "N#"
LINKS = "L#"
ATTACHMENTS = "A#"
STAGES = "C#"
UNINDEXED = "X#"

LOCATOR_DIGITS = 20
_BEFORE_YEAR_ONE = 1 << 46
_ID = re.compile(r"(?:mem_)?([0-9a-f]{8})-([0-9a-f]{4})-8([0-9a-f]{3})-8([0-9a-f]{3})-([0-9a-f]{12})")


class Location(NamedTuple):
    locator: str
    seq: int


def digest(*parts: object, digits: int = 32) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:digits]


def locator(project_id: str, kind: str, scope_key: str) -> str:
    return digest(project_id, kind, scope_key, digits=LOCATOR_DIGITS)


def ordered(number: int) -> str:
    """A count as text that sorts the same way."""
    return f"{number:010x}"


def ordered_instant(instant: int) -> str:
    return f"{instant + _BEFORE_YEAR_ONE:013x}"


def sortable_id(prefix: str) -> str:
    """Unguessable, and in order of making."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


def is_sortable_id(prefix: str, text: str) -> bool:
    return re.fullmatch(prefix + "_[0-9a-f]{32}", text) is not None


def memory_id(scope_locator: str, seq: int) -> str:
    """A version 8 UUID made of the scope's locator and the row's place, so an id needs no pointer row."""
    at = scope_locator
    return f"mem_{at[:8]}-{at[8:12]}-8{at[12:15]}-8{at[15:18]}-{at[18:]}{ordered(seq)}"


def locate(id_or_uuid: str) -> Location | None:
    match = _ID.fullmatch(id_or_uuid.lower())
    if match is None:
        return None
    digits = "".join(match.groups())
    return Location(digits[:LOCATOR_DIGITS], int(digits[LOCATOR_DIGITS:], 16))
