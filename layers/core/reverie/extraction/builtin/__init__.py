"""The extractor that needs no model: a small grammar of English over the word classes in data/.

Text becomes `tokens`, with `names` marked. `splitting`, `discourse` and `lists` make clauses that stand
alone, `voices` and `stories` tell whose they are and when, and `worth` keeps the durable ones. The `gist` of
each gives its `claims` and `relations`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reverie.extraction.builtin import worth
from reverie.extraction.builtin.claims import claims_of
from reverie.extraction.builtin.clauses import Clause
from reverie.extraction.builtin.dates import resolve_dates
from reverie.extraction.builtin.discourse import Discourse, prose
from reverie.extraction.builtin.foreign import durable_part, is_foreign
from reverie.extraction.builtin.gist import Gist
from reverie.extraction.builtin.lists import is_list, single_claims
from reverie.extraction.builtin.names import mark_names
from reverie.extraction.builtin.relations import relations_of
from reverie.extraction.builtin.splitting import split
from reverie.extraction.builtin.tokens import (
    Tokens,
    names_in,
    render,
    sentences,
    tokenise,
)
from reverie.extraction.builtin.values import contradicts
from reverie.extraction.facts import Claim, Exchange, Fact, Name, Relation

__all__ = ["contradicts", "extract", "read"]

_DEFINING = ("i|home", "i|job", "i|name name")


def extract(exchange: Exchange) -> list[Fact]:
    """The durable statements in the user's words, one claim to a fact."""
    facts: dict[str, Fact] = {}
    for fact in _durable(prose(exchange.user), exchange.occurred_at):
        content = resolve_dates(fact.content, exchange.occurred_at)
        facts.setdefault(content, replace(fact, content=content))
    return list(facts.values())


def read(content: str, occurred_at: int | None = None) -> Fact:
    """The names, relations and claims of a text that is stored as it is."""
    names: list[Name] = []
    relations: list[Relation] = []
    claims: list[Claim] = []
    statements = 0
    discourse = Discourse(content, occurred_at)
    for sentence in sentences(tokenise(content)):
        foreign = is_foreign(sentence)
        names += (Name(content[name.start : name.end], name.type) for name in mark_names(sentence, foreign))
        if foreign:
            statements += 1
            continue
        sentence = discourse.without_speaker(sentence)
        clauses = list(split(sentence))
        statements += sum(bool(clause.tokens) + is_list(clause) for clause in clauses)
        for clause in discourse.asserted(clauses, sentence):
            gist = discourse.gist(clause)
            relations += relations_of(clause.tokens, gist)
            parts = [discourse.gist(part) for part in single_claims(clause)] if is_list(clause) else [gist]
            claims += (claim for part in parts if part for claim in claims_of(part))
    return _fact(content, names, relations, claims, says_more=statements > 1)


def _durable(message: str, occurred_at: int) -> Iterator[Fact]:
    discourse = Discourse(message, occurred_at)
    for sentence in sentences(tokenise(message)):
        foreign = is_foreign(sentence)
        found = mark_names(sentence, foreign)
        if not foreign:
            sentence = discourse.without_speaker(sentence)
            for clause in discourse.asserted(list(split(sentence)), sentence):
                parts = single_claims(clause)
                facts = (_clause_fact(part, discourse.gist(part), discourse.speaker) for part in parts)
                yield from filter(None, facts)
        elif discourse.in_earnest and (said := durable_part(sentence)):
            start, end = said[0].start, said[-1].end
            names = [Name(message[name.start : name.end], name.type) for name in found if name.end <= end]
            yield _fact(message[start:end], names, [], [], says_more=True)


def _clause_fact(clause: Clause, gist: Gist | None, speaker: Tokens) -> Fact | None:
    if not (importance := worth.importance(clause, gist)):
        return None
    names = [Name(render(name), name[0].name or "entity") for name in names_in(speaker + clause.tokens)]
    claims = claims_of(gist) if gist else []
    if claims and claims[0].slot in _DEFINING:
        importance = max(importance, worth.STANDING)
    content = render(clause.tokens).rstrip(",;:-–—(? ")
    if speaker:
        content = f"{render(speaker)}: {content}"
    fact = _fact(content, names, relations_of(clause.tokens, gist), claims, says_more=False)
    return replace(fact, importance=importance)


def _fact(
    content: str, names: list[Name], relations: Iterable[Relation], claims: list[Claim], says_more: bool
) -> Fact:
    by_text: dict[str, Name] = {}
    for name in names:
        if name.text not in by_text or by_text[name.text].type == "entity":
            by_text[name.text] = name
    related = (r for r in relations if r.source != r.target and r.source in by_text and r.target in by_text)
    return Fact(
        content,
        names=tuple(by_text.values()),
        relations=tuple(dict.fromkeys(related)),
        claims=tuple(dict.fromkeys(claims)),
        says_more=says_more or not claims,
    )
