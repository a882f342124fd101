"""Finds the names in a text."""

import re
from dataclasses import dataclass

from reverie.extraction.facts import EntityType

_CAPITALISED = re.compile(r"\b(?!(?:I|My|The|We|User)\b)[A-Z][a-z]+(?: (?:[A-Z][a-z]+|\d+))*")


@dataclass(frozen=True, slots=True)
class FoundName:
    start: int
    end: int
    type: EntityType


def find_names(text: str) -> list[FoundName]:
    return [FoundName(*match.span(), "person") for match in _CAPITALISED.finditer(text)]
