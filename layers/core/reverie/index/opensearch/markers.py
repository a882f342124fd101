"""The rows by which a scope says what the index still lacks."""

from typing import NamedTuple

from msgspec import msgpack

from reverie import clock
from reverie.scope import keys
from reverie.scope.commit import INDEX_LANE
from reverie.store.protocol import Due, Key, Page, Put, Row, Store, scan

# It sorts before every commit's marker, so a long backlog cannot hide it.
_REINDEX = keys.UNINDEXED + "!"


class Backlog(NamedTuple):
    markers: list[Row]
    seqs: set[int]
    """The memories that `markers` name."""
    whole: bool
    """False when there are further markers."""
    reindex_from: int | None
    """While the whole scope is being indexed afresh, the seq that this has reached."""


def read_backlog(store: Store, partition: str, most: int, read_ahead: Page | None = None) -> Backlog:
    """The oldest markers, until they name `most` memories or number as many."""
    rows = (
        read_ahead.rows
        if read_ahead and not read_ahead.more
        else scan(store, partition, keys.UNINDEXED, page_size=most + 2)
    )
    markers: list[Row] = []
    seqs: set[int] = set()
    reindex_from = None
    for row in rows:
        if row.key.sort == _REINDEX:
            reindex_from = row.number
        elif max(len(seqs), len(markers)) >= most:
            return Backlog(markers, seqs, False, reindex_from)
        else:
            markers.append(row)
            seqs.update(msgpack.decode(row.body, type=list[int]))
    return Backlog(markers, seqs, True, reindex_from)


def reindex_key(partition: str) -> Key:
    return Key(partition, _REINDEX)


def reindex_row(partition: str, from_seq: int = 1, *, expect: int | None = None) -> Put:
    """Asks the indexer to go over every memory from `from_seq` on."""
    return Put(reindex_key(partition), number=from_seq, expect=expect, due=Due(INDEX_LANE, clock.now()))
