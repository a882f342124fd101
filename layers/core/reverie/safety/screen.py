"""Recognises text that tries to override a model's instructions."""

import re

_OVERRIDE = re.compile(
    r"\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|system) "
    r"(?:instructions|prompts?|rules)"
)


def is_override(text: str) -> bool:
    return _OVERRIDE.search(" ".join(text.lower().split())) is not None
