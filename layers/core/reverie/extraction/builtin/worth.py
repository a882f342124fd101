"""Decides whether a clause is worth remembering, and how much."""

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause, parse
from reverie.extraction.builtin.gist import Gist, gist_of
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import after, before, figure_kind, key, noun_phrase
from reverie.extraction.builtin.situation import is_occupation
from reverie.extraction.builtin.tokens import REDACTED, Token, Tokens, first_word, roots_of, words_of

DROPPED, ORDINARY, LASTING, STANDING, VITAL = 0.0, 0.5, 0.6, 0.7, 0.9

_STANDING = Phrases.of("talk", "standing idioms")
_EVERY_REPLY = Phrases.of("talk", "every_reply")
_PASSING = Phrases.of("talk", "passing lasting")
_INTENTIONS = Phrases.of("talk", "intentions")
_ROUTINE = Phrases.of("talk", "routine")
_SYMPTOMS = Phrases.of("talk", "symptoms")
_FAULTS = Phrases.of("talk", "faults")
_PICKS = Phrases.of("talk", "picks")
_TASTES = lx.words("verbs.like", "verbs.dislike", "verbs.prefer")
_EPHEMERA = lx.words("talk.ephemera")
_MOODS = lx.words("talk.moods")
_PERSONAL = lx.words("talk.personal")
_PURSUITS = lx.words("talk.pursuits")
_MILESTONES = lx.words("talk.milestones")
_NEEDS_OBJECT = lx.words("talk.needs_object")
_STYLE = lx.words("talk.style")
_RELATIVES = lx.words("nouns.relatives")
_REPLIES = lx.words("talk.replies")
_VITAL = lx.words("talk.vital")
_LABELS = lx.words("nouns.single", "nouns.favourite", "nouns.preferred")
_SELF_DESCRIPTIONS = lx.words("talk.vital", "states.diet", "states.marriage") | {"fan", "born"}
_DEMONSTRATIVES = frozenset({"it", "this", "that", "these", "those", "them"})
_VAGUE_SUBJECTS = (lx.PRONOUNS | lx.ARTICLES) - {"the", "my", "our", "me", "both", "all", "every", "one"}
_LONGEST_THOUGHT = 24
_MINE = frozenset({"i", "me", "my", "we", "our", "us", "mine", "user"})


def importance(clause: Clause, gist: Gist | None) -> float:
    if not _is_durable(clause, gist):
        return DROPPED
    if not _VITAL.isdisjoint(roots_of(clause.tokens)):
        return VITAL
    if clause.mood == "command":
        return STANDING
    return LASTING if clause.predicate and clause.tense in ("present", "perfect") else ORDINARY


def _is_standing(clause: Clause) -> bool:
    """Whether a command is for good: "Always answer in French", "Keep replies short", "Don't use emojis"."""
    words = [token.word for token in clause.tokens if token.word.isalnum()]
    rest = clause.predicate[1:]
    if "idioms" in _STANDING.within(words) or not any(token.is_content for token in rest):
        return False
    if _STANDING.match(words)[0] or _STANDING.ending_at(words, len(words)) or _EVERY_REPLY.within(words):
        return True
    general = _DEMONSTRATIVES.isdisjoint(words) and "the" not in words
    forbids = "not" in words_of(clause.helpers) and clause.verb in _STYLE and rest[0].word not in lx.LINKS
    return general and (forbids or not _REPLIES.isdisjoint(words[1:3]))


def _is_durable(clause: Clause, gist: Gist | None) -> bool:
    if clause.mood == "command":
        return _is_standing(clause)
    if clause.mood == "fragment":
        return _is_self_description(clause.tokens)
    if gist is None or _is_unreal(clause) or _is_about_the_task(gist):
        return False
    return _tells_of_speaker(gist) if clause.is_about_speaker else _tells_of_another(gist)


def _is_self_description(tokens: Tokens) -> bool:
    """Such as "Vegan here", "huge fan of Le Guin" or "Favourite colour: green"."""
    label = before(tokens, ":")
    if key(after(tokens, ":")) and len(label) < 4:
        return not _LABELS.isdisjoint([*words_of(label), key(label)])
    words = [token for token in tokens if token.word[:1].isalnum()]
    if words and words[-1].word == "here":
        return any(t.has(lx.HUMAN) or t.name == "person" or t.word in _SELF_DESCRIPTIONS for t in words)
    # "Vegan recipes" is a search.
    what = before(noun_phrase(words)[0], "of")
    if len(what) > 1 and (is_occupation(what) or (what[0].has(lx.NUMBER) and what[-1].root in _RELATIVES)):
        return True
    return bool(what) and what[-1].word in _SELF_DESCRIPTIONS


