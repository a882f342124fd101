"""Finds the names in a text."""

import re
from dataclasses import dataclass
from itertools import chain

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin import unspaced
from reverie.extraction.builtin.foreign import is_foreign
from reverie.extraction.builtin.name_types import (
    KIND_WORDS,
    KNOWN,
    ORG_WORDS,
    PLACE_WORDS,
    TITLES,
    Surroundings,
)
from reverie.extraction.builtin.tokens import (
    PUNCTUATION,
    REDACTED,
    Token,
    Tokens,
    sentences,
    tokenise,
)
from reverie.extraction.facts import EntityType

_PARTICLES = lx.words("names.particles")
_NEVER_NAMES = lx.words("grammar.nouns", "talk.openers", "grammar.foreign_chatter") | TITLES | {"user"}
_LEAD_WORDS = lx.words("names.before_person", "talk.personal", "nouns.relatives", "nouns.one_of_many")
_AFTER_SUBJECT = lx.AUXILIARIES | lx.ADVERBS | {"'s", "and", "from", ","}
_INFLECTED = lx.THIRD_PERSON + lx.PAST + lx.GERUND
_LABEL = re.compile(r"\d{1,4}[a-z]?")
_LONGEST_NAME = 8


@dataclass(frozen=True, slots=True)
class FoundName:
    start: int
    end: int
    type: EntityType


def find_names(text: str) -> list[FoundName]:
    """In order, never overlapping. For redaction, so a name that could well be a person's is typed as one."""
    found = (mark_names(each, is_foreign(each), favour_people=True) for each in sentences(tokenise(text)))
    return list(chain.from_iterable(found))


def mark_names(sentence: Tokens, foreign: bool, *, favour_people: bool = False) -> list[FoundName]:
    """Also sets `name` on the tokens, which the grammar relies on."""
    finder = _Finder(sentence, foreign)
    found: list[FoundName] = []
    at = 0
    while at < len(sentence):
        token, end = sentence[at], at
        if unspaced.is_unspaced(token.text) and (foreign or len(token.text) > _LONGEST_NAME):
            spans = unspaced.people(token.text)
            found += (FoundName(token.start + first, token.start + last, "person") for first, last in spans)
        elif (end := finder.name_end(at)) > at:
            kind = finder.type_of(at, end)
            if favour_people and kind != "org" and finder.could_be_person(at, end, kind):
                kind = "person"
            for part in sentence[at:end]:
                part.name, part.continues_name, part.root = kind, part is not token, part.word
            found.append(FoundName(token.start, sentence[end - 1].end, kind))
        at = max(end, at + 1)
    return found


