"""Replaces personal values with keyed tokens, so that they are never stored yet still match."""

import hmac
import re
from collections.abc import Collection
from typing import Any, Literal, TypeVar, cast

Category = Literal["ssn", "card", "iban", "secret", "email", "phone", "name"]
DEFAULT_CATEGORIES: tuple[Category, ...] = ("ssn", "card", "iban", "secret", "email", "phone")

T = TypeVar("T")

_PATTERNS: dict[Category, re.Pattern[str]] = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"),
    "card": re.compile(r"\b[3-6]\d{3}(?:[ -]?\d{4}){3}\b"),
    "ssn": re.compile(r"\b\d{3}[ .-]\d{2}[ .-]\d{4}\b"),
    "phone": re.compile(r"(?:\+\d{1,3}[ .-]?)?\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b"),
}


class Redactor:
    def __init__(self, secret: bytes, categories: Collection[Category]) -> None:
        self._secret = secret
        self._categories = frozenset(categories)

    def text(self, text: str) -> str:
        for category, pattern in _PATTERNS.items():
            if category in self._categories:
                for value in set(pattern.findall(text)):
                    text = text.replace(value, self._token(category, value))
        return text

    def json(self, value: T) -> T:
        return cast(T, self._walk(value))

    def _walk(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._walk(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._walk(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _token(self, category: Category, value: str) -> str:
        normal = value.lower() if category == "email" else re.sub(r"\D", "", value)
        digest = hmac.digest(self._secret, f"{category}:{normal}".encode(), "sha256")
        return f"[{category.upper()}_{digest.hex()[:12]}]"
