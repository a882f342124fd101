"""Making a change happen all at once, whatever its size.

A change that fits one transaction is one. A larger one is first written to stage rows; one transaction then
puts its id on the head, which decides it; and whoever finds that id applies the stages before reading on.
"""

import dataclasses
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct, msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.errors import Unavailable
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.scope.records import Head
from reverie.scope.snapshot import Snapshot, decode_head
from reverie.store.limits import fits_transaction, size_of
from reverie.store.protocol import (
    MAX_TRANSACTION_ITEMS,
    Check,
    ConditionFailed,
    Delete,
    Due,
    Key,
    Put,
    Row,
    Store,
    scan,
)

INDEX_LANE = "index"
EXPIRY_LANE = "expiry"
STAGE_LANE = "stages"

_STAGE_ITEMS = MAX_TRANSACTION_ITEMS - 2
_STAGE_BYTES = 300_000
_STAGE_ABANDONED_AFTER = 15 * clock.MINUTE
# A sweep reads the whole scope, so a large scope is swept less often.
_SWEEP_PAUSE_PER_ROW = 100


class _Stage(Struct):
    puts: list[Put] = []
    deletes: list[Delete] = []


def settled_head(store: Store, partition: str) -> Head:
    return settle(store, partition, store.get([Key(partition, keys.HEAD)])[0])


def settle(store: Store, partition: str, row: Row | None) -> Head:
    """The head in `row`, once any staged commit has been applied."""
    head = decode_head(row.body) if row else Head()
    if head.staged is None:
        return head
    try:
        return _apply_stages(store, partition, head)
    except ConditionFailed:
        return settled_head(store, partition)


def commit(change: Change, head: Head, *, marks_unindexed: bool) -> None:
    """Raises `ConditionFailed` if the scope has moved on or a condition alongside does not hold."""
    scope = change.scope
    writes = list(change.writes())
    seqs = [
        memory.seq for pair in change.touched() if (memory := pair[0] or pair[1]) and memory.kind != "graph"
    ]
    if marks_unindexed and seqs:
        marker = scope.key(keys.UNINDEXED + keys.ordered(head.version))
        writes.append(Put(marker, msgpack.encode(seqs), due=Due(INDEX_LANE, scope.now)))

    head = replace(head, sweep_at=_sweep_at(dataclasses.replace(scope, head=head)))
    whole = [head_row(scope.partition, head, scope.head.version), *change.alongside, *writes]
    if fits_transaction(whole):
        scope.store.transact(whole)
    else:
        _commit_in_stages(change, replace(head, staged=secrets.token_hex(8)), writes)


def discard_abandoned_stages(scope: Snapshot) -> None:
    """A stage for this version or an earlier one belongs to a commit that lost or died."""
    live_from = keys.STAGES + keys.ordered(scope.head.version + 1)
    rows = scan(scope.store, scope.partition, keys.STAGES)
    if abandoned := [Delete(row.key) for row in rows if row.key.sort < live_from]:
        scope.store.write_each(abandoned)


def _sweep_at(scope: Snapshot) -> int | None:
    head, expiry = scope.head, scope.next_expiry
    if expiry is None or head.sweep_job is not None:
        return None
    return max(expiry, head.swept_at + head.rows * _SWEEP_PAUSE_PER_ROW)


def head_row(partition: str, head: Head, expect: int | None = None) -> Put:
    due = None if head.sweep_at is None else Due(EXPIRY_LANE, head.sweep_at)
    return Put(Key(partition, keys.HEAD), msgpack.encode(head), head.version, expect, due=due)


def _stage_prefix(head: Head) -> str:
    return f"{keys.STAGES}{keys.ordered(head.version)}#{head.staged}#"


def _commit_in_stages(change: Change, head: Head, writes: Sequence[Put | Delete]) -> None:
    scope, store = change.scope, change.scope.store
    abandoned = Due(STAGE_LANE, scope.now + _STAGE_ABANDONED_AFTER)
    stages = [
        Put(scope.key(_stage_prefix(head) + keys.ordered(place)), msgpack.encode(stage), due=abandoned)
        for place, stage in enumerate(_split(writes))
    ]
    store.write_each(stages)
    try:
        store.transact([head_row(scope.partition, head, scope.head.version), *change.alongside])
    except ConditionFailed:
        store.write_each([Delete(stage.key) for stage in stages])
        raise
    # The commit is decided, so failing to apply it is no failure: the next reader will.
    with suppress(ConditionFailed, Unavailable):
        _apply_stages(store, scope.partition, head)


def _split(writes: Sequence[Put | Delete]) -> Iterator[_Stage]:
    stage, items, size = _Stage(), 0, 0
    for write in writes:
        if items == _STAGE_ITEMS or (items and size + size_of(write) > _STAGE_BYTES):
            yield stage
            stage, items, size = _Stage(), 0, 0
        if isinstance(write, Put):
            stage.puts.append(write)
        else:
            stage.deletes.append(write)
        items, size = items + 1, size + size_of(write)
    yield stage


def _apply_stages(store: Store, partition: str, head: Head) -> Head:
    # The check stops a slow finisher from replaying a stage over a later commit.
    still_latest = Check(Key(partition, keys.HEAD), head.version)
    for row in scan(store, partition, _stage_prefix(head)):
        stage = msgpack.decode(row.body, type=_Stage)
        store.transact([still_latest, Delete(row.key), *stage.puts, *stage.deletes])
    settled = replace(head, staged=None)
    store.transact([head_row(partition, settled, head.version)])
    return settled
