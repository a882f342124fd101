"""Turns a message into clauses that can each stand alone."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause, parse, split
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.names import name_at
from reverie.extraction.builtin.phrases import noun_phrase
from reverie.extraction.builtin.tokens import PUNCTUATION, Token, Tokens, roots_of, tokenise, words_of

_UNREAL = Phrases.of("talk", "suppositions pretences")
_TASKS = lx.words("talk.tasks")
_PAIRS = Phrases.of("nouns", "pairs")
_LISTING = lx.words("verbs.like", "verbs.dislike", "verbs.bear") | {
    "speak",
    "play",
    "use",
    "have",
    "own",
    "keep",
    "eat",
    "drink",
}
_OCCUPATIONS = lx.words("nouns.occupations")
_RELATIVES = lx.words("nouns.relatives")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>.*?$", re.DOTALL | re.MULTILINE)
_LONGEST_LIST = 30


def prose(message: str) -> str:
    """Without code blocks and quoted mail."""
    return _NOT_PROSE.sub("\n", message)


class Discourse:
    """What the message has said so far: whom its pronouns mean, and whether it is still in earnest."""

    def __init__(self) -> None:
        self.person: Tokens = []
        self.thing: Tokens = []
        self.place: Tokens = []
        self.in_earnest = True

    def statements(self, sentence: Tokens) -> Iterator[Clause]:
        for clause in self.real_clauses(list(split(sentence)), sentence):
            yield from _single_claims(clause)

    def real_clauses(self, clauses: list[Clause], sentence: Tokens) -> Iterator[Clause]:
        """Those that are neither asked nor supposed, with their pronouns resolved."""
        asks = "?" in sentence[-1].text
        for clause in self._real(clauses, sentence):
            if asks and clause is clauses[-1] and not _asks_to_note(sentence, clause):
                return
            resolved = self._resolve(clause)
            self._notice(resolved)
            yield resolved

    def _real(self, clauses: list[Clause], sentence: Tokens) -> Iterator[Clause]:
        words = words_of(sentence)
        if not {"kidding", "jk", "joking"}.isdisjoint(words):
            return
        for clause in clauses:
            own = words_of(clause.tokens)
            if _UNREAL.match(own)[0] == "pretences":
                self.in_earnest = False
            if not self.in_earnest:
                return
            if "suppositions" in _UNREAL.within(own) and not _is_rule(clause):
                return
            yield clause
            if (
                clause.mood in ("command", "question")
                and (":" in words or clause.verb in _TASKS)
                and (
                    clause.verb in _TASKS
                    or not _TASKS.isdisjoint(own)
                    or words[-1] == ":"
                    or clause is not clauses[-1]
                    and clauses[clauses.index(clause) + 1].joined_by == ":"
                )
            ):
                self.in_earnest = ":" not in words
                return

    def _resolve(self, clause: Clause) -> Clause:
        if not clause.predicate:
            return clause
        tokens = list(clause.tokens)
        at = len(clause.lead)
        first = words_of(clause.subject[:1])
        antecedent: Tokens = []
        if first in (["he"], ["she"]):
            antecedent = self.person
        elif first in (["his"], ["her"]) and self.person:
            antecedent = self.person + [replace(tokenise("x's")[1], word="'s")]
        elif (
            first == ["it"]
            and self.thing
            and (self.thing[0].name or self.thing[0].word == "my")
            and any(token.name or token.has(lx.NUMBER) for token in clause.predicate)
        ):
            antecedent = self.thing
        for end in range(
            len(tokens) - len(clause.predicate) + 1, min(len(tokens), len(tokens) - len(clause.predicate) + 3)
        ):
            if (
                tokens[end].word == "there"
                and self.place
                and clause.verb in ("live", "work", "move", "study")
            ):
                tokens[end : end + 1] = _spaced(
                    tokenise(
                        " to" if clause.verb == "move" else " in" if self.place[0].name == "place" else " at"
                    )
                    + _spaced(self.place)
                )
                break
            if (
                tokens[end].word in ("it", "them")
                and self.thing
                and clause.joined_by == "but"
                and clause.verb in _LISTING
            ):
                tokens[end : end + 1] = _spaced(self.thing)
                break
        if antecedent:
            tokens[at : at + 1] = _spaced(antecedent)
            following = at + len(antecedent)
            if (
                following < len(tokens)
                and not tokens[following].spaced
                and tokens[following].word in lx.AUXILIARIES
            ):
                tokens[following] = replace(tokens[following], text=tokens[following].word, spaced=True)
        return clause if tokens == clause.tokens else replace(parse(tokens), corrects=clause.corrects)

    def _notice(self, clause: Clause) -> None:
        if clause.mood != "statement":
            return
        rest = clause.predicate[1:]
        names = [
            name_at(rest, at) for at, token in enumerate(rest) if token.name and not token.continues_name
        ]
        self.place = next((name for name in names if name[0].name in ("place", "org")), self.place)
        what = noun_phrase(
            rest[2:] if words_of(rest[:1]) == ["to"] and clause.predicate[0].word == "used" else rest
        )[0]
        what = [token for token in what if not token.has(PUNCTUATION)]
        if (
            words_of(what[:1]) in (["a"], ["an"])
            and clause.is_about_speaker
            and clause.verb in ("have", "get", "adopt", "buy", "own")
        ):
            noun = next((at for at, token in enumerate(what) if token.word in ("called", "named")), len(what))
            what = tokenise("my") + what[1:noun]
        owner = (
            clause.subject[: words_of(clause.subject).index("'s")]
            if "'s" in words_of(clause.subject)
            else clause.subject
        )
        people = [
            phrase
            for phrase in ([] if clause.is_about_speaker else owner, *names, what)
            if _is_someone(phrase)
        ]
        if people:
            # With two people in view, "she" could be either.
            distinct = {phrase[-1].word for phrase in people}
            self.person = people[0] if len(distinct) == 1 or clause.verb == "be" else []
        self.thing = what if clause.is_about_speaker else clause.subject


def _is_someone(phrase: Tokens) -> bool:
    if not phrase or "and" in words_of(phrase):
        return False
    return phrase[-1].name == "person" or (
        phrase[0].word in ("my", "our")
        and (phrase[-1].has(lx.HUMAN + lx.ANIMAL) or phrase[-1].word in _RELATIVES)
    )


def _spaced(tokens: Tokens) -> Tokens:
    return [replace(tokens[0], spaced=True), *tokens[1:]]


def _is_rule(clause: Clause) -> bool:
    return clause.mood == "command" and not {"always", "never"}.isdisjoint(
        words_of(clause.lead + clause.helpers)
    )


def _asks_to_note(sentence: Tokens, clause: Clause) -> bool:
    """ "Did I mention that I have a twin?" tells more than it asks."""
    opening = words_of(sentence[: len(sentence) - len(clause.tokens)][:6])
    return not {"mention", "tell", "told", "remember", "note"}.isdisjoint(opening) and bool(clause.subject)


def _single_claims(clause: Clause) -> Iterator[Clause]:
    parts = _role_and_employer(clause) or _listed(clause)
    if not parts:
        yield clause
    for tokens in parts:
        yield replace(parse(tokens), corrects=clause.corrects)


def _role_and_employer(clause: Clause) -> list[Tokens]:
    """A promotion must not retire the employer. Other people keep both, which tell them from namesakes."""
    if words_of(clause.subject) != ["i"] or clause.tense != "present" or "not" in words_of(clause.tokens):
        return []
    skip = 2 if roots_of(clause.predicate[:2]) == ["work", "as"] else 1 if clause.verb == "be" else 0
    role, tail = noun_phrase(clause.predicate[skip:])
    firm = name_at(tail, 1)
    if not (
        skip
        and firm
        and role[-1].word in _OCCUPATIONS - {"student"}
        and tail[0].word == "at"
        and role[0].word in ("a", "an")
    ):
        return []
    if not all(token.has(PUNCTUATION) for token in tail[1 + len(firm) :]) or clause.lead or clause.helpers:
        return []
    return [clause.tokens[: -len(tail)], clause.subject + tokenise(" work") + tail]


def _listed(clause: Clause) -> list[Tokens]:
    """ "I like hiking and knitting" is two facts, since either can end."""
    roots = roots_of(clause.predicate)
    start = (
        3
        if roots[1:3] == ["allergic", "to"]
        else 2
        if roots[:2] == ["be", "into"]
        else 1
        if clause.verb in _LISTING
        else 0
    )
    listed = [token for token in clause.predicate[start:] if token.word not in (".", "!")]
    if (
        not start
        or clause.mood != "statement"
        or len(listed) > _LONGEST_LIST
        or "and" not in words_of(listed)
        or _PAIRS.within(words_of(listed))
    ):
        return []
    items: list[Tokens] = [[]]
    for token in listed:
        if token.word in (",", "and"):
            items.append([])
        else:
            items[-1].append(token)
    items = [item for item in items if item]
    if any(
        noun_phrase(item)[1] or item[0].has(lx.NUMBER) and len(item) == 1 for item in items
    ) or not _are_parallel(items):
        return []
    opening = clause.tokens[: len(clause.tokens) - len(clause.predicate) + start]
    return [opening + _spaced(item) for item in items]


def _are_parallel(items: list[Tokens]) -> bool:
    """Not "red and white wine", where the last noun belongs to both."""

    def stands_alone(token: Token) -> bool:
        return bool(token.name) or token.has(lx.GERUND + lx.PLURAL)

    return (
        len(items[-1]) == 1
        or items[-1][0].word in lx.ARTICLES
        or items[-1][0].has(lx.NUMBER)
        or all(stands_alone(item[-1]) or len(item) > 1 for item in items[:-1])
    )
