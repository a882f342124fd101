"""Decides whether a clause is worth remembering, and how much."""

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import figure_kind, gist_of, noun_phrase
from reverie.extraction.builtin.tokens import REDACTED, Token, Tokens, roots_of, words_of

DROPPED, ORDINARY, LASTING, DEFINING, VITAL = 0.0, 0.5, 0.6, 0.7, 0.9

_STANDING = Phrases.of("talk", "standing idioms")
_PASSING = Phrases.of("talk", "passing")
_MOMENTARY = Phrases.of("talk", "momentary")
_EPHEMERA = lx.words("talk.ephemera")
_MOODS = lx.words("talk.moods")
_PERSONAL = lx.words("talk.personal")
_MILESTONES = lx.words("talk.milestones")
_VITAL = lx.words("talk.vital")
_FOREIGN_CHATTER = lx.words("grammar.foreign_chatter")
_SELF_DESCRIPTIONS = lx.words("talk.vital", "states.diet", "states.marriage") | {"fan", "name", "born"}
_VAGUE_SUBJECTS = (lx.PRONOUNS | lx.DETERMINERS | {"your", "his", "her", "their", "its"}) - {
    "the",
    "me",
    "both",
    "all",
    "every",
    "one",
}
_MINE = frozenset({"i", "me", "my", "we", "our", "us", "user"})


def importance(clause: Clause) -> float:
    if not _is_durable(clause):
        return DROPPED
    if not _VITAL.isdisjoint(roots_of(clause.tokens)):
        return VITAL
    if clause.mood == "command":
        return DEFINING
    return LASTING if clause.predicate and clause.tense in ("present", "perfect") else ORDINARY


def is_durable_abroad(sentence: Tokens) -> bool:
    """Without the language's grammar, only questions and greetings can be told apart."""
    if any(mark in token.text for token in sentence for mark in "?？¿؟") or sentence[-1].text.endswith(
        ("吗", "ですか", "ますか")
    ):
        return False
    words = [token for token in sentence if token.is_content and token.word not in _FOREIGN_CHATTER]
    unspaced = sum(len(token.text) for token in words if token.text[0] > "\u0e00")
    return (
        len(words) > 2
        or (len(words) > 1 and len(sentence) > 2 and not words[0].word.isascii())
        or unspaced > 3
        or (
            len(words) == 2
            and len(sentence) > 2
            and not any(token.word in _FOREIGN_CHATTER for token in sentence)
        )
    )


def _is_durable(clause: Clause) -> bool:
    words = words_of(clause.tokens)
    if clause.mood == "command":
        labels = _STANDING.within(words)
        leads = _STANDING.match(words)[0] or _STANDING.ending_at(
            [word for word in words if word.isalpha()], sum(map(str.isalpha, words))
        )
        return (
            bool(leads) and "idioms" not in labels and any(token.is_content for token in clause.predicate[1:])
        )
    if clause.mood == "fragment":
        describes = (
            not _SELF_DESCRIPTIONS.isdisjoint(words)
            or (words[-1:] == ["here"] or words[-2:-1] == ["here"] and not words[-1].isalpha())
            and any(token.has(lx.HUMAN) for token in clause.tokens)
        )
        return describes and sum(token.is_content for token in clause.tokens) > 1 - ("here" in words)
    if clause.mood == "question" or _is_unreal(clause):
        return False
    if clause.is_about_speaker:
        return _tells_of_speaker(clause)
    return _tells_of_another(clause)


def _is_unreal(clause: Clause) -> bool:
    if clause.tense != "modal":
        return False
    modal = next(token.word for token in clause.helpers if token.word in lx.MODALS)
    if modal == "would":
        return (
            not (clause.verb == "prefer" or "rather" in words_of(clause.helpers))
            or not clause.is_about_speaker
        )
    if modal == "must":
        return clause.is_about_speaker
    return modal != "will" or not _is_specific(clause.predicate)


def _is_specific(tokens: Tokens) -> bool:
    return (
        any(token.name or token.has(REDACTED) for token in tokens)
        or figure_kind(tokens) in ("day", "time")
        or "next" in words_of(tokens)
    )


def _is_substantial(token: Token) -> bool:
    return token.is_content and token.root not in _EPHEMERA and not token.has(lx.MOSTLY_ADVERB)


