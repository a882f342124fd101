"""Reads the attribute and value that a clause states."""

from collections.abc import Callable
from typing import NamedTuple

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.attributes import (
    Reading,
    attribute_reading,
    choice,
    job,
    kind_of,
    owner_and_attribute,
    place,
    subject_key,
)
from reverie.extraction.builtin.clauses import Clause
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.names import name_at
from reverie.extraction.builtin.phrases import (
    Gist,
    after,
    figure_kind,
    gist_of,
    is_figure,
    key,
    limit,
    noun_phrase,
)
from reverie.extraction.builtin.tokens import Tokens, roots_of, words_of
from reverie.extraction.builtin.values import Value
from reverie.extraction.facts import Claim

_DWELLINGS = lx.words("nouns.dwellings")
_WORK = lx.words("nouns.work")
_OCCUPATIONS = lx.words("nouns.occupations")
_HAVE = lx.words("verbs.have")
_MEASURES = lx.words("verbs.measure")
_SPEECH = lx.words("verbs.speech")
_REPLY = lx.words("verbs.reply")
_STATES = Phrases.of("states")
_UNNAMED = lx.PRONOUNS | {"this", "that", "these", "those"}


class Said(NamedTuple):
    clause: Clause
    gist: Gist
    rest: Tokens
    """What follows the verb phrase."""
    about_work: bool

    @property
    def is_state(self) -> bool:
        return self.clause.tense in ("present", "ongoing") or bool(self.gist.aspect)

    @property
    def is_event(self) -> bool:
        """It has happened. A plan is no change yet."""
        done = self.clause.tense in ("past", "perfect") or self.gist.tokens[0].word in ("got", "quit")
        return self.gist.holds and (
            done or (self.gist.tokens[0].root == "be" and self.clause.tense == "present")
        )


def claims_of(clause: Clause, about_work: bool = False) -> tuple[Claim, ...]:
    """The first is what the clause states, and any others are what it implies has ended."""
    if clause.mood not in ("statement", "command") or clause.tense == "modal":
        return ()
    gist = gist_of(clause)
    if gist.doubtful or clause.verb in _SPEECH and clause.mood == "statement":
        return ()
    said = Said(clause, gist, gist.tokens[1:], about_work)
    readings = _instruction(said) if clause.mood == "command" else _statement(said)
    return tuple(claim for reading in readings if (claim := _claim(reading, clause, gist)))


def _claim(reading: Reading, clause: Clause, gist: Gist) -> Claim | None:
    subject, is_ambiguous = subject_key(clause.subject if reading.owner is None else reading.owner)
    if not subject:
        return None
    value = reading.value
    if gist.adds:
        value = value._replace(force="added")
    elif value.force == "sole" and (is_ambiguous or gist.remote):
        value = value._replace(force="cued")
    holds = gist.holds if reading.holds is None else reading.holds
    if not holds and gist.remote and not value.text and reading.attribute in ("job", "home"):
        return None
    changes = (gist.changes or reading.changes) and not gist.remote
    return Claim(f"{subject}|{reading.attribute}", value.encode(), holds, changes)


def _statement(said: Said) -> list[Reading]:
    roots = roots_of(said.gist.tokens)
    matches = [(length, read) for phrases, read in _FRAMES if (length := phrases.match(roots)[1])]
    for length, read in sorted(matches, key=lambda match: -match[0]):
        if readings := read(said._replace(rest=said.gist.tokens[length:])):
            return readings
    if said.gist.tokens[0].root == "be":
        return _passive_change(said) or (_copula(said) if said.is_state else [])
    if roots[0] == "turn" and said.is_event and said.rest and is_figure(said.rest[0]):
        return [Reading("age", Value(key(said.rest[:1])), changes=True)]
    if roots[0] == "get" and said.is_event and (state := _state(said.rest)):
        return [state._replace(changes=True)]
    return _habit(said) if said.is_state else []


