"""Searching a scope through OpenSearch, with the table filling in whatever the index cannot vouch for."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from opensearchpy import OpenSearch

from reverie.errors import Unavailable
from reverie.index.embedded import EmbeddedIndex
from reverie.index.opensearch.client import IndexUnavailable
from reverie.index.opensearch.markers import Backlog, read_backlog, reindex_row
from reverie.index.opensearch.nominations import Nominations, Tally, nominate
from reverie.index.opensearch.shortlist import Shortlist
from reverie.index.protocol import Hit, Query
from reverie.index.terms import query_terms
from reverie.scope import keys
from reverie.scope.records import Head, Memory
from reverie.scope.snapshot import Snapshot, decode_head
from reverie.store.protocol import ABSENT, ConditionFailed

NOMINEES = 100
MOST_NOMINEES = 1000
MOST_UNINDEXED = 2000
MOST_TABLE_ROWS = 20_000
"""The largest scope that is searched without the index. A partition gives up about 12 MB a second."""
_REST_SECONDS = 10
_log = logging.getLogger(__name__)


class _NoAnswer(Exception):
    """The index cannot answer this search in full. `hits` are right, but there may be more."""

    def __init__(self, cause: str, hits: Sequence[Hit] = ()) -> None:
        super().__init__(cause)
        self.hits = list(hits)


class OpenSearchIndex:
    def __init__(
        self, client: OpenSearch, index_prefix: str, *, most_table_rows: int = MOST_TABLE_ROWS
    ) -> None:
        self._nominate = partial(nominate, client, index_prefix)
        self._table = EmbeddedIndex()
        self._most_table_rows = most_table_rows
        self._resting_until = 0.0

    def search(self, scope: Snapshot, query: Query) -> list[Hit]:
        if not scope.head.rows or scope.head.embedder is None:
            return []
        fits_table = scope.head.rows <= self._most_table_rows
        if fits_table and time.monotonic() < self._resting_until:
            return self._table.search(scope, query)
        try:
            return self._search_index(scope, query, fits_table)
        except _NoAnswer as failure:
            _log.warning("The search index gave no answer: %s", failure)
            if fits_table:
                return self._table.search(scope, query)
            if failure.hits:
                return failure.hits
            raise IndexUnavailable(str(failure)) from None

    def _search_index(self, scope: Snapshot, query: Query, fits_table: bool) -> list[Hit]:
        # Markers come first: a row whose marker goes before this read was searchable before the query.
        backlog = read_backlog(scope.store, scope.partition, MOST_UNINDEXED, scope.markers)
        if not backlog.whole:
            raise _NoAnswer("too many memories are waiting to be indexed")
        terms = query_terms(query.text)
        ask = partial(self._ask, scope, query, terms, backlog.seqs)
        depth = min(max(NOMINEES, 2 * query.limit), MOST_NOMINEES)
        reads: list[Callable[[], Any]] = [partial(ask, depth), partial(scope.stored, sorted(backlog.seqs))]
        nominations, unindexed = scope.store.gather(reads)
        while True:
            if not _is_complete(scope, nominations.tally, unindexed):
                if scope.markers is not None and backlog.reindex_from is None:
                    # Markers read beside the head may lack that of a commit which came between the two.
                    return self._search_index(replace(scope, markers=None), query, fits_table)
                _ask_to_reindex(scope, backlog)
                raise _NoAnswer("this scope is being indexed afresh")
            if query.as_of is not None and fits_table and _unaccounted(scope, nominations.tally, unindexed):
                raise _NoAnswer("graph memories keep the superseded ones from being counted")
            shortlist = Shortlist(scope, query, nominations, unindexed)
            hits = shortlist.confirmed_hits()
            if len(hits) >= query.limit or nominations.exhaustive or shortlist.turned_away() < depth // 4:
                return hits
            if depth == MOST_NOMINEES:
                raise _NoAnswer("the filters reject nearly every nominee", hits)
            depth = MOST_NOMINEES
            nominations = ask(depth)

    def _ask(
        self, scope: Snapshot, query: Query, terms: list[str], skip: set[int], depth: int
    ) -> Nominations:
        try:
            return self._nominate(scope, query, terms, skip, depth)
        except IndexUnavailable as failure:
            # The next searches should not each wait out a time-out.
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise _NoAnswer(failure.cause) from None


def _is_complete(scope: Snapshot, tally: Tally, unindexed: Sequence[Memory]) -> bool:
    """An index that was lost answers as readily as a whole one, so its counts must agree with the head's."""
    head = scope.head
    if head.entities and head.kind != "smith":
        # `rows` may include graph memories, which are never indexed. `counted` is current memories alone.
        gap = head.counted - tally.current - sum(memory.is_current for memory in unindexed)
    else:
        gap = _unaccounted(scope, tally, unindexed)
    return not tally.outdated and (not gap or abs(gap) <= _changed_since(scope))


def _unaccounted(scope: Snapshot, tally: Tally, unindexed: Sequence[Memory]) -> int:
    return scope.head.rows - tally.documents - len(unindexed)


def _ask_to_reindex(scope: Snapshot, backlog: Backlog) -> None:
    if backlog.reindex_from is None:
        with suppress(ConditionFailed, Unavailable):
            scope.store.transact([reindex_row(scope.partition, expect=ABSENT)])


def _changed_since(scope: Snapshot) -> int:
    """How many of the snapshot's rows have been deleted or rewritten while this search ran."""
    (row,) = scope.store.get([scope.key(keys.HEAD)])
    then, now = scope.head, decode_head(row.body) if row else Head()
    deleted = (now.next_seq - then.next_seq) - (now.rows - then.rows)
    return max(deleted, sum(version > then.version for version, _ in now.rewrites))
