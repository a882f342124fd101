"""Who changed what. An entry commits with its change, and never holds memory text or a user's id."""

import heapq
import secrets
from itertools import islice

from msgspec import Struct, msgpack

from reverie import clock
from reverie.scope import keys
from reverie.store.protocol import Put, Write, scan
from reverie.tenancy.tenant import Tenant

_SHARDS = 4
_KEPT_FOR = 400 * clock.DAY


class Entry(Struct, frozen=True):
    id: str
    action: str
    actor: str
    scope: str | None
    subject: str | None
    count: int
    request_id: str
    created_at: int


def subject_of(tenant: Tenant, locator: str) -> str:
    return tenant.keyed_hash("subject", locator)


def entry(
    tenant: Tenant, action: str, *, scope: str | None = None, locator: str | None = None, count: int = 0
) -> list[Write]:
    """The rows of one entry: in the project's log, and in its subject's, so that filtering needs no scan."""
    now = clock.now()
    subject = locator and subject_of(tenant, locator)
    entry_id = keys.sortable_id("aud")
    body = msgpack.encode(
        Entry(entry_id, action, tenant.credential.id, scope, subject, count, tenant.request_id, now)
    )
    logs = [str(secrets.randbelow(_SHARDS)), *([subject] if subject else [])]
    return [Put(tenant.store.key(f"audit#{log}", entry_id), body, expires=now + _KEPT_FOR) for log in logs]


def newest(tenant: Tenant, locator: str | None, after: str | None, limit: int) -> list[Entry]:
    store = tenant.store
    logs = [subject_of(tenant, locator)] if locator else map(str, range(_SHARDS))
    scans = [
        scan(store, store.partition(f"audit#{log}"), after=after, reverse=True, page_size=limit)
        for log in logs
    ]
    rows = heapq.merge(*scans, key=lambda row: row.key.sort, reverse=True)
    return [msgpack.decode(row.body, type=Entry) for row in islice(rows, limit)]
