"""Readings of "X is Y", and of X changing to Y."""

from dataclasses import replace

from reverie.extraction.builtin import habits, situation
from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.gist import Gist, Reading, changed, ended
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import (
    TIMES,
    after,
    before,
    figure_kind,
    is_description,
    is_figure,
    key,
    kind_of,
    noun_phrase,
    owner_and_attribute,
)
from reverie.extraction.builtin.tokens import REDACTED, Tokens, first_word, name_at, roots_of, words_of
from reverie.extraction.builtin.values import Value

_FACETS = Phrases.of("nouns", "favourite preferred main")
_CHANGE = Phrases.of("verbs", "change")
_MOVES = lx.words("verbs.move")
_SWITCHES = lx.words("verbs.switch")
_FORMER = lx.words("nouns.former")
_SINGLE = lx.words("nouns.single")
_SEVERAL = lx.words("nouns.several")
_MANY_PEOPLE = lx.words("nouns.relatives", "nouns.one_of_many") - lx.words("nouns.only_one")
_RELATIVES = lx.words("nouns.relatives")
_TITLED = lx.words("nouns.titled")
_DIRECTIONS = ("up", "down", "back", "over", "forward", "out", "here", "on")


def is_(gist: Gist, rest: Tokens) -> list[Reading]:
    subject = gist.clause.subject
    if rest and rest[0].has(lx.PAST) and _CHANGE.match(roots_of(rest))[0] and gist.holds:
        return changed(_attribute(subject, after(rest, "to"), replace(gist, aspect="start")))
    if not rest or not gist.is_state or gist.verb != "be":
        return []
    if words_of(rest[:2]) == ["something", "i"] and roots_of(rest[2:]) in (["like"], ["love"], ["enjoy"]):
        return [reading._replace(owner=[]) for reading in habits.likes(gist, subject)]
    if rest[0].word in ("called", "named") and name_at(rest, 1) and key(subject[-1:]) in _SINGLE:
        rest = rest[1:]
    if owner_and_attribute(subject) or not (gist.clause.is_about_speaker or name_at(subject[-1:])):
        readings = _attribute(subject, rest, gist)
        if readings or not _is_being(subject):
            return readings or _inverted(gist, rest)
    return _inverted(gist, rest) or _described(gist, rest)


def _is_being(subject: Tokens) -> bool:
    return (
        subject[-1].has(lx.HUMAN + lx.ANIMAL)
        or subject[-1].name == "person"
        or subject[-1].word in _RELATIVES
    )


def _inverted(gist: Gist, rest: Tokens) -> list[Reading]:
    """Reads "Rust is my main language"."""
    subject = gist.clause.subject
    if (
        gist.clause.is_about_speaker
        or owner_and_attribute(subject)
        or first_word(subject) in lx.PRONOUNS | {"this", "that"}
    ):
        return []
    return _attribute(rest, subject, gist) if owner_and_attribute(noun_phrase(rest)[0]) else []


def took_over(gist: Gist, rest: Tokens) -> list[Reading]:
    now = replace(gist, aspect="start")
    return changed(_inverted(now, rest)) if gist.is_event else []


def serves_as(gist: Gist, rest: Tokens) -> list[Reading]:
    """Reads "I use Rust as my main language"."""
    attribute = after(rest, "as")
    owned = first_word(attribute) in lx.POSSESSIVES
    return (
        _attribute(attribute, before(rest, "as"), gist)
        if (gist.is_state or gist.verb not in ("use", "have")) and owned
        else []
    )


def _described(gist: Gist, rest: Tokens) -> list[Reading]:
    what, tail = noun_phrase(rest)
    if situation.is_occupation(what):
        readings = situation.job(after(tail, "at", "for", "with"), rest, gist)
        # A nurse can be a writer too.
        return [
            r.forced("cued") if r.value.force == "sole" and not r.value.text and gist.holds else r
            for r in readings
        ]
    if (
        is_figure(rest[0])
        and rest[0].word.rstrip("0123456789") in ("", *lx.NUMBER_WORDS)
        and words_of(rest[1:]) in ([], ["years", "old"])
    ):
        return [Reading("age", Value(key(rest[:1])))]
    return situation.state(rest, gist)


def turned(gist: Gist, rest: Tokens) -> list[Reading]:
    if not (gist.is_event and rest):
        return []
    return changed(
        [Reading("age", Value(key(rest[:1])))]
        if is_figure(rest[0]) and gist.verb == "turn" and len(noun_phrase(rest)[0]) == 1
        else situation.state(rest, gist)
    )


