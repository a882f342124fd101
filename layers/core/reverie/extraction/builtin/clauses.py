"""Finds a clause's subject, verb, mood and tense."""

from dataclasses import dataclass, field
from typing import Literal

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.tokens import PUNCTUATION, Token, Tokens, first_word, words_of

Mood = Literal["statement", "question", "command", "fragment"]
Tense = Literal["present", "ongoing", "perfect", "past", "modal"]

PERSONAL_VERBS = lx.words("talk.personal")
SPEECH_VERBS = lx.words("verbs.speech")

_OPENERS = Phrases.of("talk", "openers corrections")
_LEADS = Phrases(("lead", phrase) for phrase in lx.words("cues.change", "talk.leads"))
_LEAD_STARTS = lx.PREPOSITIONS | lx.words("cues.times") | {"when", "whenever"}
_ADVERBS = lx.ADVERBS | lx.words("cues.filler", "cues.change", "cues.doubt") - {"so"}
_NOT_BEFORE_VERB = lx.ARTICLES | lx.PREPOSITIONS | lx.COORDINATORS | {"'s"}
_PLAIN_PASTS = lx.words("grammar.plain_pasts")
_NEVER_COMMANDS = Phrases.of("talk", "never_commands")
_PREFACES = lx.words("talk.prefaces")
_CHOICES = lx.words("nouns.favourite", "nouns.preferred")
_ACTIVITIES = lx.words("nouns.activities")
_LONGEST_LEAD = 12
_LONGEST_SUBJECT = 14


@dataclass(slots=True)
class Clause:
    tokens: Tokens
    """Without the greetings and joining words that came before it."""
    mood: Mood = "fragment"
    lead: Tokens = field(default_factory=list)
    """What comes before the subject: "These days", "As a nurse,"."""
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
    def auxiliary(self) -> str:
        return next((token.word for token in self.helpers if token.word in lx.AUXILIARIES), "")

    @property
    def tense(self) -> Tense:
        verb, auxiliary = self.predicate[0], self.auxiliary
        if auxiliary in lx.MODALS and auxiliary != "can":
            return "modal"
        if auxiliary in ("have", "has", "been") or verb.word == "been":
            return "present" if verb.word == "got" or verb.has(lx.GERUND) else "perfect"
        if (auxiliary or verb.word) in ("was", "were", "did", "had"):
            return "past"
        if verb.has(lx.GERUND) and not verb.has(lx.BASE):
            return "ongoing"
        inflected = (verb.has(lx.PAST) and verb.root not in (verb.word, "be")) or verb.word in ("quit", "set")
        return "past" if inflected and not auxiliary else "present"

    @property
    def is_about_speaker(self) -> bool:
        subject = [word for word in words_of(self.subject) if word != "the"]
        shared = "and" in subject and not {"i", "me"}.isdisjoint(subject)
        return shared or subject in ([], ["i"], ["we"], ["user"])


def parse(tokens: Tokens) -> Clause:
    start, corrects = _skip_openers(tokens)
    tokens = tokens[start:]
    at = _lead_end(tokens)
    clause = Clause(tokens, lead=tokens[:at], corrects=corrects)
    if at == len(tokens):
        return clause
    if _asks(tokens, at):
        clause.mood = "question"
        return clause
    subject_end = at if _opens_with_verb(tokens[at : at + 4]) else _subject_end(tokens, at)
    if subject_end is not None:
        verb = _main_verb(tokens, subject_end)
        # "My hobby is climbing" names an activity.
        if (
            not _ACTIVITIES.isdisjoint(words_of(tokens[at:subject_end]))
            and tokens[verb].has(lx.GERUND)
            and tokens[subject_end].root == "be"
            and len(tokens) - verb < 3
        ):
            verb = subject_end
        clause.subject, clause.helpers = tokens[at:subject_end], tokens[subject_end:verb]
        clause.predicate = tokens[verb:]
        clause.mood = "command" if _commands(clause) else "statement"
    return clause