def _home(said: Said) -> list[Reading]:
    where = after(said.rest, "in", "of")
    between = said.rest[: len(said.rest) - len(where) - 1]
    if where and not name_at(where) and any(token.root in _DWELLINGS for token in where[:4]):
        between, where = [], after(where, "in")
    lasting = said.clause.tense == "perfect" and not {"for", "since"}.isdisjoint(words_of(where))
    settled = said.gist.tokens[0].root == "settle" and said.is_event
    if between and between[-1].root not in _DWELLINGS and between[-1].word != "out":
        return []
    if not (said.is_state or lasting or settled) or not (reading := place(where, lasting)):
        return []
    return [reading._replace(changes=settled)]


def _job(said: Said) -> list[Reading]:
    lasting = said.clause.tense == "perfect" and not {"for", "since"}.isdisjoint(words_of(said.rest))
    return job(said.rest, after(said.rest, "as"), lasting) if said.is_state or lasting else []


def _new_job(said: Said) -> list[Reading]:
    hired = "job" in roots_of(said.gist.tokens) or "work" in roots_of(said.gist.tokens[:2])
    if not (said.is_event or said.gist.tokens[0].root == "have" or (said.gist.aspect and said.is_state)):
        return []
    if team := _team(said.rest):
        return [team._replace(changes=True, value=team.value._replace(force="added"))]
    name = name_at(said.rest)
    if not hired and (
        not name or name[0].name not in ("org", "entity") or name[-1].word in ("club", "team", "library")
    ):
        return []
    return [
        reading._replace(changes=True) for reading in job(said.rest, after(said.rest, "as"), lasting=True)
    ]


def _role(said: Said) -> list[Reading]:
    return job(after(said.rest, "at", "for"), said.rest) if said.is_state else []


def _new_role(said: Said) -> list[Reading]:
    role = noun_phrase(said.rest)[0]
    promoted = "promote" in roots_of(said.gist.tokens[:2])
    if not said.is_event or not (promoted or _is_occupation(role)):
        return _named_state(said)
    return [
        reading._replace(changes=True) for reading in job(after(said.rest, "at"), said.rest, lasting=True)
    ]


def _named_state(said: Said) -> list[Reading]:
    return [state._replace(changes=True)] if said.is_event and (state := _state(said.rest)) else []


def _left(said: Said) -> list[Reading]:
    what, tail = noun_phrase(said.rest)
    if not said.is_event or figure_kind(tail) == "time":
        return []
    verbs = set(roots_of(said.gist.tokens[:3]))
    named = name_at(said.rest) or name_at(after(said.rest, "at"))
    if (
        named
        and (what[0].name or key(what) == "role")
        and "lose" not in verbs | ({"lose"} if False else set())
    ):
        if named[0].name == "place":
            for_good = "move" in verbs or said.gist.changes
            return [Reading("home", Value(key(named)), holds=False, changes=True)] if for_good else []
        ended = [Reading("job", Value(key(named)), holds=False, changes=True)]
        return job(after(tail, "for"), [])[:0] + ended if named[0].name != "product" else []
    no_object = not what or what[0].word in lx.LINKS or what[0].word in lx.words("cues.times")
    if key(what) == "role" or (no_object and verbs.isdisjoint({"leave", "lose", "move"})):
        return [Reading("job", Value(), holds=False, changes=True)]
    return []


def _manager(said: Said) -> list[Reading]:
    who, tail = noun_phrase(said.rest)
    return [Reading("manager", Value(key(who), scope=limit(tail)))] if said.is_state and name_at(who) else []


def _school(said: Said) -> list[Reading]:
    return (
        [Reading("school", Value(key(name), force="cued"))]
        if said.is_state and (name := name_at(said.rest))
        else []
    )


def _name(said: Said) -> list[Reading]:
    name = name_at(said.rest)
    return [Reading("called", Value(key(name), force="cued"))] if said.is_state and name else []


