"""Finds the names in a text, and what each names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.tokens import (
    PUNCTUATION,
    REDACTED,
    Token,
    Tokens,
    is_foreign,
    roots_of,
    sentences,
    tokenise,
)
from reverie.extraction.facts import EntityType

_TITLES = lx.words("names.titles")
_PARTICLES = lx.words("names.particles")
_ORG_WORDS = lx.words("names.org_words")
_PLACE_WORDS = lx.words("names.place_words")
_PROJECT_WORDS = lx.words("names.project_words")
_KIND_WORDS = _ORG_WORDS | _PLACE_WORDS | _PROJECT_WORDS
_PEOPLE = lx.words("nouns.relatives", "nouns.one_of_many") | {"boss", "manager"}
_NEVER_NAMES = lx.words("grammar.nouns", "talk.openers", "grammar.foreign_chatter") | {"user", "assistant"}
_LEAD_WORDS = lx.words("names.before_person", "talk.personal") | _PEOPLE
_KNOWN: dict[str, EntityType] = {
    **dict.fromkeys(
        lx.words("names.products", *(f"products.{kind}" for kind in lx.VOCABULARY["products"])), "product"
    ),
    **dict.fromkeys(lx.words("names.orgs"), "org"),
    **dict.fromkeys(("uk", "usa", "nyc", "sf"), "place"),
}
_BEFORE = Phrases.of("names", "before_person before_org before_place")
_AFTER = Phrases.of("names", "after_person after_org")
_HONORIFICS = tuple(lx.words("names.honorifics"))
_INTRODUCTIONS = tuple(lx.words("names.introductions"))
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
_UNSPACED_RUN = re.compile("[\u30a1-\u30fc]+|[\u4e00-\u9fff]+|[\uac00-\ud7a3]+")
_LONGEST_NAME = 8


@dataclass(frozen=True, slots=True)
class FoundName:
    start: int
    end: int
    type: EntityType


def find_names(text: str) -> list[FoundName]:
    """In order of position. They never overlap."""
    return [name for sentence in sentences(tokenise(text)) for name in mark_names(sentence)]


def mark_names(sentence: Tokens) -> list[FoundName]:
    """Also sets `name` on the tokens, which the grammar relies on."""
    finder = _Finder(sentence)
    found: list[FoundName] = []
    at = 0
    while at < len(sentence):
        token, end = sentence[at], at + 1
        if not token.text.isascii() and _UNSPACED.search(token.text):
            found += _unspaced_names(token)
        elif span := finder.name_at(at):
            end, kind = span
            for part in sentence[at:end]:
                part.name, part.continues_name, part.root = kind, part is not token, part.word
            found.append(FoundName(token.start, sentence[end - 1].end, kind))
        at = end
    return found


def name_at(tokens: Tokens, at: int = 0) -> Tokens:
    """The marked name that starts here, if any."""
    if at >= len(tokens) or not tokens[at].name:
        return []
    end = at + 1
    while end < len(tokens) and tokens[end].continues_name:
        end += 1
    return tokens[at:end]


class _Finder:
    def __init__(self, sentence: Tokens) -> None:
        self.tokens = sentence
        self.roots = roots_of(sentence)
        self.foreign = is_foreign(sentence)
        self.shouted = len(sentence) > 3 and not any(token.text != token.text.upper() for token in sentence)

    def name_at(self, at: int) -> tuple[int, EntityType] | None:
        token = self.tokens[at]
        if token.has(REDACTED):
            return (at + 1, "person") if token.word.startswith("[name_") else None
        if token.has(PUNCTUATION + lx.NUMBER) or token.word in _NEVER_NAMES or token.word in _TITLES:
            return None
        if not self._is_capitalised(token):
            end = self._lower_case_end(at)
        else:
            end = self._run_end(at)
            if not self._is_name(at, end):
                return None
        return (end, self._type(at, end)) if end > at else None

    def _is_capitalised(self, token: Token) -> bool:
        return not self.shouted and token.text[:2] != token.text[:2].lower()

    def _word(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self.tokens) else ""

    def _continues(self, at: int) -> bool:
        if at >= len(self.tokens) or not self._is_capitalised(token := self.tokens[at]):
            return False
        if token.has(lx.FUNCTION_WORD) or token.word in lx.CALENDAR:
            return (
                token.has(lx.SURNAME) and self.tokens[at - 1].has(lx.GIVEN_NAME) and token.has(lx.GIVEN_NAME)
            )
        return not token.has(REDACTED + lx.NUMBER) and token.word not in _NEVER_NAMES

    def _run_end(self, at: int) -> int:
        end = at + 1
        while end < min(len(self.tokens), at + _LONGEST_NAME):
            word, previous = self._word(end), self._word(end - 1)
            joins = (
                (word in _PARTICLES and not self.foreign)
                or word == "&"
                or (word == "of" and previous in _ORG_WORDS)
                or (word == "." and (len(previous) == 1 or previous == "st"))
            )
            if self._continues(end):
                end += 1
            elif joins and (
                self._continues(end + 1) or (self._word(end + 1) in _PARTICLES and self._continues(end + 2))
            ):
                end += 2
            else:
                break
        return end + self._is_numbered(end)

    def _is_numbered(self, end: int) -> bool:
        """As in "Gate 14", but not "gave Ana 14 books" or "saw Ana 3 May"."""
        if not re.fullmatch(r"\d{1,4}[a-z]?", self._word(end)) or self._word(end + 1) in lx.CALENDAR:
            return False
        if self._word(end - 1) in _PLACE_WORDS:
            return True
        last = self.tokens[end - 1]
        counts = any(
            token.has(lx.PLURAL) and not token.has(lx.MOSTLY_VERB) for token in self.tokens[end + 1 : end + 2]
        )
        return not counts and (last.word in _KNOWN or not last.has(lx.ENGLISH_GIVEN_NAME + lx.BIG_PLACE))

    def _is_name(self, at: int, end: int) -> bool:
        token = self.tokens[at]
        if token.word in lx.CALENDAR or token.has(lx.FUNCTION_WORD):
            return self._is_given_name_too(at, end)
        if self.foreign:
            return token.has(lx.GIVEN_NAME + lx.BIG_PLACE) or end > at + 1 or self._is_foreign_surname(at)
        if (
            token.has(lx.NATIONALITY)
            and end == at + 1
            and not token.has(lx.ENGLISH_GIVEN_NAME + lx.BIG_PLACE)
        ):
            return self._follows_title(at)
        opens = at == 0 or (self.tokens[at - 1].has(PUNCTUATION) and self._word(at - 1) not in ",./(")
        return not (opens and token.has(lx.ORDINARY)) or self._opens_with_name(at, end)

    def _is_foreign_surname(self, at: int) -> bool:
        token = self.tokens[at]
        return at > 0 and (token.has(lx.SURNAME) or not token.word.isascii())

    def _is_given_name_too(self, at: int, end: int) -> bool:
        """Will, May and April, where they are no verb or month."""
        before = self._word(at - 1)
        if not self.tokens[at].has(lx.ENGLISH_GIVEN_NAME) or any(
            token.has(lx.NUMBER) for token in self.tokens[max(at - 1, 0) : at + 2]
        ):
            return False
        if _AFTER.match(self.roots, end)[0] or self._word(end) == "'s" or self._introduced(at):
            return before not in ("in", "last", "next", "this") and (
                at > 0 or end == 1 or self._is_finite(end)
            )
        if self._word(at) in lx.CALENDAR:
            return (
                end > at + 1
                or before == "with"
                or _BEFORE.ending_at(self.roots, at) == "before_person"
                or (at == 0 and self._word(end) == "from")
            )
        return at > 0 or self._is_finite(end)

    def _is_finite(self, at: int) -> bool:
        return any(token.has(lx.THIRD_PERSON + lx.PAST) for token in self.tokens[at : at + 1])

    def _opens_with_name(self, at: int, end: int) -> bool:
        """A capital says nothing about an ordinary word that opens a sentence."""
        token, following = self.tokens[at], self._word(end)
        if end > at + 1:
            if lx.PLACE in lx.look_up(self._text(at, end)).marks or token.word in _KIND_WORDS:
                return True
            if token.has(lx.ENGLISH_GIVEN_NAME):
                return True
            inflected = token.has(lx.THIRD_PERSON + lx.PAST + lx.GERUND + lx.MOSTLY_ADVERB)
            if token.root in _LEAD_WORDS or inflected or token.has(lx.MOSTLY_VERB):
                return False
            return self._word(end - 1) in _KIND_WORDS or self._is_finite(end) or following == "'s"
        acts = (
            self._is_finite(end)
            or following in ("'s", "and", "from", ",")
            or following in lx.AUXILIARIES | lx.ADVERBS
        )
        if token.has(lx.ENGLISH_GIVEN_NAME):
            return acts or not token.has(lx.BASE)
        if token.word in _KNOWN or (token.has(lx.BIG_PLACE) and not token.has(lx.COMMON)):
            return acts and following != ","
        if token.has(lx.PLURAL + lx.ADVERB) or token.root in _PEOPLE:
            return False
        described = _AFTER.match(self.roots, end)[0] and (self._is_finite(end) or not token.has(lx.COMMON))
        if token.has(lx.GIVEN_NAME + lx.SURNAME):
            return bool(described) or (acts and not token.has(lx.COMMON) and token.has(lx.GIVEN_NAME))
        return not token.has(lx.COMMON) and (
            following == "'s"
            or self.roots[end : end + 2] == ["be", "base"]
            or _AFTER.match(self.roots, end)[0] == "after_org"
        )

    def _follows_title(self, at: int) -> bool:
        return self._word(at - 1 - (self._word(at - 1) == ".")) in _TITLES

    def _introduced(self, at: int) -> bool:
        """After a title, "my sister", "my boss is" or "name is"."""
        noun = at - 1 - (self._word(at - 1) in ("is", ",", "called", "named"))
        if noun < 0:
            return False
        described = self.tokens[noun].has(lx.HUMAN) and not self.tokens[noun].name and noun > 0
        return (
            self._follows_title(at) or described or self.roots[noun] in _PEOPLE or self._word(noun) == "name"
        )

    def _lower_case_end(self, at: int) -> int:
        """Without a capital, a name must be a known one or stand where only a name fits."""
        token = self.tokens[at]
        if token.has(lx.FUNCTION_WORD) or token.word in lx.CALENDAR:
            return at
        if self.foreign:
            caseless = token.text == token.text.upper() and len(token.text) > 2
            return self._surname_end(at + 1) if caseless and token.has(lx.GIVEN_NAME) else at
        if token.word in _PLACE_WORDS and self._is_numbered(at + 1):
            return at + 2
        cue = _BEFORE.ending_at(self.roots, at)
        if self._word(at - 1) in ("in", "to", "from"):
            for end in range(min(at + 3, len(self.tokens)), at + 1, -1):
                if self.tokens[end - 1].is_content and lx.PLACE in lx.look_up(self._text(at, end)).marks:
                    return end
        if cue == "before_org" and not token.has(lx.COMMON + lx.ADJECTIVE + lx.PLURAL + lx.GERUND):
            return at + 1 + (self._word(at + 1) in _ORG_WORDS)
        if token.has(lx.ORDINARY):
            return self._surname_end(at + 1) if self._is_ordinary_name(at, cue) else at
        return self._surname_end(at + 1) if self._is_unusual_name(at, cue) else at

    def _is_ordinary_name(self, at: int, cue: str) -> bool:
        token, before = self.tokens[at], self._word(at - 1)
        if token.word in _KNOWN:
            return cue == "before_org" or (
                before in ("to", "from", "use", "in") and not token.has(lx.MOSTLY_VERB)
            )
        if token.has(lx.PLACE) and (
            cue == "before_place" or self.roots[max(at - 2, 0) : at] == ["move", "to"]
        ):
            return token.has(lx.BIG_PLACE) or not token.has(lx.COMMON)
        if not token.has(lx.ENGLISH_GIVEN_NAME) or before in lx.ARTICLES:
            return False
        if self.roots[max(at - 2, 0) : at] in (["name", "be"], ["call", "me"], ["report", "to"]):
            return True
        cued = self._introduced(at) or cue == "before_person" or _AFTER.match(self.roots, at + 1)[0]
        return bool(cued) and not token.has(lx.COMMON + lx.ADJECTIVE)

    def _is_unusual_name(self, at: int, cue: str) -> bool:
        token = self.tokens[at]
        if token.word in _KNOWN or cue == "before_place" or self._follows_title(at):
            return True
        if token.has(lx.NATIONALITY):
            return False
        if token.has(lx.ENGLISH_GIVEN_NAME) or (token.has(lx.BIG_PLACE) and len(token.word) > 3):
            return True
        if token.has(lx.PLACE) and self._word(at - 1) in ("in", "to", "from"):
            return True
        if token.has(lx.GIVEN_NAME):
            return len(token.word) > 3 or bool(
                cue or self._introduced(at) or _AFTER.match(self.roots, at + 1)[0]
            )
        return self.roots[max(at - 2, 0) : at] in (["name", "be"], ["report", "to"])

    def _surname_end(self, end: int) -> int:
        if end < len(self.tokens) and self.tokens[end - 1].has(lx.GIVEN_NAME):
            token = self.tokens[end]
            return end + (token.has(lx.SURNAME) and not token.has(lx.COMMON + lx.FUNCTION_WORD + lx.VERB))
        return end

    def _text(self, at: int, end: int) -> str:
        return " ".join(token.word for token in self.tokens[at:end])

    def _type(self, at: int, end: int) -> EntityType:
        first, last = self.tokens[at], self.tokens[end - 1]
        if self._follows_title(at):
            return "person"
        if end > at + 1 and (kind := _type_by_words(first, last)):
            return kind
        cue = _BEFORE.ending_at(self.roots, at)
        after = _AFTER.match(self.roots, end)[0]
        marks = lx.look_up(self._text(at, end)).marks if end > at + 1 else first.marks
        if self._word(at - 1) == "for" and first.has(lx.ENGLISH_GIVEN_NAME) and lx.PLACE not in marks:
            return "person"
        if cue in ("before_org", "before_place"):
            return cast(EntityType, cue.removeprefix("before_"))
        if self._introduced(at) and first.word not in _KNOWN:
            return "person"
        known = _KNOWN.get(self._text(at, end).replace(" ", "_")) or _KNOWN.get(first.word)
        if known and not first.has(lx.ENGLISH_GIVEN_NAME):
            return known
        personal = cue == "before_person" or after == "after_person"
        if lx.PLACE in marks and self._reads_as_place(at, marks, personal):
            return "place"
        if known and not personal and self._word(at - 1) in ("in", "to", "use", "is", "a"):
            return known
        return (
            "org"
            if after == "after_org" and not first.has(lx.GIVEN_NAME)
            else self._person_or_unknown(at, end, personal)
        )

    def _reads_as_place(self, at: int, marks: str, personal: bool) -> bool:
        before = self._word(at - 1)
        travels = (
            self.roots[at - 2] in ("move", "go", "relocate", "be", "come", "travel", "back")
            if at > 1
            else False
        )
        if before in ("in", "near") or (travels and before in ("to", "from")):
            return True
        if personal or lx.ENGLISH_GIVEN_NAME in marks:
            return False
        return (
            lx.BIG_PLACE in marks
            or lx.GIVEN_NAME not in marks
            and (lx.SURNAME not in marks or before in ("to", "from"))
        )

    def _person_or_unknown(self, at: int, end: int, personal: bool) -> EntityType:
        name, before = self.tokens[at:end], self._word(at - 1)
        first = name[0]
        if name[-1].has(lx.NUMBER) or (
            first.text.isupper() and len(first.text) > 1 and not first.has(lx.ENGLISH_GIVEN_NAME)
        ):
            return "entity"
        if first.has(lx.ENGLISH_GIVEN_NAME):
            return "person"
        if before in ("at", "from") and at > 1 and self.tokens[at - 2].name == "person":
            return "org"
        if before in ("at", "in", "the", "a", "an", "on") or self.roots[max(at - 2, 0) : at] == [
            "move",
            "to",
        ]:
            return "entity"
        if personal:
            return "person"
        unusual = [token for token in name if not token.has(lx.ORDINARY)]
        listed = any(token.has(lx.GIVEN_NAME + lx.SURNAME) for token in unusual) or first.has(lx.GIVEN_NAME)
        companion = before in ("with", "and", "by") or self._word(end) in ("and", "from")
        return (
            "person"
            if listed or len(unusual) > 1 or len(first.text) == 1 or (unusual and companion)
            else "entity"
        )


def _type_by_words(first: Token, last: Token) -> EntityType | None:
    if first.word in _PROJECT_WORDS:
        return "project"
    if last.word in _ORG_WORDS or first.word in _ORG_WORDS:
        return "org"
    if first.has(lx.ENGLISH_GIVEN_NAME) and last.has(lx.SURNAME):
        return None
    return "place" if last.word in _PLACE_WORDS or first.word in _PLACE_WORDS else None


def _unspaced_names(token: Token) -> Iterator[FoundName]:
    """Chinese, Japanese and Korean: a listed surname and given name, or a name beside an honorific."""
    text = token.text
    for run in _UNSPACED_RUN.finditer(text):
        at = run.start()
        while at < run.end():
            length = _unspaced_name_length(text, at, run)
            if length:
                yield FoundName(token.start + at, token.start + at + length, "person")
            at += length or 1


def _unspaced_name_length(text: str, at: int, run: re.Match[str]) -> int:
    left = run.end() - at
    if text.endswith(_INTRODUCTIONS, 0, at):
        return min(left, 4)
    for surname in (3, 2, 1):
        if surname <= left and lx.is_listed(text[at : at + surname], lx.SURNAME):
            for length in range(surname, min(left, surname + 3) + 1)[::-1]:
                given = text[at + surname : at + length]
                whole_word = length == left == len(text) and length > 1
                if (
                    text.startswith(_HONORIFICS, at + length)
                    or whole_word
                    or (given and lx.is_listed(given, lx.GIVEN_NAME))
                ):
                    return length
    return left if at == run.start() and left <= 8 and text.startswith(_HONORIFICS, run.end()) else 0
