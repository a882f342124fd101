"""Erasure: a fence on the head hides what matches at once, then a sweep deletes it in pages."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from reverie.index import caches
from reverie.jobs.export_files import cancel_exports
from reverie.jobs.job import Job, job_row, launch, new_job
from reverie.memory import browse
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.scope.commit import discard_abandoned_stages
from reverie.scope.records import Attachment, Fence, Memory, Selection
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import ConditionFailed, Delete, Write, scan
from reverie.tenancy import audit
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import change_scope, open_scope
from reverie.tenancy.tenant import Tenant

ROWS_READ_PER_STEP = 2000
ROWS_DELETED_PER_STEP = 200


class Forgotten(Struct, frozen=True):
    count: int
    job_id: str | None = None
    """Set when a job has still to delete the rest."""


class _Sweep(Struct):
    fence: Fence
    after_seq: int | None
    """None when every row is deleted."""


class _Page(NamedTuple):
    deleted: int
    last_seq: int | None
    """None when the sweep is complete."""


def seqs_of(tenant: Tenant, locator: str, ids: Sequence[str]) -> frozenset[int]:
    return frozenset(
        place.seq for places in browse.locate(tenant, ids) for place in places if place.locator == locator
    )


def forget_one(tenant: Tenant, memory_id: str) -> tuple[str, Forgotten]:
    scope, memory = browse.fetch(tenant, memory_id)
    forgotten = forget(tenant, scope.locator, Selection(seqs=frozenset([memory.seq])), Once(tenant))
    return scope.memory_id(memory.seq), forgotten


def forget(
    tenant: Tenant,
    locator: str,
    selection: Selection,
    once: Once,
    *,
    launches: bool = True,
    alongside: Callable[[Forgotten], Sequence[Write]] = lambda forgotten: (),
) -> Forgotten:
    """With `launches` false, the caller runs the job that is returned. `alongside` commits with the fence."""

    def plan(change: Change) -> tuple[Forgotten, Job | None]:
        forgotten, job = _begin(change, selection)
        change.alongside += [
            *once.record(forgotten),
            *alongside(forgotten),
            *audit.entry(
                tenant, "forget", scope=change.scope.head.kind, locator=locator, count=forgotten.count
            ),
            *([job_row(tenant, job)] if job else []),
        ]
        return forgotten, job

    forgotten, job = once.earlier(Forgotten), None
    if forgotten is None:
        # Also before, since a delete by id that dies after its commit is only a 404 when it is repeated.
        cancel_exports(tenant, locator)
        try:
            forgotten, job = change_scope(tenant, locator, plan)
        except ConditionFailed:
            if (forgotten := once.earlier(Forgotten)) is None:
                raise
    if job and launches:
        launch(tenant, job)
    cancel_exports(tenant, locator)
    clear_traces(tenant, locator)
    return forgotten


def sweep_step(tenant: Tenant, job: Job) -> None:
    assert job.locator
    state = job.progress(_Sweep)
    after_seq = state.after_seq
    if after_seq is None:
        # The job ends only when the last bytes are gone, so that a crash just before cannot leave them.
        clear_traces(tenant, job.locator)
        entry = audit.entry(tenant, "forget.finished", locator=job.locator, count=job.count)
        tenant.store.transact([job_row(tenant, job.finished()), *entry])
        return

    def plan(change: Change) -> None:
        page = _sweep_page(change, state.fence, after_seq)
        if page.last_seq is None:
            change.set_head(fences=tuple(fence for fence in change.scope.head.fences if fence.job != job.id))
        progress = _Sweep(state.fence, page.last_seq)
        change.alongside.append(job_row(tenant, job.advanced(progress, count=job.count + page.deleted)))

    change_scope(tenant, job.locator, plan)


def clear_traces(tenant: Tenant, locator: str) -> None:
    scope = open_scope(tenant, locator)
    discard_abandoned_stages(scope)
    caches.scrub(scope)
    tenant.store.scrub()


def _begin(change: Change, selection: Selection) -> tuple[Forgotten, Job | None]:
    scope = change.scope
    if selection.seqs is None:
        _drop_attachments(change, selection)
    else:
        named = [memory for memory in scope.stored(selection.seqs) if selection.covers(memory)]
        # An id names a fact with all that led to it, whoever wrote the earlier versions.
        selection = Selection(
            seqs=frozenset(memory.seq for memory in _with_origins(scope, named, Selection()))
        )

    for standing in scope.head.fences:
        if (standing.below_seq, standing.selection) == (scope.head.next_seq, selection):
            return Forgotten(0, standing.job), None
    job = new_job("forget", None, locator=scope.locator)
    fence = Fence(job.id, scope.head.next_seq, selection)
    page = _sweep_page(change, fence, 0)
    if page.last_seq is None:
        return Forgotten(page.deleted), None
    change.set_head(fences=(*scope.head.fences, fence))
    state = msgpack.encode(_Sweep(fence, page.last_seq))
    return Forgotten(page.deleted, job.id), replace(job, state=state, count=page.deleted)


def _drop_attachments(change: Change, selection: Selection) -> None:
    for row in scan(change.scope.store, change.scope.partition, keys.ATTACHMENTS):
        if selection.covers(msgpack.decode(row.body, type=Attachment)):
            change.write(Delete(row.key))


def _sweep_page(change: Change, fence: Fence, after_seq: int) -> _Page:
    scope, selection = change.scope, fence.selection
    if selection.seqs is None:
        matches, last_seq = _next_matches(scope, fence, after_seq)
        doomed = _with_origins(scope, matches, replace(selection, before=None))
    else:
        remaining = sorted(seq for seq in selection.seqs if seq > after_seq)
        doomed = scope.stored(remaining[:ROWS_DELETED_PER_STEP])
        last_seq = remaining[ROWS_DELETED_PER_STEP - 1] if len(remaining) > ROWS_DELETED_PER_STEP else None
    change.remove(doomed)
    return _Page(sum(memory.kind != "graph" for memory in doomed), last_seq)


def _next_matches(scope: Snapshot, fence: Fence, after_seq: int) -> tuple[list[Memory], int | None]:
    matches: list[Memory] = []
    for read, memory in enumerate(scope.scan(after=after_seq, page_size=ROWS_DELETED_PER_STEP + 1)):
        if memory.seq >= fence.below_seq:
            break
        if read == ROWS_READ_PER_STEP or len(matches) == ROWS_DELETED_PER_STEP:
            return matches, memory.seq - 1
        if fence.hides(memory):
            matches.append(memory)
    return matches, None


def _with_origins(scope: Snapshot, memories: list[Memory], within: Selection) -> list[Memory]:
    """Adds the versions that they superseded and the kept messages that they came from."""
    return browse.follow(scope, memories, lambda memory: memory.replaces + memory.sources, within.covers)
