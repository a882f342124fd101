"""Extraction by a language model, whose every answer is checked before it is believed."""

from collections.abc import Sequence
from functools import reduce

from reverie.errors import ProviderError
from reverie.extraction.facts import Exchange, Fact
from reverie.extraction.with_model import prompts, replies
from reverie.extraction.with_model.grounding import believed
from reverie.extraction.with_model.replacing import replaceable
from reverie.models.deadline import one_deadline
from reverie.models.protocol import LanguageModel
from reverie.models.spend import Spend

__all__ = ["contradicted", "extract"]


def extract(
    model: LanguageModel, exchange: Exchange, known: Sequence[str], *, instructions: str | None = None
) -> tuple[list[Fact], Spend]:
    """One call, and a second only if the first reply cannot be used. `Fact.replaces` points into `known`."""
    system = prompts.extraction_system(instructions)
    question = prompts.extraction_input(exchange, known)
    spends: list[Spend] = []
    with one_deadline():
        for prompt in (system, system + prompts.AFTER_A_BAD_REPLY):
            completion = model.complete(prompt, question, schema=replies.FACTS_SCHEMA)
            spends.append(completion.spend)
            if completion.truncated:
                continue
            try:
                proposals = replies.read_facts(completion.text)
            except replies.Malformed:
                continue
            facts = believed(proposals, exchange, known, guided=bool(instructions))
            return facts, reduce(Spend.plus, spends)
    raise ProviderError("The model twice gave an empty, cut-off or malformed list of facts.")


def contradicted(
    model: LanguageModel, statements: Sequence[str], known: Sequence[str]
) -> tuple[list[tuple[int, ...]], Spend]:
    """For each statement, the positions in `known` of the facts that it makes untrue. Exactly one call.

    A reply that cannot be read retires nothing, so the caller's own words are still stored.
    """
    question = prompts.contradiction_input(statements, known)
    completion = model.complete(prompts.CONTRADICTION, question, schema=replies.VERDICTS_SCHEMA)
    try:
        verdicts = replies.read_verdicts(completion.text, len(statements))
    except replies.Malformed:
        verdicts = [()] * len(statements)
    checked = [replaceable(text, verdict, known) for text, verdict in zip(statements, verdicts, strict=True)]
    return checked, completion.spend