class _Finder(Surroundings):
    def __init__(self, sentence: Tokens, foreign: bool) -> None:
        super().__init__(sentence)
        self.foreign = foreign
        self.shouted = len(sentence) > 3 and all(token.text == token.text.upper() for token in sentence)

    def name_end(self, at: int) -> int:
        """Where the name that starts here ends, which is `at` if there is none."""
        token = self.tokens[at]
        if token.has(REDACTED):
            return at + token.word.startswith("[name_")
        if token.has(PUNCTUATION + lx.NUMBER) or token.word in _NEVER_NAMES:
            return at
        if not self._is_capitalised(token):
            return (
                at if token.has(lx.FUNCTION_WORD) or token.root in lx.CALENDAR else self._lower_case_end(at)
            )
        end = self._run_end(at)
        return end if self._is_name(at, end) else at

    def _is_capitalised(self, token: Token) -> bool:
        """Amid English, a word in a script without capitals counts too."""
        opening = token.text[3:5] if token.word.startswith(("al-", "el-")) else token.text[:2]
        if opening == opening.lower():
            return not self.foreign and opening[:1].isalpha() and opening == opening.upper()
        return not self.shouted

    def _continues(self, at: int) -> bool:
        if at >= len(self.tokens) or not self._is_capitalised(token := self.tokens[at]):
            return False
        if self.word(at + 1) == "." and len(token.text) == 1 and token.word != "i":
            return True
        if token.has(lx.FUNCTION_WORD) or token.root in lx.CALENDAR:
            listed = token.has(lx.ENGLISH_GIVEN_NAME) or (
                token.has(lx.GIVEN_NAME) and token.root not in lx.CALENDAR
            )
            return listed and self.has(at - 1, lx.GIVEN_NAME + lx.SURNAME)
        return not token.has(REDACTED + lx.NUMBER) and token.word not in _NEVER_NAMES

    def _run_end(self, at: int) -> int:
        end = at + 1
        while end < at + _LONGEST_NAME:
            following = end + self._joiner_length(end)
            if not self._continues(following):
                break
            end = following + 1
        return end + self._is_labelled(end)

    def _joiner_length(self, at: int) -> int:
        """Of "van der", or the "of" in "Bank of Ireland"."""
        word, previous = self.word(at), self.word(at - 1)
        if word in _PARTICLES and not self.foreign and not self._continues(at):
            return 1 + (self.word(at + 1) in _PARTICLES and not self._continues(at + 1))
        return (
            word == "&"
            or (word == "of" and previous in ORG_WORDS)
            or (word == "." and (len(previous) == 1 or previous == "st"))
        )

    def _is_labelled(self, end: int) -> bool:
        """As in "Gate 14", but not "gave Ana 14 books" or "saw Ana 3 May"."""
        if not _LABEL.fullmatch(self.word(end)) or self.word(end + 1) in lx.CALENDAR:
            return False
        if self.word(end - 1) in PLACE_WORDS:
            return True
        counts = self.has(end + 1, lx.PLURAL) and not self.has(end + 1, lx.MOSTLY_VERB)
        return not counts and not self.has(end - 1, lx.ENGLISH_GIVEN_NAME + lx.BIG_PLACE)

    def _is_name(self, at: int, end: int) -> bool:
        token = self.tokens[at]
        if len(token.text) == 1 and end > at + 2 and self.word(at + 1) == ".":
            return True
        if token.root in lx.CALENDAR or token.has(lx.FUNCTION_WORD):
            return token.has(lx.ENGLISH_GIVEN_NAME) and self._is_given_name_too(at, end)
        if self.foreign:
            inner = at > 0 and (token.has(lx.SURNAME) or not token.word.isascii())
            return inner or token.has(lx.GIVEN_NAME + lx.BIG_PLACE) or (end > at + 1 and at > 0)
        if (
            token.has(lx.NATIONALITY)
            and end == at + 1
            and not token.has(lx.ENGLISH_GIVEN_NAME + lx.BIG_PLACE)
        ):
            return self.follows_title(at) or self.cue_after(end) == "after_person"
        opens = at == 0 or (self.has(at - 1, PUNCTUATION) and self.word(at - 1) not in ",./(&")
        if not (opens and token.has(lx.ORDINARY)):
            return True
        # A capital says nothing about an ordinary word that opens a sentence.
        return self._opens_with_long_name(at, end) if end > at + 1 else self._opens_with_name(at)

    def _is_given_name_too(self, at: int, end: int) -> bool:
        """Will, May and April, where they are no verb or month."""
        before = self.word(at - 1)
        if (
            before in ("in", "last", "next", "this", "since", "until")
            or self.has(at - 1, lx.NUMBER)
            or self.has(at + 1, lx.NUMBER)
        ):
            return False
        if at == 0:
            return self._is_finite(end) or self.word(end) in ("'s", "from", "and")
        cued = self.cue_before(at) == "before_person" or self.is_introduced(at) or before == "with"
        return cued or end > at + 1 or self.word(at) not in lx.CALENDAR or bool(self.cue_after(end))

    def _is_finite(self, at: int) -> bool:
        return self.has(at, lx.THIRD_PERSON + lx.PAST)

    def _opens_with_long_name(self, at: int, end: int) -> bool:
        token = self.tokens[at]
        if (
            token.has(lx.ENGLISH_GIVEN_NAME)
            or token.word in KIND_WORDS
            or lx.is_listed(self.text(at, end), lx.PLACE)
        ):
            return True
        if token.root in _LEAD_WORDS or token.has(_INFLECTED + lx.MOSTLY_ADVERB + lx.MOSTLY_VERB):
            return False
        return (
            self.word(end - 1) in KIND_WORDS
            or self._is_finite(end)
            or self.word(end) == "'s"
            or token.has(lx.GIVEN_NAME)
        )

    def _opens_with_name(self, at: int) -> bool:
        token, following = self.tokens[at], self.word(at + 1)
        acts = self._is_finite(at + 1) or following in _AFTER_SUBJECT
        if token.has(lx.ENGLISH_GIVEN_NAME):
            return acts or not token.has(lx.BASE)
        if token.word in KNOWN or (token.has(lx.BIG_PLACE) and not token.has(lx.COMMON)):
            return acts and following != ","
        if token.has(lx.PLURAL + lx.ADVERB + lx.GERUND) or token.root in _LEAD_WORDS:
            return False
        cue, rare = self.cue_after(at + 1), not token.has(lx.COMMON)
        if token.has(lx.GIVEN_NAME + lx.SURNAME):
            return bool(cue and (rare or self._is_finite(at + 1))) or (
                acts and rare and token.has(lx.GIVEN_NAME)
            )
        personal = cue == "after_person" and (following == "is" or self.has(at + 1, lx.PAST))
        return rare and (following == "'s" or cue == "after_org" or personal)

    def _lower_case_end(self, at: int) -> int:
        """Without a capital, a name must be a known one or stand where only a name fits."""
        token = self.tokens[at]
        if self.foreign:
            caseless = token.text == token.text.upper() and len(token.text) > 2
            return self._surname_end(at + 1) if caseless and token.has(lx.GIVEN_NAME) else at
        if (
            token.word in PLACE_WORDS
            and self._is_labelled(at + 1)
            and self.word(at + 2) not in ("am", "pm", "times", "days")
        ):
            return at + 2
        if self.word(at - 1) in ("in", "to", "from"):
            for end in range(min(at + 3, len(self.tokens)), at + 1, -1):
                if self.tokens[end - 1].is_content and lx.is_listed(self.text(at, end), lx.PLACE):
                    return end
        cue = self.cue_before(at)
        if cue == "before_org" and not token.has(lx.COMMON + lx.ADJECTIVE + lx.PLURAL + lx.GERUND):
            return at + 1 + (self.word(at + 1) in ORG_WORDS)
        is_name = (
            self._is_ordinary_name(at, cue) if token.has(lx.ORDINARY) else self._is_unusual_name(at, cue)
        )
        return self._surname_end(at + 1) if is_name else at

    def _is_ordinary_name(self, at: int, cue: str) -> bool:
        token, before = self.tokens[at], self.word(at - 1)
        if token.word in KNOWN:
            used = before in ("to", "from", "use", "in", "is", "prefer") and (
                token.word == "rust" or not token.has(lx.MOSTLY_VERB)
            )
            return cue == "before_org" or used
        if token.has(lx.PLACE) and cue in ("before_place", "before_destination"):
            return token.has(lx.BIG_PLACE) or not token.has(lx.COMMON)
        if not token.has(lx.ENGLISH_GIVEN_NAME) or before in lx.ARTICLES:
            return False
        cued = self.is_introduced(at) or cue == "before_person" or self.cue_after(at + 1)
        return cue == "before_name" or (bool(cued) and not token.has(lx.COMMON + lx.ADJECTIVE))

    def _is_unusual_name(self, at: int, cue: str) -> bool:
        token = self.tokens[at]
        if token.word in KNOWN or cue in ("before_place", "before_name") or self.follows_title(at):
            return True
        if token.has(lx.NATIONALITY):
            return False
        if token.has(lx.ENGLISH_GIVEN_NAME) or (
            token.has(lx.BIG_PLACE + lx.GIVEN_NAME) and len(token.word) > 3
        ):
            return True
        if token.has(lx.PLACE) and self.word(at - 1) in ("in", "to", "from"):
            return True
        return token.has(lx.GIVEN_NAME) and bool(cue or self.is_introduced(at) or self.cue_after(at + 1))

    def _surname_end(self, end: int) -> int:
        plain = self.has(end, lx.COMMON + lx.FUNCTION_WORD + lx.VERB) or self.word(end) in _NEVER_NAMES
        return end + (self.has(end - 1, lx.GIVEN_NAME) and self.has(end, lx.SURNAME) and not plain)
