"""Tells what a name names, from its words and those around it."""

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.tokens import REDACTED, Token, Tokens, roots_of
from reverie.extraction.facts import EntityType

TITLES = lx.words("names.titles")
ORG_WORDS = lx.words("names.org_words")
PLACE_WORDS = lx.words("names.place_words")
_PROJECT_WORDS = lx.words("names.project_words")
KIND_WORDS = ORG_WORDS | PLACE_WORDS | _PROJECT_WORDS

_PRODUCTS = lx.words("names.products", *(f"products.{kind}" for kind in lx.VOCABULARY["products"]))
KNOWN: dict[str, EntityType] = {
    **dict.fromkeys(_PRODUCTS, "product"),
    **dict.fromkeys(lx.words("names.orgs"), "org"),
    **dict.fromkeys(lx.words("names.places"), "place"),
}

_PEOPLE = lx.words("nouns.relatives", "nouns.one_of_many") | {"boss", "manager", "name"}
_BEFORE_THINGS = ("at", "in", "the", "a", "an", "on", "near", "via")
_BEFORE = Phrases.of(
    "names", "before_person before_name before_org before_place before_destination before_thing"
)
_AFTER = Phrases.of("names", "after_person after_org")


class Surroundings:
    """A sentence, readable at any position, even past its ends."""

    def __init__(self, sentence: Tokens) -> None:
        self.tokens = sentence
        self._roots = roots_of(sentence)

    def word(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self.tokens) else ""

    def has(self, at: int, marks: str) -> bool:
        return 0 <= at < len(self.tokens) and self.tokens[at].has(marks)

    def text(self, at: int, end: int) -> str:
        return " ".join(token.word for token in self.tokens[at:end] if token.word != ".")

    def cue_before(self, at: int) -> str:
        return _BEFORE.ending_at(self._roots, at)

    def cue_after(self, end: int) -> str:
        if self.word(end) == "is" and self.word(end + 1) in ("my", "our"):
            roles = (
                at
                for at in range(end + 2, end + 5)
                if self.has(at, lx.HUMAN + lx.ANIMAL) or self.word(at) in _PEOPLE
            )
            return "after_person" if any(not self._is_tool(end - 1, role) for role in roles) else ""
        return _AFTER.match(self._roots, end + (self.word(end) in ("just", "now", "also")))[0]

    def _is_tool(self, name: int, role: int) -> bool:
        """A "password manager" with a coined name is no colleague."""
        compound = self.has(role - 1, lx.NOUN) and not self.has(role - 1, lx.FUNCTION_WORD + lx.ADJECTIVE)
        return compound and _is_coined(self.tokens[name])

    def _listed_after(self, at: int) -> EntityType | None:
        """The type of the name before this one in "Rachel and Anil"."""
        previous = at - 2 - (self.word(at - 2) == ",")
        listed = self.word(at - 1) in ("and", "or") or (
            self.word(at - 1) == "," and self.word(at + 1) in ("and", "or", ",")
        )
        return self.tokens[previous].name if listed and previous >= 0 else None

    def follows_title(self, at: int) -> bool:
        return self.word(at - 1 - (self.word(at - 1) == ".")) in TITLES

    def is_introduced(self, at: int) -> bool:
        """After a title, "my sister", "our dentist is" or "name is"."""
        noun = at - 1 - (self.word(at - 1) in ("is", ",", "called", "named", ":"))
        described = noun > 0 and self.has(noun, lx.HUMAN) and not self.tokens[noun].name
        introduces = described or (noun >= 0 and self._roots[noun] in _PEOPLE)
        return self.follows_title(at) or (
            introduces and not (self._roots[noun] != "name" and self._is_tool(at, noun))
        )

    def type_of(self, at: int, end: int) -> EntityType:
        first, last = self.tokens[at], self.tokens[end - 1]
        cue = self.cue_before(at)
        if first.has(REDACTED) or self.follows_title(at):
            return "person"
        if end > at + 1 and (kind := _type_by_words(first, last)):
            return kind
        marks = frozenset(lx.look_up(self.text(at, end)).marks) if end > at + 1 else first.marks
        if cue == "before_org":
            employs = (
                self.word(at - 1) in ("for", "by")
                and first.has(lx.ENGLISH_GIVEN_NAME)
                and first.word not in KNOWN
            )
            return "person" if employs else "org"
        if cue == "before_place" and (lx.PLACE in marks or first.word not in _PRODUCTS):
            return "place"
        personal = cue in ("before_person", "before_name") or self.cue_after(end) == "after_person"
        if known := self._known_type(at, end, personal):
            return known
        if lx.PLACE in marks and self._reads_as_place(at, marks, personal or self.is_introduced(at)):
            return "place"
        return self._person_or_other(at, end, personal)

    def could_be_person(self, at: int, end: int, kind: EntityType) -> bool:
        first, last = self.tokens[at], self.tokens[end - 1]
        if self.word(at - 1) in _BEFORE_THINGS or self.cue_before(at) in (
            "before_destination",
            "before_thing",
        ):
            return False
        if last.has(lx.NUMBER) or last.word in KIND_WORDS or (first.text.isupper() and len(first.text) > 1):
            return False
        if kind != "entity":
            return first.has(lx.ENGLISH_GIVEN_NAME) or (
                kind == "place"
                and end == at + 1
                and not first.has(lx.BIG_PLACE)
                and first.has(lx.GIVEN_NAME + lx.SURNAME)
            )
        unusual = not last.has(lx.ORDINARY) or last.marks == {lx.NOUN}
        return (unusual and not _is_coined(last)) or "-" in last.word or last.has(lx.GIVEN_NAME + lx.SURNAME)

    def _known_type(self, at: int, end: int, personal: bool) -> EntityType | None:
        known = KNOWN.get(self.text(at, end).replace(" ", "_")) or KNOWN.get(self.word(at))
        if known == "org" and end > at + 1:
            return "entity"
        if not self.has(at, lx.ENGLISH_GIVEN_NAME):
            named = self.cue_before(at) == "before_name" or (personal and self.has(at, lx.GIVEN_NAME))
            return None if named else known
        # Ruby and Julia are languages only where a language is expected.
        used = (
            self.word(at - 1) in ("in", "use", "uses", "a")
            or "language" in self._roots[max(at - 4, 0) : end + 5]
        )
        return (
            known if used or (self._roots[max(at - 2, 0) : at] == ["switch", "to"] and not personal) else None
        )

    def _reads_as_place(self, at: int, marks: frozenset[str], personal: bool) -> bool:
        before = self.word(at - 1)
        onward = before in ("to", "and") and at > 1 and self.tokens[at - 2].name == "place"
        if (
            before in ("in", "near")
            or self.cue_before(at) == "before_destination"
            or (onward and not personal)
        ):
            return True
        if personal or (
            lx.ENGLISH_GIVEN_NAME in marks
            and not (before == "," and at > 1 and self.tokens[at - 2].name == "place")
        ):
            return False
        return lx.BIG_PLACE in marks or (
            lx.GIVEN_NAME not in marks and (lx.SURNAME not in marks or before in ("to", "from"))
        )

    def _person_or_other(self, at: int, end: int, personal: bool) -> EntityType:
        name, before = self.tokens[at:end], self.word(at - 1)
        first = name[0]
        if name[-1].has(lx.NUMBER):
            return "entity"
        acronym = first.text.isupper() and len(first.text) > 1
        if first.has(lx.ENGLISH_GIVEN_NAME) or (self.is_introduced(at) and not (acronym and before == "is")):
            return "person"
        employs = before in ("at", "from", "(") and at > 1 and self.tokens[at - 2].name == "person"
        if employs or (self.cue_after(end) == "after_org" and not first.has(lx.GIVEN_NAME)):
            return "org"
        if acronym or before in _BEFORE_THINGS or self.cue_before(at) == "before_destination":
            return "entity"
        sibling = self._listed_after(at)
        if sibling == "person" and not first.has(lx.COMMON):
            return "person"
        unusual = [token for token in name if not token.has(lx.ORDINARY) and not _is_coined(token)]
        listed = first.has(lx.GIVEN_NAME) or any(token.has(lx.GIVEN_NAME + lx.SURNAME) for token in unusual)
        companion = (
            before in ("with", "by")
            or (before == "and" and not sibling)
            or self.word(end) == "from"
            or (self.word(end) == "and" and (at == 0 or self.has(end + 1, lx.GIVEN_NAME)))
        ) and self.cue_before(at) != "before_thing"
        initial = len(first.text) == 1 and len(name) > 1
        return (
            "person"
            if personal or listed or initial or len(unusual) > 1 or (unusual and companion)
            else "entity"
        )


def _is_coined(token: Token) -> bool:
    """Two English words run together, as in Timestamp or Bitwarden, name a thing unless a list says not."""
    word = token.word
    if not 6 < len(word) < 20 or token.has(lx.GIVEN_NAME + lx.SURNAME):
        return False
    halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 3))
    return any(lx.is_listed(first, lx.COMMON) and lx.is_listed(second, lx.NOUN) for first, second in halves)


def _type_by_words(first: Token, last: Token) -> EntityType | None:
    if first.word in _PROJECT_WORDS:
        return "project"
    if last.word in ORG_WORDS or first.word in ORG_WORDS:
        return "org"
    if first.has(lx.GIVEN_NAME) and last.has(lx.SURNAME) and last.word not in ("street", "road"):
        return None
    return (
        "place"
        if last.word in PLACE_WORDS or (first.word in PLACE_WORDS and not last.has(lx.SURNAME))
        else None
    )