def _attribute(phrase: Tokens, value: Tokens, gist: Gist) -> list[Reading]:
    """Reads "<phrase> is <value>"."""
    if first_word(phrase) in ("his", "her", "their", "its") and phrase is not gist.clause.subject:
        owner, nouns = gist.clause.subject, phrase[1:]
    else:
        owner, nouns = owner_and_attribute(phrase) or ([], phrase[first_word(phrase) == "the" :])
    if (
        not value
        or not nouns
        or not nouns[0].is_content
        or (nouns[0].word in _FORMER and key(nouns) != "last name")
    ):
        return []
    facets = [_FACETS.match([token.word])[0] for token in nouns]
    nouns = [
        token
        for token, facet in zip(nouns, facets, strict=True)
        if not facet and token.word not in ("new", "current", "all-time")
    ]
    if not key(nouns):
        return []
    facet = max(facets)
    readings = (
        _chosen(nouns, value, facet)
        if facet and key(nouns) not in _SINGLE - {"phone", "home"}
        else _stated(nouns, value, gist)
    )
    return [reading._replace(owner=owner) for reading in readings]


def _chosen(nouns: Tokens, value: Tokens, facet: str) -> list[Reading]:
    noun, purpose = noun_phrase(nouns)
    what, tail = (value, []) if figure_kind(value) else noun_phrase(value)
    attribute, kind = key(noun), kind_of(what)
    if attribute == "home":
        attribute = "city"
    describes = what[0].word in lx.LINKS or (is_description(what) and attribute not in ("colour", "theme"))
    measures = is_figure(what[0]) and is_description(what[-1:])
    classifies = what[0].word in ("a", "an") and not what[-1].name and attribute in _TITLED
    if describes or measures or classifies or not key(what):
        return []
    if attribute == "language" and not kind.startswith("language"):
        kind = "language code"
    if kind.partition(" ")[0] == attribute or (kind and attribute in ("phone", "tool", "provider")):
        attribute = kind
    several = noun[-1].has(lx.PLURAL) or attribute in _SEVERAL
    scope = key(
        purpose
        + (
            tail
            if (first_word(tail) in ("for", "at", "in", "on", "when") and not what[0].name)
            or first_word(tail) == "for"
            else []
        ),
        linked=True,
    )
    return [Reading(f"choice {attribute}", Value(key(what), facet, scope, "cued" if several else "sole"))]


def _stated(nouns: Tokens, value: Tokens, gist: Gist) -> list[Reading]:
    attribute = key(nouns)
    what, tail = noun_phrase(value)
    if attribute in situation.DWELLINGS | {"office", "location"} and (
        where := situation.home(value[first_word(value) == "in" :], gist)
    ):
        if attribute == "home":
            return where
        return [
            where[0]
            .forced("cued")
            ._replace(attribute="home" if attribute in situation.DWELLINGS else f"home {attribute}")
        ]
    if attribute in ("employer", "company") and name_at(value):
        return situation.job(value, [], gist)
    if attribute == "role" and (situation.is_occupation(what) or what[-1].has(lx.HUMAN)):
        return situation.job(after(tail, "at"), value, gist)
    if attribute == "manager":
        return situation.reports_to(gist, value[first_word(value) in lx.words("names.titles") :])
    if kind_of(what).partition(" ")[0] == attribute:
        return habits.choice(value, "main")
    return _plain_value(nouns, value)


def _plain_value(nouns: Tokens, value: Tokens) -> list[Reading]:
    attribute = key(nouns)
    last = noun_phrase(nouns)[0][-1]
    head = key(noun_phrase(nouns)[0]).rpartition(" ")[2]
    what = noun_phrase(value)[0]
    kind = figure_kind(value)
    remarks = not {"a", "an"}.isdisjoint(words_of(value[:2])) or (
        value[0].has(lx.PAST) and value[1:] and not kind
    )
    if head in _SINGLE - {"status"} and remarks and not (is_figure(value[0]) or value[0].name):
        return []
    if (
        last.name
        or head in _MANY_PEOPLE
        or (kind and (last.has(lx.HUMAN + lx.ANIMAL) and head not in _SINGLE))
    ):
        return []
    if (
        kind
        and value[0].is_content
        and value[0].word not in TIMES
        and value[0].has(lx.MOSTLY_ADJECTIVE)
        and not value[0].name
        and not is_figure(value[0])
    ):
        kind = f"{value[0].word} {kind}"
    if not kind:
        named = any(token.name or not token.has(lx.ORDINARY) for token in what)
        located = what[0].word in lx.PREPOSITIONS
        if not (
            named or (head in _SINGLE and not located and (head == "status" or not is_description(what)))
        ) or (named and what[-1].has(lx.NATIONALITY) and not what[-1].name):
            return []
        kind = "place" if located else "name"
    sole = head in _SINGLE or kind not in ("name", "place")
    if (
        head in _SINGLE
        and kind == "number"
        and head in ("address", "name", "username", "timezone", "postcode", "size", "version")
    ):
        kind = "name"
    stated = [token for token in value if token.word not in ("around", "about", "roughly")]
    value_of = Value(
        key(stated),
        "",
        "" if head in _SINGLE and "for" not in words_of(value) else _occasion(value, kind),
        "sole" if sole else "cued",
    )
    return [Reading(attribute if attribute == "age" else f"{attribute} {kind}", value_of)]


