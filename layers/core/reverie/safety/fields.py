"""What the keys above a JSON value say about it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from reverie.safety.categories import Category
from reverie.safety.finders import cards
from reverie.safety.finders.labels import label_of
from reverie.safety.finders.passwords import is_placeholder
from reverie.safety.finders.spans import TOKEN

_KEY_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_LONGEST_PATH = 48
# The whole value is the secret or the name, whatever it looks like.
_SECRET = re.compile(
    r"""(?:pass\ ?(?:word|phrase|code)|passwd|passwort|contraseña
    |\b(?:pwd|pw|pin|pin\ code|otp|secret|(?:set|session)\ cookie|mnemonic|seed\ phrase)
    |(?:api|access|secret|private|signing|encryption|licen[cs]e)\ ?key
    |(?:access|auth|api|refresh|session|bot|bearer|id)\ ?token
    )s?(?:\ (?:hash|value|confirm|confirmation|\d+))?\Z""",
    re.VERBOSE,
)
_NAME = re.compile(
    r"""\b(?:cardholder|(?:first|last|middle|full|given|family|maiden|sur|nick|legal|display|customer|contact
    |patient|employee|person|author|owner|holder|spouse|manager)\ ?name)s?\Z""",
    re.VERBOSE,
)
_FLAGS = ("", "yes", "no", "true", "false", "none", "null", "0", "1")


@dataclass(frozen=True, slots=True)
class Field:
    path: str = ""  # The nearest keys, as lower-case words.

    def child(self, key: str, siblings: Mapping[str, object]) -> "Field":
        if key == "value":
            # {"type": "phone", "value": …} names the value beside it.
            names = (siblings.get(name) for name in ("type", "name", "key", "label", "field"))
            key = next((name for name in names if isinstance(name, str)), key)
        words = _KEY_BREAK.sub(" ", TOKEN.sub("", key)[-_LONGEST_PATH:]).lower().strip()
        return Field(f"{self.path} {words}".strip()[-_LONGEST_PATH:])

    @property
    def label(self) -> str:
        return f"{self.path}: " if self.path else ""

    def category_of(self, value: str) -> Category | None:
        if value.strip().lower() in _FLAGS:
            return None
        if _SECRET.search(self.path) and not is_placeholder(value):
            return "secret"
        return "name" if _NAME.search(self.path) else None

    def may_hold_number(self, digits: str) -> bool:
        """A JSON number is a quantity, unless it is a card number or its key says otherwise."""
        if not digits.isdecimal():
            return False
        if cards.is_card(digits) or self.path.endswith(("cvv", "cvc", "cvv2", "security code")):
            return True
        end = len(self.label)
        return len(digits) >= 7 and label_of(self.label, end, end).kind in ("ssn", "card", "phone")
