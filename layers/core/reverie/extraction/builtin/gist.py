"""Reduces a clause to what its claim depends on."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.clauses import Clause
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import PAUSES, figure_kind, key
from reverie.extraction.builtin.stories import YEAR, is_set_long_ago
from reverie.extraction.builtin.tokens import PUNCTUATION, Tokens, first_word, roots_of, words_of
from reverie.extraction.builtin.values import Force, Value

_CUES = Phrases.of("cues", "change addition filler doubt")
_SETTING = Phrases.of("cues", "remote momentary mainly partly no_more")
_ASPECTS = Phrases.of("verbs", "stop start")
_LIMITS = lx.words("cues.limits")
_RECENT = _LIMITS | lx.CALENDAR | {"year", "end", "christmas", "fall"}
_LATELY = lx.words("cues.lately")
_ASIDES = Phrases.of("cues", "asides")
_HABIT_ASIDES = ("because", "since", "last", "yesterday", "every", "daily", "weekly", "twice")


@dataclass(slots=True)
class Gist:
    """A predicate with its negation, cues and filler taken out."""

    clause: Clause
    tokens: Tokens = field(default_factory=list)
    holds: bool = True
    cues: set[str] = field(default_factory=set)
    """The lists of the vocabulary's `cues` that it draws on."""
    aspect: str = ""
    """`stop` or `start`, when such a verb led the predicate."""
    speaker: Tokens = field(default_factory=list)
    """Whom "I" means, if that is not the user."""

    @property
    def verb(self) -> str:
        return self.tokens[0].root

    @property
    def about_work(self) -> bool:
        """The sentence speaks of jobs, so "moved to Northwind" means a firm."""
        return "work" in self.cues

    @property
    def is_state(self) -> bool:
        lasting = self.clause.tense == "perfect" and not {"for", "since", "always"}.isdisjoint(
            words_of(self.clause.tokens)
        )
        return lasting or bool(self.aspect) or self.clause.tense in ("present", "ongoing")

    @property
    def is_event(self) -> bool:
        """It has happened. A plan is no change yet."""
        done = (
            self.clause.tense in ("past", "perfect") or self.tokens[0].word == "got" or self.aspect == "start"
        )
        return self.holds and (done or (self.verb == "be" and self.clause.tense == "present"))


class Reading(NamedTuple):
    """A claim before its subject and cues are filled in."""

    attribute: str
    value: Value
    holds: bool | None = None
    """None follows the clause's own negation."""
    changes: bool = False
    owner: Tokens | None = None
    """None is the clause's subject."""

    def forced(self, force: Force) -> "Reading":
        return self._replace(value=self.value._replace(force=force))


def changed(readings: list[Reading]) -> list[Reading]:
    return [reading._replace(changes=True) for reading in readings]


def ended(readings: list[Reading]) -> list[Reading]:
    return [reading._replace(holds=False, changes=True) for reading in readings]


def gist_of(clause: Clause, topics: set[str], year: int | None) -> Gist:
    """`topics` are cues from the surrounding text. `year` is when it was said, if that is known."""
    words = words_of(clause.tokens)
    gist = Gist(clause, cues=topics | _SETTING.within(words))
    if clause.corrects or any(token.word == "new" and not token.name for token in clause.subject):
        gist.cues.add("change")
    # In "I was born in Cork and we moved to London", the move is as old as the story.
    narrated = "story" in topics and clause.tense == "past" and _LATELY.isdisjoint(words)
    if narrated or is_set_long_ago(clause.tokens, year):
        gist.cues.add("remote")
    undone = "undone" in topics and first_word(clause.predicate[1:]) != "back"
    if clause.tense in ("past", "perfect") and (undone or "never" in words or "dream" in topics):
        gist.cues.add("doubt")
    if _sets_a_scene(_sift(clause.lead, gist), clause):
        gist.cues.add("scene")
    _sift(clause.helpers, gist)
    gist.tokens = clause.predicate[:1] + _sift(clause.predicate[1:], gist)
    _take_aspect(gist)
    return gist


