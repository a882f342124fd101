"""Deleting a smith. One commit takes it out of reach and stops all writes; a job then deletes its rows."""

from contextlib import suppress
from itertools import islice

from msgspec import Struct

from reverie.errors import Unavailable
from reverie.jobs.job import Job, job_row, launch, new_job, stored_job
from reverie.memory import forget
from reverie.scope.records import Selection
from reverie.smiths import directory
from reverie.smiths.home import ALIVE, CONDENSED, DOCUMENT, ERASING, LEASE, Home, no_such_smith
from reverie.store.protocol import ConditionFailed, Delete, Put, Write
from reverie.tenancy import credentials
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant

_ROWS_PER_STEP = 500


class _Progress(Struct, frozen=True):
    smith_id: str
    is_fenced: bool = False
    sweep: str | None = None
    """The forget job that is deleting its messages."""


def delete_smith(home: Home) -> None:
    """A small smith is gone on return."""
    tenant = home.tenant
    job, writes = removal(home)
    try:
        tenant.store.transact(writes)
    except ConditionFailed:
        delete_smith(home)  # It was edited meanwhile.
        return
    with suppress(ConditionFailed, Unavailable):
        erase_step(tenant, job)
        job = stored_job(tenant, job.id)
    if job.status == "pending":
        launch(tenant, job)


def removal(home: Home) -> tuple[Job, list[Write]]:
    """The job, and the writes that store it and take the smith away."""
    smith, version = directory.find_smith(home)
    if smith is None:
        raise no_such_smith()
    job = new_job("smith_erase", _Progress(smith.id))
    return job, [
        Delete(directory.smith_key(home), version),
        *directory.unlistings(home.tenant, smith),
        *(Delete(home.key(sort)) for sort in (ALIVE, LEASE, DOCUMENT, CONDENSED)),
        Put(home.key(ERASING)),
        job_row(home.tenant, job),
        *directory.audited(home, "smith.delete"),
    ]


def erase_step(tenant: Tenant, job: Job) -> None:
    progress = job.progress(_Progress)
    home, count = Home(tenant, progress.smith_id), job.count
    if not progress.is_fenced:
        credentials.revoke_tokens_of(tenant.engine.store, tenant.project.id, "smith", home.smith_id)
        forgotten = forget.forget(tenant, home.address.locator, Selection(), Once(tenant), launches=False)
        progress = _Progress(home.smith_id, True, forgotten.job_id)
        count += 0 if forgotten.job_id else forgotten.count
    elif progress.sweep:
        sweep = stored_job(tenant, progress.sweep)
        if sweep.status == "pending":
            forget.sweep_step(tenant, sweep)
        else:
            progress, count = _Progress(home.smith_id, True), count + sweep.count

    rows = (row for row in home.rows("", page_size=_ROWS_PER_STEP + 1) if row.key.sort != ERASING)
    doomed = [Delete(row.key) for row in islice(rows, _ROWS_PER_STEP)]
    tenant.store.write_each(doomed)
    if progress.sweep or len(doomed) == _ROWS_PER_STEP:
        tenant.store.transact([job_row(tenant, job.advanced(progress, count=count))])
        return
    tenant.store.scrub()
    tenant.store.transact([Delete(home.key(ERASING)), job_row(tenant, job.finished(count=count))])
