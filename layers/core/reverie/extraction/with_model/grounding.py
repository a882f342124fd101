"""Keeps only what the exchange really says."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reverie import clock
from reverie.english import MONTHS
from reverie.extraction import builtin
from reverie.extraction.builtin import lexicon
from reverie.extraction.builtin.dates import resolve_dates
from reverie.extraction.builtin.foreign import is_foreign
from reverie.extraction.builtin.tokens import tokenise
from reverie.extraction.facts import Exchange, Fact, Name, Relation
from reverie.extraction.with_model.replacing import replaceable
from reverie.extraction.with_model.replies import Proposal
from reverie.extraction.with_model.wording import BROAD, SPEAKER, Bag, Word, negated, telling, words

MAX_FACT_LENGTH = 2000
SUPPORTED_SHARE = 0.5
REPEATED_SHARE = 0.75
QUOTED_SENTENCES = 3

_TOKEN = re.compile(r"\[[A-Z]+_[0-9a-f]+\]")
_LOOSE_TOKEN = re.compile(r"\[?\b([A-Za-z]+_[0-9A-Fa-f]{4,})\b\]?")
_MONTH = "|".join(MONTHS).title()
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_ORDINALS = ("st", "nd", "rd", "th")
_YEAR = r"(?:19|20)\d\d"
# The model works dates out from words like "yesterday", so they are checked apart from the rest.
_DATE = re.compile(
    rf"{_YEAR}[-/年]\d\d?(?:[-/月]\d\d?)?[日月]?|\b\d\d?[./]\d\d?[./]{_YEAR}"
    rf"|\b{_DAY}\.? (?:de |of )?\w+,? (?:de )?{_YEAR}"
    rf"|\b(?:{_DAY} )?(?:{_MONTH})\b(?: {_DAY}\b)?(?:,? {_YEAR})?"
    rf"|(?<=in ){_YEAR}|(?<=since ){_YEAR}|(?<=around ){_YEAR}|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
)
_RELATIVE_TIME = re.compile(
    r"\b(?:ago|last|next|this|tomorrow|tonight|\w*days?|weeks?|weekend|months?|years?)\b(?<!birthday)",
    re.IGNORECASE,
)
_PREDICATE = re.compile(r"\b(?:is|are|was|and|but)\b")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CLAUSE_BREAK = re.compile(r"[;,:，]|\b(?:but|and|because|since|so|though|although|that)\b")
# "Do I live in Leeds?" states nothing, while "What can I cook for my vegan son?" does.
_STATES_NOTHING = re.compile(
    r"(?:wh\w+ )?(?:do|did|am|was|have|is) (?:i|we|my)\b(?!.*\b(?:my|our)\b)[^,]*\?$"
    r"|if (?:i|we) .{0,200}\b(?:i|we)(?:['’]d| would)\b|(?:what if|suppose|imagine|pretend)\b",
    re.IGNORECASE,
)


class _Clause:
    def __init__(self, text: str) -> None:
        said = words(text)
        self.bag = Bag(said)
        self.negated = negated(text)
        of_another = len(said) > 2 and said[0].text == "my" and not any(w.text in SPEAKER for w in said[1:])
        self.other_person = said[1] if of_another and lexicon.is_listed(said[1].text, lexicon.HUMAN) else None


class Evidence:
    def __init__(self, exchange: Exchange, known: Sequence[str], *, guided: bool) -> None:
        self._guided = guided
        self._user_spoke = bool(exchange.user.strip())
        sentences = [s.strip() for s in dict.fromkeys(_SENTENCE_BREAK.split(exchange.user))]
        sentences = [sentence for sentence in sentences if not _STATES_NOTHING.match(sentence)]
        self._user = Bag(words(" ".join(sentences)))
        self._asserted = Bag(words(" ".join(s for s in sentences if not s.endswith(("?", "？")))))
        self._clauses = [
            _Clause(clause) for sentence in sentences for clause in _CLAUSE_BREAK.split(sentence)
        ]
        self._assistant = Bag(words(exchange.assistant))
        self._known = [_Clause(text) for text in known]
        day = clock.to_datetime(exchange.occurred_at)
        self._today = Bag(
            words(f"{day.day} {day.month} {day:%A %B} {day.year} {day.year + 1} {day.year - 1}")
        )
        said = f"{exchange.user} {exchange.assistant}"
        self._may_reckon = bool(_RELATIVE_TIME.search(said)) or not _is_english(exchange.user)
        tokens = _TOKEN.findall(" ".join([said, *known]))
        self._tokens = {token[1:-1].lower(): token for token in tokens}

    def with_whole_tokens(self, text: str) -> str:
        """Models drop a redaction token's brackets, or change its case."""
        return _LOOSE_TOKEN.sub(lambda match: self._tokens.get(match[1].lower(), match[0]), text)

    def supports(self, content: str, names: Sequence[Name]) -> bool:
        stated = _stated(content)
        return (
            sum(map(self._was_said, stated)) >= max(1, SUPPORTED_SHARE * len(stated))
            and self._has_a_source_for_each_predicate(content, stated)
            and self._invents_no_detail(content, stated, names)
            and (self._comes_from_the_user(stated) or self._takes_the_assistants_word(content))
            and not self._echoes(content, stated)
            and not self._twists(content, stated)
        )

    def user_states(self, content: str) -> bool:
        return self._comes_from_the_user(_stated(content))

    def _was_said(self, word: Word) -> bool:
        return word in self._user or word in self._assistant

    def _has_a_source_for_each_predicate(self, content: str, stated: list[Word]) -> bool:
        """The subject alone proves nothing. Only a denial ("not there any more") may borrow the rest."""
        if negated(content) and any(fact.bag.share_of(stated) == 1 for fact in self._known):
            return True
        predicates = [stated[1:], *map(_stated, _PREDICATE.split(content)[1:])]
        return all(any(map(self._was_said, predicate)) for predicate in predicates if predicate)

    def _invents_no_detail(self, content: str, stated: list[Word], names: Sequence[Name]) -> bool:
        """Every name, number and token has a source. A known fact may lend one: "she" is Sarah."""
        opening = words(content)[:1]
        named = Bag(word for name in names for word in words(name.text))
        details = [w for w in stated if w.stem.isdigit() or w in named or (w.capital and w not in opening)]
        sources = [self._user, self._assistant, *(fact.bag for fact in self._known)]
        dates = [] if self._may_reckon else _DATE.findall(content)
        # A month given as a number cannot be compared with its name.
        dated = (word for date in dates if not re.search(r"\d[-/.]\d", date) for word in telling(date))
        details += (word for word in dated if word not in self._today and word.text not in _ORDINALS)
        return set(_TOKEN.findall(content)) <= set(self._tokens.values()) and all(
            any(word in source for source in sources) for word in details
        )

    def _comes_from_the_user(self, stated: list[Word]) -> bool:
        """The assistant may complete what the user said, but its answer to a question is not their news."""
        if self._asserted.share_of(stated):
            return True
        answered = any(word in self._assistant and word not in self._user for word in stated)
        return self._user.share_of(stated) > 0 and not answered

    def _takes_the_assistants_word(self, content: str) -> bool:
        """What it says about the user is most likely a recalled note, whatever the owner asked for."""
        return not self._user_spoke or (self._guided and not _about_the_speaker(content))

    def _echoes(self, content: str, stated: list[Word]) -> bool:
        """A known fact that the user did not say again."""
        borrowed = [word for word in stated if word not in self._user]
        return any(
            fact.negated == negated(content)
            and min(fact.bag.share_of(stated), fact.bag.share_of(borrowed)) >= REPEATED_SHARE
            for fact in self._known
        )

    def _twists(self, content: str, stated: list[Word]) -> bool:
        """The clauses that fit best say the opposite, or say it of someone else."""
        shares = [clause.bag.share_of(stated) for clause in self._clauses]
        best = max(shares, default=0)
        fitting = [clause for clause, share in zip(self._clauses, shares, strict=True) if share == best]
        if negated(content):
            return best > 0 and not any(
                clause.negated and clause.bag.share_of(stated) for clause in self._clauses
            )
        if best < SUPPORTED_SHARE:
            return False
        mentioned, own = Bag(stated), _about_the_speaker(content)
        return all(c.negated or (own and c.other_person and c.other_person not in mentioned) for c in fitting)


