"""What each client adds to a call, against raw HTTP.

Raw HTTP is the library under the client (httpx2, or Node's fetch) with the reply parsed as JSON. The two take
turns against one local server, and the figure is the median of the differences within each turn.
"""

import argparse
import asyncio
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
from pydantic.alias_generators import to_snake

from bench.harness import KEY, Server, print_table, work_folder
from reverie_client import AsyncReverie, Reverie

MOST_ADDED_MS = 1.0
_WARM_UP = 50
_TYPESCRIPT = Path(__file__).parents[1] / "clients/typescript"
_HEADERS = {"Authorization": f"Bearer {KEY}"}
_CALLS = {
    "recall": {"userId": "ada", "query": "Which locker holds a box?"},
    "list": {"userId": "ada"},
    "write": {"userId": "grace", "content": "Prefers window seats"},
}
_METHODS = {"recall": "search", "list": "list", "write": "write"}

Times = dict[str, tuple[list[float], list[float]]]
"""For each route, seconds by raw HTTP and by the client."""


def _request(route: str) -> dict[str, Any]:
    method, place = ("GET", "params") if route == "list" else ("POST", "json")
    return {"method": method, "url": f"/v1/memory/{route}", place: _CALLS[route]}


def _method(client: Reverie | AsyncReverie, route: str) -> Callable[[], Any]:
    options = {to_snake(name): value for name, value in _CALLS[route].items()}
    return partial(getattr(client.memory, _METHODS[route]), **options)


def _turns(times: Times, rounds: int) -> Iterator[tuple[str, bool]]:
    """Yields a route and whether to call it raw, and times the caller's turn."""
    for route in _CALLS:
        times[route] = ([], [])
        for number in range(-_WARM_UP, rounds):
            for side in (0, 1) if number % 2 else (1, 0):
                started = time.perf_counter()
                yield route, side == 0
                if number >= 0:
                    times[route][side].append(time.perf_counter() - started)


def _blocking(url: str, rounds: int) -> Times:
    times: Times = {}
    with httpx2.Client(base_url=url, headers=_HEADERS) as http, Reverie(KEY, url) as client:
        methods = {route: _method(client, route) for route in _CALLS}
        for route, is_raw in _turns(times, rounds):
            if is_raw:
                http.request(**_request(route)).raise_for_status().json()
            else:
                methods[route]()
    return times


async def _awaiting(url: str, rounds: int) -> Times:
    times: Times = {}
    async with httpx2.AsyncClient(base_url=url, headers=_HEADERS) as http, AsyncReverie(KEY, url) as client:
        methods = {route: _method(client, route) for route in _CALLS}
        for route, is_raw in _turns(times, rounds):
            if is_raw:
                (await http.request(**_request(route))).raise_for_status().json()
            else:
                await methods[route]()
    return times


def _typescript(url: str, rounds: int) -> Times:
    for step in ([] if (_TYPESCRIPT / "node_modules").exists() else [["ci"]]) + [["run", "build"]]:
        subprocess.run(["npm", "--silent", *step], cwd=_TYPESCRIPT, check=True)
    plan = json.dumps({"rounds": rounds, "warmUp": _WARM_UP, "calls": list(_CALLS.items())})
    environment = os.environ | {"REVERIE_URL": url, "REVERIE_API_KEY": KEY}
    return json.loads(subprocess.check_output(["node", _TYPESCRIPT / "bench.js", plan], env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500, help="calls of each kind, each way")
    rounds = parser.parse_args().rounds
    os.environ["NO_PROXY"] = "127.0.0.1"
    with work_folder(None) as folder, Server(folder) as server:
        lockers = [{"content": f"Locker {number} holds box {number}"} for number in range(50)]
        server.client().post("write/batch", "ada", memories=lockers)
        url = server.url
        measured = {
            "Python": _blocking(url, rounds),
            "Python, async": asyncio.run(_awaiting(url, rounds)),
            "TypeScript": _typescript(url, rounds),
        }
    rows = [
        (name, route, *(np.median(each) * 1000 for each in (raw, ours, np.subtract(ours, raw))))
        for name, times in measured.items()
        for route, (raw, ours) in times.items()
    ]
    print_table(
        ["Client", "Call", "Raw HTTP, ms", "Client, ms", "Added, ms"],
        [(*row[:2], *(f"{figure:.2f}" for figure in row[2:])) for row in rows],
    )
    if any(row[-1] > MOST_ADDED_MS for row in rows):
        raise SystemExit(f"A client adds more than {MOST_ADDED_MS:g} ms to a call.")
