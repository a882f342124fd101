"""Splits a sentence into clauses, and finds each one's subject and verb."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.tokens import PUNCTUATION, REDACTED, Token, Tokens, roots_of, words_of

Mood = Literal["statement", "question", "command", "fragment"]
Tense = Literal["present", "ongoing", "perfect", "past", "modal"]

_OPENERS = Phrases.of("talk", "openers corrections")
_LEADS = Phrases(
    [
        (key, phrase)
        for key in ("cues.change", "talk.standing")
        for phrase in lx.words(key)
        if not phrase.endswith(("_me", "_using", "_calling", "ever"))
    ]
)
_TIMES = lx.words("cues.times") - {"this", "each"}
_PERSONAL = lx.words("talk.personal")
_SPEECH = lx.words("verbs.speech")
_FILLER = lx.words("cues.filler", "cues.change", "cues.doubt")
_CONDITIONS = lx.words("grammar.conditions")
_NOT_BEFORE_VERB = lx.ARTICLES | lx.PREPOSITIONS | lx.COORDINATORS | {"'s"}
_PAUSES = frozenset(",;:-–—(") | {"...", "…"}
_JOINS = lx.COORDINATORS - {"or", "&"} | lx.SUBORDINATORS
_SPEAKERS = ("i", "we")
_WINDOW = 24
"""A subject and its verb lie within this many tokens, which keeps splitting linear."""


@dataclass(slots=True)
class Clause:
    tokens: Tokens
    """Without the greetings and joining words that came before it."""
    mood: Mood = "fragment"
    lead: Tokens = field(default_factory=list)
    subject: Tokens = field(default_factory=list)
    helpers: Tokens = field(default_factory=list)
    """The auxiliaries and adverbs between the subject and the verb."""
    predicate: Tokens = field(default_factory=list)
    """The main verb and all that follows it."""
    joined_by: str = ""
    corrects: bool = False

    @property
    def verb(self) -> str:
        return self.predicate[0].root if self.predicate else ""

    @property
    def tense(self) -> Tense:
        auxiliaries = [token.word for token in self.helpers if token.word in lx.AUXILIARIES]
        first = auxiliaries[0] if auxiliaries else ""
        verb = self.predicate[0]
        if first in lx.MODALS - {"can"}:
            return "modal"
        if first in ("have", "has") or (first or verb.word) == "been":
            return "present" if verb.word == "got" or verb.has(lx.GERUND) else "perfect"
        if first in ("was", "were", "did", "had") or verb.word in ("was", "were", "had", "did"):
            return "past"
        if verb.has(lx.GERUND) and not verb.has(lx.BASE):
            return "ongoing"
        return (
            "past"
            if not first and verb.has(lx.PAST) and verb.word != verb.root and verb.root != "be"
            else "present"
        )

    @property
    def is_about_speaker(self) -> bool:
        subject = [word for word in words_of(self.subject) if word != "the"]
        return subject in ([], ["i"], ["we"], ["user"]) or (
            "and" in subject and not {"i", "me"}.isdisjoint(subject)
        )


def parse(tokens: Tokens) -> Clause:
    words = words_of(tokens)
    start, corrects = _skip_openers(tokens, words)
    clause = Clause(tokens[start:], corrects=corrects)
    tokens, words = clause.tokens, words[start:]
    at = _lead_end(tokens, words)
    clause.lead = tokens[:at]
    if at == len(tokens):
        return clause
    if _asks(tokens, at):
        clause.mood = "question"
        return clause
    subject_end = at if _opens_with_verb(tokens, at) else _subject_end(tokens, at)
    if subject_end is None:
        return clause
    verb = _main_verb(tokens, subject_end)
    clause.subject, clause.helpers = tokens[at:subject_end], tokens[subject_end:verb]
    clause.predicate = tokens[verb:]
    clause.mood = "command" if not clause.subject and _commands(clause) else "statement"
    return clause


def _skip_openers(tokens: Tokens, words: list[str]) -> tuple[int, bool]:
    at, corrects = 0, False
    while at < len(tokens):
        label, length = _OPENERS.match(words, at)
        if not length and not tokens[at].has(PUNCTUATION):
            break
        if words[at] in "\"“'‘>" and at:
            break
        at, corrects = at + (length or 1), corrects or label == "corrections"
    return at, corrects


def _lead_end(tokens: Tokens, words: list[str]) -> int:
    """Past "These days", "Last week" or "As a nurse,"."""
    at = 0
    while length := _LEADS.match(words, at)[1] or (at and words[at : at + 1] == [","]):
        at += length
    if at < len(words) and (
        words[at] in lx.PREPOSITIONS | _TIMES
        or words[at : at + 1] == ["this"]
        and words[at + 1 : at + 2]
        and words[at + 1] in ("morning", "week", "month", "year")
        or "ago" in words[at : at + 4]
    ):
        for end in range(at + 1, min(len(words), at + 10)):
            if words[end - 1] == "," or words[end] in ("i", "we", "he", "she"):
                return end
            if words[end] in ("my", "our", "the") and words[end - 1] not in lx.PREPOSITIONS:
                return end
            if words[end] in lx.AUXILIARIES:
                break
    while (
        at + 1 < len(tokens)
        and _is_adverb(tokens[at])
        and words[at] not in ("never", "not", "no", "both", "all")
    ):
        at += 1
    return at


def _is_adverb(token: Token) -> bool:
    if token.name:
        return False
    return (
        token.word in lx.ADVERBS
        or token.word in _FILLER
        or (token.word.endswith("ly") and not token.has(lx.NOUN + lx.BASE + lx.ADJECTIVE))
    )


def _asks(tokens: Tokens, at: int) -> bool:
    first = tokens[at]
    following = [token for token in tokens[at + 1 : at + 3] if token.word != "not"][:1]
    if first.name or not following:
        return False
    if first.word in lx.QUESTION_WORDS:
        return not (first.word == "when" and following[0].word in _SPEAKERS)
    if first.word in ("any", "anyone", "anybody"):
        return True
    if first.word not in lx.AUXILIARIES or first.word in ("been", "be", "had"):
        return False
    if first.word in ("has", "have", "is", "am", "was"):
        # "Has two cats" and "Is a nurse" are notes with no subject.
        return following[0].word in lx.SUBJECTS | lx.POSSESSIVES | {"the", "this", "that", "there"} or bool(
            following[0].name
        )
    return tokens[at + 1].word != "not" or following[0].word in lx.PRONOUNS


def _opens_with_verb(tokens: Tokens, at: int) -> bool:
    first = tokens[at]
    if first.name:
        return False
    if first.word in lx.AUXILIARIES:
        return True
    if first.word in ("never", "no", "not"):
        return any(
            token.has(lx.VERB) and not token.has(lx.NOUN) or token.root in _PERSONAL
            for token in tokens[at + 1 : at + 3]
        )
    if (
        first.has(lx.FUNCTION_WORD)
        or not first.has(lx.VERB)
        or first.word in ("favourite", "favorite", "preferred")
    ):
        return False
    if at + 1 == len(tokens):
        return True
    second = tokens[at + 1]
    if second.word in lx.AUXILIARIES or second.word == "'s":
        return False
    if second.word in lx.ARTICLES or second.word in lx.PRONOUNS or not first.has(lx.NOUN):
        return True
    if any(token.word in ("is", "are") for token in tokens[at + 2 : at + 3]) and second.is_content:
        return False
    if first.has(lx.BASE) and second.has(lx.THIRD_PERSON) and second.has(lx.MOSTLY_VERB):
        return False
    return first.has(lx.MOSTLY_VERB) or first.root in _PERSONAL


def _commands(clause: Clause) -> bool:
    verb = clause.predicate[0]
    auxiliary = next((token.word for token in clause.helpers if token.word in lx.AUXILIARIES), "")
    if verb.word != verb.root or auxiliary not in ("", "do"):
        return False
    # Chat drops the "I" before these.
    return verb.root not in (
        "love",
        "hate",
        "prefer",
        "live",
        "enjoy",
        "quit",
        "own",
        "dislike",
        "like",
    ) and words_of(clause.predicate[:2]) not in (["work", "at"], ["work", "for"], ["work", "as"])


def _subject_end(tokens: Tokens, start: int) -> int | None:
    if tokens[start].word in lx.SUBJECTS:
        if start + 1 < len(tokens) and tokens[start + 1].word != "and":
            return start + 1 if _verb_follows(tokens, start + 1) else None
    elif tokens[start].word in lx.LINKS:
        return None
    for at in range(start + 1, min(len(tokens), start + 14)):
        token, previous = tokens[at], tokens[at - 1]
        if token.word in lx.SUBJECTS and previous.word != "and":
            return None
        if token.word in _CONDITIONS or (token.has(PUNCTUATION) and token.word not in ",().-"):
            return None
        demonstrative = at == start + 1 and previous.word in ("this", "that", "these", "those")
        if previous.word in _NOT_BEFORE_VERB and not demonstrative:
            continue
        verb = _past_adverbs(tokens, at)
        if verb < len(tokens) and _is_finite(tokens, verb, tokens[start:at]):
            return at
    return None


def _past_adverbs(tokens: Tokens, at: int) -> int:
    while at < len(tokens) and _is_adverb(tokens[at]):
        at += 1
    return at


def _verb_follows(tokens: Tokens, at: int) -> bool:
    """After a pronoun, an unknown word is taken for a misspelt adverb or a new verb."""
    return any(
        token.word in lx.AUXILIARIES or (token.is_content and not token.name)
        for token in tokens[_past_adverbs(tokens, at) :][:1]
    )


def _is_finite(tokens: Tokens, at: int, subject: Tokens) -> bool:
    token = tokens[at]
    if token.name:
        return False
    if token.word in lx.AUXILIARIES:
        return token.word not in ("be", "being", "been")
    plural = (
        subject[-1].has(lx.PLURAL)
        or subject[-1].word in ("i", "people", "team")
        or "and" in words_of(subject)
    )
    past = token.has(lx.PAST) or token.word in ("quit", "put", "set", "cut", "read")
    if token.has(lx.FUNCTION_WORD) or not (
        past or token.has(lx.THIRD_PERSON) or (plural and token.has(lx.BASE))
    ):
        return False
    # In "my travel plans are" and "my most used editor is", the real verb is still to come.
    for later in tokens[at + 1 : at + 4]:
        if later.word in ("is", "are", "was", "were", "has", "will"):
            return token.root in _SPEECH or bool(subject[-1].name)
        if later.has(lx.FUNCTION_WORD + PUNCTUATION):
            break
    following = tokens[at + 1 : at + 2]
    return not (
        token.has(lx.PLURAL)
        and not token.has(lx.MOSTLY_VERB)
        and not subject[-1].name
        and any(
            later.has(lx.MOSTLY_VERB) and later.has(lx.BASE + lx.PAST) and not later.name
            for later in following
        )
    )


def _main_verb(tokens: Tokens, at: int) -> int:
    verb = min(_past_adverbs(tokens, at), len(tokens) - 1)
    if not tokens[verb].has(lx.ORDINARY) and any(
        token.has(lx.MOSTLY_VERB) for token in tokens[verb + 1 : verb + 2]
    ):
        verb += 1
    while tokens[verb].word in lx.AUXILIARIES:
        following = _past_adverbs(tokens, verb + 1)
        if following == len(tokens) or not _is_helped(tokens[verb], tokens[following]):
            break
        verb = following
    return verb


def _is_helped(auxiliary: Token, token: Token) -> bool:
    if token.name or (token.has(lx.FUNCTION_WORD) and token.word not in lx.AUXILIARIES):
        return False
    if auxiliary.root == "be":
        return token.has(lx.GERUND)
    if auxiliary.root == "have":
        return token.has(lx.PAST) or token.word in (
            "been",
            "had",
            "quit",
            "come",
            "become",
            "run",
            "put",
            "cut",
            "read",
            "set",
        )
    return token.has(lx.BASE) or token.word in ("be", "have", "do")


def split(sentence: Tokens) -> Iterator[Clause]:
    """A clause that shares the subject of the one before it is given that subject."""
    previous: Clause | None = None
    joined_by, start, carried = "", 0, list[Token]()
    head: Clause | None = None
    quoted = False
    for at in range(1, len(sentence)):
        token = sentence[at]
        quoted ^= sentence[at - 1].word in '"“”'
        if quoted or at <= start or not _may_divide(sentence, at):
            continue
        if head is None or head.mood == "fragment" or len(head.tokens) < _WINDOW // 2:
            head = parse(carried + sentence[start : min(at, start + _WINDOW)])
        begins = at
        while begins < min(at + 3, len(sentence)) and sentence[begins].word in _PAUSES | _JOINS | {"who"}:
            begins += 1
        shared = _shared_start(head, sentence[begins : begins + _WINDOW], sentence[at - 1 : begins])
        if shared is not None:
            previous = parse(carried + sentence[start:at])
            previous.joined_by = joined_by
            yield previous
            joined_by, start, carried, head = (
                sentence[begins - 1].word if begins > at else "",
                begins,
                shared,
                None,
            )
    last = parse(carried + sentence[start:])
    last.joined_by = joined_by
    yield last


def _may_divide(sentence: Tokens, at: int) -> bool:
    token, previous = sentence[at], sentence[at - 1]
    if token.name:
        return False
    if token.word in _PAUSES or token.word in _JOINS:
        return token.word != "-" or token.spaced
    # Chat runs sentences together: "i live in leeds what should i see".
    return (
        not previous.has(PUNCTUATION)
        and previous.word not in lx.LINKS | lx.AUXILIARIES
        and previous.root not in _SPEECH
        and (
            token.word in ("i", "please")
            or (
                token.word in lx.QUESTION_WORDS | lx.MODALS | {"do", "any"}
                and _runs_on_to_question(sentence[at : at + 4])
            )
        )
    )


def _runs_on_to_question(tokens: Tokens) -> bool:
    words = words_of(tokens)
    if words[0] == "any":
        return not {"tips", "ideas", "advice", "suggestions", "recommendations", "recs"}.isdisjoint(words)
    if words[0] in lx.QUESTION_WORDS:
        return (
            words[0] in ("what", "how")
            and not lx.AUXILIARIES.isdisjoint(words[1:3])
            and words[1] not in lx.SUBJECTS
        )
    return words[1:2] in (["you"], ["i"])


def _shared_start(head: Clause, following: Tokens, joint: Tokens) -> Tokens | None:
    """The tokens that the next clause takes from `head`, or None if no clause starts here."""
    if not following or not head.tokens or len(head.lead) == len(head.tokens):
        return None
    before, joiners = joint[0], words_of(joint[1:])
    if "who" in joiners:
        return None
    clause = parse(following)
    if head.mood == "fragment":
        # "Kofi and Ama are" and "My sister, Ana, is" are one subject.
        own = clause.mood in ("question", "command") or words_of(clause.subject[:1]) in (
            ["i"],
            ["we"],
            ["my"],
            ["it"],
        )
        return (
            []
            if own
            and joiners != ["and"]
            and head.tokens[0].word not in _CONDITIONS
            and (joiners or head.tokens[0].word not in lx.ARTICLES)
            else None
        )
    if not joiners:
        # "The book I read" is one phrase.
        relative = (
            following[0].word == "i"
            and not before.name
            and (
                head.mood != "statement"
                or not lx.DETERMINERS.isdisjoint(words_of(head.predicate[-3:]))
                or before.word in lx.PRONOUNS
                or before.word in ("that", "like", "time")
            )
        )
        return None if relative or len(head.predicate) < 2 or clause.mood == "fragment" else []
    if clause.mood == "question":
        return (
            []
            if following[0].word not in ("which", "where", "when")
            or any(token.word in lx.AUXILIARIES for token in following[1:3])
            and following[1].word not in ("is", "was", "i", "we")
            else None
        )
    if (
        head.mood == "statement"
        and not clause.subject
        and (shared := _elided(head, clause, joiners)) is not None
    ):
        return shared
    if clause.mood == "command":
        return (
            []
            if len(clause.predicate) > 1
            and (joiners != ["and"] or head.mood == "command")
            and (
                clause.helpers
                or clause.lead
                or clause.predicate[0].has(lx.MOSTLY_VERB)
                or joiners[-1] == "so"
            )
            else None
        )
    if (
        clause.mood != "statement"
        or not clause.subject
        or "," in words_of(clause.subject[:2])
        and head.mood == "statement"
        and joiners == [","]
    ):
        return None
    if joiners[-1] in ("since", "while") or (
        joiners[-1] in lx.SUBORDINATORS
        and clause.subject[0].word in ("it", "they", "that")
        and joiners[-1] != "so"
    ):
        return None
    clear = (
        clause.subject[0].word in lx.PRONOUNS | lx.ARTICLES or clause.subject[0].name or clause.verb == "be"
    )
    return [] if clear else None


def _elided(head: Clause, clause: Clause, joiners: list[str]) -> Tokens | None:
    """As in "Sarah moved and now reports to Marcus" or "I'm vegan and allergic to nuts"."""
    if joiners[-1] not in ("and", "but", ",", "yet") or not clause.tokens:
        return None
    be = [token for token in [*head.helpers, head.predicate[0]] if token.root == "be"][:1]
    start = len(clause.lead)
    if clause.mood == "fragment":
        first, rest = clause.tokens[start:][:1], clause.tokens[start + 1 :]
        described = first and (
            first[0].word in ("a", "an")
            and head.predicate[1:]
            and head.predicate[1].word in ("a", "an")
            or first[0].has(lx.ADJECTIVE)
            and words_of(rest[:1]) in (["to"], ["of"], ["in"])
        )
        if head.verb == "be" and described and joiners != [","]:
            return head.subject + be
        verb = (
            first[0]
            if first
            and first[0].has(lx.BASE)
            and rest
            and rest[0].word in lx.PREPOSITIONS
            and first[0].has(lx.MOSTLY_VERB)
            else None
        )
        return head.subject if verb and head.is_about_speaker else None
    verb = clause.predicate[0]
    if clause.helpers and clause.helpers[0].word in lx.AUXILIARIES or verb.word in lx.AUXILIARIES:
        return head.subject if joiners != [","] or clause.mood == "statement" else None
    if len(clause.predicate) < 2 or clause.predicate[1].word in (",", ".", "and") and not verb.has(lx.PAST):
        return None
    if verb.has(lx.GERUND) and not verb.has(lx.BASE):
        return head.subject + be if be and head.tense == "ongoing" else None
    if verb.has(lx.PAST) and verb.word != verb.root:
        passive = head.verb == "be" and (
            verb.word in ("based", "located", "married")
            or head.predicate[1:]
            and head.predicate[1].has(lx.PAST)
        )
        if (
            clause.predicate[1].is_content
            and not clause.predicate[1].name
            and verb.has(lx.ADJECTIVE)
            and not clause.predicate[1].has(lx.NUMBER + lx.ADVERB + lx.GERUND + REDACTED)
            and verb.root not in _PERSONAL
        ):
            return None
        return head.subject + (be if passive else [])
    singular = (
        not head.is_about_speaker
        or roots_of(head.subject[-1:]) == ["user"]
        or head.predicate[0].has(lx.THIRD_PERSON)
        and head.verb != "be"
    )
    agrees = verb.has(lx.THIRD_PERSON) == singular or any(token.has(lx.PLURAL) for token in head.subject)
    verbal = (
        not verb.has(lx.NOUN)
        or verb.root in _PERSONAL
        or clause.predicate[1].word in lx.ARTICLES
        or verb.has(lx.MOSTLY_VERB)
    )
    return (
        head.subject
        if agrees
        and verbal
        and (joiners != [","] or verb.root in _PERSONAL and clause.predicate[1].word != "me")
        else None
    )