def _skip_openers(tokens: Tokens) -> tuple[int, bool]:
    words, corrects = words_of(tokens), False
    at = _preface_end(words[:_LONGEST_LEAD])
    while at < len(tokens):
        label, length = _OPENERS.match(words, at)
        reminds = words[at] in ("remember", "note") and first_word(tokens[at + 1 : at + 2]) in (
            "i",
            "we",
            "my",
            "our",
        )
        dates = words[at] == "since" and not any(
            t.has(lx.FUNCTION_WORD) or t.name for t in tokens[at + 1 : at + 2]
        )
        if tokens[at].name or dates or not (length or reminds or tokens[at].has(PUNCTUATION)):
            break
        at, corrects = at + (length or 1), corrects or label == "corrections"
    return at, corrects


def _preface_end(words: list[str]) -> int:
    """Of "The thing is that" before "I have no oven"."""
    if (
        words[:1] not in (["the"], ["one"], ["another"])
        or _PREFACES.isdisjoint(words[1:3])
        or "is" not in words
    ):
        return 0
    end = words.index("is") + 1
    end += words[end : end + 1] in (["that"], [","])
    return end if words[end : end + 1] in (["i"], ["we"]) else 0


def _lead_end(tokens: Tokens) -> int:
    words, at = words_of(tokens[: 2 * _LONGEST_LEAD]), 0
    while length := _LEADS.match(words, at)[1] or (at and words[at : at + 1] == [","]):
        at += length
    if _starts_lead(words[at : at + 4]):
        for end in range(
            at + 2 - (words[at] not in ("when", "whenever")), min(len(words), at + _LONGEST_LEAD)
        ):
            opens = words[end] in ("my", "our", "the") and words[end - 1] not in _NOT_BEFORE_VERB
            if (
                words[end - 1] == ","
                or words[end] in ("i", "we", "he", "she")
                or (opens and words[at] != "when")
            ):
                return end
    while (
        at + 1 < len(words)
        and _is_adverb(tokens[at])
        and words[at] not in ("never", "not", "no", "both", "all")
    ):
        at += 1
    return at


def _starts_lead(words: list[str]) -> bool:
    if len(words) < 3 or "ago" in words:
        return "ago" in words
    if words[0] in ("when", "whenever"):
        return words[1] in ("i", "we")
    if words[0] in ("this", "each", "every", "next", "last"):
        return words[1] in lx.words("cues.limits", "grammar.calendar") or words[1] == "year"
    return words[0] in _LEAD_STARTS and words[1] not in lx.AUXILIARIES


def _is_adverb(token: Token) -> bool:
    derived = token.word.endswith("ly") and not token.has(lx.NOUN + lx.BASE + lx.ADJECTIVE)
    return not token.name and (token.word in _ADVERBS or derived)


def _past_adverbs(tokens: Tokens, at: int) -> int:
    while at < len(tokens) and (
        length := _LEADS.match(words_of(tokens[at : at + 3]))[1] or _is_adverb(tokens[at])
    ):
        at += length
    return at


def _asks(tokens: Tokens, at: int) -> bool:
    first = tokens[at]
    following = [token for token in tokens[at + 1 : at + 3] if token.word != "not"]
    if first.name or not following:
        return False
    if (
        first.word in lx.QUESTION_WORDS
        or first.word in ("any", "anyone", "anybody")
        or first_word(tokens) == "ever"
    ):
        return True
    if first.word not in lx.AUXILIARIES or first.word in ("been", "be"):
        return False
    if first.word == "had":
        return following[0].word in lx.SUBJECTS
    if first.word in ("has", "have", "is", "am", "was"):
        # "Has two cats" and "Is a nurse" are notes with no subject.
        inverted = following[0].word in lx.SUBJECTS | lx.POSSESSIVES | {"the", "this", "that", "there"}
        return inverted or bool(following[0].name)
    return tokens[at + 1].word != "not" or following[0].word in lx.PRONOUNS


