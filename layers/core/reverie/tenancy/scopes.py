"""Opening and changing a project's scopes. Every change passes the quota gates here."""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from reverie import clock
from reverie.errors import NotFound, Unavailable
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.scope.commit import commit, settle
from reverie.scope.records import Head
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import ConditionFailed, Delete, Key, Put, prefix_end, scan
from reverie.tenancy import quotas
from reverie.tenancy.address import Address, may_reach
from reverie.tenancy.project_store import ProjectStore
from reverie.tenancy.tenant import Tenant

T = TypeVar("T")

SCOPE_MARK = "#s#"
"""In the name of every scope's partition, and of no other."""

_DIRECTORY = "scopes"
_CONTENTION_SECONDS = 15
_MARKERS_READ_AHEAD = 100
# The head's version is what settles races. These only spare one process's threads from losing them.
_TURNS = [threading.RLock() for _ in range(1024)]


def scope_partition(store: ProjectStore, locator: str) -> str:
    return store.partition(f"s#{locator}")


def open_scopes(tenant: Tenant, locators: Sequence[str]) -> list[Snapshot]:
    if not all(may_reach(tenant, locator) for locator in locators):
        raise NotFound("There is no memory with that id.")
    store = tenant.store
    head_keys = [Key(scope_partition(store, locator), keys.HEAD) for locator in locators]
    scopes = []
    for key, row in zip(head_keys, store.get(head_keys), strict=True):
        head = settle(store, key.partition, row)
        scopes.append(Snapshot(store, key.partition, head, tenant.project.retention(head.kind), clock.now()))
    return scopes


def open_for_search(tenant: Tenant, locators: Sequence[str]) -> list[Snapshot]:
    if not tenant.engine.marks_unindexed:
        return open_scopes(tenant, locators)
    store, span = tenant.store, (keys.UNINDEXED, prefix_end(keys.UNINDEXED))
    reads: list[Callable[[], Any]] = [partial(open_scopes, tenant, locators)]
    reads += [
        partial(store.query, scope_partition(store, locator), *span, limit=_MARKERS_READ_AHEAD)
        for locator in locators
    ]
    scopes, *pages = store.gather(reads)
    return [replace(scope, markers=page) for scope, page in zip(scopes, pages, strict=True)]


def open_scope(tenant: Tenant, locator: str) -> Snapshot:
    return open_scopes(tenant, [locator])[0]


def scope_locators(tenant: Tenant, after: str | None = None, *, page_size: int = 1000) -> Iterator[str]:
    """The scopes that hold memories, in a stable order."""
    rows = scan(tenant.store, tenant.store.partition(_DIRECTORY), after=after, page_size=page_size)
    return (row.key.sort for row in rows)


def listing_key(tenant: Tenant, locator: str) -> Key:
    return tenant.store.key(_DIRECTORY, locator)


def person_links(tenant: Tenant, user_id: str) -> str:
    """The partition whose sort keys are the locators of the shared scopes that this person wrote to."""
    return tenant.store.partition("person#" + tenant.keyed_hash("person", user_id))


def tag_links(tenant: Tenant, name: str, value: str) -> str:
    """The partition whose sort keys are the locators of the scopes where a memory has had this tag."""
    return tenant.store.partition("tag#" + tenant.keyed_hash("tag", name, value))


def linked_locators(
    tenant: Tenant, links: str, after: str | None = None, *, page_size: int = 1000
) -> Iterator[str]:
    return (row.key.sort for row in scan(tenant.store, links, after=after, page_size=page_size))


def local_alias(locator: str, source_id: str) -> str:
    """A name for an imported id that no other scope can take."""
    return "copy_" + keys.digest(locator, source_id)


def import_alias_key(tenant: Tenant, source_id: str) -> Key:
    """The row whose body is the id that an imported memory has here."""
    return tenant.store.key("alias#" + keys.digest(source_id.lower().removeprefix("mem_")))


def change_scope(
    tenant: Tenant, target: Address | str, plan: Callable[[Change], T], *, charges_write: bool = False
) -> T:
    """Commits what `plan` does to the scope, planning afresh whenever another commit gets in first.

    A change that adds memories or attachments names the scope by its address; any other may give a locator.
    `ConditionFailed` means that a condition which `plan` put alongside did not hold.
    """
    address = target if isinstance(target, Address) else None
    locator = target.locator if isinstance(target, Address) else target
    give_up_at, pause = time.monotonic() + _CONTENTION_SECONDS, 0.01
    while True:
        with _TURNS[hash((id(tenant.engine), locator)) % len(_TURNS)]:
            scope = open_scope(tenant, locator)
            # A scope that is new has no head to say what kind it is.
            change = Change(
                replace(scope, retention=tenant.project.retention(address.kind)) if address else scope
            )
            if address:
                change.set_head(kind=address.kind, key=address.key)
            result = plan(change)
            if _try_commit(tenant, change, address, charges_write):
                return result
        if time.monotonic() > give_up_at:
            raise Unavailable("Too many writes to this scope at once. Try again.")
        time.sleep(random.uniform(0, pause))
        pause = min(pause * 2, 0.5)


def _try_commit(tenant: Tenant, change: Change, address: Address | None, charges_write: bool) -> bool:
    scope, head = change.scope, change.head()
    charges = quotas.stored_charges(tenant, head.counted - scope.head.counted)
    if address and charges_write:
        charges = quotas.operation_charges(tenant, "write", address) + charges
    change.alongside += quotas.admit(tenant, charges)
    _keep_directories(tenant, change, head, address)
    try:
        commit(change, head, marks_unindexed=tenant.engine.marks_unindexed)
    except ConditionFailed as failure:
        # A counter that refused is read again on the next try, which then says why.
        if scope.key(keys.HEAD) in failure.keys or any(quotas.is_counter(key) for key in failure.keys):
            return False
        raise
    return True


def _keep_directories(tenant: Tenant, change: Change, head: Head, address: Address | None) -> None:
    scope = change.scope
    if bool(head.rows) != bool(scope.head.rows):
        listing = listing_key(tenant, scope.locator)
        change.alongside.append(Put(listing) if head.rows else Delete(listing))
    if address and address.author:
        change.alongside.append(Put(Key(person_links(tenant, address.author), scope.locator)))
    old, new = (
        {
            name: memory.seq
            for pair in change.touched()
            if (memory := pair[side])
            for former_id in memory.former_ids
            # Scopes that import one id at once race for its alias, so each also keeps one of its own.
            for name in (former_id, local_alias(scope.locator, former_id))
        }
        for side in (0, 1)
    )
    for name in old.keys() - new.keys():
        change.write(Delete(import_alias_key(tenant, name)))
    for name, seq in new.items() - old.items():
        change.write(Put(import_alias_key(tenant, name), scope.memory_id(seq).encode()))
    added = [after for before, after in change.touched() if after and not before]
    for tag in {tag for memory in added for tag in (memory.tags or {}).items()}:
        change.write(Put(Key(tag_links(tenant, *tag), scope.locator)))
