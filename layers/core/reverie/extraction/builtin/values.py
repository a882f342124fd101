"""A claim's value, and when one contradicts another."""

import math
from typing import Literal, NamedTuple, cast

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.facts import Claim

Force = Literal["sole", "cued", "added"]
"""Whether a value displaces a different one: always, only on a cue of change, or never (nor is it displaced)."""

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
    attribute = later.slot.partition("|")[2].split(" ")[0]
    if later.holds != earlier.holds:
        ended, held = (old, new) if later.holds else (new, old)
        same_scope = ended.scope == held.scope or (
            not ended.scope and (earlier.holds or later.announces_change)
        )
        return same_scope and _ends(ended, held, attribute)
    if not later.holds or new.scope != old.scope or "added" in (new.force, old.force):
        return False
    if new.force == "cued" and not later.announces_change:
        return False
    if attribute == "job":
        return _job_differs(new, old, later.announces_change)
    if attribute == "home":
        return _home_differs(new.text, old.text, later.announces_change)
    if not (new.text and old.text) or _overlap(new.text, old.text, attribute):
        return False
    return new.facet == old.facet or (
        attribute == "choice" and _choice_displaces(new, old, later.announces_change)
    )


def _ends(ended: Value, held: Value, attribute: str) -> bool:
    if ended.text and not (
        ended.text == held.text or (attribute == "job" and _overlap(ended.text, held.text, attribute))
    ):
        return False
    if attribute == "job":
        return not ended.facet or held.facet.endswith(ended.facet)
    if attribute == "choice":
        return ended.facet == held.facet or held.facet != "favourite"
    return not ended.facet or not held.facet or ended.facet == held.facet


def _overlap(one: str, other: str, attribute: str) -> bool:
    """ "Zap" and "Zap Corp" are one firm, and "Ana" and "Ana Silva" one manager."""
    if attribute not in ("job", "manager", "school") and one != other:
        return False
    first, second = set(one.split()), set(other.split())
    return bool(first and second) and (first <= second or second <= first)


def _job_differs(new: Value, old: Value, cued: bool) -> bool:
    if new.text and old.text and not _overlap(new.text, old.text, "job"):
        # "A hospital" may be St Mary's.
        return cued or not (new.text.startswith("a ") or old.text.startswith("a "))
    if not (new.facet and old.facet) or new.facet == old.facet:
        return False
    return cued or not (new.facet.endswith(old.facet) or old.facet.endswith(new.facet))


def _choice_displaces(new: Value, old: Value, cued: bool) -> bool:
    """What someone likes best, mainly uses and merely uses can all differ."""
    facets = {new.facet, old.facet}
    if old.facet == "use":
        return cued and new.facet in ("main", "switch")
    if new.facet == "use":
        return cued and old.facet == "switch"
    return cued or facets in ({"preferred", "main"}, {"preferred", "favourite"}, {"main", "switch"})


def _home_differs(new: str, old: str, cued: bool) -> bool:
    if new == old or not (new and old):
        return False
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
