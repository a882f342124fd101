"""Giving memories the encodings that their scope needs, and moving a project to another embedder."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from reverie.index.encoding import encode
from reverie.jobs.job import Job, job_row
from reverie.models.spend import Spend
from reverie.scope.change import Change
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy import models
from reverie.tenancy.scopes import change_scope, open_scope, scope_locators
from reverie.tenancy.tenant import Tenant

_ROWS_PER_STEP = 50


def embedders_of(tenant: Tenant, scope: Snapshot) -> list[str]:
    """The one that the scope is searched with, then the one that it is moving to."""
    return [scope.head.embedder or tenant.settings.embedding_model, *filter(None, [scope.head.next_embedder])]


def encoded(
    tenant: Tenant, embedders: Sequence[str], memories: Sequence[Memory]
) -> tuple[list[Memory], Spend]:
    """The memories with an encoding by each of these embedders and no other. One call per embedder."""
    encodings = [
        {name: each.encodings[name] for name in embedders if name in each.encodings} for each in memories
    ]
    spends = []
    for name in embedders:
        lacking = [
            at for at, each in enumerate(memories) if each.kind != "graph" and name not in encodings[at]
        ]
        made, spend = encode(models.embedder(tenant, name), [memories[at] for at in lacking])
        for at, encoding in zip(lacking, made, strict=True):
            encodings[at][name] = encoding
        spends.append(spend)
    total = spends[0] if len(spends) == 1 else spends[0].plus(spends[1])
    return [replace(each, encodings=its) for each, its in zip(memories, encodings, strict=True)], total


class Reembedding(Struct):
    done_through: str | None = None
    """The last scope that is finished."""
    locator: str | None = None
    after_seq: int = 0
    wanted: list[str] = []
    """The embedders for which `after_seq` was reached."""


def reembed_step(tenant: Tenant, job: Job) -> None:
    """A scope gains the new encodings, switches to them in one commit, then sheds the old ones."""
    state, target = job.progress(Reembedding), tenant.settings.embedding_model
    locator = state.locator or next(scope_locators(tenant, state.done_through, page_size=1), None)
    if locator is None:
        tenant.store.transact([job_row(tenant, job.finished())])
        return

    scope = open_scope(tenant, locator)
    wanted = list(dict.fromkeys([scope.head.embedder or target, target]))
    announced = wanted == embedders_of(tenant, scope)
    after_seq = state.after_seq if wanted == state.wanted else 0
    page = list(
        islice(scope.scan(after=after_seq, page_size=_ROWS_PER_STEP), _ROWS_PER_STEP if announced else 0)
    )
    fresh, _ = encoded(tenant, wanted, page)

    def plan(change: Change) -> None:
        progress = Reembedding(state.done_through, locator, page[-1].seq if page else after_seq, wanted)
        changed = _store_encodings(change, page, fresh)
        if change.scope.head.embedder != scope.head.embedder:
            progress.after_seq = 0
        elif not announced:
            change.set_head(next_embedder=target if len(wanted) > 1 else None)
            progress.after_seq = 0
        elif len(page) < _ROWS_PER_STEP and len(wanted) > 1:
            change.set_head(embedder=target, next_embedder=None)
        elif len(page) < _ROWS_PER_STEP:
            progress = Reembedding(done_through=locator)
        change.alongside.append(
            job_row(tenant, job.advanced(progress, count=job.count + changed * (len(wanted) - 1)))
        )

    change_scope(tenant, locator, plan)


def _store_encodings(change: Change, page: list[Memory], fresh: list[Memory]) -> int:
    latest = {memory.seq: memory for memory in change.get(each.seq for each in page)}
    # A row whose text was edited meanwhile got its encodings from that edit.
    stale = [
        new
        for new in fresh
        if (old := latest.get(new.seq))
        and old.content == new.content
        and old.encodings.keys() != new.encodings.keys()
    ]
    for new in stale:
        change.update(latest[new.seq], encodings=new.encodings)
    return len(stale)
