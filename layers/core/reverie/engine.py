"""The adapters that a host supplies. Each may be built on first use, so a function loads only its own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from reverie.index.protocol import Index
    from reverie.jobs.protocol import Files, Queue, UseLog, Workflows
    from reverie.models.catalog import Catalog
    from reverie.store.protocol import Store
    from reverie.tenancy.cipher import Cipher


class Engine(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def index(self) -> Index: ...

    @property
    def marks_unindexed(self) -> bool:
        """Whether the index lives apart from the table, so that commits must leave it word."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def cipher(self) -> Cipher: ...

    @property
    def queue(self) -> Queue: ...

    @property
    def workflows(self) -> Workflows: ...

    @property
    def uses(self) -> UseLog: ...

    @property
    def files(self) -> Files: ...
