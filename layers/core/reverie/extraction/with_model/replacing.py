"""Lets a model retire a fact only when the new one is about the same subject and attribute."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from msgspec.structs import replace

from reverie.english import MONTHS
from reverie.extraction import builtin
from reverie.extraction.with_model.wording import (
    ARTICLES,
    BROAD,
    NEGATION,
    SPEAKER,
    Bag,
    Word,
    negated,
    telling,
    vocabulary,
    words,
)

# Different words for one attribute.
_FAMILIES = {
    word.stem: Word(family, family, False)
    for family, members in {
        "home": "live move relocate rent reside based settled home",
        "work": "work job employer employed joined hired",
        "boss": "manager reports boss supervisor",
        "diet": "vegan vegetarian pescatarian diet",
        "marital": "single married engaged divorced widowed dating",
    }.items()
    for word in words(members)
}
_POSSESSIVES = vocabulary("my our mein meine mon ma mes mi mis meu minha mio mijn мои моя")
_ADDITION = re.compile(r"\b(?:also|too|as well|another|auch|aussi|también|também|тоже)\b|也", re.IGNORECASE)
_OPENERS = ARTICLES | vocabulary("now currently actually jetzt maintenant ahora agora ora nu теперь сеичас")
_CONJUNCTION = re.compile(r";|\b(?:and|but|und|et)\b")
_CALENDAR = vocabulary("monday tuesday wednesday thursday friday saturday sunday") | set(MONTHS)


def replaceable(statement: str, positions: Sequence[int], known: Sequence[str]) -> tuple[int, ...]:
    return tuple(at for at in positions if at < len(known) and _may_replace(statement, known[at]))


def _may_replace(new: str, old: str) -> bool:
    after, before = _Statement(new), _Statement(old)
    if _says_something_else(old, after):
        return False
    # The model's verdict stands in for the "now" or "switched" that the built-in rules would wait for.
    later = [replace(claim, announces_change=not _ADDITION.search(new)) for claim in builtin.read(new).claims]
    earlier = builtin.read(old).claims
    if any(a.slot == b.slot and builtin.contradicts(a, b) for a in later for b in earlier):
        return True
    if not after.shares_subject_with(before):
        return False
    if negated(new) != negated(old):
        return max(after.bag.share_of(before.specific), before.bag.share_of(after.specific)) > 0.5
    if negated(new) or _ADDITION.search(new):
        return False
    return after.gives_another_value_than(before)


def _says_something_else(old: str, new: "_Statement") -> bool:
    """Retiring "lives in Leeds and keeps bees" for a move would lose the bees."""
    clauses = [telling(clause) for clause in _CONJUNCTION.split(old)]
    return len(clauses) > 1 and any(
        len(clause) > 1 and not new.bag.share_of(_specific(clause)) for clause in clauses
    )


class _Statement:
    def __init__(self, text: str) -> None:
        sentence = list(dropwhile(lambda word: word.text in _OPENERS, words(text)))
        self.subject = _subject(sentence)
        rest = sentence[len(self.subject) :]
        if self.subject and self.subject[0].text in SPEAKER:
            self.subject = []
        owns = re.match(r"(?:\S+ ){0,3}?\S+['’]s\b", text) or any(
            w.text in _POSSESSIVES for w in sentence[:1]
        )
        self.possessed = _specific(list(takewhile(lambda word: word.tells, rest)))[:1] if owns else []
        denials = Bag(telling(" ".join(NEGATION.findall(text))))
        self.values = [word for word in rest if word.tells and word not in denials]
        self.specific = _specific(self.values)
        self.bag = Bag(self.values + self.specific)

    def shares_subject_with(self, other: "_Statement") -> bool:
        """A first name may stand for the full name, but the user's sister is not the user."""
        short, long = sorted((self.subject, other.subject), key=len)
        same = Bag(long).share_of(short) == 1 if short else not long
        return (
            same
            and all(word in other.bag for word in self.possessed)
            and all(word in self.bag for word in other.possessed)
        )

    def gives_another_value_than(self, other: "_Statement") -> bool:
        gained, lost = self._beyond(other), other._beyond(self)
        # A name is not exchanged for a description: "the dog is Rex" stands beside "the dog is a beagle".
        if not gained or not lost or any(map(_is_name, gained)) != any(map(_is_name, lost)):
            return False
        ours, theirs = self._frame(), other._frame()
        if not ours and not theirs:
            return all(word.stem not in BROAD for word in self.values + other.values)
        shared = [word for word in ours if word in other.bag]
        leads = any(word in Bag(ours[:1] + theirs[:1]) for word in shared)
        same_verb = any(word.stem in BROAD and word in other.bag for word in self.values)
        return leads or len(shared) + same_verb >= 2

    def _beyond(self, other: "_Statement") -> list[Word]:
        held = Bag(other.values)
        return [word for word in self.values if word not in held and word.stem not in BROAD]

    def _frame(self) -> list[Word]:
        """The words that may name the attribute: not names, dates or numbers, which are its values."""
        return [word for word in self.specific if not word.capital and not word.stem.isdigit()]


def _is_name(word: Word) -> bool:
    return word.capital and word.text not in _CALENDAR


def _subject(sentence: list[Word]) -> list[Word]:
    """Empty for a note such as "Prefers tea", which is about the speaker."""
    if not sentence or sentence[0].stem in BROAD or sentence[0].stem in _FAMILIES:
        return []
    if sentence[0].text in SPEAKER:
        return sentence[:1]
    return sentence[:1] + list(takewhile(lambda word: word.capital or word.text.isdigit(), sentence[1:]))


def _specific(values: list[Word]) -> list[Word]:
    return [_FAMILIES.get(word.stem, word) for word in values if word.stem not in BROAD]
