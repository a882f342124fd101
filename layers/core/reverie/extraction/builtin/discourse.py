"""Follows a message from clause to clause: what is said in earnest, and whom its pronouns mean."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from reverie import clock
from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin import voices
from reverie.extraction.builtin.clauses import Clause, parse
from reverie.extraction.builtin.gist import Gist, gist_of
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import after, before, noun_phrase
from reverie.extraction.builtin.stories import is_set_long_ago
from reverie.extraction.builtin.tokens import (
    PUNCTUATION,
    QUOTES,
    Tokens,
    first_word,
    names_in,
    roots_of,
    spaced,
    tokenise,
    words_of,
)

_UNREAL = Phrases.of("talk", "suppositions pretences")
_TOPICS = Phrases.of("cues", "work moving story dream undone hearsay")
_JOKES = lx.words("talk.jokes")
_TASKS = lx.words("talk.tasks")
_CITING = lx.words("verbs.citing")
_TEXTS = _TASKS | _CITING | lx.words("talk.texts")
_HEADINGS = lx.words("talk.headings")
_LINE_END = re.compile(r"[ \t\r]*\n")
_TAKES_BACK = re.compile(
    r"\W*(?:(?:just|only) (?:kidding|joking)|kidding|jk|not(?: really)?|i wish|as if)\s*(?:[.!]|$)",
    re.IGNORECASE,
)
_STANCES = lx.words("verbs.like", "verbs.dislike", "verbs.bear")
_RELATIVES = lx.words("nouns.relatives")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>.*?$", re.DOTALL | re.MULTILINE)
_POSSESSIVE = tokenise("Ana's")[1:]
_LONGEST_ANTECEDENT = 8


def prose(message: str) -> str:
    """Without code blocks and quoted mail."""
    return _NOT_PROSE.sub("\n", message)


class Discourse:
    def __init__(self, message: str, occurred_at: int | None) -> None:
        self._message = message
        self._year = None if occurred_at is None else clock.to_datetime(occurred_at).year
        self._topics: set[str] = set()
        self.in_earnest = True
        """False once the rest of the message is a pretence, or material for a task."""
        self.speaker: Tokens = []
        """The name that opens this line of a transcript."""
        self._starts_line = True
        self._may_be_anothers = False
        self._in_quotes = False
        self._about_another = False
        self._person: Tokens = []
        self._thing: Tokens = []
        self._place: Tokens = []

    def gist(self, clause: Clause) -> Gist | None:
        """Of a clause from the sentence in hand, if it has a verb."""
        # After "My sister got married", a bare "Moved to Porto" could be about either of us.
        unclear = (
            {"doubt"} if self._about_another and not clause.subject and clause.mood == "statement" else set()
        )
        if self._may_be_anothers and not self.speaker:
            unclear.add("hearsay")
        if not clause.predicate:
            return None
        return replace(gist_of(clause, self._topics | unclear, self._year), speaker=self.speaker)

    def without_speaker(self, sentence: Tokens) -> Tokens:
        """Takes in the next sentence, and notes the name that opens it, if any."""
        speaker: Tokens = []
        if self._starts_line:
            self.speaker = speaker = voices.speaker_of(sentence)
            is_user = voices.is_labelled_as_the_user(sentence)
            # A line with no name may go on from the one before.
            self._may_be_anothers = bool(self.speaker) or (self._may_be_anothers and not is_user)
        self.in_earnest &= not voices.heads_anothers_text(sentence)
        self._starts_line = bool(_LINE_END.match(self._message, sentence[-1].end))
        return after(sentence, ":") if speaker else sentence

    def asserted(self, clauses: list[Clause], sentence: Tokens) -> Iterator[Clause]:
        """The clauses that are neither asked, supposed nor quoted, with their pronouns resolved."""
        words = words_of(sentence)
        self._topics = (self._topics & {"moving", "story", "dream"}) | _TOPICS.within(words)
        if is_set_long_ago(sentence, self._year):
            self._topics.add("story")
        quoted = self._in_quotes or (words[0] in QUOTES and words[1:2] in (["i"], ["my"], ["we"]))
        self._in_quotes ^= sum(word in QUOTES for word in words) % 2 == 1 and not any(
            t.has(lx.NUMBER) for t in sentence
        )
        quoted |= voices.ends_with_who_spoke(sentence)
        if quoted or not _JOKES.isdisjoint(words) or _TAKES_BACK.match(self._message, sentence[-1].end):
            return
        has_colon = ":" in words
        for at, clause in enumerate(clauses):
            own = words_of(clause.tokens[:6])
            unreal = _UNREAL.match(own)[0] or _UNREAL.match(own, len(clause.lead))[0]
            self.in_earnest &= unreal != "pretences"
            if unreal or not self.in_earnest:
                return
            is_last = at + 1 == len(clauses)
            if not is_last and clauses[at + 1].joined_by in (",", ":") and voices.only_quotes(clause):
                self._may_be_anothers = True
                return
            self._may_be_anothers |= voices.may_lead_to_anothers_text(clause)
            resolved = self._resolve(clause)
            self._notice(resolved)
            if not (is_last and "?" in words[-1]) or _tells_while_asking(clause, words):
                yield resolved
            hands_over = (
                clause.tokens[-1:] and clause.tokens[-1].word == ":"
                if is_last
                else clauses[at + 1].joined_by == ":"
            )
            asks = clause.mood in ("command", "question") and not _is_a_heading(clause)
            if (asks and (hands_over or (has_colon and not _TASKS.isdisjoint(own)))) or _cites(clause):
                self.in_earnest = False
        asks = "?" in words[-1] or any(clause.mood in ("command", "question") for clause in clauses)
        if _LINE_END.match(self._message, sentence[-1].end) and _introduces_a_text(sentence, asks):
            self.in_earnest = False

    def _resolve(self, clause: Clause) -> Clause:
        if not clause.predicate:
            return clause
        subject, predicate = self._subject(clause), self._predicate(clause)
        if subject is clause.subject and predicate is clause.predicate:
            return clause
        rest = clause.helpers + predicate
        if subject is not clause.subject and not rest[0].spaced:
            rest[0] = replace(rest[0], text=rest[0].word, spaced=True)
        return replace(parse(clause.lead + subject + rest), corrects=clause.corrects)

    def _subject(self, clause: Clause) -> Tokens:
        pronoun = first_word(clause.subject)
        if self._person and pronoun in ("he", "she", "his", "her"):
            return (
                spaced(self._person) + (_POSSESSIVE if pronoun in ("his", "her") else []) + clause.subject[1:]
            )
        known = self._thing and (self._thing[0].name or self._thing[0].word in ("my", "our"))
        specific = any(token.name or token.has(lx.NUMBER) for token in clause.predicate)
        return spaced(self._thing) if pronoun == "it" and known and specific else clause.subject

    def _predicate(self, clause: Clause) -> Tokens:
        verb, pronoun, rest = clause.predicate[:1], first_word(clause.predicate[1:]), clause.predicate[2:]
        if pronoun == "there" and self._place and clause.verb in ("live", "work", "move", "study"):
            link = "to" if clause.verb == "move" else "in" if self._place[0].name == "place" else "at"
            return verb + tokenise(link) + spaced(self._place) + rest
        if (
            self._thing
            and pronoun == ("them" if self._thing[-1].has(lx.PLURAL) else "it")
            and clause.joined_by == "but"
            and clause.verb in _STANCES
        ):
            return verb + spaced(self._thing) + rest
        return clause.predicate

    def _notice(self, clause: Clause) -> None:
        rest = clause.predicate[1:] if clause.predicate else clause.tokens
        names = names_in(rest)
        self._place = next((name for name in names if name[0].name in ("place", "org")), self._place)
        what = _object(clause)
        if clause.subject:
            self._about_another = _is_someone(clause.subject)
        owned = [rest[at : at + 2] for at, token in enumerate(rest) if token.word in ("my", "our")]
        candidates = (before(clause.subject, "'s"), *names, what, *owned)
        if people := [phrase for phrase in candidates if _is_someone(phrase)]:
            # With two people in view, "she" could be either.
            one = clause.verb == "be" or len({phrase[-1].word for phrase in people}) == 1
            apposed = len(people) > 1 and any(
                first_word(rest[at - 1 :]) in ("called", "named", *_RELATIVES)
                for at, t in enumerate(rest[:12])
                if t.name
            )
            self._person = people[0] if one or apposed else []
        thing = what if clause.is_about_speaker else clause.subject
        self._thing = thing if clause.mood == "statement" and len(thing) <= _LONGEST_ANTECEDENT else []


def _cites(clause: Clause) -> bool:
    """As in "It says: I quit"."""
    return not clause.is_about_speaker and clause.verb in _CITING and ":" in words_of(clause.predicate[:3])


def _is_a_heading(clause: Clause) -> bool:
    """As in "Home: I live in Leeds", though "home" can be a verb."""
    words = [token for token in clause.tokens if not token.has(PUNCTUATION)]
    return len(words) == 1 and words[0].word in _HEADINGS


def _introduces_a_text(line: Tokens, asks: bool) -> bool:
    """As in "Proofread this" or "Here's the email from my landlord:"."""
    roots = roots_of(line)
    if roots[-1] == ":":
        cites = any(token.root in _CITING and token.word != token.root for token in line)
        return cites or not (_TEXTS.isdisjoint(roots) or {"this", "here", "from", "follow"}.isdisjoint(roots))
    return asks and any("this" in pair and not _TEXTS.isdisjoint(pair) for pair in pairwise(roots))


def _object(clause: Clause) -> Tokens:
    """What "I have a dog" introduces is "my dog"."""
    rest = clause.predicate[3:] if words_of(clause.predicate[:2]) == ["used", "to"] else clause.predicate[1:]
    what = [token for token in noun_phrase(rest)[0] if not token.has(PUNCTUATION)]
    acquires = clause.is_about_speaker and clause.verb in ("have", "get", "adopt", "buy", "own")
    if acquires and first_word(what) in ("a", "an"):
        return tokenise("my") + before(what[1:], "called", "named")
    return what


def _is_someone(phrase: Tokens) -> bool:
    if not 0 < len(phrase) <= _LONGEST_ANTECEDENT or "and" in words_of(phrase):
        return False
    alive = phrase[-1].has(lx.HUMAN + lx.ANIMAL) or phrase[-1].word in _RELATIVES
    return phrase[-1].name == "person" or (phrase[0].word in ("my", "our") and alive)


def _tells_while_asking(clause: Clause, sentence: list[str]) -> bool:
    """As in "Did I mention my twin is a vet?" or "What can I cook, given that I'm vegan?"."""
    if clause.mood == "command" or clause.joined_by in ("because", "since", "given"):
        return True
    opening = sentence[: len(sentence) - len(clause.tokens)][:6]
    return bool(clause.subject) and not {"mention", "tell", "told", "remember", "note"}.isdisjoint(opening)
