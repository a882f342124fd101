"""Finding the memories that bear on a query."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from reverie import clock
from reverie.errors import BadRequest, Unavailable
from reverie.graph.walk import Bounds, entities_named_in, walk
from reverie.index.encoding import vectors_of
from reverie.index.protocol import Query
from reverie.jobs.protocol import Recalled
from reverie.memory.block import Found, within_budget
from reverie.memory.embedding import embedders_of
from reverie.memory.requests import Search
from reverie.models.protocol import Vectors
from reverie.models.spend import Spend
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy import models, quotas
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import open_for_search
from reverie.tenancy.tenant import Tenant

_GRAPH_HOPS = 2
_GRAPH_HITS = 3
_GRAPH_BOUNDS = Bounds(frontier=6, reads=24)
_log = logging.getLogger(__name__)


def search(tenant: Tenant, addresses: Sequence[Address], request: Search) -> tuple[list[Found], Spend]:
    """Ranks the addresses together, for the price of one search by the first."""
    tenant.require_enabled()
    if not request.text and any(address.kind != "session" for address in addresses):
        raise BadRequest("`query` is required.", param="query")
    charges = quotas.operation_charges(tenant, "search", addresses[0])
    capped = [charge for charge in charges if charge.limit is not None]
    locators = [address.locator for address in addresses]
    gather: Callable[[list[Callable[[], Any]]], list[Any]] = tenant.store.gather
    # The quota is read beside the heads and taken beside the search, so it adds no round trip.
    adds, scopes = gather([partial(quotas.admit, tenant, capped), partial(open_for_search, tenant, locators)])
    with quotas.refundable(tenant, capped) as take:
        _, (found, spend) = gather([partial(take, adds), partial(_find, tenant, addresses, scopes, request)])
    reinforced = found if request.reinforce and request.as_of is None else []
    uncapped = [charge for charge in charges if charge.limit is None]
    reinforcing = [partial(_reinforce, tenant, locator, reinforced) for locator in dict.fromkeys(locators)]
    gather([partial(quotas.count_uncapped, tenant, uncapped), *reinforcing])
    return found, spend


def _find(
    tenant: Tenant, addresses: Sequence[Address], scopes: Sequence[Snapshot], request: Search
) -> tuple[list[Found], Spend]:
    text = tenant.redactor.text(request.text)
    embedders = [embedders_of(tenant, scope)[0] for scope in scopes]
    embedded = {
        name: models.embedder(tenant, name).embed([text] if text else []) for name in dict.fromkeys(embedders)
    }
    spend, *other_spends = (each.spend for each in embedded.values())
    for other in other_spends:
        spend = spend.plus(other)

    searches = [
        _ScopeSearch(tenant, address, scope, request, text, embedded[embedder].vectors)
        for address, scope, embedder in zip(addresses, scopes, embedders, strict=True)
        if scope.head.rows
    ]
    walks = request.graph and request.as_of is None and tenant.settings.graph_enabled and bool(text)
    walked = [each.linked for each in searches if walks and each.scope.head.entities]
    lists = tenant.store.gather([each.matching for each in searches] + walked)
    hits = _best(lists[: len(searches)], request.top_k, [])
    hits += _best(lists[len(searches) :], min(_GRAPH_HITS, request.top_k), hits)
    return within_budget(hits, request.mode, request.max_tokens), spend


def _best(lists: Sequence[list[tuple[float, Found]]], limit: int, taken: Sequence[Found]) -> list[Found]:
    ranked = sorted((pair for pairs in lists for pair in pairs), key=lambda pair: -pair[0])
    distinct = {found.id: found for _, found in ranked}
    for found in taken:
        distinct.pop(found.id, None)
    return list(distinct.values())[:limit]


@dataclass(frozen=True, slots=True)
class _ScopeSearch:
    """Each method gives hits with the number that orders them among other scopes' hits."""

    tenant: Tenant
    address: Address
    scope: Snapshot
    request: Search
    text: str
    vectors: Vectors

    def matching(self) -> list[tuple[float, Found]]:
        request = self.request
        if not self.text:
            return self._newest()
        query = Query(
            self.text,
            self.vectors[0],
            request.top_k,
            request.threshold,
            self.address.namespace,
            request.as_of,
            request.kind,
            request.thread,
            request.admits,
            request.explain,
        )
        return [
            (
                hit.score,
                Found(self.address, hit.memory, hit.passage, hit.score, "vector", evidence=hit.evidence),
            )
            for hit in self.tenant.engine.index.search(self.scope, query)
        ]

    def linked(self) -> list[tuple[float, Found]]:
        scope, embedder = self.scope, self.scope.head.embedder or ""
        found = walk(
            scope, entities_named_in(scope, self.text), _GRAPH_HOPS, _GRAPH_BOUNDS, self._is_in_namespace
        )
        return [
            (
                float((vectors_of(memory.encodings[embedder]) @ self.vectors[0]).max()),
                Found(self.address, memory, memory.content, 0.0, "graph", hops, path=found.path_to(memory)),
            )
            for memory in found.memories.values()
            if embedder in memory.encodings and (hops := found.hops(memory)) and self.request.admits(memory)
        ]

    def _newest(self) -> list[tuple[float, Found]]:
        as_of = self.request.as_of
        wanted = (
            memory
            for memory in self.scope.scan_living(reverse=True, page_size=2 * self.request.top_k)
            if memory.kind != "graph"
            and (memory.is_current if as_of is None else memory.held_at(as_of))
            and self._is_in_namespace(memory)
            and self.request.admits(memory)
        )
        return [
            (memory.created_at, Found(self.address, memory, memory.content, 1.0, "session"))
            for memory in islice(wanted, self.request.top_k)
        ]

    def _is_in_namespace(self, memory: Memory) -> bool:
        return memory.namespace is None or self.address.lists(memory)


def _reinforce(tenant: Tenant, locator: str, found: Sequence[Found]) -> None:
    if seqs := [each.memory.seq for each in found if each.address.locator == locator]:
        try:
            tenant.engine.uses.record(Recalled(tenant.project.id, locator, seqs, clock.now()))
        except Unavailable:
            _log.warning("A recall could not be counted toward its memories' strength")
