"""One local server with thousands of users and one very large one, then a soak of mixed clients."""

import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import cycle
from statistics import median
from typing import NamedTuple

from bench.conversations import History, chattiest, load_histories
from bench.crowd import fill
from bench.harness import Client, Refused, Server, median_and_p95, options, print_table, progress, work_folder

_SMALL, _MEDIUM = 100, 1000
_MEDIUM_USERS = 10
_CLIENTS = 32
_SEARCHES = 150


class Tally(NamedTuple):
    calls: int
    errors: list[str]


def _latency(seconds: Sequence[float]) -> str:
    return "median {:.2f} ms, p95 {:.2f} ms".format(*median_and_p95(seconds))


def _warm_searches(client: Client, user: str, queries: Sequence[str]) -> list[float]:
    client.timed_search(user, queries[0])
    return [client.timed_search(user, query) for query in queries]


def _searches_after_writes(client: Client, user: str, queries: Sequence[str]) -> list[float]:
    seconds = []
    for query in queries:
        client.post("messages", user, messages=[{"content": f"I was wondering: {query}"}])
        seconds.append(client.timed_search(user, query))
    return seconds


def _mix(server: Server, number: int, users: Sequence[str], history: History, until: float) -> Tally:
    """Eight searches in ten. A write is later deleted, so that any growth is the server's, not the data's."""
    client, draw, calls, errors = server.client(), random.Random(number), 0, []
    written = None
    while time.monotonic() < until:
        user = "large" if draw.random() < 0.01 else draw.choice(users)
        calls += 1
        try:
            if draw.random() < 0.8:
                client.timed_search(user, draw.choice(history.questions).text)
            elif written:
                client.call("DELETE", f"/v1/memory/{written}")
                written = None
            else:
                content = f"{draw.choice(history.documents).content} (note {number}-{calls})"
                written = client.post("write", user, content=content)["id"]
        except (Refused, OSError, HTTPException) as error:
            errors.append(repr(error))
            client, written = server.client(), None
    return Tally(calls, errors)


def _soak(server: Server, users: Sequence[str], history: History, seconds: float) -> list[list[str]]:
    progress(f"Soaking for {seconds:.0f} s")
    until, sizes = time.monotonic() + seconds, []
    with ThreadPoolExecutor(_CLIENTS) as pool:
        clients = [pool.submit(_mix, server, number, users, history, until) for number in range(_CLIENTS)]
        for _ in range(5):
            time.sleep(seconds / 5)
            sizes.append(server.resident_megabytes())
    tallies = [client.result() for client in clients]
    errors = [error for tally in tallies for error in tally.errors]
    calls = sum(tally.calls for tally in tallies)
    return [
        [
            f"{_CLIENTS} clients for {seconds:.0f} s",
            f"{calls / seconds:.0f} calls a second, {len(errors)} errors",
        ],
        ["Memory after each fifth of that", ", ".join(f"{size:.0f}" for size in sizes) + " MB"],
        *(["Error", error] for error in list(dict.fromkeys(errors))[:3]),
    ]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--users", type=int, default=5000, help=f"users of {_SMALL} memories")
    parser.add_argument("--large", type=int, default=100_000, help="memories of the large user")
    parser.add_argument("--soak", type=float, default=300, help="seconds; 0 skips it")
    arguments = parser.parse_args()
    histories = load_histories(arguments.data)
    history = chattiest(histories)
    others = [each for each in histories if each.label == history.label and each is not history]
    pool = [document for each in (history, *others) for document in each.documents]
    queries = [question.text for question in history.questions[:_SEARCHES]]
    small = [f"small-{number}" for number in range(arguments.users)]
    medium = [f"medium-{number}" for number in range(_MEDIUM_USERS)]
    sizes = dict.fromkeys(small, _SMALL) | dict.fromkeys(medium, _MEDIUM) | {"large": arguments.large}

    with work_folder(arguments.work) as work:
        fill(work / "scale" / "full", sizes, pool)
        fill(work / "scale" / "alone", {small[0]: _SMALL}, pool)
        with Server(work / "scale" / "alone") as server:
            alone = _warm_searches(server.client(), small[0], queries)
        with Server(work / "scale" / "full") as server:
            client = server.client()
            first_medium = [client.timed_search(user, query) for user, query in zip(medium, cycle(queries))]
            first_large = client.timed_search("large", queries[0])
            for user, query in zip(small, cycle(queries)):
                client.timed_search(user, query)
            crowded = _warm_searches(client, small[0], queries)
            rows = [
                ["Memories", f"{sum(sizes.values()):,} over {len(sizes):,} users"],
                ["Start-up", f"{server.start_seconds:.2f} s"],
                ["Small user, alone on a server", _latency(alone)],
                [
                    "Small user, among the rest",
                    f"{_latency(crowded)}: {median(crowded) / median(alone):.2f} times",
                ],
                [
                    f"First search of an uncached user of {_MEDIUM:,}",
                    f"median {median(first_medium) * 1000:.1f} ms, worst {max(first_medium) * 1000:.1f} ms",
                ],
                ["Large user, first search", f"{first_large:.1f} s"],
                ["Large user", _latency(_warm_searches(client, "large", queries))],
                [
                    "Large user, straight after a write",
                    _latency(_searches_after_writes(client, "large", queries)),
                ],
                ["Memory once every user has searched", f"{server.resident_megabytes():.0f} MB"],
            ]
            if arguments.soak:
                rows += _soak(server, small, history, arguments.soak)
    print_table(["Measure", "Figure"], rows)
