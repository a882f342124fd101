"""Turns text into sentences of tokens, and tokens back into text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.facts import EntityType

_LETTER = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]"
_TOKEN = re.compile(
    rf"\[[A-Z_]{{2,24}}_[0-9a-f]{{4,32}}\](?:['’]s\b)?|https?://\S*[\w/]|[$£€]?\d+(?:[.,:/-]\d+)*{_LETTER}*%?"
    rf"|{_LETTER}+(?:(?:[-'’&/@]|\.(?![A-Z][a-z]|I\b)){_LETTER}+)*(?:\+\+|#)?|[.!?]+|\S|\n"
)
_CLITICS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "'s"}
_SPELLINGS = lx.VOCABULARY["spellings"]
_ABBREVIATIONS = lx.words("names.abbreviations")
_TITLES = lx.words("names.titles")
_ENDS = frozenset(".!?。！？؟।\n")
_NEVER_POSSESS = lx.SUBJECTS | lx.QUESTION_WORDS | {"that", "there", "here"}
_LONGEST_WORD = 40
"""Nothing longer is looked up or cached."""

REDACTED, PUNCTUATION = "[", "."
QUOTES = frozenset('"“”')


@dataclass(slots=True)
class Token:
    text: str
    word: str
    """Folded, with a contraction spelt out."""
    root: str
    marks: frozenset[str]
    start: int
    spaced: bool
    name: EntityType | None = None
    continues_name: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def has(self, marks: str) -> bool:
        """Whether it has any of these marks."""
        return not self.marks.isdisjoint(marks)

    @property
    def is_content(self) -> bool:
        return bool(self.name) or not (lx.FUNCTION_WORD in self.marks or PUNCTUATION in self.marks)


Tokens = list[Token]


def words_of(tokens: Tokens) -> list[str]:
    return [token.word for token in tokens]


def roots_of(tokens: Tokens) -> list[str]:
    return [token.root for token in tokens]


def name_at(tokens: Tokens, at: int = 0) -> Tokens:
    """The marked name that starts here, if any."""
    if at >= len(tokens) or not tokens[at].name:
        return []
    end = at + 1
    while end < len(tokens) and tokens[end].continues_name:
        end += 1
    return tokens[at:end]


def names_in(tokens: Tokens) -> list[Tokens]:
    return [name_at(tokens, at) for at, token in enumerate(tokens) if token.name and not token.continues_name]


def spaced(tokens: Tokens) -> Tokens:
    return [replace(tokens[0], spaced=True), *tokens[1:]]


def first_word(tokens: Tokens) -> str:
    return tokens[0].word if tokens else ""


def render(tokens: Tokens) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def tokenise(text: str) -> Tokens:
    tokens: Tokens = []
    for match in _TOKEN.finditer(text):
        start, typed = match.start(), match[0]
        spaced = start == 0 or text[start - 1].isspace()
        for part, word, marks, root in _read(typed) if len(typed) <= _LONGEST_WORD else [_opaque(typed)]:
            tokens.append(Token(part, word, root, marks, start, spaced))
            start, spaced = start + len(part), False
    for at, token in enumerate(tokens):
        if token.word == "'s" and at:
            _resolve_apostrophe(tokens[at - 1], token, tokens[at + 1 : at + 3])
    return tokens


def _opaque(typed: str) -> tuple[str, str, frozenset[str], str]:
    return typed, typed, frozenset(PUNCTUATION if typed[0] in _ENDS else ""), typed


@lru_cache(maxsize=4096)
def _read(typed: str) -> tuple[tuple[str, str, frozenset[str], str], ...]:
    """The text, word, marks and root of each word that is typed as one."""
    word = lx.fold(typed)
    parts = [(typed, word)]
    if spelling := _SPELLINGS.get(word):
        first, _, second = spelling.partition("|")
        cut = min(len(first), len(typed) - 1)
        parts = [(typed[:cut], first), (typed[cut:], second)] if second else [(typed, first)]
    elif clitic := next((clitic for clitic in _CLITICS if word.endswith(clitic) and word != clitic), None):
        cut = -len(clitic)
        parts = [(typed[:cut], word[:cut]), (typed[cut:], _CLITICS[clitic])]
    classified = ((text, word, *_classify(word)) for text, word in parts)
    return tuple((text, word, frozenset(marks), root) for text, word, marks, root in classified)


def _classify(word: str) -> tuple[str, str]:
    if word.startswith("[") and len(word) > 1:
        return REDACTED, word
    if word.lstrip("$£€")[:1].isdigit():
        return lx.NUMBER, word
    if not word[:1].isalpha() and word not in ("'s", "&"):
        return PUNCTUATION, word
    return lx.analyse(word)


def _resolve_apostrophe(owner: Token, token: Token, following: Tokens) -> None:
    """Tells "Ana's moved" and "Ana's a vet" from "Ana's dog"."""
    if not following:
        return
    head = following[1] if following[0].word in lx.ADVERBS and following[1:] else following[0]
    linked = following[-1].has(lx.FUNCTION_WORD)
    if head.word in ("been", "got") or (head.has(lx.PAST) and linked and head.word != "based"):
        token.word, token.root = "has", "have"
    elif owner.word in _NEVER_POSSESS or head.has(lx.FUNCTION_WORD) or (linked and not head.has(lx.NOUN)):
        token.word, token.root = "is", "be"


def sentences(tokens: Tokens) -> Iterator[Tokens]:
    start = 0
    for at, token in enumerate(tokens):
        if token.text[:1] in _ENDS and not (token.text == "." and at and _abbreviates(tokens, at)):
            if at > start:
                yield tokens[start : at + (token.text != "\n")]
            start = at + 1
    if start < len(tokens):
        yield tokens[start:]


def _abbreviates(tokens: Tokens, at: int) -> bool:
    before = tokens[at - 1]
    if at + 1 == len(tokens):
        return False
    after = tokens[at + 1]
    if len(before.text) == 1 and before.text.isupper():
        return after.text[:1].isupper() and not after.has(lx.FUNCTION_WORD)
    return before.word in _ABBREVIATIONS and (
        before.word in _TITLES or before.word in ("st", "mt", "e.g", "i.e") or not after.text[:1].isupper()
    )