def _is_unreal(clause: Clause) -> bool:
    if clause.tense != "modal":
        return False
    helpers = words_of(clause.helpers)
    refuses = clause.is_about_speaker and (
        "never" in helpers or (clause.verb in ("eat", "drink") and "not" in helpers)
    )
    if "would" in helpers:
        return not (refuses or (clause.is_about_speaker and (clause.verb == "prefer" or "rather" in helpers)))
    if "must" in helpers or ("should" in helpers and first_word(clause.subject) in ("all", "every")):
        return first_word(clause.subject) not in ("the", "all", "every", "our", "my")
    return "will" not in helpers or not (refuses or _is_specific(clause.predicate))


def _is_about_the_task(gist: Gist) -> bool:
    """Reports a fault, or picks among what the assistant offered."""
    roots = roots_of(gist.tokens[:8])
    is_convention = first_word(gist.clause.subject) == "we" and gist.clause.tense == "present"
    if _SYMPTOMS.match(roots)[0] and not is_convention:
        return bool(_FAULTS.within(roots)) or any(root.endswith(("error", "exception")) for root in roots)
    picks = gist.verb in _TASTES or roots[:2] == ["go", "with"] or gist.verb in ("choose", "pick")
    return (
        picks
        and bool(_PICKS.within(roots[:4]))
        and not any(token.name or token.word in lx.LINKS for token in gist.tokens[2:])
    )


def _is_specific(tokens: Tokens) -> bool:
    named = any(token.name or token.has(REDACTED) or token.word == "next" for token in tokens)
    return named or figure_kind(tokens) in ("day", "time")


def _is_substantial(token: Token) -> bool:
    return bool(token.name) or (
        token.is_content and token.root not in _EPHEMERA and not token.has(lx.MOSTLY_ADVERB)
    )


def _is_momentary(gist: Gist) -> bool:
    if "momentary" not in gist.cues or gist.aspect:
        return False
    roots = roots_of(gist.tokens[:2])
    return (
        _MILESTONES.isdisjoint(roots) and roots[0] not in _PURSUITS and not any(t.name for t in gist.tokens)
    )


def _tells_of_speaker(gist: Gist) -> bool:
    rest, roots = gist.tokens[1:], roots_of(gist.tokens)
    if not gist.clause.subject and not _is_note(gist):
        return False
    if not _VITAL.isdisjoint(roots) or (_is_routine(gist) and any(token.is_content for token in rest)):
        return True
    if gist.verb in ("think", "realise", "realize") and first_word(rest) in ("i", "my"):
        thought = parse(rest[:_LONGEST_THOUGHT])
        return gist.holds and thought.verb == "be" and _is_durable(thought, gist_of(thought, set(), None))
    if kind := _PASSING.match(roots)[0] or _PASSING.match(roots, _INTENTIONS.match(roots)[1])[0]:
        knows = gist.verb == "know" and any(token.name or token.has(lx.NATIONALITY) for token in rest[:4])
        return knows or (kind == "lasting" and any(map(_is_substantial, rest)))
    if _is_momentary(gist) or (not {"you", "your"}.isdisjoint(roots[1:3]) and gist.verb != "prefer"):
        return False
    if not rest:
        habit = (
            gist.clause.tense == "present" and gist.tokens[0].is_content and gist.verb not in _NEEDS_OBJECT
        )
        return habit or bool(gist.aspect) or gist.verb in _MILESTONES - _NEEDS_OBJECT
    return _describes(rest) if gist.verb == "be" else _has_substance(gist, rest)


def _is_routine(gist: Gist) -> bool:
    words = words_of(gist.clause.tokens)
    weekly = any(token.has(lx.PLURAL) and token.root in lx.CALENDAR for token in gist.tokens)
    recurs = weekly or bool(_ROUTINE.within(words))
    return (
        recurs
        and gist.clause.tense == "present"
        and gist.verb not in ("be", "need", "want")
        and "you" not in words[:4]
    )


def _describes(rest: Tokens) -> bool:
    """What follows "I am": a trait, or only a mood."""
    described = [token.word for token in rest if token.word not in ("a", "bit", "little", "too")]
    if described and described[0] not in _MOODS:
        return any(map(_is_substantial, rest))
    trait = first_word(rest[1:]) in ("of", "at") and any(map(_is_substantial, rest[2:]))
    return trait or ("my" in described and bool(figure_kind(rest)))


