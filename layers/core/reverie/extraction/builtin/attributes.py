"""Canonical subjects, attributes and values, so that paraphrases meet in one slot."""

from typing import NamedTuple

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.names import name_at
from reverie.extraction.builtin.phrases import after, figure_kind, key, limit, noun_phrase
from reverie.extraction.builtin.tokens import REDACTED, Tokens, words_of
from reverie.extraction.builtin.values import Force, Value

SPEAKER = "i"

_FACETS = Phrases.of("nouns", "favourite preferred main")
_FORMER = lx.words("nouns.former")
_SINGLE = lx.words("nouns.single")
_ONLY_ONE = lx.words("nouns.only_one")
_ONE_OF_MANY = lx.words("nouns.one_of_many")
_RELATIVES = lx.words("nouns.relatives")
_OCCUPATIONS = lx.words("nouns.occupations")
_ORG_WORDS = lx.words("names.org_words")
_KINDS = {
    entry.replace("_", " "): kind
    for table in ("products", "alternatives")
    for kind, entries in lx.VOCABULARY[table].items()
    for entry in entries.split()
}
_LEGAL_FORMS = ("corp", "corporation", "inc", "ltd", "llc", "plc", "gmbh", "co")


class Reading(NamedTuple):
    attribute: str
    value: Value
    holds: bool | None = None
    """None follows the clause's own negation."""
    changes: bool = False
    owner: Tokens | None = None
    """None is the clause's subject."""


def subject_key(subject: Tokens) -> tuple[str, bool]:
    """The key, or "" if there can be none, and whether it could mean more than one person."""
    words = [word for word in words_of(subject) if word not in ("the", ",")]
    if words in ([], ["i"], ["we"], ["user"], ["my"], ["our"]):
        return SPEAKER, False
    if "and" in words:
        return (SPEAKER if {"i", "me"} & set(words) else ""), False
    named = [token for token in subject if token.name]
    if named and "'s" not in words and [token for token in subject if token.is_content][-1].name:
        first_name_only = len(named) == 1 and named[0].name != "org"
        return key([token for token in named if token.word not in _LEGAL_FORMS]) + _origin(
            subject
        ), first_name_only
    noun = key([token for token in subject if token.word != "user"])
    if not noun or words[0] in lx.PRONOUNS | lx.DETERMINERS | {"your", "his", "her", "their", "its"}:
        return "", False
    head = noun.rpartition(" ")[2]
    if noun in _ONE_OF_MANY:
        return "", False
    return noun, head not in _ONLY_ONE and subject[-1].has(lx.HUMAN + lx.ANIMAL)


def _origin(subject: Tokens) -> str:
    return " from" if "from" in words_of(subject) else ""


def owner_and_attribute(phrase: Tokens, *, possessed: bool = False) -> tuple[Tokens, Tokens] | None:
    """Parts "Ana's manager", "my budget" or, unless `possessed`, "the deadline"."""
    words = words_of(phrase)
    if "'s" in words:
        cut = len(words) - words[::-1].index("'s")
        return phrase[: cut - 1], phrase[cut:]
    if words[:1] in (["my"], ["our"]):
        return [], phrase[1:]
    if (
        possessed
        or not phrase
        or phrase[-1].name
        and not after(phrase, "for", "of")
        or words[0] in lx.PRONOUNS | lx.POSSESSIVES | lx.DETERMINERS - {"the"}
    ):
        return None
    return [], phrase


def attribute_reading(phrase: Tokens, value: Tokens, owner: Tokens | None = None) -> list[Reading]:
    """Reads "<phrase> is <value>". `owner` stands for "his", "her" or "their"."""
    if owner and words_of(phrase[:1]) in (["his"], ["her"], ["their"], ["its"]):
        parts: tuple[Tokens, Tokens] | None = owner, phrase[1:]
    else:
        parts = owner_and_attribute(phrase)
    if (
        not parts
        or not value
        or not _FORMER.isdisjoint(words_of(parts[1][:1]))
        and words_of(parts[1][1:2]) != ["name"]
    ):
        return []
    whose, attribute = parts
    facet = next((found for token in attribute if (found := _FACETS.match([token.word])[0])), "")
    nouns = [
        token
        for token in attribute
        if not _FACETS.match([token.word])[0] and token.word not in ("new", "current", "all-time")
    ]
    readings = _chosen(nouns, value, facet) if facet else _stated(nouns, value)
    return [reading._replace(owner=whose) for reading in readings]


def _chosen(nouns: Tokens, value: Tokens, facet: str) -> list[Reading]:
    noun, purpose = noun_phrase(nouns)
    what, tail = (value, []) if figure_kind(value) else noun_phrase(value)
    attribute = key(noun)
    if not attribute or not key(what):
        return []
    if attribute in _SINGLE - {"phone"}:
        return _stated(nouns, value)
    kind = kind_of(what)
    if attribute == "language" and not kind.startswith("language"):
        kind = "language code"
    if kind.split(" ")[0] == attribute or (kind and attribute in ("phone", "tool", "provider")):
        attribute = kind
    several = noun[-1].has(lx.PLURAL) or (
        facet == "main"
        and not kind
        and not what[0].name
        and noun[-1].root in ("goal", "concern", "problem", "interest", "hobby", "issue")
    )
    scope = key(
        purpose + (tail if words_of(tail[:1]) in (["for"], ["at"], ["in"], ["on"], ["when"]) and kind else [])
    )
    return [Reading(f"choice {attribute}", Value(key(what), facet, scope, "cued" if several else "sole"))]