def _team(tokens: Tokens) -> Reading | None:
    team = noun_phrase(tokens)[0]
    return (
        Reading("team", Value(key(team[:-1]), force="cued"))
        if len(team) > 1 and team[-1].word in ("team", "department")
        else None
    )


def _change(said: Said) -> list[Reading]:
    if not said.is_event and not (
        said.clause.tense == "ongoing"
        and said.gist.tokens[0].root == "switch"
        and said.gist.holds
        and "next" not in words_of(said.rest)
    ):
        return []
    target, source = after(said.rest, "to"), after(said.rest, "from")
    moved = said.rest[
        : next(
            (at for at, token in enumerate(said.rest) if token.word in ("to", "from", "for")), len(said.rest)
        )
    ]
    moved = [
        token for token in moved if token.word not in ("up", "down", "back", "over", "forward", "out", "here")
    ]
    if not target and said.gist.tokens[0].root == "swap":
        target, source, moved = after(said.rest, "for"), moved, []
    if not target:
        return []
    if (
        key(moved) in ("role", "company", "house", "home")
        and said.clause.is_about_speaker
        and said.gist.tokens[0].root != "change"
    ):
        said, moved = said._replace(about_work=key(moved) in ("role", "company")), []
    attribute = moved or after(target, "as") and [token for token in after(target, "as")]
    if attribute and attribute[0].word in ("a", "an"):
        said, attribute = said._replace(about_work=not moved), moved
    if attribute and attribute[0].word not in lx.words("cues.times"):
        value = noun_phrase(target)[0] if not moved else target
        readings = attribute_reading(attribute, value, owner=said.clause.subject)
    elif said.gist.tokens[0].root != "go" and (readings := _moved_to(said, target, source)):
        pass
    else:
        readings = [] if said.clause.is_about_speaker else attribute_reading(said.clause.subject, target)
    ended = (
        [reading._replace(holds=False) for reading in choice(noun_phrase(source)[0], "use")] if source else []
    )
    return [reading._replace(changes=True) for reading in [*readings, *ended]] if readings else []


def _moved_to(said: Said, target: Tokens, source: Tokens) -> list[Reading]:
    """One can move to a town, a firm, a team or a tool."""
    verb = said.gist.tokens[0].root
    if owner_and_attribute(said.clause.subject) and (
        figure_kind(target) or verb in ("change", "update", "rename")
    ):
        return []
    if team := _team(target):
        return [team]
    new, tail = noun_phrase(target)
    name = name_at(target)
    if name and name[-1].word in ("university", "college", "school") and verb == "transfer":
        return [Reading("school", Value(key(name)))]
    if name and (name[0].name == "org" or (name[0].name != "place" and said.about_work)) and not kind_of(new):
        return job(target, after(tail, "as"), lasting=True)
    if verb in ("move", "relocate", "emigrate", "shift", "transfer") and not kind_of(new):
        dwelling = any(token.root in _DWELLINGS for token in new)
        where = after(target, "in") if dwelling else target
        surely_home = (
            dwelling
            or verb in ("relocate", "emigrate")
            or any(token.name == "place" for token in [*where[:1], *source[:1]])
        )
        if surely_home and (reading := place(where, lasting=True)):
            return [reading]
    if verb in ("move", "switch", "migrate", "upgrade", "swap", "convert", "change", "jump") and (
        kind_of(new) or verb != "move" or source
    ):
        if state := _state(new):
            return [state]
        return choice([token for token in target if token not in source and token.word != "from"], "switch")
    return []


def _stance(liking: bool) -> Callable[[Said], list[Reading]]:
    def read(said: Said) -> list[Reading]:
        verb = said.gist.tokens[0].root
        began = said.is_event and verb in ("go", "get", "fall", "lose")
        if not (said.is_state or began or said.clause.tense == "perfect") or not (liking or said.gist.holds):
            return []
        liked = said.rest[1:] if words_of(said.rest[:1]) == ["to"] else said.rest
        what, tail = noun_phrase(liked)
        if not key(what) or what[0].word in lx.LINKS or {"than", "as"} & set(words_of(tail)):
            return []
        if (
            len(what) > 1
            and what[0].has(lx.GERUND + lx.BASE)
            and what[0].root in ("play", "eat", "drink", "go", "do")
            and not key(what[1:]).startswith("out")
        ):
            what = what[1:]
        value = Value(scope=_qualifier(tail))
        return [Reading(f"like {key(what)}", value, holds=liking and said.gist.holds, changes=began)]

    return read


