"""The extractor that needs no model: a small grammar of English over the word classes in data/."""

from collections.abc import Iterator
from dataclasses import replace

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin import worth
from reverie.extraction.builtin.claims import claims_of
from reverie.extraction.builtin.clauses import Clause, split
from reverie.extraction.builtin.dates import resolve_dates
from reverie.extraction.builtin.names import mark_names, name_at
from reverie.extraction.builtin.relations import relations_of
from reverie.extraction.builtin.statements import Discourse, prose
from reverie.extraction.builtin.tokens import Tokens, is_foreign, render, roots_of, sentences, tokenise
from reverie.extraction.builtin.values import contradicts
from reverie.extraction.facts import Claim, Exchange, Fact, Name, Relation

__all__ = ["contradicts", "extract", "read"]

_WORK = lx.words("nouns.work")


def extract(exchange: Exchange) -> list[Fact]:
    """The durable statements in the user's words, one claim to a fact."""
    facts: dict[str, Fact] = {}
    for fact in _facts(prose(exchange.user)):
        content = resolve_dates(fact.content, exchange.occurred_at)
        facts.setdefault(content, replace(fact, content=content))
    return list(facts.values())


def read(content: str) -> Fact:
    """The names, relations and claims of a text that is stored as it is."""
    names: list[Name] = []
    relations: list[Relation] = []
    claims: list[Claim] = []
    clauses = 0
    discourse = Discourse()
    for sentence in sentences(tokenise(content)):
        names += (Name(content[name.start : name.end], name.type) for name in mark_names(sentence))
        about_work = _is_about_work(sentence)
        parts = [] if is_foreign(sentence) else list(split(sentence))
        clauses += sum(bool(part.tokens) for part in parts) if parts else 1
        for clause in discourse.real_clauses(parts, sentence):
            relations += relations_of(clause, about_work)
            claims += claims_of(clause, about_work)
    return _fact(content, names, relations, claims, says_more=clauses > 1)


def _facts(message: str) -> Iterator[Fact]:
    discourse = Discourse()
    for sentence in sentences(tokenise(message)):
        found = mark_names(sentence)
        if not is_foreign(sentence):
            about_work = _is_about_work(sentence)
            for clause in discourse.statements(sentence):
                if importance := worth.importance(clause):
                    yield _clause_fact(clause, importance, about_work)
        elif discourse.in_earnest and worth.is_durable_abroad(sentence):
            names = [Name(message[name.start : name.end], name.type) for name in found]
            yield _fact(message[sentence[0].start : sentence[-1].end], names, [], [], says_more=True)


def _clause_fact(clause: Clause, importance: float, about_work: bool) -> Fact:
    tokens = clause.tokens
    names = [
        Name(render(name_at(tokens, at)), token.name)
        for at, token in enumerate(tokens)
        if token.name and not token.continues_name
    ]
    claims = list(claims_of(clause, about_work))
    content = render(tokens).rstrip(",;:-–—( ")
    fact = _fact(content, names, list(relations_of(clause, about_work)), claims, says_more=False)
    defining = claims and claims[0].slot.partition("|")[2] in ("home", "job", "name name")
    return replace(fact, importance=max(importance, worth.DEFINING) if defining else importance)


def _fact(
    content: str, names: list[Name], relations: list[Relation], claims: list[Claim], says_more: bool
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


def _is_about_work(sentence: Tokens) -> bool:
    return not _WORK.isdisjoint(roots_of(sentence))