def _opens_with_verb(tokens: Tokens) -> bool:
    first, following = tokens[0], tokens[1:]
    if first.name or first.word in _CHOICES:
        return False
    if first.word in ("never", "no"):
        return any(
            t.root in PERSONAL_VERBS or t.has(lx.MOSTLY_VERB) or (not t.has(lx.NOUN) and t.has(lx.VERB))
            for t in following[:2]
        )
    if first.has(lx.FUNCTION_WORD) or not first.has(lx.VERB) or not following:
        return first.word in lx.AUXILIARIES or (first.has(lx.VERB) and not first.has(lx.FUNCTION_WORD))
    second = following[0]
    if second.word in lx.AUXILIARIES or second.word in ("'s", ":"):
        return False
    if (
        second.word in lx.ARTICLES
        or second.word in lx.PRONOUNS
        or first.word in ("sounds", "looks")
        or not first.has(lx.NOUN)
    ):
        return True
    # "Launch date is…" and "Work starts…" open with a noun.
    if second.is_content and first_word(following[1:]) in ("is", "are"):
        return False
    if (
        first.has(lx.BASE + lx.GERUND)
        and second.has(lx.THIRD_PERSON)
        and second.has(lx.MOSTLY_VERB)
        and second.root not in lx.words("talk.ephemera")
    ):
        return False
    return (
        first.has(lx.MOSTLY_VERB)
        or first.root in PERSONAL_VERBS
        or (second.has(lx.NUMBER) and first.has(lx.BASE))
    )


def _commands(clause: Clause) -> bool:
    verb = clause.predicate[0]
    if clause.subject or verb.word != verb.root or clause.auxiliary not in ("", "do"):
        return False
    return not _NEVER_COMMANDS.match(words_of(clause.predicate[:2]))[0] or "always" in words_of(clause.lead)


def _subject_end(tokens: Tokens, start: int) -> int | None:
    if tokens[start].word in lx.SUBJECTS and first_word(tokens[start + 1 : start + 2]) != "and":
        # After a pronoun, even an unknown word is taken for a verb.
        following = tokens[_past_adverbs(tokens, start + 1) :][:1]
        return start + 1 if any(t.word in lx.AUXILIARIES or t.is_content for t in following) else None
    if tokens[start].word in lx.LINKS:
        return None
    for at in range(start + 1, min(len(tokens), start + _LONGEST_SUBJECT)):
        token, previous = tokens[at], tokens[at - 1]
        embeds = token.word in lx.SUBJECTS and previous.word != "and" and not token.name
        if embeds or token.word in ("if", "when") or (token.has(PUNCTUATION) and token.word not in ",().-"):
            return None
        demonstrative = at == start + 1 and previous.word in ("this", "that", "these", "those")
        verb = _past_adverbs(tokens, at)
        if (demonstrative or previous.word not in _NOT_BEFORE_VERB) and _is_finite(
            tokens[verb : verb + 4], tokens[start:at]
        ):
            return at
    return None


def _is_finite(tokens: Tokens, subject: Tokens) -> bool:
    if not tokens or tokens[0].name:
        return False
    token, last = tokens[0], subject[-1]
    if token.has(lx.FUNCTION_WORD):
        return token.word in lx.AUXILIARIES and token.word not in ("be", "being", "been")
    plural = last.has(lx.PLURAL) or last.word in ("i", "people", "team") or "and" in words_of(subject)
    if not (
        token.has(lx.PAST + lx.THIRD_PERSON) or token.word in _PLAIN_PASTS or (plural and token.has(lx.BASE))
    ):
        return False
    return bool(last.name) or token.root in SPEECH_VERBS or not _verb_still_to_come(token, tokens[1:])


def _verb_still_to_come(token: Token, following: Tokens) -> bool:
    """As after "my travel plans" or "my most used"."""
    for later in following:
        if later.has(lx.FUNCTION_WORD + PUNCTUATION):
            if later.word in ("is", "are", "was", "were", "has", "will"):
                return True
            break
    nominal = token.has(lx.PLURAL) and not token.has(lx.MOSTLY_VERB)
    return nominal and any(
        t.has(lx.MOSTLY_VERB) and t.has(lx.BASE + lx.PAST) and not t.name for t in following[:1]
    )


def _main_verb(tokens: Tokens, at: int) -> int:
    verb = min(_past_adverbs(tokens, at), len(tokens) - 1)
    misspelt_adverb = not tokens[verb].has(lx.ORDINARY)
    verb += misspelt_adverb and any(token.has(lx.MOSTLY_VERB) for token in tokens[verb + 1 : verb + 2])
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
        return token.has(lx.PAST) or token.word in _PLAIN_PASTS or token.word in ("come", "become", "run")
    return token.has(lx.BASE)
