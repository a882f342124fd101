"""The engine over one data folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reverie import worker
from reverie.local.background import BufferedUses, Periodic, ThreadWorkflows
from reverie.local.files import DiskFiles
from reverie.local.queue import TableQueue
from reverie.models.catalog import Catalog, builtin_embedder
from reverie.store.format import check_format
from reverie.store.sqlite import SqliteStore
from reverie.tenancy.cipher import FileCipher

if TYPE_CHECKING:
    from reverie.index.protocol import Index

DATABASE = "reverie.db"
CIPHER_KEY = "cipher.key"


class LocalEngine:
    marks_unindexed = False

    def __init__(self, folder: Path, env: Mapping[str, str] = os.environ) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / DATABASE).touch(mode=0o600)
        self.folder = folder
        self.store = SqliteStore(folder / DATABASE)
        check_format(self.store)
        self.catalog = Catalog.from_env(env, builtin_embedder)
        self.cipher = FileCipher(folder / CIPHER_KEY)
        self.files = DiskFiles(folder / "exports", self.cipher)
        self.uses = BufferedUses(self.store)
        self.workflows = ThreadWorkflows(self)
        self.queue = TableQueue(self)

    @cached_property
    def index(self) -> Index:
        from reverie.index.embedded import EmbeddedIndex

        return EmbeddedIndex()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Does the background work. Without this, the engine only reads and writes, as a command needs."""
        with ExitStack() as stack:
            stack.callback(self.store.close)
            stack.callback(self.uses.flush)
            self.workflows.open()
            stack.callback(self.workflows.close)
            self.queue.open()
            stack.callback(self.queue.close)
            stack.callback(Periodic("Polling the queue", 0.5, self.queue.poll).stop)
            stack.callback(Periodic("Counting recalls", 1, self.uses.flush).stop)
            stack.callback(Periodic("Upkeep", 2, self.upkeep).stop)
            yield

    def upkeep(self) -> None:
        self.store.purge_expired()
        self.files.purge_expired()
        while worker.upkeep(self):
            pass
