"""Which export files cover which scopes, so that a forget can destroy them.

An export is listed here before it reads a scope, and a forget looks here after it has committed. So either
the export never sees what was forgotten, or the forget finds the export.
"""

from contextlib import suppress
from functools import partial

from reverie import clock
from reverie.errors import NotFound
from reverie.jobs.job import Job, job_row, stored_job
from reverie.store.protocol import ConditionFailed, Delete, Key, Put, scan
from reverie.tenancy.tenant import Tenant

FILE_LIFETIME = clock.DAY
LONGEST_EXPORT = FILE_LIFETIME
"""Its first parts expire then."""
CANCELLED = "Cancelled, because something that it covers was forgotten. Start another export."

# S3 removes an expired file up to a few days late.
_LISTED_FOR = LONGEST_EXPORT + FILE_LIFETIME + 4 * clock.DAY
_WHOLE_PROJECT = "all"


def file_name(job: Job) -> str:
    return f"{job.id}.jsonl"


def covering(tenant: Tenant, job: Job, locator: str | None) -> Put:
    """Lists an export under a scope, or (None) under every scope of the project."""
    return Put(Key(_listing(tenant, locator), job.id), expires=job.created_at + _LISTED_FOR)


def download_url(tenant: Tenant, job: Job) -> str | None:
    if job.file is None or job.finished_at is None or job.finished_at + FILE_LIFETIME <= clock.now():
        return None
    return tenant.engine.files.url(job.file)


def cancel_exports(tenant: Tenant, locator: str) -> None:
    listings = [partial(_listed, tenant, each) for each in (locator, None)]
    for keys in tenant.store.gather(listings):
        for key in keys:
            with suppress(NotFound):
                _cancel(tenant, key.sort)
            tenant.store.write_each([Delete(key)])


def discard(tenant: Tenant, job: Job) -> None:
    """The last step of an export that has an error."""
    tenant.engine.files.delete(file_name(job))
    tenant.store.transact([job_row(tenant, job.finished(error=job.error))])


def _cancel(tenant: Tenant, job_id: str) -> None:
    """A running export stays pending for one more step, which removes any part that was on its way."""
    while True:
        job = stored_job(tenant, job_id)
        if job.error:
            break
        cancelled = job.advanced(None, status="pending", error=CANCELLED, file=None)
        with suppress(ConditionFailed):
            tenant.store.transact([job_row(tenant, cancelled)])
            if job.status != "pending":
                discard(tenant, cancelled)
                return
    tenant.engine.files.delete(file_name(job))


def _listing(tenant: Tenant, locator: str | None) -> str:
    return tenant.store.partition(f"exports#{locator or _WHOLE_PROJECT}")


def _listed(tenant: Tenant, locator: str | None) -> list[Key]:
    return [row.key for row in scan(tenant.store, _listing(tenant, locator))]