def _sets_a_scene(lead: Tokens, clause: Clause) -> bool:
    """A lead like "On weekends" limits what follows. "Last week" and "As a nurse" do not."""
    words = words_of(lead)
    if not key(lead) and first_word(lead) not in ("when", "whenever", "before", "until"):
        return False
    if clause.tense == "past":
        return not ("ago" in words or words[0] in ("last", "this", "yesterday", "today") or figure_kind(lead))
    return words[0] not in ("as", "since", "today")


def _sift(tokens: Tokens, gist: Gist) -> Tokens:
    """Moves negation and cues into the gist, and returns the other tokens."""
    words, kept, at = words_of(tokens), Tokens(), 0
    while at < len(tokens):
        token = tokens[at]
        cue, length = ("", 0) if token.name else _CUES.match(words, at)
        if token.word in ("new", "current") and not token.name and at and words[at - 1] in lx.ARTICLES:
            cue, length = "change" if token.word == "new" else "filler", 1
        if cue:
            gist.cues.add(cue)
        beside_verb = not kept or kept[-1].word in lx.AUXILIARIES
        if token.word in ("not", "never", "no") and beside_verb and not token.name:
            gist.holds = not gist.holds
        elif not length and (token.word in PAUSES or not token.has(PUNCTUATION)):
            kept.append(token)
        at += length or 1
    while kept and kept[-1].has(PUNCTUATION):
        kept.pop()
    return kept


def _take_aspect(gist: Gist) -> None:
    """Reads "stopped eating meat" as "eat meat", ended."""
    tokens = gist.tokens
    used_to = words_of(tokens[:2]) == ["used", "to"]
    aspect, length = ("stop", 2) if used_to else _ASPECTS.match(roots_of(tokens))
    length += first_word(tokens[length:]) == "to"
    if not aspect or length >= len(tokens) or tokens[length].name:
        return
    if (
        not tokens[length].has(lx.BASE if tokens[length - 1].word == "to" else lx.GERUND)
        and tokens[length].root != "be"
    ):
        return
    if gist.is_event or (gist.clause.tense == "ongoing" and gist.holds and gist.verb != "learn"):
        gist.tokens, gist.holds, gist.aspect = tokens[length:], aspect == "start", aspect
        gist.cues.add("change")


def circumstances(tail: Tokens, gist: Gist) -> tuple[str, Force]:
    """The scope and force that a home or a job gets from the words after it.

    Words that are neither a known limit nor a known aside leave it too uncertain to displace anything.
    """
    words = words_of(tail)
    happened = gist.clause.tense in ("past", "perfect") or bool(gist.aspect)
    dated = happened and not {"for", "until", "till"}.intersection(words[:1])
    lasting = (
        "have" in roots_of(gist.clause.helpers)
        and first_word(tail) in ("for", "since")
        and gist.verb in ("live", "work", "be")
    )
    if not tail or lasting or "ago" in words:
        return "", "sole"
    limits = [token.root for token in tail if token.root in _LIMITS and not token.name]
    if limits and not (dated and not any(token.has(lx.PLURAL) for token in tail)) and words[0] != "since":
        return " ".join(limits), "sole"
    # "In May" dates a move, and "in my twenties" tells of one long over.
    placed = words[0] == "on" or any(t.name or t.word in _RECENT or YEAR.fullmatch(t.word) for t in tail[1:4])
    timed = (
        words[0] in ("in", "on", "this")
        and placed
        and (dated or any(t.name == "place" or (t.name and gist.verb != "live") for t in tail[1:3]))
    )
    return "", "sole" if timed or _ASIDES.match(roots_of(tail))[0] else "weak"


def qualifier(tail: Tokens, dated: bool = False) -> str:
    """What narrows a taste or a habit, such as "in the rain". After an event, a date only says when."""
    aside = first_word(tail) in _HABIT_ASIDES or first_word(tail) in PAUSES
    is_date = any(t.word in lx.CALENDAR or t.word == "ago" or YEAR.fullmatch(t.word) for t in tail)
    return "" if aside or (dated and is_date) else key(tail, linked=True)