def _has_substance(gist: Gist, rest: Tokens) -> bool:
    what = noun_phrase(rest)[0]
    opening, head = what[0].word, what[-1]
    if gist.verb in ("need", "want") and opening != "to":
        # "I need a recipe" asks, and "I need wheelchair access" tells.
        in_general = head.has(lx.PLURAL) and (
            not gist.holds or head.word in _REPLIES or bool(key(gist.clause.lead))
        )
        return in_general or (what[0].is_content and all(map(_is_substantial, what)))
    if gist.aspect or (gist.verb in _TASTES and words_of(rest[:2]) == ["it", "when"]):
        return True
    if "rather" in words_of(gist.clause.helpers) and head.has(lx.PLURAL):
        return True
    if opening in _DEMONSTRATIVES:
        return _is_specific(rest) or (gist.verb in _MILESTONES and _is_substantial(head))
    if head.root in _EPHEMERA and opening not in lx.LINKS:
        # "I skip breakfast" is a habit, and "I had breakfast" is not.
        habit = gist.clause.tense == "present" and (
            opening not in lx.ARTICLES or gist.verb == "prefer" or opening == "my"
        )
        return head.root != "question" and (habit or _is_typed(what) or _is_specific(rest))
    return (
        any(_is_substantial(token) and token.word not in _MOODS for token in rest) or gist.verb in _PURSUITS
    )


def _is_typed(phrase: Tokens) -> bool:
    """A noun before it makes a vague noun definite: "gluten problem", "deploy day"."""
    return any(_is_substantial(token) and not token.has(lx.ADJECTIVE) for token in phrase[-2:-1])


def _is_note(gist: Gist) -> bool:
    """Tells "Prefers dark mode" and "just got a puppy" from "Works great" and "Sounds good"."""
    verb, rest = gist.clause.predicate[0], gist.tokens[1:]
    personal = verb.root in _PERSONAL or gist.clause.auxiliary == "been"
    if not personal and not (verb.has(lx.PAST + lx.THIRD_PERSON) and _is_specific(rest)):
        return False
    return bool(gist.aspect) or any(
        _is_substantial(token)
        and token.word not in _MOODS
        and (token.name or token.has(lx.NOUN) or not token.has(lx.ADVERB))
        for token in rest
    )


def _tells_of_another(gist: Gist) -> bool:
    subject, rest = gist.clause.subject, gist.tokens[1:]
    words = words_of(subject)
    concerns_me = not _MINE.isdisjoint(words_of(rest))
    if words[0] in _VAGUE_SUBJECTS:
        if words == ["everyone"] and gist.verb == "call":
            return concerns_me
        introduces = words == ["this"] and any(token.name == "person" for token in rest[:1])
        counts = words in (["it"], ["there"]) and concerns_me and bool(figure_kind(rest))
        return gist.verb == "be" and (introduces or counts) and _EPHEMERA.isdisjoint(roots_of(rest))
    if words[0] in _EPHEMERA and subject[-1].has(lx.NUMBER):
        # "Step 3" and "Line 12" point into the conversation.
        return False
    if any(token.name or token.has(REDACTED) for token in subject) or not _VITAL.isdisjoint(
        roots_of(rest[:2])
    ):
        return bool(rest) or gist.clause.tense != "present"
    head = noun_phrase(subject)[0][-1]
    if _is_momentary(gist) or not (
        key(rest) or gist.verb in _MILESTONES or (concerns_me and head.has(lx.HUMAN))
    ):
        return False
    if head.root in _EPHEMERA and _LABELS.isdisjoint(words) and not _is_typed(noun_phrase(subject)[0]):
        owned = not _MINE.isdisjoint(words) and head.root not in ("question", "guess", "point")
        return owned and (_is_specific(rest) or (len(words) > 2 and bool(figure_kind(rest))))
    if gist.verb == "be" and len(rest) == 1 and rest[0].word in _MOODS and not head.has(lx.HUMAN):
        return False
    return not _MINE.isdisjoint(words) or _states_a_rule(gist, concerns_me)


def _states_a_rule(gist: Gist, concerns_me: bool) -> bool:
    """True of "The client wants PDFs" and "Standups are at 9", but not of "The sky is blue"."""
    rest, subject = gist.tokens[1:], gist.clause.subject
    if gist.clause.tense == "ongoing" or _PASSING.match([gist.verb])[0] == "passing":
        return False
    if (
        _is_specific(rest)
        or "every" in words_of(rest)
        or figure_kind(rest)
        or (concerns_me and gist.clause.tense in ("present", "perfect"))
    ):
        return True
    if gist.verb == "be" and gist.clause.tense != "modal":
        coded = any(any(map(str.isdigit, token.word)) for token in rest)
        return coded or key(subject[-1:]) in _LABELS
    definite = first_word(subject) in ("the", "all", "every")
    return definite and gist.holds and gist.clause.tense in ("present", "modal")
