"""Bringing the index up to date. An event only says which scope to look at, so its order does not matter."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from opensearchpy import OpenSearch

from reverie import clock
from reverie.index.opensearch.documents import dimensions_of, document, index_name
from reverie.index.opensearch.indexes import MOST_STRAYS, Action, Indexes, in_bulks
from reverie.index.opensearch.markers import Backlog, read_backlog, reindex_key, reindex_row
from reverie.scope import keys
from reverie.scope.commit import INDEX_LANE, settled_head
from reverie.scope.snapshot import Snapshot, decode_memory
from reverie.store.protocol import ConditionFailed, Delete, Put, Row, Store, prefix_end

WORK_SECONDS = 30
"""No round of work starts later than this, and one takes a few seconds."""
_ROWS_PER_ROUND = 1000
_SCOPES_PER_ROUND = 100
_MARKERS_PER_REDRIVE = 200
_log = logging.getLogger(__name__)


@dataclass
class _Round:
    """A bounded piece of one scope's work."""

    partition: str
    backlog: Backlog
    actions: list[Action] = field(default_factory=list)
    dimensions: dict[str, int] = field(default_factory=dict)
    """Of each index that the actions write to."""
    reindex_progress: Put | Delete | None = None

    @property
    def is_last(self) -> bool:
        return self.backlog.whole and not isinstance(self.reindex_progress, Put)


