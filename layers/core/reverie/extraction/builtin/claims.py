"""Finds the claim that a clause makes, by its verb."""

from collections.abc import Callable

from reverie.extraction.builtin import attributes, habits, situation
from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.gist import Gist, Reading
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import key
from reverie.extraction.builtin.tokens import Tokens, first_word, roots_of, words_of
from reverie.extraction.facts import Claim

SPEAKER = "i"

_SPEECH = lx.words("verbs.speech")
_ONLY_ONE = lx.words("nouns.only_one")
_ONE_OF_MANY = lx.words("nouns.one_of_many")
_RELATIVES = lx.words("nouns.relatives")
_UNRESOLVED = (lx.PRONOUNS | lx.ARTICLES) - {"my", "our"}

# By the vocabulary's lists of verbs. The longest verb phrase that yields a reading wins.
_READERS: dict[str, Callable[[Gist, Tokens], list[Reading]]] = {
    "home": situation.lives,
    "job": situation.works_at,
    "be_in": situation.is_in,
    "team": situation.works_on,
    "be_at": situation.is_at,
    "new_job": situation.took_job,
    "role": situation.works_as,
    "new_role": situation.became,
    "left": situation.left,
    "report": situation.reports_to,
    "manage": situation.manages,
    "school": situation.studies_at,
    "change": attributes.changed_to,
    "copula": attributes.is_,
    "take_over": attributes.took_over,
    "serve": attributes.serves_as,
    "turn": attributes.turned,
    "go_by": habits.goes_by,
    "replace": attributes.replaced,
    "like": habits.likes,
    "dislike": habits.dislikes,
    "bear": habits.bears,
    "prefer": habits.prefers,
    "use": habits.uses,
    "stop": habits.stopped,
    "part_with": habits.parted_with,
    "die": habits.died,
}
_FRAMES = [(Phrases.of("verbs", verbs), read) for verbs, read in _READERS.items()]


def claims_of(gist: Gist) -> list[Claim]:
    """The first is what the clause states. Any others are what it implies has ended."""
    if "doubt" in gist.cues or gist.clause.tense == "modal":
        return []
    if gist.clause.mood == "command":
        readings = habits.instruction(gist, gist.tokens[1:])
    else:
        readings = [] if gist.verb in _SPEECH else _readings(gist)
    return [claim for reading in readings if (claim := _claim(reading, gist))]


def _readings(gist: Gist) -> list[Reading]:
    roots = roots_of(gist.tokens[:8])
    matches = [(length, read) for phrases, read in _FRAMES if (length := phrases.match(roots)[1])]
    for length, read in sorted(matches, key=lambda match: -match[0]):
        if readings := read(gist, gist.tokens[length:]):
            return readings
    return habits.does(gist, gist.tokens[1:])


def _claim(reading: Reading, gist: Gist) -> Claim | None:
    owner = gist.clause.subject if reading.owner is None else reading.owner
    subject, may_be_another = _subject(owner)
    is_own = subject == SPEAKER or first_word(owner) in ("my", "our")
    if not subject or (is_own and "hearsay" in gist.cues):
        return None
    if is_own and gist.speaker:
        subject = key(gist.speaker) + ("" if subject == SPEAKER else f" {subject}")
    holds = gist.holds if reading.holds is None else reading.holds
    changes = reading.changes or "change" in gist.cues
    if "addition" in gist.cues or "scene" in gist.cues:
        reading = reading.forced("added" if holds else "weak")
    elif ("remote" in gist.cues) if holds else (not changes and _denies_only_part(gist)):
        reading = reading.forced("weak")
    elif may_be_another and holds and reading.value.force == "sole":
        reading = reading.forced("cued")
    return Claim(f"{subject}|{reading.attribute}", reading.value.encode(), holds, changes)


def _denies_only_part(gist: Gist) -> bool:
    """As in "I don't drink much tea" or "I hate this coffee"."""
    particular = first_word(gist.tokens[1:]) in ("the", "this", "that", "these", "those", *lx.POSSESSIVES)
    return particular or ("partly" in gist.cues and not gist.holds)


def _subject(subject: Tokens) -> tuple[str, bool]:
    """The key, or "" if there can be none, and whether two people could share it."""
    words = [word for word in words_of(subject) if word not in ("the", ",")]
    if words in ([], ["i"], ["we"], ["user"]):
        return SPEAKER, False
    if "and" in words:
        return (SPEAKER if {"i", "me"} & set(words) else ""), False
    content = [token for token in subject if token.is_content and token.word != "user"]
    if not content or words[0] in _UNRESOLVED or key(content[-1:]) in _ONE_OF_MANY:
        return "", False
    if content[-1].name and "'s" not in words:
        # "My colleague Tom" is kept apart from "my brother Tom", who is the plain Tom.
        named = [
            t for t in content if (t.name or t.root in _ONE_OF_MANY) and t.word not in situation.LEGAL_FORMS
        ]
        last = content[-1]
        return key(named), last.name != "org" and not last.continues_name
    head = content[-1]
    return key(content), key([head]) not in _ONLY_ONE and (
        head.has(lx.HUMAN + lx.ANIMAL) or head.root in _RELATIVES
    )
