"""Search latency and writes a second, beside Mem0."""

import time
from collections.abc import Sequence
from pathlib import Path

from bench import peer
from bench.conversations import Document, History, chattiest, load_histories, shuffled_messages
from bench.harness import BATCH, Client, Server, median_and_p95, options, print_table, progress, work_folder

_SEARCHES = {600: 150, 10_000: 100}
"""How many are timed, by the number of memories."""
_WARM_UP = 5
_WRITES = 300


def _report_searches(history: History, work: Path, stores: Sequence[str]) -> None:
    rows = []
    for size, count in _SEARCHES.items():
        progress(f"Searching {size:,} memories")
        documents = history.documents[:size]
        documents += shuffled_messages(history, size - len(documents), sentences=2)
        queries, user = [question.text for question in history.questions[:count]], f"user-of-{size}"
        with Server(work / "reverie") as server:
            server.load(user, documents)
            client = server.client()
            seconds = [client.timed_search(user, query) for query in queries[:_WARM_UP] + queries]
        ours = median_and_p95(seconds[-len(queries) :])
        rows.append([f"{size:,}", "Reverie", *(f"{each:.2f} ms" for each in ours), ""])
        for store in stores:
            (answer,) = peer.run([peer.search_job(store, work / store / user, documents, queries, 10)])
            theirs = median_and_p95(answer["seconds"])
            times = ", ".join(f"{slow / fast:.1f}" for slow, fast in zip(theirs, ours, strict=True))
            rows.append([f"{size:,}", peer.STORES[store], *(f"{each:.1f} ms" for each in theirs), times])
    print_table(["Memories", "System", "Median search", "p95", "Times Reverie's"], rows)


def _write_rate(client: Client, route: str, texts: Sequence[str], batch: int) -> float:
    def write(user: str, some: Sequence[str]) -> None:
        items = [{"content": text} for text in some]
        if route == "messages":
            client.post("messages", user, messages=items)
        elif batch == 1:
            client.post("write", user, **items[0])
        else:
            client.post("write/batch", user, memories=items)

    write("warm-up", texts[:_WARM_UP])
    started = time.perf_counter()
    for first in range(0, len(texts), batch):
        write(f"{route}-{batch}", texts[first : first + batch])
    return len(texts) / (time.perf_counter() - started)


def _report_writes(documents: Sequence[Document], stores: Sequence[str]) -> None:
    progress("Writing")
    texts, sizes = [document.content for document in documents[:_WRITES]], (1, BATCH)
    with work_folder(None) as fresh:
        with Server(fresh / "reverie") as server:
            rates = {
                f"Reverie `{route}`": [_write_rate(server.client(), route, texts, size) for size in sizes]
                for route in ("messages", "write")
            }
        for store in stores:
            answers = peer.run(
                [peer.write_job(store, fresh / f"{store}-{size}", texts, size) for size in sizes]
            )
            rates[peer.STORES[store]] = [len(texts) / answer["seconds"] for answer in answers]
    print_table(
        ["System", "Writes a second, singly", f"In batches of {BATCH}"],
        ([system, *(f"{rate:.0f}" for rate in each)] for system, each in rates.items()),
    )


def main() -> None:
    arguments = options(__doc__, peer=True).parse_args()
    histories = load_histories(arguments.data)
    stores = [] if arguments.no_mem0 else list(peer.STORES)
    with work_folder(arguments.work) as work:
        _report_searches(chattiest(histories), work / "speed", stores)
    facts = [document for history in histories if history.kind == "fact" for document in history.documents]
    _report_writes(facts or chattiest(histories).documents, stores)
