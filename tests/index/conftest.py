import pytest
from msgspec.structs import replace

from reverie import clock
from reverie.index.embedded import EmbeddedIndex
from reverie.index.encoding import encode
from reverie.index.protocol import Query
from reverie.models.minilm import MiniLM
from reverie.models.minilm_files import fetch
from reverie.scope.change import Change
from reverie.scope.commit import commit, settled_head
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.store.sqlite import SqliteStore


class Scope:
    """One scope's rows and an index over them, without the engine."""

    def __init__(self, store, embedder, index, partition):
        self.store, self.embedder, self.index, self.partition = store, embedder, index, partition

    def snapshot(self):
        return Snapshot(
            self.store, self.partition, settled_head(self.store, self.partition), None, clock.now()
        )

    def change(self, plan):
        change = Change(self.snapshot())
        change.set_head(embedder=self.embedder.name)
        result = plan(change)
        commit(change, change.head(), marks_unindexed=False)
        return result

    def add(self, *contents, **fields):
        fields = {"created_at": clock.now(), "occurred_at": clock.now(), **fields}
        memories = [Memory(seq=0, content=content, **fields) for content in contents]
        memories = [replace(memory, encodings=self.encodings(memory)) for memory in memories]
        return self.change(lambda change: [change.add(memory) for memory in memories])

    def say(self, *contents, **fields):
        return self.add(*contents, **{"kind": "message", "role": "user", "thread": "chat", **fields})

    def encodings(self, memory):
        return {self.embedder.name: encode(self.embedder, [memory])[0][0]}

    def query(self, text, limit=5, **filters):
        return Query(text, self.embedder.embed([text]).vectors[0], limit, **filters)

    def hits(self, text, snapshot=None, **options):
        return self.index.search(snapshot or self.snapshot(), self.query(text, **options))

    def find(self, text, **options):
        return [hit.memory.content for hit in self.hits(text, **options)]


@pytest.fixture(scope="session")
def minilm():
    return MiniLM(fetch())


@pytest.fixture(scope="module")
def new_scope(tmp_path_factory, minilm):
    store, made = SqliteStore(tmp_path_factory.mktemp("index") / "table.db"), []

    def make(index=None):
        made.append(Scope(store, minilm, index or EmbeddedIndex(), f"scope-{len(made)}"))
        return made[-1]

    yield make
    store.close()


@pytest.fixture
def scope(new_scope):
    return new_scope()