def _tells_of_speaker(clause: Clause) -> bool:
    gist = gist_of(clause)
    verb, rest = gist.tokens[0], gist.tokens[1:]
    roots = [root for root in roots_of(gist.tokens)]
    what = noun_phrase(rest)[0]
    if not clause.subject and not _is_note(clause, rest):
        return False
    if not _VITAL.isdisjoint(roots):
        return True
    if _PASSING.match(roots)[0]:
        return _reports_something_lasting(verb, rest)
    if "you" in roots[1:3] and verb.root != "prefer" or "your" in roots[1:3]:
        return False
    if (
        _MOMENTARY.within(words_of(clause.tokens))
        and _MILESTONES.isdisjoint(roots[:2])
        and not any(token.name for token in rest)
        and clause.tense != "ongoing"
        and not gist.aspect
    ):
        return False
    if verb.root == "be":
        first = next((token for token in rest if token.word not in ("so", "a", "bit", "little", "too")), None)
        if first is None or (
            first.word in _MOODS
            and not (
                first.word in ("afraid", "good", "tired", "off")
                and any(token.word in ("of", "at") for token in rest[1:2])
                and any(map(_is_substantial, rest[2:]))
            )
        ):
            return False
    if verb.root in ("need", "want") and words_of(rest[:1]) != ["to"]:
        return _is_specific(rest) and False
    if not rest:
        return (
            bool(clause.subject or gist.aspect)
            and verb.is_content
            and verb.root
            not in (
                "go",
                "come",
                "get",
                "make",
                "like",
                "love",
                "finish",
                "start",
                "win",
                "lose",
                "work",
                "leave",
                "care",
                "stop",
                "fail",
                "need",
                "want",
                "give",
                "use",
                "hate",
            )
        )
    if (
        what
        and (
            what[0].word in ("it", "this", "that", "these", "those", "them")
            and len(what) < 3
            or what[-1].root in _EPHEMERA
            and what[0].word not in lx.PREPOSITIONS
        )
        and not gist.aspect
        and verb.root not in ("prefer", "like", "hate", "be", "love", "write", "work")
    ):
        return _is_specific(rest)
    return (
        any(map(_is_substantial, rest))
        or verb.root in ("prefer", "hate", "write")
        and any(token.is_content for token in rest)
        or bool(gist.aspect)
        or (verb.root in _MILESTONES and what[0].word not in lx.PRONOUNS)
    )


def _is_note(clause: Clause, rest: Tokens) -> bool:
    """Tells "Prefers dark mode" and "just got a puppy" from "Works great" and "Sounds good"."""
    verb = clause.predicate[0]
    if verb.root not in _PERSONAL | {"be", "base", "stand"} and not (
        verb.has(lx.PAST + lx.THIRD_PERSON) and _is_specific(rest)
    ):
        return False
    return (
        any(
            _is_substantial(token) and token.word not in _MOODS and (token.name or not token.has(lx.ADVERB))
            for token in rest
        )
        or not rest
        and verb.has(lx.GERUND)
    )


def _reports_something_lasting(verb: Token, rest: Tokens) -> bool:
    """ "I'm trying to lose weight" and "I know Python" outlast the conversation."""
    if verb.root == "know":
        return bool(rest) and bool(rest[0].name or rest[0].has(lx.NATIONALITY))
    if verb.root == "try" and words_of(rest[:1]) == ["to"]:
        return any(
            token.root in ("lose", "quit", "learn", "save", "cut", "eat", "avoid", "stop", "become", "reduce")
            for token in rest[1:2]
        )
    return verb.root == "see" and any(token.has(lx.HUMAN) for token in rest[:3])


def _tells_of_another(clause: Clause) -> bool:
    subject, rest = clause.subject, clause.predicate[1:]
    words = words_of(subject)
    if words[0] in _VAGUE_SUBJECTS and not (
        words[0] in ("it", "this", "that", "there")
        and len(words) == 1
        and not {"my", "our"}.isdisjoint(words_of(rest[:1]))
        and _is_specific(rest)
    ):
        return False
    if any(token.name or token.has(REDACTED) for token in subject):
        return bool(rest) or clause.tense != "present"
    head = noun_phrase(subject)[0][-1]
    complement = [token for token in rest if token.is_content]
    if not _MINE.isdisjoint(words):
        if head.root in _EPHEMERA and "favourite" not in words and "favorite" not in words:
            return _is_specific(rest) and head.root not in ("question", "guess", "point")
        passing = _MOMENTARY.within(words_of(rest)) and clause.verb not in _MILESTONES
        return not passing and (bool(complement) or clause.verb in _MILESTONES)
    if head.root in _EPHEMERA or _MOMENTARY.within(words_of(clause.tokens)):
        return False
    if (
        _is_specific(rest)
        or figure_kind(rest)
        or not _MINE.isdisjoint(words_of(rest))
        and clause.verb == "be"
    ):
        return clause.tense != "ongoing"
    states_a_rule = (
        clause.tense in ("present", "modal")
        and words[0] in ("the", "all", "every")
        and clause.verb != "be"
        and not clause.helpers[:1] == [None]
    )
    return (
        states_a_rule
        and not _PASSING.match([clause.verb])[0]
        and len(complement) > 0
        and "not" not in words_of(clause.helpers)
    )
