"""Filling a data folder with hundreds of thousands of memories in minutes."""

import shutil
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec

from bench.conversations import Document
from bench.harness import BATCH, KEY, Client, Refused, progress
from bench.stored import EachTextOnce
from reverie.api.dispatch import dispatch
from reverie.api.routing import Request
from reverie.api.table import all_routes
from reverie.local.engine import LocalEngine
from reverie.local.first_project import first_project_key
from reverie.models.catalog import Catalog


class _InProcess(Client):
    """Calls the same routes as the server does, without the socket."""

    def __init__(self, engine: LocalEngine) -> None:
        self._engine = engine
        self._routes = {(route.method, route.path): route for route in all_routes()}

    def call(self, method: str, route: str, body: dict[str, Any] | None = None) -> Any:
        headers = {"authorization": f"Bearer {KEY}"}
        request = Request(method, route, {}, {}, headers, msgspec.json.encode(body), "")
        response = dispatch(self._engine, self._routes[method, route], request)
        if response.status >= 300:
            raise Refused(f"{method} {route} answered {response.status}: {response.body!r}")
        return msgspec.json.decode(response.body)


def fill(folder: Path, sizes: Mapping[str, int], pool: Sequence[Document]) -> None:
    """Gives each user the next run of `pool`, going round it. A folder that is already so filled is kept."""
    receipt, contents = folder / "filled.json", msgspec.json.encode(sizes)
    if receipt.exists() and receipt.read_bytes() == contents:
        return
    receipt.unlink(missing_ok=True)
    shutil.rmtree(folder / "data", ignore_errors=True)
    engine, embedder = LocalEngine(folder / "data", {}), EachTextOnce()
    engine.catalog = Catalog.from_env({}, lambda: embedder)
    first_project_key(engine.store, engine.folder, KEY)
    client, stored, total = _InProcess(engine), 0, sum(sizes.values())
    for number, (user, size) in enumerate(sizes.items()):
        if number % 500 == 0:
            progress(f"Stored {stored:,} of {total:,} memories")
        client.store(user, _run_of(pool, stored, size))
        stored += size
    engine.store.close()
    receipt.write_bytes(contents)


def _run_of(pool: Sequence[Document], first: int, size: int) -> list[Document]:
    """A thread a day, ending on the day that `pool` ends."""
    start = max(document.at for document in pool) - timedelta(days=size // BATCH)
    return [
        msgspec.structs.replace(
            pool[(first + number) % len(pool)],
            thread=f"day-{number // BATCH}",
            at=start + timedelta(days=number // BATCH),
        )
        for number in range(size)
    ]
