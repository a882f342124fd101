"""An index that needs only the table: exact search over a bounded cache of the scopes in use."""

import threading
from collections import OrderedDict

from reverie.index import caches
from reverie.index.corpus import Corpus
from reverie.index.protocol import Hit, Query
from reverie.index.ranking import best_hits
from reverie.scope.records import Head
from reverie.scope.snapshot import Snapshot

DEFAULT_BUDGET_BYTES = 256_000_000
_ENTRY_BYTES = 4000
_SPARE_SLOTS = 64
_MOST_ROWS_BEHIND = 1000


class _Entry:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.corpus: Corpus | None = None
        self.head = Head()
        self.nbytes = 0

    def caught_up(self, scope: Snapshot) -> Corpus:
        """The corpus at the snapshot's version or a later one."""
        head, held = scope.head, self.head
        # Until the work is done there is no corpus, so that a failed read leaves nothing half updated.
        corpus, self.corpus = self.corpus, None
        rewritten = scope.rewritten_since(held.version)
        if corpus is None or rewritten is None or self._is_spoilt(corpus, head):
            corpus = Corpus(head.embedder or "")
            corpus.add(scope.scan())
            self.head = head
        elif head.version > held.version:
            corpus.drop(rewritten)
            corpus.add(scope.stored(sorted(seq for seq in rewritten if seq < held.next_seq)))
            if head.next_seq > held.next_seq:
                corpus.add(scope.scan(after=held.next_seq - 1))
            self.head = head
        self.corpus = corpus
        return corpus

    def scrubbed(self, scope: Snapshot) -> bool:
        """Sheds what was deleted, unless it is simpler to drop the whole entry."""
        is_far_behind = (
            scope.rewritten_since(self.head.version) is None
            or scope.head.next_seq - self.head.next_seq > _MOST_ROWS_BEHIND
        )
        if self.corpus is None or is_far_behind or self._is_spoilt(self.corpus, scope.head):
            return False
        self.caught_up(scope).scrub()
        return True

    def _is_spoilt(self, corpus: Corpus, head: Head) -> bool:
        restored_from_backup = head.version <= self.head.version and head.updated_at > self.head.updated_at
        mostly_dropped = corpus.dropped > len(corpus) // 2 + _SPARE_SLOTS
        return restored_from_backup or mostly_dropped or corpus.embedder != head.embedder


class EmbeddedIndex:
    def __init__(self, budget_bytes: int = DEFAULT_BUDGET_BYTES) -> None:
        """The scope searched last stays cached even if it is over the budget by itself."""
        self._budget_bytes = budget_bytes
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self.cached_bytes = 0
        caches.register(self)

    def search(self, scope: Snapshot, query: Query) -> list[Hit]:
        if scope.head.embedder is None:
            return []
        entry = self._entry(scope.partition)
        with entry.lock:
            corpus = entry.caught_up(scope)
            self._account(scope.partition, entry, corpus.nbytes + _ENTRY_BYTES)
            return best_hits(scope, query, corpus, scope.stored)

    def scrub(self, scope: Snapshot) -> None:
        """Keeps nothing of the scope's deleted memories, without making a large scope load again."""
        if entry := self._entries.get(scope.partition):
            with entry.lock:
                if not entry.scrubbed(scope):
                    self.evict(scope.partition)

    def evict(self, partition: str) -> None:
        """Drops everything derived from a scope's text. The next search reads the scope again."""
        with self._lock:
            if entry := self._entries.pop(partition, None):
                self.cached_bytes -= entry.nbytes

    def _entry(self, partition: str) -> _Entry:
        with self._lock:
            if partition not in self._entries:
                self._entries[partition] = _Entry()
            self._entries.move_to_end(partition)
            return self._entries[partition]

    def _account(self, partition: str, entry: _Entry, nbytes: int) -> None:
        with self._lock:
            if self._entries.get(partition) is not entry:
                return
            self._entries.move_to_end(partition)
            self.cached_bytes += nbytes - entry.nbytes
            entry.nbytes = nbytes
            while self.cached_bytes > self._budget_bytes and len(self._entries) > 1:
                self.cached_bytes -= self._entries.popitem(last=False)[1].nbytes
