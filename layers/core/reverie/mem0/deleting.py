"""Mem0's ways of deleting. Each comes down to a forget."""

import time
from collections import defaultdict
from collections.abc import Sequence

from reverie import clock
from reverie.errors import BadRequest, NotFound, Unavailable
from reverie.mem0 import events
from reverie.mem0.filters import Filter
from reverie.mem0.owners import address_of, split, whole_address
from reverie.mem0.reading import fetch_each
from reverie.memory.forget import Forgotten, forget
from reverie.scope.records import Selection
from reverie.store.protocol import Delete, Key, Write
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import linked_locators, open_scope, tag_links
from reverie.tenancy.tenant import Tenant

# A fence lists them all on the scope's head.
_MOST_PICKED = 25_000
_SECONDS_PER_CALL = 20


def delete_matching(tenant: Tenant, wanted: Filter, once: Once) -> str:
    """Returns the id of its event."""
    locator, event_id = whole_address(tenant, *wanted.owner).locator, events.new_id(once)

    def record(forgotten: Forgotten) -> list[Write]:
        event = events.Event(id=event_id, locator=locator, created_at=clock.now(), job_id=forgotten.job_id)
        return [events.event_row(tenant, event)]

    forget(tenant, locator, _selection(tenant, locator, wanted), once, alongside=record)
    return event_id


def delete_each(tenant: Tenant, ids: Sequence[str]) -> int:
    seqs = defaultdict(set)
    for scope, memory in fetch_each(tenant, ids):
        seqs[scope.locator].add(memory.seq)
    for locator, its_seqs in seqs.items():
        forget(tenant, locator, Selection(seqs=frozenset(its_seqs)), Once(tenant))
    return sum(map(len, seqs.values()))


def delete_owner(tenant: Tenant, field: str, value: str) -> None:
    """Its own scope, and whatever has it as a tag under any user."""
    locator, links = address_of(tenant, field, value).locator, tag_links(tenant, field, value)
    existed = open_scope(tenant, locator).head.rows > 0
    forget(tenant, locator, Selection(), Once(tenant))
    stop_at = time.monotonic() + _SECONDS_PER_CALL
    for tagged in linked_locators(tenant, links):
        if time.monotonic() > stop_at:
            raise Unavailable("Too many users have this id to finish in one call. Repeat it to go on.")
        _delete_tagged(tenant, Key(links, tagged), {field: value})
        existed = True
    if not existed:
        raise NotFound(f"No memory has that `{field}`.")


def _delete_tagged(tenant: Tenant, link: Key, tags: dict[str, str]) -> None:
    forget(tenant, link.sort, Selection(tags=tags), Once(tenant), alongside=lambda _: [Delete(link)])


def _selection(tenant: Tenant, locator: str, wanted: Filter) -> Selection:
    if wanted.is_only_ids:
        return Selection(tags=split(wanted.pinned)[1] or None)
    accepts = wanted.accepts()
    seqs = frozenset(memory.seq for memory in open_scope(tenant, locator).scan() if accepts(memory))
    if len(seqs) > _MOST_PICKED:
        raise BadRequest(f"`filters` picks over {_MOST_PICKED:,} memories. Narrow it by `created_at`.")
    return Selection(seqs=seqs)
