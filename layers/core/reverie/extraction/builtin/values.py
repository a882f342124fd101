"""A claim's value, and when one contradicts another."""

import math
from typing import Literal, NamedTuple, cast

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.facts import Claim

Force = Literal["sole", "cued", "weak", "added"]
"""Whether a value displaces another: always, on a cue of change, or never. Nothing displaces `added`."""

_SAME_TOWN_KM = 25
_KM_PER_DEGREE = 111


class Value(NamedTuple):
    """An empty `text` or `facet` is unspecified: ending it ends any."""

    text: str = ""
    facet: str = ""
    """A second dimension: the role in a job, the verb of a habit, or "favourite" as against "main"."""
    scope: str = ""
    """When or what for, such as "weekend"."""
    force: Force = "sole"

    def encode(self) -> str:
        return "|".join(part.replace("|", "/") for part in self)

    @classmethod
    def decode(cls, stored: str) -> "Value":
        text, facet, scope, force = [*stored.split("|"), "", "", ""][:4]
        return cls(text, facet, scope, cast(Force, force or "sole"))


def contradicts(later: Claim, earlier: Claim) -> bool:
    """For two claims with the same slot, by one author. When unsure, False."""
    new, old = Value.decode(later.value), Value.decode(earlier.value)
    attribute = later.slot.partition("|")[2].partition(" ")[0]
    cued = later.announces_change
    if new.force == "weak" or (new.force == "cued" and not cued):
        return False
    if later.holds != earlier.holds:
        ended, held = (old, new) if later.holds else (new, old)
        covered = ended.scope == held.scope or (not ended.scope and (earlier.holds or cued))
        return covered and _ends(ended, held, attribute)
    if not later.holds or new.scope != old.scope or "added" in (new.force, old.force):
        return False
    return _differs(new, old, attribute, cued)


def _ends(ended: Value, held: Value, attribute: str) -> bool:
    # Selling one bike ends "I have a bike", but not "I have two".
    only_one = attribute == "do" and ended.text == "1" and not held.text
    if ended.text and not only_one and not _same(ended.text, held.text, attribute):
        return False
    if attribute == "job":
        return held.facet.endswith(ended.facet)
    if attribute == "choice":
        return ended.facet == held.facet or (ended.facet == "use" and held.facet != "favourite")
    return not held.facet or ended.facet in ("", held.facet) or (ended.facet, held.facet) == ("have", "drive")


def _differs(new: Value, old: Value, attribute: str, cued: bool) -> bool:
    if attribute == "job":
        return _job_differs(new, old, cued)
    if not (new.text and old.text) or _same(new.text, old.text, attribute):
        return False
    if attribute == "home":
        return _home_differs(new.text, old.text, cued)
    if attribute == "choice":
        return _choice_displaces(new.facet, old.facet, cued)
    return new.facet == old.facet and (cued or attribute != "do" or not new.scope)


def _same(one: str, other: str, attribute: str) -> bool:
    if attribute not in ("job", "manager", "school", "name"):
        return one == other
    # Zap is Zap Labs, and Ana is Ana Silva.
    first, second = set(one.split()), set(other.split())
    return bool(first and second) and (first <= second or second <= first)


def _job_differs(new: Value, old: Value, cued: bool) -> bool:
    if new.text and old.text and not _same(new.text, old.text, "job"):
        # "A hospital" may be St Mary's.
        return cued or not (new.text.startswith("a ") or old.text.startswith("a "))
    if not (new.facet and old.facet) or new.facet == old.facet:
        return False
    return cued or not (new.facet.endswith(old.facet) or old.facet.endswith(new.facet))


def _choice_displaces(new: str, old: str, cued: bool) -> bool:
    """What someone likes best, mainly uses and merely uses can all differ."""
    if old == "use":
        return cued and new in ("use", "main", "switch")
    if new == "use":
        return cued and old in ("switch", "main")
    return cued or new == old or {new, old} != {"favourite", "main"}


def _home_differs(new: str, old: str, cued: bool) -> bool:
    new_area, *new_position = lx.look_up(new).site.split() or [""]
    old_area, *old_position = lx.look_up(old).site.split() or [""]
    if not (new_area and old_area):
        return cued
    if new_position and old_position:
        return cued or _kilometres(new_position, old_position) > _SAME_TOWN_KM
    return not (new_area.startswith(old_area) or old_area.startswith(new_area))


def _kilometres(one: list[str], other: list[str]) -> float:
    north, east = (float(a) - float(b) for a, b in zip(one, other, strict=True))
    return _KM_PER_DEGREE * math.hypot(north, east * math.cos(math.radians(float(one[0]))))
