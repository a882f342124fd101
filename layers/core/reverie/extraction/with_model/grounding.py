"""Keeps only what the exchange really says."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reverie.extraction import builtin
from reverie.extraction.facts import Exchange, Fact, Name, Relation
from reverie.extraction.with_model.replacing import replaceable
from reverie.extraction.with_model.replies import Proposal
from reverie.extraction.with_model.wording import SPEAKER, Bag, Word, negated, telling, words
from reverie.index.english import MONTHS

MAX_FACT_LENGTH = 2000
SUPPORTED_SHARE = 0.5
REPEATED_SHARE = 0.75

_TOKEN = re.compile(r"\[[A-Z]+_[0-9a-f]+\]")
_LOOSE_TOKEN = re.compile(r"\[?\b([A-Za-z]+_[0-9A-Fa-f]{4,})\b\]?")
_MONTH = "|".join(MONTHS).title()
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
# The model works dates out, so their words need not be in the exchange.
_DATE = re.compile(
    rf"{_YEAR}[-/年]\d\d?(?:[-/月]\d\d?)?[日月]?|\b\d\d?[./]\d\d?[./]{_YEAR}"
    rf"|\b{_DAY}\.? (?:de |of )?\w+,? (?:de )?{_YEAR}"
    rf"|\b(?:{_DAY} )?(?:{_MONTH})\b(?: {_DAY}\b)?(?:,? {_YEAR})?"
    rf"|(?<=in ){_YEAR}|(?<=since ){_YEAR}|(?<=around ){_YEAR}|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
)
_CLAUSE_BREAK = re.compile(r"[.!?;,:\n。！？，]|\b(?:but|and|because|since|so|though|although)\b")


class Evidence:
    def __init__(self, exchange: Exchange, known: Sequence[str]) -> None:
        self.exchange = exchange
        self._said = f"{exchange.user}\n{exchange.assistant}"
        user_words = words(exchange.user)
        self._user = Bag(user_words)
        self._anyone = Bag(user_words + words(exchange.assistant))
        self._known = [(Bag(words(text)), negated(text)) for text in known]
        self._clauses = [(Bag(words(c)), negated(c)) for c in set(_CLAUSE_BREAK.split(exchange.user))]
        self._tokens = {
            token[1:-1].lower(): token for token in _TOKEN.findall(" ".join([self._said, *known]))
        }

    def with_whole_tokens(self, text: str) -> str:
        """Models drop a redaction token's brackets, or change its case."""
        return _LOOSE_TOKEN.sub(lambda match: self._tokens.get(match[1].lower(), match[0]), text)

    def supports(self, content: str, names: Sequence[Name]) -> bool:
        stated = _stated(content)
        if len(content) > MAX_FACT_LENGTH or not set(_TOKEN.findall(content)) <= set(self._tokens.values()):
            return False
        opening = words(content)[:1]
        named = Bag(word for name in names for word in words(name.text))
        exact = [w for w in stated if w.stem.isdigit() or w in named or (w.capital and w not in opening)]
        # A known fact may lend a name ("she" is Sarah), but never a whole statement.
        if not all(word in self._anyone or any(word in bag for bag, _ in self._known) for word in exact):
            return False
        about_speaker = any(word.text in SPEAKER for word in opening)
        if about_speaker and self.exchange.user.strip() and not self.user_states(content):
            return False
        return (
            self._anyone.share_of(stated) >= SUPPORTED_SHARE
            and not self._echoes(stated, negated(content))
            and (negated(content) or not self._denied(stated))
        )

    def user_states(self, content: str) -> bool:
        return self._user.share_of(_stated(content)) > 0

    def _echoes(self, stated: list[Word], denial: bool) -> bool:
        """A known fact that the user did not say again."""
        borrowed = [word for word in stated if word not in self._user]
        return any(
            denial == known_denial and min(bag.share_of(stated), bag.share_of(borrowed)) >= REPEATED_SHARE
            for bag, known_denial in self._known
        )

    def _denied(self, stated: list[Word]) -> bool:
        """The clause that fits best says the opposite."""
        fits = [(bag.share_of(stated), not denial) for bag, denial in self._clauses]
        share, affirmed = max(fits)
        return share >= SUPPORTED_SHARE and not affirmed


def believed(proposals: Sequence[Proposal], exchange: Exchange, known: Sequence[str]) -> list[Fact]:
    evidence = Evidence(exchange, known)
    facts: dict[str, Fact] = {}
    doubted = []
    for proposal in proposals:
        content = evidence.with_whole_tokens(proposal.content)
        names = _names_in(content, proposal.names, evidence)
        if not evidence.supports(content, (*names, *builtin.read(content).names)):
            doubted.append(proposal)
            continue
        # Only the user can retire a fact: an assistant may be repeating an old one.
        replaces = replaceable(content, proposal.replaces, known) if evidence.user_states(content) else ()
        relations = _relations_among(names, proposal.relations, evidence)
        facts.setdefault(
            content.casefold(), Fact(content, proposal.importance, names, relations, replaces=replaces)
        )
    kept = list(facts.values())
    for proposal in doubted:
        kept += _in_the_users_words(proposal, exchange, kept)
    return kept


def _in_the_users_words(proposal: Proposal, exchange: Exchange, kept: Sequence[Fact]) -> list[Fact]:
    """A translation or a free paraphrase cannot be checked, but the words that it quotes can be kept."""
    quote = proposal.quote.casefold().rstrip(".")
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？\n])", exchange.user)
    quoted = " ".join(
        sentence
        for sentence in sentences
        if (said := " ".join(sentence.casefold().split()).rstrip("."))
        and quote
        and (quote in said or said in quote)
    )
    covered = Bag(word for fact in kept for word in words(fact.content))
    if not quoted or covered.share_of(telling(quote)) >= REPEATED_SHARE:
        return []
    return [
        replace(fact, importance=proposal.importance, claims=(), says_more=False)
        for fact in builtin.extract(Exchange(quoted, "", exchange.occurred_at))
        if covered.share_of(_stated(fact.content)) < REPEATED_SHARE
    ]


def _stated(content: str) -> list[Word]:
    return telling(_DATE.sub(" ", content))


def _names_in(content: str, names: Sequence[Name], evidence: Evidence) -> tuple[Name, ...]:
    present = Bag(words(content))
    found: dict[str, Name] = {}
    for name in names:
        if present.share_of(_stated(name.text)) == 1:
            text = evidence.with_whole_tokens(name.text)
            found.setdefault(text.casefold(), Name(text, name.type))
    return tuple(found.values())


def _relations_among(
    names: Sequence[Name], relations: Sequence[Relation], evidence: Evidence
) -> tuple[Relation, ...]:
    spelling = {name.text.casefold(): name.text for name in names}
    kept = []
    for link in relations:
        source, target = (
            spelling.get(evidence.with_whole_tokens(end).casefold()) for end in (link.source, link.target)
        )
        if source and target and source != target:
            kept.append(Relation(source, link.relation, target))
    return tuple(dict.fromkeys(kept))