def _bear(said: Said) -> list[Reading]:
    return [] if said.gist.holds else _stance(liking=True)(said)


def _qualifier(tail: Tokens) -> str:
    if tail and tail[0].word in (
        "because",
        "since",
        ",",
        "last",
        "yesterday",
        "every",
        "daily",
        "weekly",
        "twice",
        "-",
    ):
        return ""
    return key(tail, linked=True)


def _prefer(said: Said) -> list[Reading]:
    if not said.is_state or not said.rest:
        return []
    what, tail = noun_phrase(said.rest)
    if words_of(tail[:1]) in (["over"], ["to"], ["than"]) and not kind_of(what):
        other, tail = noun_phrase(tail[1:])
        pair = " ".join(sorted([key(what), key(other)]))
        return [Reading(f"choice {pair}", Value(key(what), "preferred", _qualifier(tail)))]
    if words_of(tail[:1]) in (["over"], ["to"], ["than"]):
        return choice(what + noun_phrase(tail[1:])[1], "preferred")
    return choice(said.rest, "preferred")


def _use(said: Said) -> list[Reading]:
    if not (said.is_state or said.gist.tokens[0].root == "go") or not said.rest:
        return []
    what, tail = noun_phrase(said.rest)
    if words_of(tail[:1]) == ["as"] and words_of(tail[1:2]) in (["my"], ["our"]):
        return attribute_reading(tail[1:], what)
    if not kind_of(what) and said.gist.tokens[0].root != "use":
        return []
    return choice(said.rest, "main" if said.gist.mainly and said.gist.holds else "use")


def _stop(said: Said) -> list[Reading]:
    what, tail = noun_phrase(said.rest)
    if not said.is_event or not key(what):
        return []
    parted = said.gist.tokens[0].root in ("sell", "rehome", "cancel", "get") or "away" in words_of(
        said.gist.tokens[:2]
    )
    scope = "" if parted or figure_kind(tail) == "day" else _qualifier(tail)
    ended = Reading(f"do {key(what)}", Value(facet="have" if parted else "", scope=scope))
    readings = (
        [*choice(what, "use"), ended] if kind_of(what) and what[-1].name else [ended, *choice(what, "use")]
    )
    return [reading._replace(holds=False, changes=True) for reading in readings]


def _is_occupation(role: Tokens) -> bool:
    heads = role[: words_of(role).index("of")] if "of" in words_of(role) else role
    return (
        bool(heads)
        and heads[-1].word in _OCCUPATIONS
        and not {
            "keen",
            "amateur",
            "avid",
            "good",
            "bad",
            "terrible",
            "great",
            "former",
            "retired",
            "aspiring",
            "volunteer",
            "home",
            "slow",
            "fast",
        }
        & set(words_of(role))
        and "'s" not in words_of(role)
        and role[0].word not in lx.POSSESSIVES
    )


def _state(tokens: Tokens) -> Reading | None:
    state, tail = noun_phrase(tokens)
    group = _STATES.match([token.word for token in state if token.is_content])[0]
    return (
        Reading(group, Value(key(state).split()[0], scope=limit(tail)))
        if group and " " not in key(state)
        else None
    )


