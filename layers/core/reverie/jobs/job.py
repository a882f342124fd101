"""A job is a row that a workflow advances one step at a time. A step saves its progress with its effect."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.errors import NotFound, Unavailable
from reverie.scope import keys
from reverie.store.protocol import ConditionFailed, Due, Key, Put, Write, scan
from reverie.tenancy.address import may_reach
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant

T = TypeVar("T")

JOB_LANE = "jobs"
STALLED_AFTER = 2 * clock.MINUTE
_KEPT_FOR = 30 * clock.DAY
_PARTITION = "jobs"
_NO_SUCH_JOB = "There is no job with that id."
_log = logging.getLogger(__name__)


class Job(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: str
    created_at: int
    state: bytes
    """The kind's own cursor. It holds ids and hashes, never memory text, and is dropped when the job ends."""
    locator: str | None = None
    """The one scope that it concerns, whose tokens may read it."""
    version: int = 1
    status: Literal["pending", "success", "error"] = "pending"
    count: int = 0
    counts: dict[str, int] = {}
    error: str | None = None
    """A job that has one and is still pending has only to clear up."""
    file: str | None = None
    finished_at: int | None = None

    def progress(self, state_type: type[T]) -> T:
        return msgpack.decode(self.state, type=state_type)

    def advanced(self, state: object, **fields: Any) -> "Job":
        return replace(self, version=self.version + 1, state=msgpack.encode(state), **fields)

    def finished(self, *, error: str | None = None, **fields: Any) -> "Job":
        status = "error" if error else "success"
        return self.advanced(None, status=status, error=error, finished_at=clock.now(), **fields)


def new_job(kind: str, state: object, **fields: Any) -> Job:
    return Job(
        id=keys.sortable_id("job"), kind=kind, created_at=clock.now(), state=msgpack.encode(state), **fields
    )


def job_key(tenant: Tenant, job_id: str) -> Key:
    return tenant.store.key(_PARTITION, job_id)


def job_row(tenant: Tenant, job: Job) -> Put:
    """Stores `job` on condition that the stored one is the version before it."""
    now, pending = clock.now(), job.status == "pending"
    return Put(
        job_key(tenant, job.id),
        msgpack.encode(job),
        job.version,
        expect=job.version - 1,
        expires=None if pending else now + _KEPT_FOR,
        due=Due(JOB_LANE, now + STALLED_AFTER) if pending else None,
    )


def launch(tenant: Tenant, job: Job) -> None:
    """Starts a stored job. If that fails, upkeep finds the job stalled and starts it."""
    with suppress(Unavailable):
        tenant.engine.workflows.start(job.kind, tenant.project.id, job.id)
        return
    _log.warning("Job %s could not be started yet", job.id)


def start_once(tenant: Tenant, job: Job, once: Once, alongside: Sequence[Write]) -> str:
    """Stores and starts a job, and returns its id, or that of the job which this request made before."""
    try:
        tenant.store.transact([job_row(tenant, job), *once.record(job.id), *alongside])
    except ConditionFailed:
        if earlier := once.earlier(str):
            return earlier
        raise
    launch(tenant, job)
    return job.id


def stored_job(tenant: Tenant, job_id: str) -> Job:
    """Any of the project's jobs. What goes to a caller comes from `get_job`."""
    row = tenant.store.get([job_key(tenant, job_id)])[0] if keys.is_sortable_id("job", job_id) else None
    if row is None:
        raise NotFound(_NO_SUCH_JOB)
    return msgpack.decode(row.body, type=Job)


def get_job(tenant: Tenant, job_id: str) -> Job:
    job = stored_job(tenant, job_id)
    if not may_reach(tenant, job.locator):
        raise NotFound(_NO_SUCH_JOB)
    return job


def newest_jobs(tenant: Tenant, after: str | None, limit: int) -> list[Job]:
    rows = scan(tenant.store, tenant.store.partition(_PARTITION), after=after, reverse=True, page_size=limit)
    return [msgpack.decode(row.body, type=Job) for _, row in zip(range(limit), rows, strict=False)]
