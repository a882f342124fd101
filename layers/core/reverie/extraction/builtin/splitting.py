"""Splits a sentence into clauses."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import PERSONAL_VERBS, SPEECH_VERBS, Clause, parse
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import PAUSES
from reverie.extraction.builtin.tokens import (
    PUNCTUATION,
    QUOTES,
    Tokens,
    first_word,
    names_in,
    roots_of,
    words_of,
)

_JOINERS = PAUSES | lx.SUBORDINATORS | {"and", "but", "plus", "yet", "given"}
_NOT_BEFORE_CLAUSE = (
    lx.LINKS | lx.AUXILIARIES | lx.PRONOUNS - {"it", "them", "here", "there"} | {"that", "like", "rather"}
)
_REQUESTS = lx.words("talk.requests")
_REPORTING = SPEECH_VERBS | lx.words("verbs.citing")
_OCCUPATIONS = lx.words("nouns.occupations")
_TELLING = lx.words("verbs.telling")
_WHERE = (["where", "he"], ["where", "she"])
_PAIRS = Phrases.of("nouns", "pairs")
_WINDOW = 32
"""How far a decision looks each way, which keeps splitting linear."""


def split(sentence: Tokens) -> Iterator[Clause]:
    """A clause that shares the subject of the one before it is given that subject."""
    start, joined_by, carried, quoted = 0, "", Tokens(), False
    for at in range(1, len(sentence)):
        quoted ^= sentence[at - 1].word in QUOTES
        if quoted or at <= start or not _may_divide(sentence, at):
            continue
        begins = at
        while begins < min(at + 3, len(sentence)) and sentence[begins].word in _JOINERS:
            begins += 1
        joiners = words_of(sentence[at:begins])
        begins += joiners[-1:] == ["given"] and first_word(sentence[begins : begins + 1]) == "that"
        head = parse(carried + sentence[start : min(at, start + _WINDOW)])
        if shared := _described_person(head, sentence[max(at - 4, 0) : at], sentence[begins : begins + 3]):
            begins += 1
        else:
            begins += joiners == [","] and words_of(sentence[begins : begins + 2]) in _WHERE
            shared = _shared_start(head, parse(sentence[begins : begins + _WINDOW]), joiners)
        if shared is not None:
            yield replace(parse(carried + sentence[start:at]), joined_by=joined_by)
            start, joined_by, carried = begins, joiners[-1] if joiners else "", shared
    yield replace(parse(carried + sentence[start:]), joined_by=joined_by)


def _described_person(head: Clause, before: Tokens, following: Tokens) -> Tokens | None:
    """The subject of "who works at Zap"."""
    if first_word(following) != "who" or before[-1].name != "person" or head.mood in ("question", "command"):
        return None
    if (
        not any(token.has(lx.THIRD_PERSON + lx.PAST) for token in following[1:])
        or following[1].word in lx.SUBJECTS
    ):
        return None
    return head.tokens if head.mood == "fragment" else next(iter(names_in(before)[-1:]), None)


def _may_divide(sentence: Tokens, at: int) -> bool:
    token, previous = sentence[at], sentence[at - 1]
    if token.name or _PAIRS.match(words_of(sentence[at - 1 : at + 2]))[0]:
        return False
    if token.word in _JOINERS or (token.word == "who" and previous.name == "person"):
        return token.word != "-" or token.spaced
    if previous.has(PUNCTUATION) or previous.word in _NOT_BEFORE_CLAUSE or previous.root in SPEECH_VERBS:
        return False
    # Chat runs sentences together: "i live in leeds what should i see".
    words = words_of(sentence[at : at + 4])
    earlier = words_of(sentence[max(at - 3, 0) : at])
    if token.word == "i":
        # Not in "the book I read".
        is_role = previous.word in _OCCUPATIONS and not {"a", "an"}.isdisjoint(earlier)
        return bool(previous.name) or is_role or lx.ARTICLES.isdisjoint(earlier)
    if token.word in ("we", "he", "she", "my", "our"):
        is_casual = sentence[0].text.islower() or not sentence[-1].has(PUNCTUATION)
        is_object = (
            token.word in lx.POSSESSIVES and previous.has(lx.MOSTLY_VERB) and not previous.has(lx.PLURAL)
        )
        return is_casual and "the" not in earlier and not is_object
    if token.word in ("what", "how", "where"):
        return not lx.AUXILIARIES.isdisjoint(words[1:3]) and words[1] not in lx.SUBJECTS
    if token.word in lx.MODALS or token.word == "do":
        return words[1:2] in (["you"], ["i"])
    return token.word == "please" or (token.word == "any" and not _REQUESTS.isdisjoint(words))


def _shared_start(head: Clause, clause: Clause, joiners: list[str]) -> Tokens | None:
    """What `clause` takes from `head`, or None if it is only more of `head`."""
    if not clause.tokens or len(head.lead) == len(head.tokens) or _is_only_a_lead(head):
        return None
    reports = (
        head.subject
        and not head.is_about_speaker
        and len(head.predicate) < 3
        and joiners[-1:] in ([":"], [","])
    )
    if (reports and head.verb in _REPORTING) or (head.mood == "question" and not joiners and clause.subject):
        return None
    if head.mood == "fragment":
        return [] if _follows_fragment(head, clause, joiners) else None
    if not joiners:
        return [] if _runs_on(head, clause) else None
    if head.mood == "statement" and not clause.subject and clause.mood != "question":
        shared = _elided(head, clause, joiners[-1])
        if shared is not None:
            return shared
    return [] if _stands_alone(head, clause, joiners[-1]) else None


def _runs_on(head: Clause, clause: Clause) -> bool:
    """Not in "I told them I live in York" or "I take my son swimming"."""
    tells = clause.subject and not _TELLING.isdisjoint(roots_of(head.tokens[-3:]))
    if clause.mood == "fragment" or len(head.predicate) == 1 or tells:
        return False
    if first_word(clause.tokens) not in lx.POSSESSIVES:
        return True
    return (
        1 < len(clause.subject) < 4
        and lx.LINKS.isdisjoint(words_of(clause.subject))
        and bool(clause.predicate[1:])
    )


def _is_only_a_lead(head: Clause) -> bool:
    words = words_of(head.tokens[:2])
    return (words in (["when", "i"], ["when", "we"]) and not head.lead) or (
        words[0] == "whenever" and not head.lead
    )


def _follows_fragment(head: Clause, clause: Clause, joiners: list[str]) -> bool:
    """Not in "Kofi and Ama are…", "My sister, Ana, is…" or "Last week, I…"."""
    first = head.tokens[0].word
    if joiners == ["and"] or parse([*head.tokens, *clause.tokens]).lead[len(head.tokens) - 1 :]:
        return False
    if (joiners == [":"] and not clause.subject) or (first in lx.ARTICLES and not joiners):
        return False
    speaks = first_word(clause.subject) in ("i", "we", "my", "it", "he", "she")
    notes = (
        joiners == [","]
        and not clause.subject
        and clause.verb in PERSONAL_VERBS
        and clause.predicate[0].has(lx.GERUND)
    )
    return speaks or notes or (clause.mood in ("question", "command") and first not in lx.POSSESSIVES)


def _stands_alone(head: Clause, clause: Clause, joiner: str) -> bool:
    words = words_of(clause.tokens[:3])
    if clause.mood == "question":
        is_relative = words[0] in ("which", "who", "where", "when") and (
            words[1] in ("is", "was", *lx.SUBJECTS)
            or (lx.AUXILIARIES.isdisjoint(words[1:3]) and words[0] != "which")
            or (
                clause.tokens[1].has(lx.THIRD_PERSON + lx.PAST) and not clause.tokens[1].has(lx.FUNCTION_WORD)
            )
        )
        return not is_relative
    if clause.mood == "command":
        clear = clause.helpers or clause.lead or joiner == "so" or clause.predicate[0].has(lx.MOSTLY_VERB)
        return bool(clear) and len(clause.predicate) > 1 and (joiner != "and" or head.mood == "command")
    if not clause.subject:
        return False
    first, verb = clause.subject[0], clause.predicate[0]
    if "," in words_of(clause.subject) and joiner == ",":
        return False
    if first.has(lx.NUMBER) and head.tokens[-1].has(lx.NUMBER):
        # The ages in "my kids are 4 and 9 and the younger is ill".
        return False
    if (
        verb.has(lx.NOUN)
        and first.word not in lx.SUBJECTS
        and first_word(clause.predicate[1:]) in ("", ",", ".")
    ):
        # "The US and EU markets" is a list.
        return verb.has(lx.PAST)
    if head.mood == "statement" and joiner in lx.SUBORDINATORS - {"so"}:
        # A reason that leans on its clause stays with it.
        return joiner not in ("since", "while") and first.word not in ("it", "they", "that")
    return first.word in lx.PRONOUNS or first.word in lx.ARTICLES or bool(first.name) or clause.verb == "be"


def _elided(head: Clause, clause: Clause, joiner: str) -> Tokens | None:
    """As in "Sarah moved and now reports to Marcus" or "I'm vegan and allergic to nuts"."""
    if joiner not in ("and", "but", ",", "yet"):
        return None
    be = [token for token in [*head.helpers, head.predicate[0]] if token.root == "be"][:1]
    if clause.mood == "fragment":
        return _elided_from_fragment(head, clause.tokens[len(clause.lead) :], be) if joiner != "," else None
    verb, rest = clause.predicate[0], clause.predicate[1:]
    if head.verb in SPEECH_VERBS or "who" in words_of(head.predicate):
        # In "I heard Tom quit and joined Zap", it is Tom who joined.
        return None
    if verb.word == verb.root and not clause.auxiliary and (head.tense == "modal" or _embeds_a_verb(head)):
        # In "I'll call and book a table", nothing is booked yet.
        return None
    if clause.auxiliary or verb.word in lx.AUXILIARIES - {"be"}:
        return head.subject if joiner != "," or clause.mood == "statement" else None
    if first_word(rest) in ("", ",", ".", "and") or verb.word == "be":
        return None
    if verb.has(lx.GERUND) and not verb.has(lx.BASE):
        return head.subject + be if be and (head.tense == "ongoing" or head.verb == "be") else None
    if verb.has(lx.PAST) and verb.word != verb.root:
        return _elided_before_past(head, clause.predicate, be)
    return head.subject if _continues_present(head, clause.predicate, joiner) else None


def _embeds_a_verb(head: Clause) -> bool:
    return any(
        token.word in lx.SUBJECTS - {"it"}
        or token.word in lx.AUXILIARIES
        or (token.word in ("to", "me") and following.has(lx.BASE) and not following.name)
        for token, following in pairwise(head.predicate[1:])
    )


def _elided_from_fragment(head: Clause, tokens: Tokens, be: Tokens) -> Tokens | None:
    if len(tokens) < 2:
        return None
    first, second = tokens[:2]
    another_noun = first.word in ("a", "an") and first_word(head.predicate[1:]) in ("a", "an")
    another_adjective = first.has(lx.ADJECTIVE) and second.word in ("to", "of", "in")
    if head.verb == "be" and (another_noun or another_adjective):
        return head.subject + be
    is_verb = first.has(lx.BASE) and first.has(lx.MOSTLY_VERB) and second.word in lx.PREPOSITIONS
    return head.subject if is_verb and head.is_about_speaker else None


def _elided_before_past(head: Clause, predicate: Tokens, be: Tokens) -> Tokens | None:
    verb, following = predicate[:2]
    describes = verb.has(lx.ADJECTIVE) and following.has(lx.NOUN) and not following.name
    if describes and verb.root not in PERSONAL_VERBS and not following.has(lx.NUMBER + lx.ADVERB + lx.GERUND):
        return None
    passive = verb.word in ("based", "located", "married") or any(t.has(lx.PAST) for t in head.predicate[1:2])
    return head.subject + (be if passive and head.verb == "be" else [])


def _continues_present(head: Clause, predicate: Tokens, joiner: str) -> bool:
    verb, following = predicate[:2]
    takes_s = first_word(head.subject) not in ("i", "we") and "and" not in words_of(head.subject)
    if not head.subject:
        takes_s = head.predicate[0].has(lx.THIRD_PERSON)
    if verb.has(lx.THIRD_PERSON) != takes_s and not any(token.has(lx.PLURAL) for token in head.subject):
        return False
    if joiner == ",":
        return verb.root in PERSONAL_VERBS and verb.word != "like" and following.word != "me"
    if verb.has(lx.NOUN) and head.predicate[-1].has(lx.NOUN) and following.word in ("of", "every"):
        return False
    return (
        not verb.has(lx.NOUN)
        or verb.root in PERSONAL_VERBS
        or verb.has(lx.MOSTLY_VERB)
        or following.word in lx.ARTICLES
    )
