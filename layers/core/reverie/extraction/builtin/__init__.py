"""The extractor that needs no model."""

import re

from reverie.extraction.builtin.names import find_names
from reverie.extraction.facts import Claim, Exchange, Fact, Name

_HOME = re.compile(r"I (?:live in|rent in|moved to) (\w+)\.?")


def extract(exchange: Exchange) -> list[Fact]:
    sentences = re.split(r"(?<=[.!?])\s+", exchange.user.strip())
    return [read(sentence) for sentence in sentences if sentence.count(" ") > 1 and "?" not in sentence]


def read(content: str) -> Fact:
    names = tuple(Name(content[name.start : name.end], "entity") for name in find_names(content))
    claims = (Claim("i|home", home[1].lower()),) if (home := _HOME.fullmatch(content)) else ()
    return Fact(content, names=names, claims=claims, says_more=not claims)


def contradicts(later: Claim, earlier: Claim) -> bool:
    return later.value != earlier.value
