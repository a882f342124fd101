"""The kinds of value that can be redacted. Settings name them without loading the finders."""

from typing import Literal

Category = Literal["ssn", "card", "iban", "secret", "email", "phone", "name"]
DEFAULT_CATEGORIES: tuple[Category, ...] = ("ssn", "card", "iban", "secret", "email", "phone")