def _copula(said: Said) -> list[Reading]:
    subject, rest = said.clause.subject, said.rest
    if not rest:
        return []
    what, tail = noun_phrase(rest)
    if (
        owner_and_attribute(rest, possessed=True)
        and not said.clause.is_about_speaker
        and (inverted := attribute_reading(rest, subject))
        and not owner_and_attribute(subject, possessed=True)
    ):
        return inverted
    if state := _state(rest):
        return [state]
    if _is_occupation(what):
        employed = job(after(tail, "at", "for", "with"), rest, lasting=False)
        return [
            reading if reading.value.text else reading._replace(value=reading.value._replace(force="cued"))
            for reading in employed
        ]
    if (
        is_figure(rest[0])
        and words_of(rest[1:]) in ([], ["years", "old"], ["yo"])
        and rest[0].word.isalnum()
        and (said.clause.is_about_speaker or subject[-1].name or subject[-1].has(lx.HUMAN + lx.ANIMAL))
    ):
        return [Reading("age", Value(key(rest[:1])))]
    if rest[0].word in ("on", "in") and (team := _team(rest[1:])):
        return [team]
    if not said.clause.is_about_speaker and (readings := attribute_reading(subject, rest)):
        return readings
    return _habit(said)


def _passive_change(said: Said) -> list[Reading]:
    if (
        not _CHANGE.match(roots_of(said.rest))[1]
        or not (target := after(said.rest, "to"))
        or not said.gist.holds
    ):
        return []
    return [reading._replace(changes=True) for reading in attribute_reading(said.clause.subject, target)]


def _habit(said: Said) -> list[Reading]:
    """Anything else that holds can be denied later, and a figure in it can change."""
    verb, rest = said.gist.tokens[0], said.rest
    if rest and rest[0].word in ("on", "in") and (team := _team(rest[1:])):
        return [team]
    if any(token.word in _UNNAMED for token in rest[:1]) and len(rest) == 1:
        return []
    facet = "have" if verb.root in _HAVE else verb.root
    figures = [token for token in rest if is_figure(token) or token.word in ("am", "pm")]
    plain = [token for token in rest if token not in figures] if figures else rest
    what, tail = noun_phrase(plain)
    if verb.root == "be" or (what and what[0].word == "to"):
        what, tail = what + noun_phrase(tail)[0], noun_phrase(tail)[1]
    if facet == "go" and key(what):
        facet = "do"
    elif not key(what) or what[0].word in lx.LINKS - {"to"} or what[0].word in lx.words("cues.times"):
        if verb.root == "be":
            what, tail = plain, []
        else:
            what, tail, facet = [verb], plain, "do"
    counted = facet == "have" and bool(figures) and figures[0] is rest[0] and not tail
    sole = counted or (verb.root in _MEASURES and not key(tail))
    value = Value(key(figures), facet, _qualifier(tail), "sole" if sole else "cued")
    return [Reading(f"do {key(what)}", value)] if key(what) else []


def _instruction(said: Said) -> list[Reading]:
    roots = roots_of(said.gist.tokens)
    if roots[:2] in (["call", "me"], ["address", "me"]):
        return [Reading("called", Value(key(noun_phrase(after(said.rest, "as") or said.rest[1:])[0])))]
    language, tail = noun_phrase(after(said.rest, "in"))
    if roots[0] in _REPLY and kind_of(language) == "language spoken":
        about = [token for token in said.rest[: -len(language) - len(tail) - 1] if token.root not in _REPLY]
        return [Reading("reply language", Value(key(language), scope=key(about + tail)))]
    return _use(said) or _habit(said)


_CHANGE = Phrases.of("verbs", "change")
_FRAMES: tuple[tuple[Phrases, Callable[[Said], list[Reading]]], ...] = tuple(
    (Phrases.of("verbs", verbs), read)
    for verbs, read in (
        ("home", _home),
        ("job", _job),
        ("new_job", _new_job),
        ("role", _role),
        ("new_role", _new_role),
        ("left", _left),
        ("manager", _manager),
        ("school", _school),
        ("name", _name),
        ("change", _change),
        ("like", _stance(liking=True)),
        ("dislike", _stance(liking=False)),
        ("bear", _bear),
        ("prefer", _prefer),
        ("use", _use),
        ("stop part_with", _stop),
    )
)