def _occasion(value: Tokens, kind: str) -> str:
    """A value of "at 9 on Mondays" says nothing of other days, nor "3 hours long" of the price."""
    if kind == "number":
        return key([token for token in value if token.has(lx.NOUN) and not token.has(lx.NUMBER + REDACTED)])
    weekdays = [
        token for token in value if token.has(lx.PLURAL) and token.root in lx.CALENDAR and len(value) > 2
    ]
    return key(weekdays + after(value, "for"))


def changed_to(gist: Gist, rest: Tokens) -> list[Reading]:
    """Reads "moved to Porto", "changed my email to …" or "switched from Vim to Emacs as my editor"."""
    under_way = gist.clause.tense == "ongoing" and gist.verb == "switch" and "next" not in words_of(rest)
    what = [
        token for token in before(rest, "to", "into", "from", "for", "as") if token.word not in _DIRECTIONS
    ]
    target, source = after(rest, "to", "into"), noun_phrase(after(rest, "from"))[0]
    if not (gist.is_event or (under_way and gist.holds)) or not target:
        return []
    if key(what) in ("role", "company", "house", "home", "move") and (
        gist.verb != "change" or name_at(target)
    ):
        what = []
    readings = _new_value(replace(gist, aspect="start"), what, target, source)
    if not readings:
        return []
    given_up = habits.choice(source, "use") + (situation.job(source, [], gist) if name_at(source) else [])
    return changed(readings) + ended(given_up)


def replaced(gist: Gist, rest: Tokens) -> list[Reading]:
    old, new = before(rest, "with", "for", "in"), after(rest, "with", "for", "of")
    if not (gist.is_event and name_at(old) and name_at(new)):
        return []
    return changed(habits.choice(new, "switch")) + ended(habits.choice(old, "use"))


def _new_value(gist: Gist, what: Tokens, target: Tokens, source: Tokens) -> list[Reading]:
    subject, role = gist.clause.subject, after(target, "as")
    if what:
        return _attribute(what, target, gist) if gist.verb not in _MOVES or figure_kind(target) else []
    if first_word(role) in lx.POSSESSIVES or "'s" in words_of(role):
        return _attribute(role, noun_phrase(target)[0], gist)
    acts = (
        gist.clause.is_about_speaker
        or bool(subject[-1].name)
        or _is_being(subject)
        or key(subject) in ("team", "company")
    )
    if not acts:
        return _attribute(subject, target, gist)
    if gist.verb == "go" and "over" not in words_of(gist.tokens[:2]):
        return []
    return _destination(replace(gist, cues=gist.cues | {"work"}) if role else gist, target, source)


def _destination(gist: Gist, target: Tokens, source: Tokens) -> list[Reading]:
    """One can move to a town, a firm, a team or a tool."""
    new, tail = noun_phrase(target)
    kind = new[0].name
    moves = gist.verb in _MOVES or gist.verb == "make"
    if readings := situation.team(target) or situation.state(target, gist):
        return readings
    if gist.verb == "transfer" and new[-1].word in situation.SCHOOLS:
        return [Reading("school", Value(key(new)))]
    if not kind_of(new):
        if kind and kind not in ("place", "product") and (gist.about_work or (kind == "org" and moves)):
            return situation.job(target, after(tail, "as"), gist)
        if moves and (readings := _new_home(gist, target, source)):
            return readings
    if gist.verb in _SWITCHES and (kind_of(new) or source or not moves or kind == "product"):
        return habits.choice(before(target, "from"), "switch")
    return []


def _new_home(gist: Gist, target: Tokens, source: Tokens) -> list[Reading]:
    readings = situation.home(target, gist)
    is_place = any(
        token.name == "place" for token in noun_phrase(target)[0] + after(target, "in", "near")[:1] + source
    )
    if gist.verb in ("relocate", "emigrate") or (is_place and gist.verb != "transfer"):
        return readings
    return [] if source else [reading.forced("weak") for reading in readings]
