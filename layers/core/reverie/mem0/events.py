"""What an add or a wide delete did, for clients that poll. An event holds ids, never text."""

import uuid
from typing import Literal

from msgspec import Struct, msgpack

from reverie import clock
from reverie.errors import NotFound
from reverie.jobs.job import stored_job
from reverie.scope import keys
from reverie.store.protocol import Key, Put
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant

_KEPT_FOR = 7 * clock.DAY


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    locator: str
    created_at: int
    results: tuple[tuple[int, bool], ...] = ()
    """Each memory's seq, and whether it was new."""
    job_id: str | None = None


def new_id(once: Once) -> str:
    """A repeated request has the same one."""
    return str(uuid.UUID(keys.digest("event", once.key, once.request)) if once.key else uuid.uuid4())


def event_row(tenant: Tenant, event: Event) -> Put:
    return Put(_key(tenant, event.id), msgpack.encode(event), expires=event.created_at + _KEPT_FOR)


def get_event(tenant: Tenant, event_id: str) -> Event:
    (row,) = tenant.store.get([_key(tenant, event_id)])
    if row is None:
        raise NotFound("There is no event with that id.")
    return msgpack.decode(row.body, type=Event)


def status_of(tenant: Tenant, event: Event) -> tuple[Literal["RUNNING", "SUCCEEDED"], int]:
    """With the time at which that was so."""
    finished_at = stored_job(tenant, event.job_id).finished_at if event.job_id else event.created_at
    return ("RUNNING", clock.now()) if finished_at is None else ("SUCCEEDED", finished_at)


def _key(tenant: Tenant, event_id: str) -> Key:
    return tenant.store.key("event#" + keys.digest(event_id.lower()))
