"""What is known of single words: the open classes from the lexicon, the closed ones from the vocabulary."""

import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

_DATA = Path(__file__).with_name("data")
_ACCENTS = re.compile("[\u0300-\u036f]")

VOCABULARY: dict[str, dict[str, str]] = tomllib.loads((_DATA / "vocabulary.toml").read_text("utf-8"))

# The lexicon's marks.
NOUN, PLURAL, ADJECTIVE, ADVERB = "n", "p", "a", "r"
BASE, THIRD_PERSON, PAST, GERUND = "v", "s", "d", "g"
MOSTLY_VERB, MOSTLY_ADJECTIVE, MOSTLY_ADVERB, COMMON = "V", "A", "R", "c"
HUMAN, ANIMAL, NATIONALITY = "h", "z", "U"
GIVEN_NAME, ENGLISH_GIVEN_NAME, SURNAME, PLACE, BIG_PLACE = "F", "E", "L", "P", "B"
FUNCTION_WORD, NUMBER = "f", "#"
VERB = BASE + THIRD_PERSON + PAST + GERUND
ORDINARY = NOUN + ADJECTIVE + ADVERB + VERB + FUNCTION_WORD + NUMBER


class Entry(NamedTuple):
    marks: str = ""
    root: str = ""
    site: str = ""
    """A place's area, such as `GB.ENG.`, then a town's latitude and longitude."""


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("’", "'")


@cache
def words(*paths: str) -> frozenset[str]:
    """The entries of vocabulary lists, each named as `table.key`."""
    lists = (VOCABULARY[table][key] for table, key in (path.split(".") for path in paths))
    return frozenset(" ".join(lists).split())


class Phrases:
    """Finds the longest of a set of labelled phrases."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._by_first: dict[str, list[tuple[list[str], str]]] = {}
        for label, phrase in sorted(entries, key=lambda entry: -entry[1].count("_")):
            parts = phrase.split("_")
            self._by_first.setdefault(parts[0], []).append((parts, label))

    @classmethod
    def of(cls, table: str, keys: str = "") -> "Phrases":
        """Lists of one vocabulary table, all by default, labelled by their keys."""
        lists = VOCABULARY[table]
        return cls((key, phrase) for key in keys.split() or lists for phrase in lists[key].split())

    def match(self, text: list[str], at: int = 0) -> tuple[str, int]:
        """The label and length of the phrase that starts at `at`, or ("", 0)."""
        if 0 <= at < len(text):
            for parts, label in self._by_first.get(text[at], ()):
                if text[at : at + len(parts)] == parts:
                    return label, len(parts)
        return "", 0

    def ending_at(self, text: list[str], end: int) -> str:
        for length in (3, 2, 1):
            label, found = self.match(text, end - length)
            if found == length:
                return label
        return ""

    def within(self, text: list[str]) -> set[str]:
        return {self.match(text, at)[0] for at, word in enumerate(text) if word in self._by_first} - {""}


DETERMINERS = words("grammar.determiners")
POSSESSIVES = words("grammar.possessives")
SUBJECTS = words("grammar.subjects")
PRONOUNS = SUBJECTS | words("grammar.pronouns")
PREPOSITIONS = words("grammar.prepositions")
COORDINATORS = words("grammar.coordinators")
SUBORDINATORS = words("grammar.subordinators")
QUESTION_WORDS = words("grammar.question_words")
MODALS = words("grammar.modals")
AUXILIARIES = MODALS | words("grammar.auxiliaries")
ADVERBS = words("grammar.adverbs")
CALENDAR = words("grammar.calendar")
ARTICLES = DETERMINERS | POSSESSIVES
LINKS = PREPOSITIONS | COORDINATORS | SUBORDINATORS | QUESTION_WORDS | words("grammar.conditions")
NUMBER_WORDS = {word: str(at) for at, word in enumerate(VOCABULARY["grammar"]["numbers"].split()[:21])}

_ADDED_MARKS = (
    (ARTICLES | PRONOUNS | LINKS | AUXILIARIES | ADVERBS | {"'s"}, FUNCTION_WORD),
    (words("grammar.nouns"), NOUN),
    (words("grammar.verbs"), BASE),
    (words("names.given"), GIVEN_NAME + ENGLISH_GIVEN_NAME),
    (words("grammar.numbers"), NUMBER),
    (words("talk.openers", "cues.filler", "cues.change"), ADVERB),
)
_ENDINGS = (
    ("ies", ("y", "ie"), THIRD_PERSON),
    ("es", ("e", ""), THIRD_PERSON),
    ("s", ("",), THIRD_PERSON),
    ("ied", ("y",), PAST),
    ("ed", ("e", ""), PAST),
    ("ing", ("e", ""), GERUND),
)


@cache
def _lexicon() -> bytes:
    return b"\n" + (_DATA / "lexicon.tsv").read_bytes()


def look_up(word: str) -> Entry:
    """Searches the sorted file where it lies, which spares every cold start from parsing it."""
    lines, prefix = _lexicon(), word.encode(errors="replace") + b"\t"

    def line_after(offset: int) -> bytes:
        start = lines.index(b"\n", offset) + 1
        return lines[start : lines.find(b"\n", start)] or b"\xff"

    line = line_after(bisect_left(range(len(lines) - 1), prefix, key=line_after))
    entry = Entry(*line.decode().split("\t")[1:]) if line.startswith(prefix) else Entry()
    return entry._replace(marks=entry.marks + "".join(mark for group, mark in _ADDED_MARKS if word in group))


def analyse(word: str) -> tuple[str, str]:
    """A folded word's marks and root, allowing for inflection."""
    marks, root, _ = look_up(word)
    if FUNCTION_WORD in marks:
        return marks, root if word in AUXILIARIES and root else {"does": "do", "being": "be"}.get(word, word)
    if word in words("grammar.own_roots"):
        return marks.replace(PAST, ""), word
    if root and not (PLURAL in marks and BASE in look_up(word[:-1]).marks):
        inherited = _only(look_up(root).marks, MOSTLY_VERB + HUMAN + ANIMAL)
        return marks + inherited, root
    marks += NOUN * (word in CALENDAR and FUNCTION_WORD not in marks)
    if word[:-1] in CALENDAR and word.endswith("days"):
        return NOUN + PLURAL, word[:-1]
    for stem, form in _stems(word):
        known = look_up(stem).marks
        gained = form + _only(known, MOSTLY_VERB) if BASE in known else ""
        if form == THIRD_PERSON and NOUN in known and FUNCTION_WORD not in known:
            gained += NOUN + PLURAL + _only(known, HUMAN + ANIMAL)
        if gained:
            return marks + gained + _only(known, COMMON), word if BASE in marks else stem
    if not marks and "-" in word:
        return ADJECTIVE if _only(analyse(word.rpartition("-")[2])[0], ORDINARY) else "", word
    return marks, word


def _stems(word: str) -> Sequence[tuple[str, str]]:
    if word.endswith("ss") or word == "news":
        return ()
    return [
        (stem, form)
        for ending, replacements, form in _ENDINGS
        if word.endswith(ending)
        for replacement in replacements
        if len(stem := word.removesuffix(ending) + replacement) > 1
    ]


def _only(marks: str, wanted: str) -> str:
    return "".join(mark for mark in marks if mark in wanted)


@lru_cache(maxsize=10_000)
def is_listed(text: str, mark: str) -> bool:
    return mark in look_up(fold(text)).marks
