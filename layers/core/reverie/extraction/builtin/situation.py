"""Readings of where someone lives, works and studies, and who they are."""

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.gist import Gist, Reading, changed, circumstances, ended
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import TIMES, after, before, figure_kind, key, noun_phrase
from reverie.extraction.builtin.tokens import Tokens, first_word, name_at, roots_of, words_of
from reverie.extraction.builtin.values import Value

DWELLINGS = lx.words("nouns.dwellings")
SCHOOLS = lx.words("nouns.schools")
LEGAL_FORMS = lx.words("names.legal_forms")

_OCCUPATIONS = lx.words("nouns.occupations")
_RANKS = lx.words("nouns.ranks")
_PASTIMES = lx.words("nouns.pastimes")
_WORKPLACES = lx.words("names.org_words", "nouns.workplaces")
_PARTS_OF_PLACES = lx.words("names.parts_of_places")
_STATES = Phrases.of("states")


def home(where: Tokens, gist: Gist) -> list[Reading]:
    """From "Leeds", "central Leeds" or "a flat in Leeds"."""
    phrase, tail = noun_phrase(where)
    if phrase and phrase[-1].root in DWELLINGS and not phrase[-1].name and first_word(tail) in ("in", "near"):
        where = tail[1:]
    while where and not where[0].name and where[0].word in _PARTS_OF_PLACES:
        where = where[1:]
    name = name_at(where) or [token for token in where[:1] if not token.has(lx.ORDINARY)]
    tail = where[len(name) :]
    if not name or first_word(tail) == "'s" or name[0].name == "product" or name[-1].has(lx.NUMBER):
        return []
    scope, force = circumstances(tail, gist)
    return [Reading("home", Value(key(name), "", scope, force))]


def job(employer: Tokens, role: Tokens, gist: Gist) -> list[Reading]:
    firm, firm_tail = _employer(employer)
    title, title_tail = noun_phrase(role)
    if not firm and not key(title):
        return []
    scope, force = circumstances(
        min(firm_tail, title_tail, key=len) if firm and title else firm_tail or title_tail, gist
    )
    return [
        Reading("job", Value(firm, key(title), scope, "added" if "volunteer" in words_of(title) else force))
    ]


def _employer(tokens: Tokens) -> tuple[str, Tokens]:
    tokens = tokens[first_word(tokens) == "the" :]
    phrase, tail = noun_phrase(tokens)
    name = name_at(tokens)
    if name and (name[0].name not in ("person", "place") or words_of(phrase[len(name) :]) == ["'s"]):
        rest = tokens[len(name) :]
        text = key([token for token in name if token.word not in LEGAL_FORMS])
        return text, tail if first_word(rest) == "'s" else rest
    if first_word(phrase) in ("a", "an") and phrase[-1].root in _WORKPLACES:
        return f"a {key(phrase)}", tail
    return "", []


def team(tokens: Tokens) -> list[Reading]:
    name = noun_phrase(tokens)[0]
    if len(name) < 2 or name[-1].word not in ("team", "department"):
        return []
    return [Reading("team", Value(key(name[:-1]), force="cued"))]


def state(tokens: Tokens, gist: Gist) -> list[Reading]:
    """Such as a diet, of which a person has one at a time."""
    what, tail = noun_phrase(tokens)
    words = [token.word for token in what if token.is_content]
    group = _STATES.match(words)[0] if len(words) == 1 else ""
    to_someone = first_word(tail) == "to" and any(t.name or t.has(lx.HUMAN) for t in tail[1:4])
    scope, force = circumstances([] if to_someone else tail, gist)
    return [Reading(group, Value(words[0], "", scope, force))] if group and first_word(tail) != "in" else []


def is_occupation(role: Tokens) -> bool:
    """True of "a senior nurse", but not of "a decent cook" or "my doctor"."""
    title = before(role, "of")
    if not title or title[-1].word not in _OCCUPATIONS or title[0].word in lx.POSSESSIVES:
        return False
    return not any(
        token.word in _PASTIMES
        or token.word == "'s"
        or (
            token.has(lx.MOSTLY_ADJECTIVE)
            and token.word not in _RANKS
            and not token.word.endswith(("al", "ic"))
        )
        for token in title[:-1]
    )


def lives(gist: Gist, rest: Tokens) -> list[Reading]:
    between = before(rest, "in", "of")
    if gist.clause.auxiliary == "can":
        return []
    dwelling = bool(between) and between[-1].root in DWELLINGS
    if gist.verb == "have" and not (dwelling and between[-1].root in ("flat", "apartment")):
        return []
    if between and between[-1].word != "out" and (not dwelling or between[0].word == "out"):
        return []
    readings = home(after(rest, "in", "of"), gist)
    if gist.verb == "settle" and gist.is_event:
        return changed(readings)
    if gist.verb in ("have", "stay") or (gist.verb == "rent" and key(between[-1:]) in ("cottage", "studio")):
        # It may be a second home or a visit.
        return [reading.forced("weak") for reading in readings] if gist.clause.tense == "present" else []
    if gist.verb == "be" and words_of(gist.clause.subject) == ["we"]:
        return [reading.forced("cued") for reading in readings]
    return readings if gist.is_state else []


