"""Deleting expired memories. Reads already hide them; this makes rows and counts agree."""

from itertools import islice

from msgspec import Struct

from reverie.jobs.job import Job, job_row, launch, new_job
from reverie.memory.forget import ROWS_DELETED_PER_STEP, ROWS_READ_PER_STEP, clear_traces
from reverie.scope.change import Change, earliest
from reverie.scope.records import Memory
from reverie.scope.snapshot import last_used
from reverie.tenancy import audit
from reverie.tenancy.scopes import change_scope, scope_locators
from reverie.tenancy.tenant import Tenant

_SCOPES_PER_STEP = 100


class _Expiry(Struct):
    began_at_version: int
    after_seq: int = 0
    first_expiry: int | None = None
    first_use: int | None = None


def expire(tenant: Tenant, locator: str) -> None:
    """Sweeps a scope that has fallen due. A job takes over if there is more than a page."""

    def plan(change: Change) -> Job | None:
        head = change.scope.head
        if head.sweep_at is None or head.sweep_at > change.scope.now:
            return None
        count, progress = _expire_page(tenant, change, _Expiry(head.version))
        if progress is None:
            return None
        job = new_job("retention", progress, locator=locator, count=count)
        change.set_head(sweep_job=job.id)
        change.alongside.append(job_row(tenant, job))
        return job

    if job := change_scope(tenant, locator, plan):
        launch(tenant, job)
    clear_traces(tenant, locator)


def expire_step(tenant: Tenant, job: Job) -> None:
    assert job.locator

    def plan(change: Change) -> None:
        count, progress = _expire_page(tenant, change, job.progress(_Expiry))
        total = job.count + count
        change.alongside.append(
            job_row(tenant, job.advanced(progress, count=total) if progress else job.finished(count=total))
        )

    change_scope(tenant, job.locator, plan)
    clear_traces(tenant, job.locator)


def reschedule_step(tenant: Tenant, job: Job) -> None:
    """After retention changes, commits nothing to each scope, which works out its next sweep afresh."""
    locators = list(
        islice(scope_locators(tenant, job.progress(str), page_size=_SCOPES_PER_STEP), _SCOPES_PER_STEP)
    )
    for locator in locators:
        change_scope(tenant, locator, lambda change: None)
    count = job.count + len(locators)
    done = len(locators) < _SCOPES_PER_STEP
    tenant.store.transact(
        [job_row(tenant, job.finished(count=count) if done else job.advanced(locators[-1], count=count))]
    )


def _expire_page(tenant: Tenant, change: Change, state: _Expiry) -> tuple[int, _Expiry | None]:
    scope = change.scope
    page = list(islice(scope.scan(after=state.after_seq), ROWS_READ_PER_STEP))
    uses = scope.uses([memory.seq for memory in page]) if scope.retention else {}
    expired: list[Memory] = []
    is_complete = len(page) < ROWS_READ_PER_STEP
    for memory in page:
        if len(expired) == ROWS_DELETED_PER_STEP:
            is_complete = False
            break
        state.after_seq, use = memory.seq, uses.get(memory.seq)
        if scope.is_expired(memory, use):
            expired.append(memory)
        else:
            state.first_expiry = earliest(state.first_expiry, memory.expires_at)
            state.first_use = earliest(state.first_use, last_used(memory, use))
    change.remove(expired)
    if expired:
        change.alongside += audit.entry(
            tenant, "expire", scope=scope.head.kind, locator=scope.locator, count=len(expired)
        )
    if not is_complete:
        return len(expired), state
    change.set_head(sweep_job=None, swept_at=scope.now)
    if scope.head.expiry_shortened_in <= state.began_at_version:
        change.set_head(first_expiry=state.first_expiry, first_use=state.first_use)
    return len(expired), None
