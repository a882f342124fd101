"""Lets a model retire a fact only when the new one is about the same subject and attribute."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from reverie.extraction import builtin
from reverie.extraction.with_model.wording import (
    ARTICLES,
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
# These hold many values at once, so sharing one says nothing about the attribute.
_BROAD = {
    word.stem
    for word in words(
        """like love enjoy prefer favourite main want need own use speak play know keep get go stand
        new started switched changed learn visited"""
    )
}
_POSSESSIVES = vocabulary("my our mein meine mon ma mes mi mis meu minha mio mijn мои моя")
_ADDITION = re.compile(r"\b(?:also|too|as well|another|auch|aussi|también|também|тоже)\b|也", re.IGNORECASE)


def replaceable(statement: str, positions: Sequence[int], known: Sequence[str]) -> tuple[int, ...]:
    return tuple(at for at in positions if at < len(known) and _may_replace(statement, known[at]))


def _may_replace(new: str, old: str) -> bool:
    later, earlier = builtin.read(new).claims, builtin.read(old).claims
    if any(a.slot == b.slot and builtin.contradicts(a, b) for a in later for b in earlier):
        return True
    after, before = _Statement(new), _Statement(old)
    if not after.shares_subject_with(before):
        return False
    if negated(new) != negated(old):
        return max(after.bag.share_of(before.specific), before.bag.share_of(after.specific)) > 0.5
    if negated(new) or _ADDITION.search(new):
        return False
    return after.gives_another_value_than(before)


class _Statement:
    def __init__(self, text: str) -> None:
        sentence = list(dropwhile(lambda word: word.text in ARTICLES, words(text)))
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
        """ "Sarah" may be "Sarah Lee", and "User's sister" is not the user."""
        short, long = sorted((self.subject, other.subject), key=len)
        same = Bag(long).share_of(short) == 1 if short else not long
        return (
            same
            and all(word in other.bag for word in self.possessed)
            and all(word in self.bag for word in other.possessed)
        )

    def gives_another_value_than(self, other: "_Statement") -> bool:
        if Bag(other.values).share_of(self.values) == 1:
            return False
        shared = [word for word in self.specific if word in other.bag and not word.capital]
        leads = any(word in Bag(self.specific[:1] + other.specific[:1]) for word in shared)
        same_verb = any(word.stem in _BROAD and word in other.bag for word in self.values)
        return leads or len(shared) + same_verb >= 2


def _subject(sentence: list[Word]) -> list[Word]:
    """Empty for a note such as "Prefers tea", which is about the speaker."""
    if not sentence or sentence[0].stem in _BROAD or sentence[0].stem in _FAMILIES:
        return []
    if sentence[0].text in SPEAKER:
        return sentence[:1]
    return sentence[:1] + list(takewhile(lambda word: word.capital or word.text.isdigit(), sentence[1:]))


def _specific(values: list[Word]) -> list[Word]:
    return [_FAMILIES.get(word.stem, word) for word in values if word.stem not in _BROAD]