def _stated(nouns: Tokens, value: Tokens) -> list[Reading]:
    attribute = key(nouns)
    what, tail = noun_phrase(value)
    if attribute in ("home", "office", "location"):
        reading = place(value[1:] if value[0].word == "in" else value, named_only=True)
        if reading and (attribute != "office" or True):
            return [
                reading._replace(
                    attribute="home" if attribute != "office" else "office",
                    value=reading.value._replace(force="cued" if attribute != "home" else "sole"),
                )
            ]
    if attribute == "employer" and name_at(value):
        return job(value, [])
    if attribute == "role" and any(token.root in _OCCUPATIONS for token in what):
        return job(after(tail, "at"), value)
    if attribute == "manager":
        return (
            [Reading("manager", Value(key(what)))]
            if name_at(value) or value[0].word in lx.words("names.titles")
            else []
        )
    if not attribute or not key(value):
        return []
    head = key(noun_phrase(nouns)[0]).rpartition(" ")[2]
    kind = figure_kind(value)
    if head == "age" and kind:
        return [Reading(attribute, Value(key(value[:1])))]
    person = nouns[-1].has(lx.HUMAN + lx.ANIMAL) or head in _RELATIVES
    if not kind and (kind_of(what).split(" ")[0] == attribute):
        return choice(value, "main")
    if not kind:
        is_name = any(token.name for token in what) or not what[-1].has(lx.ORDINARY)
        identifies = value[0].word not in lx.PREPOSITIONS and (
            is_name or (head in _SINGLE and not what[-1].has(lx.ADJECTIVE + lx.PAST + lx.GERUND))
        )
        if (
            not identifies
            and head not in ("status", "colour", "theme", "pronoun")
            or head in _RELATIVES - _ONLY_ONE | _ONE_OF_MANY
        ):
            return []
        kind = "name"
    sole = head in _SINGLE or (kind != "name" and not person)
    if head in ("address", "name", "username", "timezone", "postcode", "size", "version"):
        kind = "name"
    force: Force = "sole" if sole else "cued"
    units = (
        key([token for token in value if token.has(lx.NOUN) and not token.has(lx.NUMBER + REDACTED)])
        if kind == "number" and head not in _SINGLE
        else ""
    )
    stated = [token for token in value if token.word not in ("around", "about", "roughly")]
    return [
        Reading(f"{attribute} {kind}", Value(key(stated), scope=units or _occasion(value, kind), force=force))
    ]


def _occasion(value: Tokens, kind: str) -> str:
    """ "Standup is at 9 on Mondays" says nothing of other days."""
    return (
        key(
            [token for token in value if token.has(lx.PLURAL) and token.root in lx.CALENDAR]
            + after(value, "for")
        )
        if kind != "name"
        else ""
    )


def kind_of(what: Tokens) -> str:
    """The set of alternatives that a thing belongs to."""
    words = key(what).split()
    if found := _KINDS.get(" ".join(words)):
        return found
    return next(
        (
            _KINDS[token.word]
            for token in what
            if token.name and not token.continues_name and token.word in _KINDS
        ),
        "",
    )


def choice(tokens: Tokens, facet: str) -> list[Reading]:
    """Using or preferring a thing, in the slot of its alternatives if they are known."""
    what, tail = noun_phrase(tokens)
    text = key(what)
    if not text:
        return []
    if words_of(tail[:1]) in (["of"], ["because"], ["since"], [","], ["last"], ["yesterday"]) or figure_kind(
        tail
    ):
        tail = []
    scope = key([token for token in tail if token.word != "year"])
    force: Force = "cued" if facet == "use" else "sole"
    if kind := kind_of(what):
        return [Reading(f"choice {kind}", Value(text, facet, scope, force))]
    modifier, _, head = text.rpartition(" ")
    if modifier and facet == "preferred" and not what[-1].name:
        opposed = modifier in lx.words("nouns.opposites")
        return [Reading(f"choice {head}", Value(text, facet, scope, "cued" if not opposed else "sole"))]
    return [Reading(f"choice {text}", Value(text, facet, scope, "cued"))]


def place(tokens: Tokens, lasting: bool = False, named_only: bool = False) -> Reading | None:
    while (
        tokens
        and not tokens[0].name
        and tokens[0].word
        in (
            "the",
            "central",
            "north",
            "south",
            "east",
            "west",
            "downtown",
            "rural",
            "sunny",
            "northern",
            "southern",
        )
    ):
        tokens = tokens[1:]
    name = name_at(tokens) or [token for token in tokens[:1] if not token.has(lx.ORDINARY) and not named_only]
    tail = tokens[len(name) :]
    if not name or words_of(tail[:1]) == ["'s"] or name[0].name == "product":
        return None
    scope = (
        ""
        if lasting
        and not {"summer", "winter", "until", "weekend"} & set(words_of(tail))
        and not (words_of(tail[:1]) == ["for"] and False)
        else limit(tail)
    )
    return Reading("home", Value(key(name), scope=scope))


def job(employer: Tokens, role: Tokens, lasting: bool = False) -> list[Reading]:
    name = name_at(employer[1:] if words_of(employer[:1]) == ["the"] else employer)
    firm, tail = noun_phrase(employer)
    title, role_tail = noun_phrase(role)
    if (
        name
        and name[0].name not in ("person", "place")
        or name
        and words_of(employer[len(name) : len(name) + 1]) == ["'s"]
    ):
        text = key([token for token in name if token.word not in _LEGAL_FORMS])
    elif firm and firm[0].word in ("a", "an") and not figure_kind(firm):
        text = f"a {key(firm)}"
    else:
        text = ""
    if not text and not key(title):
        return []
    scope = "" if lasting else limit(tail) or limit(role_tail)
    return [Reading("job", Value(text, key(title), scope))]
