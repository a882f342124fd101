"""What the benchmarks share: options, tables, and Reverie as a real server called over HTTP."""

import argparse
import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from bench.conversations import DEFAULT_DATA, Document

BATCH = 50
KEY = "rvk_benchmark_key_for_a_loopback_server"
_START_SECONDS = 600


def options(description: str | None, *, peer: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="folder of conversations")
    parser.add_argument("--work", type=Path, help="keep loaded stores here, and reuse those it holds")
    if peer:
        parser.add_argument("--no-mem0", action="store_true", help="measure Reverie alone")
    return parser


@contextmanager
def work_folder(chosen: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="reverie-bench-") as temporary:
        yield chosen.absolute() if chosen else Path(temporary)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in [lines[0], ["-" * width for width in widths], *lines[1:]]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)), "|")
    print(flush=True)


def median_and_p95(seconds: Sequence[float]) -> tuple[float, float]:
    """In milliseconds."""
    median, p95 = np.percentile(seconds, [50, 95]) * 1000
    return float(median), float(p95)


def batches(documents: Sequence[Document]) -> Iterator[list[Document]]:
    """Runs of one thread, each small enough for one request."""
    for _, run in groupby(documents, key=lambda document: document.thread):
        thread = list(run)
        yield from (thread[start : start + BATCH] for start in range(0, len(thread), BATCH))


class Refused(Exception):
    pass


class Client:
    """One kept-alive connection, for one thread."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def call(self, method: str, route: str, body: dict[str, Any] | None = None) -> Any:
        headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
        self._connection.request(method, route, body and msgspec.json.encode(body), headers)
        response = self._connection.getresponse()
        reply = response.read()
        if response.status >= 300:
            raise Refused(f"{method} {route} answered {response.status}: {reply.decode()}")
        return msgspec.json.decode(reply)

    def post(self, route: str, user: str, **body: Any) -> Any:
        return self.call("POST", f"/v1/memory/{route}", {"userId": user, **body})

    def timed_search(self, user: str, query: str) -> float:
        started = time.perf_counter()
        self.post("search", user, query=query, topK=10)
        return time.perf_counter() - started

    def store(self, user: str, documents: Sequence[Document]) -> dict[str, int]:
        """Each stored memory's id, with its place in `documents`."""
        places, first = {}, 0
        for batch in batches(documents):
            written = (
                self._store_facts(user, batch) if batch[0].id is None else self._store_messages(user, batch)
            )
            for memory_id, place in written:
                places.setdefault(memory_id, first + place)
            first += len(batch)
        return places

    def _store_messages(self, user: str, batch: list[Document]) -> list[tuple[str, int]]:
        messages = [
            {"content": each.content, "role": each.role, "name": each.name, "occurredAt": each.at}
            for each in batch
        ]
        written = self.post("messages", user, threadId=batch[0].thread, messages=messages)["written"]
        return [(each["id"], each["index"]) for each in written]

    def _store_facts(self, user: str, batch: list[Document]) -> list[tuple[str, int]]:
        facts = [{"content": each.content, "occurredAt": each.at} for each in batch]
        written = self.post("write/batch", user, memories=facts)["written"]
        if len(written) == len(batch):
            return [(each["id"], place) for place, each in enumerate(written)]
        places = {each.content: place for place, each in enumerate(batch)}
        return [(each["id"], places[each["content"]]) for each in written if each["content"] in places]


class Server:
    """`reverie serve` with its default settings, and no language model unless `models` names one."""

    def __init__(self, folder: Path, models: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._models = dict(models or {})

    def __enter__(self) -> "Server":
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [Path(sys.executable).with_name("reverie"), "serve", "--port", str(self.port)]
        environment = {name: value for name, value in os.environ.items() if name != "REVERIE_MODEL"}
        self.folder.mkdir(parents=True, exist_ok=True)
        started = time.perf_counter()
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*command, "--data", self.folder / "data"],
                env=environment | self._models | {"REVERIE_API_KEY": KEY},
                stdout=log,
                stderr=log,
            )
        while not self._is_ready():
            if self._process.poll() is not None or time.perf_counter() - started > _START_SECONDS:
                self.__exit__()
                raise SystemExit(f"The server did not start:\n{self._log.read_text()}")
            time.sleep(0.01)
        self.start_seconds = time.perf_counter() - started
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def client(self) -> Client:
        return Client(self.port)

    def resident_megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self._process.pid)])) * 1024 / 1e6

    def load(self, user: str, documents: Sequence[Document]) -> dict[str, int]:
        """As `Client.store`, but only once for this folder."""
        receipt = self.folder / "loaded" / f"{user}.json"
        if not receipt.exists():
            client = self.client()
            if client.post("search", user, query="anything", threshold=0)["count"]:  # An interrupted load.
                client.post("forget", user)
            receipt.parent.mkdir(exist_ok=True)
            receipt.write_bytes(msgspec.json.encode(client.store(user, documents)))
        return msgspec.json.decode(receipt.read_bytes(), type=dict[str, int])

    @property
    def _log(self) -> Path:
        return self.folder / "server.log"

    def _is_ready(self) -> bool:
        try:
            self.client().call("GET", "/health")
        except (OSError, Refused):
            return False
        return True
