"""Why a recall found what it did."""

from dataclasses import replace

from pydantic import Field
from pydantic.alias_generators import to_camel

from reverie.api.routes.recall import Hit, RecallReply, RecallRequest, searched
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply
from reverie.index.relevance import DEFAULT_THRESHOLD
from reverie.index.terms import text_terms
from reverie.memory import block
from reverie.memory.block import Found

route = Router("key")


class Reasons(CamelReply):
    similarity: float | None = Field(description="The cosine between query and hit, if `source` is `vector`.")
    words: list[str] = Field(description="The hit's words that match the query's, as the hit writes them.")
    signals: dict[str, float] = Field(
        description="What each signal added to its rank, in log odds, largest first. The names may change."
    )
    path: list[str] = Field(description="The relations followed to it, if `source` is `graph`.")


class ExplainedHit(Hit):
    why: Reasons


class ExplainReply(RecallReply):
    results: list[ExplainedHit]  # type: ignore[assignment]
    threshold: float = Field(description="The one that applied.")
    tokens: int = Field(description="A generous estimate of the block's size.")


@route("POST", "/v1/memory/recall/explain")
def explain_recall(call: Call, request: RecallRequest) -> ExplainReply:
    """Recall, and say why each hit came. It counts as a search, but strengthens no memory."""
    wanted = replace(request.search(request.query, request.mode), explain=True, reinforce=False)
    found, fields = searched(call, request, wanted)
    fields["results"] = [
        ExplainedHit(**dict(hit), why=_reasons(each))
        for hit, each in zip(fields["results"], found, strict=True)
    ]
    context = block.render(found, request.mode)
    threshold = DEFAULT_THRESHOLD if request.threshold is None else request.threshold
    return ExplainReply(context=context, threshold=threshold, tokens=block.estimate_tokens(context), **fields)


def _reasons(found: Found) -> Reasons:
    evidence = found.evidence
    if evidence is None:
        return Reasons(similarity=None, words=[], signals={}, path=list(found.path))
    terms = set(evidence.terms)
    largest_first = sorted(evidence.signals.items(), key=lambda signal: -signal[1])
    return Reasons(
        similarity=round(evidence.similarity, 4),
        words=[word for word in dict.fromkeys(found.content.split()) if terms.intersection(text_terms(word))],
        signals={to_camel(name): round(odds, 2) for name, odds in largest_first if round(odds, 2)},
        path=[],
    )
