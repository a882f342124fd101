"""From nominees to hits that the table has confirmed, in one read unless the index was out of date."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reverie.index.opensearch.nominations import Nominations, Tally
from reverie.index.protocol import Hit, Query
from reverie.index.ranking import Statistics, rank_nominees
from reverie.index.terms import memory_terms
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot

# An answer often shares no word with the question, and only follows a message that does.
_LEADERS = 5
_AROUND = range(-2, 3)
_RUNNERS_UP = 5
"""Confirmed with the winners, because the leaders' neighbours can change the order."""


class Shortlist:
    def __init__(
        self, scope: Snapshot, query: Query, nominations: Nominations, unindexed: Sequence[Memory]
    ) -> None:
        self._scope = scope
        self._query = query
        self._exhaustive = nominations.exhaustive
        self._statistics = _statistics(nominations.tally, unindexed)
        self._nominees = {memory.seq: memory for memory in (*nominations.memories, *unindexed)}
        self._read = {memory.seq for memory in unindexed}
        self._rejected: set[int] = set()

    def confirmed_hits(self) -> list[Hit]:
        limit = self._query.limit
        hits = self._best(limit + _RUNNERS_UP)
        neighbours = self._missing_neighbours(hits[:_LEADERS])
        while True:
            winners = hits if neighbours else hits[:limit]
            changed = self._confirm({hit.memory.seq for hit in winners} | neighbours)
            if changed:
                hits = self._best(limit + _RUNNERS_UP + len(neighbours))
            if changed <= neighbours:
                return [hit for hit in hits if hit.memory.seq in self._read][:limit]
            neighbours = set()

    def turned_away(self) -> int:
        """How many nominees took up a place without being allowed to win it."""
        hidden = len(self._nominees) - len(self._scope.living(list(self._nominees.values())))
        return hidden + len(self._rejected)

    def _best(self, limit: int) -> list[Hit]:
        query = replace(self._query, limit=limit, accept=self._accept)
        return rank_nominees(self._scope, query, list(self._nominees.values()), self._statistics)

    def _accept(self, memory: Memory) -> bool:
        if self._query.accept is None or self._query.accept(memory):
            return True
        self._rejected.add(memory.seq)
        return False

    def _missing_neighbours(self, leaders: Sequence[Hit]) -> set[int]:
        messages = [] if self._exhaustive else [hit.memory for hit in leaders if hit.memory.kind == "message"]
        return {message.seq + offset for message in messages for offset in _AROUND} - self._nominees.keys()

    def _confirm(self, seqs: set[int]) -> set[int]:
        """Puts the table's rows in place of the nominees. Returns the seqs where that made a difference."""
        unread = seqs - self._read
        self._read |= unread
        rows = {row.seq: row for row in self._scope.stored(sorted(unread))}
        changed = {seq for seq in unread if rows.get(seq) != self._nominees.pop(seq, None)}
        self._nominees |= rows
        self._rejected |= changed - rows.keys()
        return changed


def _statistics(tally: Tally, unindexed: Sequence[Memory]) -> Statistics:
    frequencies, length = Counter(tally.frequencies), tally.length
    for terms in map(memory_terms, unindexed):
        frequencies.update(tally.frequencies.keys() & terms)
        length += len(terms)
    documents = tally.documents + len(unindexed)
    return Statistics(documents, length / max(documents, 1), frequencies)
