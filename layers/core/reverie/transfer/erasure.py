"""The job that erases one person, source by source."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from msgspec import Struct

from reverie.jobs.job import Job, job_row, new_job, start_once, stored_job
from reverie.memory import forget
from reverie.scope import keys
from reverie.scope.records import Selection
from reverie.store.protocol import Delete, Key, Put, Write
from reverie.tenancy import audit, credentials
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import linked_locators, open_scope, person_links
from reverie.tenancy.tenant import Tenant
from reverie.transfer.exports import PERSON_COUNTS

_HERE = "reverie.transfer.erasure:"
SOURCES = (
    _HERE + "user_tokens",
    _HERE + "user_scope",
    _HERE + "shared_scopes",
    "reverie.chat.privacy:erase_sessions",
    "reverie.smiths.privacy:erase_smiths",
)
"""Each names a `Source`. Tokens go first, so that a browser cannot write behind the erasure."""

_STEP_SECONDS = 10


class _Progress(Struct, frozen=True):
    user_id: str
    sources: tuple[str, ...]
    """Those not yet finished."""
    after: str | None = None
    sweep: tuple[str, str] | None = None
    """A forget job that must end first, and what its count is added to."""


@dataclass(frozen=True, slots=True)
class Erasing:
    """Each method commits an effect together with the job's progress, so that counts stay true."""

    tenant: Tenant
    job: Job
    progress: _Progress

    @property
    def user_id(self) -> str:
        return self.progress.user_id

    @property
    def after(self) -> str | None:
        """Where this source last got to."""
        return self.progress.after

    def commit(self, writes: Sequence[Write], counts: Mapping[str, int], after: str | None) -> None:
        self.tenant.store.transact([*writes, self._row(counts, after)])

    def forget(self, locator: str, selection: Selection, after: str, alongside: Sequence[Write] = ()) -> None:
        kind = open_scope(self.tenant, locator).head.kind

        def with_progress(forgotten: forget.Forgotten) -> list[Write]:
            if forgotten.job_id:
                return [*alongside, self._row({}, after, (forgotten.job_id, kind))]
            return [*alongside, self._row({kind: forgotten.count}, after)]

        forget.forget(
            self.tenant, locator, selection, Once(self.tenant), launches=False, alongside=with_progress
        )

    def finish_source(self) -> None:
        rest = _Progress(self.user_id, self.progress.sources[1:])
        self.tenant.store.transact([job_row(self.tenant, self.job.advanced(rest))])

    def _row(self, counts: Mapping[str, int], after: str | None, sweep: tuple[str, str] | None = None) -> Put:
        total = Counter(self.job.counts)
        total.update(counts)
        progress = _Progress(self.user_id, self.progress.sources, after, sweep)
        return job_row(self.tenant, self.job.advanced(progress, count=total.total(), counts=dict(total)))


Source = Callable[[Erasing], None]
"""Erases a little and calls one of the methods of `Erasing`. It is called until that is `finish_source`."""


def forget_person(tenant: Tenant, user_id: str, once: Once) -> str:
    job = new_job("person_forget", _Progress(user_id, SOURCES), counts=PERSON_COUNTS)
    entry = audit.entry(tenant, "person.forget", scope="user", locator=_own_locator(tenant, user_id))
    return start_once(tenant, job, once, entry)


def erase_step(tenant: Tenant, job: Job) -> None:
    stop_at = time.monotonic() + _STEP_SECONDS
    while job.status == "pending" and time.monotonic() < stop_at:
        erasing = Erasing(tenant, job, job.progress(_Progress))
        if not erasing.user_id:
            # The job ends only when the last bytes are gone, its own copy of the id among them.
            tenant.store.scrub()
            tenant.store.transact([job_row(tenant, job.finished())])
        elif erasing.progress.sweep:
            _sweep(erasing, *erasing.progress.sweep)
        elif erasing.progress.sources:
            resolve_name(erasing.progress.sources[0])(erasing)
        else:
            _drop_user_id(erasing)
        job = stored_job(tenant, job.id)


def user_tokens(erasing: Erasing) -> None:
    """A token's row names its user."""
    tenant = erasing.tenant
    credentials.revoke_tokens_of(tenant.engine.store, tenant.project.id, "user", erasing.user_id)
    erasing.finish_source()


def user_scope(erasing: Erasing) -> None:
    locator = _own_locator(erasing.tenant, erasing.user_id)
    if erasing.after:
        erasing.finish_source()
    else:
        erasing.forget(locator, Selection(), locator)


def shared_scopes(erasing: Erasing) -> None:
    links = person_links(erasing.tenant, erasing.user_id)
    locator = next(linked_locators(erasing.tenant, links, erasing.after, page_size=1), None)
    if locator is None:
        erasing.finish_source()
    else:
        # The link goes with the fence. Whatever the person writes there later makes a new one.
        erasing.forget(locator, Selection(author=erasing.user_id), locator, [Delete(Key(links, locator))])


def _sweep(erasing: Erasing, job_id: str, counted_as: str) -> None:
    sweep = stored_job(erasing.tenant, job_id)
    if sweep.status == "pending":
        forget.sweep_step(erasing.tenant, sweep)
    else:
        erasing.commit([], {counted_as: sweep.count}, erasing.after)


def _drop_user_id(erasing: Erasing) -> None:
    tenant, job = erasing.tenant, erasing.job
    locator = _own_locator(tenant, erasing.user_id)
    entry = audit.entry(tenant, "person.forget.finished", scope="user", locator=locator, count=job.count)
    tenant.store.transact([job_row(tenant, job.advanced(_Progress("", ()))), *entry])


def _own_locator(tenant: Tenant, user_id: str) -> str:
    return keys.locator(tenant.project.id, "user", user_id)
