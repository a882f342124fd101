"""Every route, job and command on the local host, at the usual size and at ten times it."""

import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from bench.conversations import Document, chattiest, load_histories, shuffled_messages
from bench.harness import KEY, Server, options, print_table, progress, work_folder
from reverie.api.table import all_routes
from tests.support.host import Api, Host
from tests.support.scripted_model import ScriptedModel
from tests.support.tour import ADA, EMBEDDER, Tour

_USUAL = 600
"""One user's memories, half of them facts. The project also has a user for each ten of them."""
_ROUNDS = 3
_COMMANDS = (
    "--version",
    "remember -u ada I_moved_to_Porto.",
    "recall -u ada painting",
    "list -u ada --all --kind all",
    "graph -u ada",
    "doctor",
    "export -u ada -o ada.jsonl",
    "backup all.backup --data data",
    "restore all.backup --data restored",
    "forget -u ada --yes",
    "import ada.jsonl",
)
_TEMPLATES = [(re.sub(r"\{\w+\}", "[^/]+", each.path) + "/?", each) for each in all_routes()]


class Times(defaultdict[str, list[float]]):
    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self[name].append(time.perf_counter() - started)


class _TimedApi(Api):
    def __init__(self, server: Server, times: Times) -> None:
        super().__init__(Host(None, server.url), server.client().call("GET", "/v1/tenant/project")["id"], KEY)
        self._times = times

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        reply = super().send(method, path, **options)
        matching = (each for pattern, each in _TEMPLATES if re.fullmatch(pattern, reply.url.path))
        route = next(each for each in matching if each.method == method)
        self._times[f"{method} {route.path}"].append(reply.elapsed.total_seconds())
        return reply


def _time_routes(api: _TimedApi, times: Times) -> None:
    tour = Tour(api)
    for _ in range(_ROUNDS):
        for leg in (tour.memories, tour.administration, tour.chat, tour.mem0, tour.smiths):
            leg()
        api.post("export", **ADA)
        api.post("/v3/memories/", filters={"user_id": "ada"})
        for route, fields in (("exports", ADA), ("exports", {"all": True}), ("people/export", ADA)):
            with times.of(f"Job: {route} {next(iter(fields))}"):
                tour.finish(api.post(route, **fields))


def _time_commands(server: Server, times: Times) -> None:
    environment = os.environ | {"REVERIE_URL": server.url, "REVERIE_API_KEY": KEY, "NO_PROXY": "127.0.0.1"}
    for command in _COMMANDS:
        words = [Path(sys.executable).with_name("reverie"), *command.split()]
        with times.of(f"reverie {command.split()[0]}"):
            subprocess.run(words, cwd=server.folder, env=environment, capture_output=True, check=True)


def _time_last_jobs(api: _TimedApi, times: Times) -> None:
    with times.of("Job: a change of embedder"):
        api.change_settings(embeddingModel=EMBEDDER)
        Tour(api).finish(api.get("jobs")["data"][0])
    with times.of("Job: people/forget"):
        Tour(api).finish(api.post("people/forget", **ADA))


def _measure(folder: Path, documents: Sequence[Document]) -> Times:
    progress(f"{len(documents):,} memories")
    times, half = Times(list), len(documents) // 2
    with (
        ScriptedModel() as model,
        Server(folder, model.env | {"REVERIE_EMBEDDING_MODELS": EMBEDDER}) as server,
    ):
        client, api = server.client(), _TimedApi(server, times)
        client.store("ada", documents[:half])
        api.write_many([each.content for each in documents[half:]])
        times.clear()
        for number, document in enumerate(documents[::10]):
            client.store(f"user-{number}", [document])
        _time_routes(api, times)
        _time_commands(server, times)
        _time_last_jobs(api, times)
    return times


def main() -> None:
    history = chattiest(load_histories(options(__doc__).parse_args().data))
    with work_folder(None) as work:
        usual, large = (
            _measure(work / str(size), shuffled_messages(history, size, sentences=2))
            for size in (_USUAL, 10 * _USUAL)
        )
    rows = [(name, median(usual[name]) * 1000, median(large[name]) * 1000) for name in usual]
    print_table(
        ["Median ms", f"{_USUAL} memories", f"{10 * _USUAL:,}"],
        ([name, f"{few:.1f}", f"{many:.1f}"] for name, few, many in sorted(rows, key=lambda row: -row[2])),
    )
