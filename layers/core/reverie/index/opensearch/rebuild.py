"""Indexing every scope afresh. Searches go on meanwhile, from the old documents or from the table."""

from collections.abc import Iterator
from itertools import islice

from reverie import clock
from reverie.errors import Unavailable
from reverie.index.opensearch.markers import reindex_row
from reverie.store.protocol import Row, Store

SCOPES_AT_ONCE = 200
"""Few enough that the indexer still has time for new writes."""
STALLED_AFTER = 10 * clock.MINUTE


def rebuild(store: Store, partitions: Iterator[str]) -> Iterator[int]:
    """Hands scopes to the indexer, and yields how many it has finished since the last look.

    The caller pauses between looks. If it stops, the scopes that were handed over are still finished.
    """
    waiting: list[Row] = []
    moved_at = clock.now()
    while True:
        fresh = [reindex_row(partition) for partition in islice(partitions, SCOPES_AT_ONCE - len(waiting))]
        store.write_each(fresh)
        before = waiting + [Row(put.key, put.body, put.number) for put in fresh]
        if not before:
            return
        waiting = list(filter(None, store.get([row.key for row in before])))
        if fresh or waiting != before:
            moved_at = clock.now()
        elif clock.now() - moved_at > STALLED_AFTER:
            raise Unavailable("The indexer has made no progress for ten minutes. Its log says why.")
        yield len(before) - len(waiting)
