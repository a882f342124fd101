"""Listing a project's scopes. The directory is in order of hash, so a filter has to read through it."""

from collections.abc import Callable
from itertools import islice

from reverie.scope.records import Selection
from reverie.scope.snapshot import Snapshot
from reverie.tenancy.scopes import open_scopes, scope_locators
from reverie.tenancy.tenant import Tenant

MOST_READ = 2000
_BATCH = 100


def list_scopes(
    tenant: Tenant, wanted: Callable[[Snapshot], bool], after: str | None, limit: int
) -> tuple[list[Snapshot], str | None]:
    """A page, which ends early after `MOST_READ` scopes, and the locator to continue from, if any."""
    locators = islice(scope_locators(tenant, after, page_size=_BATCH), MOST_READ)
    page: list[Snapshot] = []
    read = 0
    while batch := list(islice(locators, _BATCH)):
        page += [scope for scope in open_scopes(tenant, batch) if is_listed(scope) and wanted(scope)]
        if len(page) > limit:
            return page[:limit], page[limit - 1].locator
        read, after = read + len(batch), batch[-1]
    return page, after if read == MOST_READ else None


def is_listed(scope: Snapshot) -> bool:
    """A scope that was forgotten whole is gone at once, though its rows are still being deleted."""
    head = scope.head
    is_erased = any(
        fence.selection == Selection() and fence.below_seq >= head.next_seq for fence in head.fences
    )
    return bool(head.rows) and head.kind != "smith" and not is_erased
