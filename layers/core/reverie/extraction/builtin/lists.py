"""Divides a clause that makes several claims, so that retiring one leaves the others."""

from dataclasses import replace

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause, parse
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import noun_phrase
from reverie.extraction.builtin.situation import is_occupation
from reverie.extraction.builtin.tokens import (
    PUNCTUATION,
    Tokens,
    first_word,
    name_at,
    roots_of,
    spaced,
    tokenise,
    words_of,
)

_PAIRS = Phrases.of("nouns", "pairs")
_LISTING = Phrases.of("verbs", "like dislike bear listing")
_WORK = tokenise("work")
_LONGEST_LIST = 40


def single_claims(clause: Clause) -> list[Clause]:
    parts = clause.mood == "statement" and (_role_and_employer(clause) or _listed(clause))
    return [replace(parse(tokens), corrects=clause.corrects) for tokens in parts] if parts else [clause]


def is_list(clause: Clause) -> bool:
    return bool(_listed(clause))


def _role_and_employer(clause: Clause) -> list[Tokens]:
    """Only the speaker's: other people need both to be told from their namesakes."""
    if words_of(clause.subject) != ["i"] or clause.tense != "present" or clause.lead or clause.helpers:
        return []
    predicate = [token for token in clause.predicate if not token.has(PUNCTUATION)]
    opening = roots_of(predicate[:2])
    first, tail = noun_phrase(predicate[1 if clause.verb == "be" else 2 :])
    second = tail[1:]
    said = clause.subject + predicate[: -len(tail)]
    if opening == ["work", "at"] and first_word(tail) == "as" and is_occupation(second):
        return [said, clause.subject + _WORK + tail]
    describes = (clause.verb == "be" or opening == ["work", "as"]) and first_word(first) in ("a", "an")
    if (
        describes
        and is_occupation(first)
        and first_word(tail) == "at"
        and second
        and name_at(second) == second
    ):
        return [said, clause.subject + _WORK + tail]
    return []


def _listed(clause: Clause) -> list[Tokens]:
    """Makes two facts of "I like hiking and knitting", since either can end."""
    start = _LISTING.match(roots_of(clause.predicate[:6]))[1]
    listed = [token for token in clause.predicate[start:] if token.word not in (".", "!")]
    words = words_of(listed)
    if not start or len(listed) > _LONGEST_LIST or "and" not in words or _PAIRS.within(words):
        return []
    items: list[Tokens] = [[]]
    for token in listed:
        if token.word in (",", "and"):
            items.append([])
        else:
            items[-1].append(token)
    items = [item for item in items if item]
    opening = clause.tokens[: len(clause.tokens) - len(clause.predicate) + start]
    return [opening + spaced(item) for item in items] if items and _are_parallel(items) else []


def _are_parallel(items: list[Tokens]) -> bool:
    """Not "two kids, 4 and 7", nor "red and white wine", where the last noun belongs to both."""
    if any(noun_phrase(item)[1] or item[-1].has(lx.NUMBER) or not item[-1].is_content for item in items):
        return False
    last = items[-1]
    if len(last) == 1 or last[0].word in lx.ARTICLES or last[0].has(lx.NUMBER):
        return True
    return all(len(item) > 1 or item[0].name or item[0].has(lx.GERUND + lx.PLURAL) for item in items[:-1])
