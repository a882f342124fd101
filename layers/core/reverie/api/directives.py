"""Request fields that several routes share: how to search, and how to extract."""

from typing import Annotated

from pydantic import Field

from reverie.api.addressing import Addressed
from reverie.api.wire import CamelRequest, Fraction, Instant, OptionalLabel, clamped
from reverie.errors import Forbidden
from reverie.memory.block import Mode
from reverie.memory.requests import Extraction, Search
from reverie.tenancy.address import Address
from reverie.tenancy.tenant import Tenant

Prompt = Annotated[str, Field(max_length=10_240)]


class Searching(Addressed):
    include: list[Addressed] = Field(
        [], max_length=3, description="More scopes, ranked together with this one."
    )
    top_k: Annotated[int, clamped(1, 100)] = 5
    threshold: Fraction | None = Field(None, description="The lowest score to return. 0 filters nothing.")
    as_of: Instant | None = Field(None, description="Search what held at this instant, superseded or not.")
    graph: bool = True
    max_tokens: Annotated[int, clamped(1, 1_000_000)] | None = Field(
        None, description="A budget for the block."
    )

    def addresses(self, tenant: Tenant) -> list[Address]:
        return [each.address(tenant) for each in (self, *self.include)]

    def search(self, text: str, mode: Mode = "inject") -> Search:
        return Search(
            text=text,
            top_k=self.top_k,
            threshold=self.threshold,
            as_of=self.as_of,
            graph=self.graph,
            max_tokens=self.max_tokens,
            mode=mode,
        )


class Extract(CamelRequest):
    model: OptionalLabel = None
    prompt: Prompt | None = None
    min_importance: Fraction | None = None


def extraction(tenant: Tenant, extract: Extract | None) -> Extraction:
    if extract is None:
        return Extraction()
    if tenant.credential.is_restricted:
        raise Forbidden("A token cannot use `extract`.", param="extract")
    return Extraction(model=extract.model, prompt=extract.prompt, min_importance=extract.min_importance)