def is_in(gist: Gist, rest: Tokens) -> list[Reading]:
    """A bare "I'm in Porto now" may be a visit, unless the message has told of a move."""
    means_home = "moving" in gist.cues or (not gist.holds and "no_more" in gist.cues)
    named = any(token.name == "place" for token in rest[:2])
    return home(rest, gist) if named and means_home and gist.is_state and "change" in gist.cues else []


def works_on(gist: Gist, rest: Tokens) -> list[Reading]:
    return team(rest) if gist.is_state else []


def works_at(gist: Gist, rest: Tokens) -> list[Reading]:
    return job(rest, after(rest, "as"), gist) if gist.is_state and gist.clause.auxiliary != "can" else []


def is_at(gist: Gist, rest: Tokens) -> list[Reading]:
    """Unlike "I've been with Globex for years", a bare "I'm at Globex now" may only be a visit."""
    named = bool(rest) and rest[0].name in ("org", "entity") and not rest[-1].has(lx.NUMBER)
    lasting = gist.clause.tense == "perfect" or "no_more" in gist.cues or (gist.about_work and gist.holds)
    return works_at(gist, rest) if named and lasting and "momentary" not in gist.cues else []


def took_job(gist: Gist, rest: Tokens) -> list[Reading]:
    if not (gist.is_event or (gist.verb == "have" and gist.is_state) or gist.aspect):
        return []
    if joined := team(rest):
        return [reading.forced("added") for reading in joined]
    name = name_at(rest)
    is_firm = name and name[0].name in ("org", "entity") and name[-1].word not in _PASTIMES | SCHOOLS
    if first_word(rest[len(name) :]) == "'s":
        return []
    if not is_firm and not {"role", "work"} & set(key(gist.tokens[: -len(rest)]).split()):
        return []
    readings = job(rest, after(rest, "as"), gist)
    if gist.verb == "join" and name and name[0].name == "entity" and gist.clause.is_about_speaker:
        # An unknown name may be a club or an app.
        is_job = gist.about_work or bool(after(rest, "as"))
        readings = readings if is_job else [reading.forced("weak") for reading in readings]
    return readings if gist.verb == "have" else changed(readings)


def works_as(gist: Gist, rest: Tokens) -> list[Reading]:
    return job(after(rest, "at", "for"), rest, gist) if gist.is_state else []


def became(gist: Gist, rest: Tokens) -> list[Reading]:
    if not gist.is_event:
        return []
    role = before(noun_phrase(rest)[0], "of")
    promoted = "promote" in roots_of(gist.tokens[:2]) and any(
        t.has(lx.HUMAN) or t.word in _RANKS or t.word in _OCCUPATIONS for t in role[-1:]
    )
    if promoted or is_occupation(role):
        return changed(job(after(rest, "at"), rest, gist))
    return changed(state(rest, gist))


def left(gist: Gist, rest: Tokens) -> list[Reading]:
    what, tail = noun_phrase(rest)
    if (
        not gist.is_event
        or figure_kind(tail) == "time"
        or ("momentary" in gist.cues and gist.verb == "leave")
    ):
        return []
    if key(what) == "role" and first_word(tail) in ("at", "with"):
        what, tail = noun_phrase(tail[1:])
    if what and name_at(what) == what:
        return _left_named(gist, what, tail)
    no_object = first_word(what) in ("", *TIMES) and gist.verb not in ("leave", "lose", "move", "quit")
    if (key(what) == "role" or no_object) and "remote" not in gist.cues:
        return ended([Reading("job", Value())])
    return []


def _left_named(gist: Gist, name: Tokens, tail: Tokens) -> list[Reading]:
    successor = tail[1:] if first_word(tail) == "for" and name_at(tail, 1) else []
    if name[0].name != "place":
        return changed(job(successor, [], gist)) + ended(job(name + ([] if successor else tail), [], gist))
    # One also leaves Leeds for a day out.
    for_good = gist.verb == "move" or "change" in gist.cues
    return (
        changed(home(successor, gist)) + ended(home(name, gist))
        if for_good or successor == name_at(successor) != []
        else []
    )


def reports_to(gist: Gist, rest: Tokens) -> list[Reading]:
    name = name_at(rest)
    scope, force = circumstances(rest[len(name) :], gist)
    is_named = name and not (name[0].name == "entity" and name[0].text.isupper())
    return [Reading("manager", Value(key(name), "", scope, force))] if gist.is_state and is_named else []


def manages(gist: Gist, rest: Tokens) -> list[Reading]:
    if words_of(rest) != ["me"]:
        return []
    return [reading._replace(owner=[]) for reading in reports_to(gist, gist.clause.subject)]


def studies_at(gist: Gist, rest: Tokens) -> list[Reading]:
    name = name_at(rest)
    return [Reading("school", Value(key(name), force="cued"))] if gist.is_state and name else []