def believed(
    proposals: Sequence[Proposal], exchange: Exchange, known: Sequence[str], *, guided: bool
) -> list[Fact]:
    """`guided` means that the owner gave instructions, which may ask for what the assistant said."""
    evidence = Evidence(exchange, known, guided=guided)
    facts: dict[str, Fact] = {}
    doubted = []
    for proposal in proposals:
        fact = _checked(proposal, evidence)
        if fact is None or (_translated(proposal) and _in_the_users_words(proposal, exchange, [])):
            doubted.append(proposal)
            continue
        # Only the user can retire a fact: an assistant may be repeating an old one.
        if evidence.user_states(fact.content):
            fact = replace(fact, replaces=replaceable(fact.content, proposal.replaces, known))
        dated = resolve_dates(fact.content, exchange.occurred_at)
        facts.setdefault(dated.casefold(), replace(fact, content=dated))
    kept = list(facts.values())
    for proposal in doubted:
        kept += _in_the_users_words(proposal, exchange, kept)
    return kept


def _checked(proposal: Proposal, evidence: Evidence) -> Fact | None:
    content = evidence.with_whole_tokens(proposal.content)
    if len(content) > MAX_FACT_LENGTH:
        return None
    names = _names_in(content, proposal.names, evidence)
    read = builtin.read(content)
    if not evidence.supports(content, names + read.names):
        return None
    if not names:
        # Small models leave the graph empty.
        return Fact(content, proposal.importance, read.names, read.relations)
    relations = _relations_among(names, proposal.relations or read.relations, evidence)
    return Fact(content, proposal.importance, names, relations)


def _translated(proposal: Proposal) -> bool:
    return not _is_english(proposal.quote) and _is_english(proposal.content)


def _is_english(text: str) -> bool:
    return not is_foreign(tokenise(text[:MAX_FACT_LENGTH]))


def _in_the_users_words(proposal: Proposal, exchange: Exchange, kept: Sequence[Fact]) -> list[Fact]:
    """A translation or a free paraphrase cannot be checked, but the sentence that it quotes can be kept."""
    quote = _plain(proposal.quote)
    covered = Bag(word for fact in kept for word in words(fact.content))
    if not telling(quote) or covered.share_of(telling(quote)) >= REPEATED_SHARE:
        return []
    sentences = ((_plain(sentence), sentence) for sentence in _SENTENCE_BREAK.split(exchange.user))
    quoted = [sentence for said, sentence in sentences if said and (quote in said or said in quote)]
    return [
        replace(fact, importance=proposal.importance, claims=(), says_more=False)
        for fact in builtin.extract(Exchange(" ".join(quoted[:QUOTED_SENTENCES]), "", exchange.occurred_at))
        if covered.share_of(_stated(fact.content)) < REPEATED_SHARE
    ]


def _about_the_speaker(content: str) -> bool:
    return any(word.text in SPEAKER for word in words(content)[:2])


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _stated(content: str) -> list[Word]:
    stated = telling(_DATE.sub(" ", content))
    return [word for word in stated if word.stem not in BROAD and word.stem != "name"] or stated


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