class Indexer:
    def __init__(
        self, client: OpenSearch, index_prefix: str, *, shards: int = 1, eager_refresh: bool = False
    ) -> None:
        """`eager_refresh` spares a test the wait of up to a second that each round has."""
        self._indexes = Indexes(client, index_prefix, shards, eager_refresh)

    def sync_scope(self, store: Store, partition: str) -> bool:
        """Returns whether the index now holds all that the scope's markers named."""
        return not self.sync(store, [partition])

    def sync(self, store: Store, partitions: Iterable[str], *, seconds: float = WORK_SECONDS) -> set[str]:
        """Returns the scopes that are still behind, which `redrive` takes up. An outage is `Unavailable`."""
        deadline = time.monotonic() + seconds
        waiting = list(dict.fromkeys(partitions))
        refused: set[str] = set()
        while waiting:
            now, waiting = waiting[:_SCOPES_PER_ROUND], waiting[_SCOPES_PER_ROUND:]
            existing = self._indexes.names()
            share = _ROWS_PER_ROUND // len(now)
            rounds = store.gather(
                [partial(self._plan, store, partition, share, existing) for partition in now]
            )
            refused |= self._write(store, rounds, existing)
            written = [each for each in rounds if each.partition not in refused]
            store.write_each([Delete(marker.key) for each in written for marker in each.backlog.markers])
            store.gather([partial(_save_progress, store, each) for each in written if each.reindex_progress])
            waiting += [each.partition for each in written if not each.is_last]
            if time.monotonic() >= deadline:
                break
        return refused.union(waiting)

    def redrive(self, store: Store, *, seconds: float = WORK_SECONDS) -> set[str]:
        """Syncs every scope that has a marker, oldest first. Returns those that it tried and left behind."""
        deadline, until = time.monotonic() + seconds, clock.now()
        tried: set[str] = set()
        behind: set[str] = set()
        limit = _MARKERS_PER_REDRIVE
        while True:
            markers = store.due(INDEX_LANE, until, limit=limit)
            untried = [key.partition for key in markers if key.partition not in tried]
            tried.update(untried)
            behind |= self.sync(store, untried, seconds=deadline - time.monotonic())
            if len(markers) < limit or time.monotonic() >= deadline:
                return behind
            if not untried:
                # Markers that are stuck, or that the list still shows, must not keep the rest waiting.
                limit *= 2

    def expunge(self, *, wait: bool = False) -> None:
        """Has OpenSearch rewrite the segments that hold documents deleted more than a minute ago."""
        self._indexes.expunge(wait=wait)

    def names(self) -> set[str]:
        return self._indexes.names()

    def drop(self) -> None:
        """Deletes every index. Each scope is indexed afresh at its next search, or by a rebuild."""
        self._indexes.drop()

    def _plan(self, store: Store, partition: str, share: int, existing: Collection[str]) -> _Round:
        work = _Round(partition, read_backlog(store, partition, share))
        seqs, reindex_from = sorted(work.backlog.seqs), work.backlog.reindex_from
        if not seqs and reindex_from is None:
            return work
        # A staged commit's marker can land before its rows. Settling the head lands them all.
        scope = Snapshot(store, partition, settled_head(store, partition), None, clock.now())
        for seq, row in zip(seqs, store.get([scope.memory_key(seq) for seq in seqs]), strict=True):
            if row:
                self._plan_row(work, row, existing)
            else:
                work.actions += [Action(index, partition, seq, scope.head.version) for index in existing]
        if reindex_from is not None:
            self._plan_reindex(work, scope, reindex_from, share, existing)
        return work

    def _plan_row(self, work: _Round, row: Row, existing: Collection[str]) -> None:
        memory = decode_memory(row.body)
        if memory.kind == "graph":
            return
        action = partial(Action, partition=work.partition, seq=memory.seq, version=row.number)
        others = set(existing)
        for embedder, encoding in memory.encodings.items():
            index = index_name(self._indexes.prefix, embedder, dimensions_of(encoding))
            work.dimensions[index] = dimensions_of(encoding)
            work.actions.append(
                action(index, document=document(work.partition, memory, row.number, embedder))
            )
            others.discard(index)
        work.actions += map(action, others)

    def _plan_reindex(
        self, work: _Round, scope: Snapshot, start: int, share: int, existing: Collection[str]
    ) -> None:
        after = scope.memory_key(start - 1).sort
        rows, more = scope.store.query(scope.partition, after, prefix_end(keys.MEMORIES), limit=share)
        for row in rows:
            self._plan_row(work, row, existing)
        seqs = [int(row.key.sort.removeprefix(keys.MEMORIES), 16) for row in rows]
        end = seqs[-1] + 1 if more else scope.head.next_seq
        strays = self._indexes.strays(scope.partition, range(start, min(end, scope.head.next_seq)), seqs)
        work.actions += [Action(index, scope.partition, seq, scope.head.version) for index, seq in strays]
        if len(strays) == MOST_STRAYS:
            work.reindex_progress = reindex_row(scope.partition, start, expect=start)
        elif more:
            work.reindex_progress = reindex_row(scope.partition, end, expect=start)
        else:
            work.reindex_progress = Delete(reindex_key(scope.partition), expect=start)

    def _write(self, store: Store, rounds: Sequence[_Round], existing: Collection[str]) -> set[str]:
        """Returns the scopes of which some document was refused. They keep their markers."""
        for index, dimensions in dict(chain(*(each.dimensions.items() for each in rounds))).items():
            if index not in existing:
                self._indexes.create(index, dimensions)
        bulks = in_bulks([action for each in rounds for action in each.actions])
        failures = list(chain(*store.gather([partial(self._indexes.write, bulk) for bulk in bulks])))
        if failures:
            _log.warning(
                "The search index refused changes: %s", dict(Counter(cause for _, cause in failures))
            )
        return {action.partition for action, _ in failures}


def overdue_markers(store: Store, age: int, *, limit: int = 100) -> int:
    """How many markers, up to `limit`, have waited `age` milliseconds or more. This is the index's lag."""
    return len(store.due(INDEX_LANE, clock.now() - age, limit=limit))


def _save_progress(store: Store, work: _Round) -> None:
    # If the row has changed, another indexer got further or a rebuild began again.
    with suppress(ConditionFailed):
        store.transact([work.reindex_progress] if work.reindex_progress else [])
