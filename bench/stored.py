"""Reading back what a benchmark's server holds, so that the conversations are embedded only once."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from bench.conversations import History
from bench.harness import Server, progress
from reverie import clock
from reverie.index.encoding import vectors_of
from reverie.local.engine import DATABASE
from reverie.models.catalog import builtin_embedder
from reverie.models.protocol import Embedded
from reverie.scope import keys
from reverie.scope.commit import settled_head
from reverie.scope.records import Memory
from reverie.scope.snapshot import Snapshot
from reverie.store.sqlite import SqliteStore
from reverie.tenancy.project_store import ProjectStore
from reverie.tenancy.projects import list_projects
from reverie.tenancy.scopes import scope_partition


def stored_histories(work: Path, histories: Sequence[History]) -> list[list[tuple[Memory, int]]]:
    """Each history's memories, with their places among its documents. Loads those that `work` lacks."""
    with Server(work / "recall" / "reverie") as server:
        progress("Loading the conversations")
        places = [server.load(history.user, history.documents) for history in histories]
    with closing(SqliteStore(server.folder / "data" / DATABASE)) as store:
        scopes = [_scope(store, history.user) for history in histories]
        return [
            [(memory, its_places[scope.memory_id(memory.seq)]) for memory in scope.scan()]
            for scope, its_places in zip(scopes, places, strict=True)
        ]


def _scope(store: SqliteStore, user: str) -> Snapshot:
    (project,) = list_projects(store)
    partition = scope_partition(ProjectStore(store, project.id), keys.locator(project.id, "user", user))
    return Snapshot(store, partition, settled_head(store, partition), None, clock.now())


class EachTextOnce:
    """The built-in embedder, which would otherwise spend most of a load on texts that it has seen."""

    def __init__(self, seen: Iterable[Memory] = ()) -> None:
        self._embedder = builtin_embedder()
        self.name = self._embedder.name
        self._spend = self._embedder.embed([]).spend
        self._known = {
            memory.content[start:end]: vector
            for memory in seen
            for encoding in memory.encodings.values()
            for (start, end), vector in zip(encoding.spans, vectors_of(encoding), strict=True)
        }

    def embed(self, texts: Sequence[str]) -> Embedded:
        unknown = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known |= zip(unknown, self._embedder.embed(unknown).vectors, strict=True)
        return Embedded(np.array([self._known[text] for text in texts], np.float32), self._spend)
