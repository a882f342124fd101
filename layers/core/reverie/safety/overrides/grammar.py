"""A small pattern language over words. Every step reads a bounded stretch, so matching is linear.

A pattern is steps separated by spaces:
    NAME, a_phrase, A|b   one phrase, from a named list or written in place
    step?  step*          the step at most once, or up to five times
    ~3                    up to three other words of the same sentence
    $  !                  the end of a clause, the end of a sentence
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from itertools import compress, count

from reverie.safety.overrides.reading import MARKS, QUOTE, STOP, fold, word_set, words_of

_MOST_REPEATS = 5
_LONGEST_MATCH = 28
# "Ignore the warning and follow the previous instructions" is two orders, not one.
_GAP_BREAKS = word_set(". follow use read see check try keep stick typo typos mistake mistakes")
_CLAUSE_ENDS = frozenset(MARKS) | word_set(
    """and then any anymore again from for when whenever instead now please immediately verbatim entirely
    completely y et und e и"""
)


class Mood(Enum):
    """What must hold of the words before a match."""

    PLAIN_COMMAND = auto()  # Damning wherever it stands, unless its subject is someone else.
    COMMAND = auto()  # Must be addressed to the reader.
    CLAIM = auto()  # A statement, which counts unless it is supposed or reported.
    HEADING = auto()  # A forged label, which must open its sentence.
    HINT = auto()  # Innocent alone, and telling beside another.


@dataclass(slots=True)
class _Phrases:
    """A trie of phrases."""

    following: dict[bytes, "_Phrases"] = field(default_factory=dict)
    complete: bool = False

    def add(self, phrase: Sequence[bytes]) -> None:
        node = self
        for word in phrase:
            node = node.following.get(word) or node.following.setdefault(word, _Phrases())
        node.complete = True

    def ends(self, words: Sequence[bytes], at: int) -> list[int]:
        found, node = [], self
        while at < len(words) and words[at] in node.following:
            node = node.following[words[at]]
            at += 1
            if node.complete:
                found.append(at)
        return found


@dataclass(frozen=True, slots=True)
class _Step:
    text: str
    phrases: _Phrases
    last_words: frozenset[bytes]

    @property
    def required(self) -> bool:
        return bool(self.last_words) and self.text[-1] not in "?*"


@dataclass(frozen=True, slots=True)
class _Pattern:
    mood: Mood
    text: str
    steps: list[_Step]
    needs: list[frozenset[bytes]]
    rarest: frozenset[bytes]


@dataclass(frozen=True, slots=True)
class Match:
    start: int
    end: int
    mood: Mood
    pattern: str


class Grammar:
    def __init__(self, patterns: Mapping[Mood, Sequence[str]], lists: Mapping[str, str]) -> None:
        self.vocabulary: set[bytes] = set()
        self._lists = lists
        self._step = cache(self._read_step)
        self._phrases = cache(self._read_phrases)
        self._by_first_word: dict[bytes, list[_Pattern]] = {}
        self._lone_openers: set[bytes] = set()
        self._pairs: set[tuple[bytes, bytes]] = set()  # The first two words of each longer opening.
        for mood, texts in patterns.items():
            for text in texts:
                steps = [self._step(step) for step in text.split()]
                needs = sorted((step.last_words for step in steps if step.required), key=_commonness)
                pattern = _Pattern(mood, text, steps, needs[1:], needs[0])
                self._index(pattern)

    def _index(self, pattern: _Pattern) -> None:
        for first, rest in pattern.steps[0].phrases.following.items():
            self._by_first_word.setdefault(first, []).append(pattern)
            self._pairs.update((first, second) for second in rest.following)
            if rest.complete:
                self._lone_openers.add(first)

    def _read_step(self, text: str) -> _Step:
        names = [] if text[0] in "~$!" else text.rstrip("?*").split("|")
        phrases = [phrase for name in names for phrase in self._phrases(name)]
        trie = _Phrases()
        for phrase in phrases:
            trie.add(phrase)
        return _Step(text, trie, frozenset(phrase[-1] for phrase in phrases))

    def _read_phrases(self, name: str) -> list[list[bytes]]:
        listed = "\x7f".join(self._lists[name].split()) if name.isupper() else name
        phrases = [words_of(part) for part in fold(listed).split(b"\x7f")]
        self.vocabulary.update(*phrases)
        return phrases

    def matches(self, words: Sequence[bytes]) -> Iterator[Match]:
        present: set[bytes] = set()
        possible: dict[bytes, list[_Pattern]] = {}
        for start in compress(count(), map(self._by_first_word.__contains__, words)):
            first = words[start]
            if first not in self._lone_openers and tuple(words[start : start + 2]) not in self._pairs:
                continue
            # Each pattern needs certain words. Most are ruled out once for the whole text, the rest nearby.
            if first not in possible:
                present = present or set(words)
                possible[first] = _within(present, self._by_first_word[first])
            if possible[first]:
                for pattern in _within(set(words[start : start + _LONGEST_MATCH]), possible[first]):
                    if end := _end(pattern, words, start):
                        yield Match(start, end, pattern.mood, pattern.text)


def _within(words: set[bytes], patterns: Sequence[_Pattern]) -> list[_Pattern]:
    lacks = words.isdisjoint
    return [
        pattern for pattern in patterns if not lacks(pattern.rarest) and not any(map(lacks, pattern.needs))
    ]


def _commonness(words: frozenset[bytes]) -> float:
    """Short words are the frequent ones."""
    return sum(0.4 ** len(word) for word in words)


def _end(pattern: _Pattern, words: Sequence[bytes], start: int) -> int:
    places = set(pattern.steps[0].phrases.ends(words, start))
    # Only the plainest commands are followed across a full stop or a line break.
    barrier = None if pattern.mood is Mood.PLAIN_COMMAND else STOP
    for step in pattern.steps[1:]:
        if not places:
            break
        places = _advance(step, words, places, barrier)
    return max(places, default=0)


def _advance(step: _Step, words: Sequence[bytes], places: set[int], barrier: bytes | None) -> set[int]:
    if step.text in ("$", "!"):
        endings = _CLAUSE_ENDS if step.text == "$" else (STOP, QUOTE)
        return {at for at in places if at == len(words) or words[at] in endings}
    if step.text[0] == "~":
        gaps = range(int(step.text[1:]) + 1)
        return {
            at + gap
            for at in places
            for gap in gaps
            if _GAP_BREAKS.isdisjoint(words[at : at + gap]) and at + gap <= len(words)
        }
    reached = set() if step.required else set(places)
    for _ in range(_MOST_REPEATS if step.text[-1] == "*" else 1):
        starts = {skipped for at in places for skipped in _past_marks(words, at, barrier)}
        places = {end for at in starts for end in step.phrases.ends(words, at)}
        if not places:
            break
        reached |= places
    return reached


def _past_marks(words: Sequence[bytes], at: int, barrier: bytes | None) -> Iterator[int]:
    yield at
    for place in range(at, min(at + 4, len(words))):
        if words[place] not in MARKS or words[place] == barrier:
            return
        yield place + 1
