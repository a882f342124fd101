"""Recall through a real OpenSearch beside the embedded index, and what requests cost on AWS."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec
from msgspec.structs import replace

from bench.conversations import History, load_histories, recall, unrelated_questions
from bench.harness import Client, options, print_table, progress, work_folder
from bench.stored import EachTextOnce, stored_histories
from reverie.index.embedded import EmbeddedIndex
from reverie.models.catalog import Catalog
from tests.support.dynamodb import moto_dynamodb, new_store
from tests.support.host import Api
from tests.support.opensearch_host import indexed_host
from tests.support.opensearch_meter import metered
from tests.support.opensearch_server import MissingPrerequisite, opensearch_url

# Dollars for a million, in us-east-1 on demand.
_READ_UNITS, _WRITE_UNITS = 0.125, 0.625
_GATEWAY_CALLS, _LAMBDA_CALLS, _FIFO_CALLS = 3.50, 0.20, 0.50
_CALLS_PER_MESSAGE = 3
"""Send, receive and delete, with nothing saved by batching."""
_SAMPLE = 100


class _Caller(Client):
    def __init__(self, api: Api) -> None:
        self._api = api

    def call(self, method: str, route: str, body: dict[str, Any] | None = None) -> Any:
        return self._api.call(method, route, **msgspec.to_builtins(body or {}))


def _as_one_user(histories: Sequence[History]) -> History:
    """One conversation after another, so that the nominees are a small share of the scope."""
    documents = [
        replace(each, id=f"{history.user}/{each.id}", thread=f"{history.user}/{each.thread}")
        for history in histories
        for each in history.documents
    ]
    questions = [
        replace(each, evidence=frozenset(f"{history.user}/{source}" for source in each.evidence))
        for history in histories
        for each in history.questions
    ]
    return History(f"{histories[0].source}, all as one user's", "all", "message", documents, questions)


def _report_recall(folder: Path, url: str, histories: Sequence[History], embedder: EachTextOnce) -> None:
    recalls: dict[tuple[str, str], list[float]] = defaultdict(list)
    noisy: dict[tuple[str, str], list[bool]] = defaultdict(list)
    with indexed_host(folder, url) as host:
        host.engine.catalog = Catalog.from_env({}, lambda: embedder)
        loaded = []
        for history in histories:
            progress(f"Loading {history.user}")
            client = _Caller(host.new_project())
            loaded.append((history, client, client.store("user", history.documents)))
        host.sync()
        for name, index in {"OpenSearch": host.engine.index, "Embedded": EmbeddedIndex()}.items():
            progress(f"Searching: {name}")
            host.engine.index = index
            for history, client, places in loaded:
                for question in history.questions:
                    hits = client.post("search", "user", query=question.text, topK=10)["results"][:10]
                    documents = [history.documents[places[hit["id"]]] for hit in hits if hit["id"] in places]
                    recalls[history.label, name].append(recall(question, documents))
                for text in unrelated_questions():
                    noisy[history.label, name].append(client.post("search", "user", query=text)["count"] > 0)
    print_table(
        ["Set", "Index", "Recall at 10", "Unrelated questions that recall anything"],
        ([*key, f"{fmean(recalls[key]):.3f}", f"{fmean(noisy[key]):.1%}"] for key in sorted(recalls)),
    )


def _cost_row(name: str, waited: Counter[str], afterwards: Counter[str], calls: int) -> list[str]:
    total = waited + afterwards
    reads, writes = total["read_units"] / calls, total["write_units"] / calls
    table = reads * _READ_UNITS + writes * _WRITE_UNITS
    queue = total["queued_messages"] / calls * _CALLS_PER_MESSAGE * _FIFO_CALLS
    requests = _GATEWAY_CALLS + 2 * _LAMBDA_CALLS  # Its own function, and the one that follows it up.
    dollars = (f"${each:.2f}" for each in (table, queue, requests, table + queue + requests))
    return [name, f"{waited['round_trips'] / calls:.1f}", f"{reads:.1f}", f"{writes:.1f}", *dollars]


def _report_cost(folder: Path, url: str, histories: Sequence[History]) -> None:
    """Each request is followed alone by its background work, which is the dearest way for that to run."""
    rows = []
    with (
        moto_dynamodb() as dynamodb,
        indexed_host(folder, url, new_store(dynamodb)) as host,
        metered(host, dynamodb) as meter,
    ):

        def measure(name: str, client: Client, route: str, bodies: Sequence[dict[str, Any]]) -> None:
            progress(f"Counting: {name}")
            waited: Counter[str] = Counter()
            afterwards: Counter[str] = Counter()
            for body in bodies:
                meter.take()
                client.call("POST", route, {"userId": "user", **body})
                waited += meter.take()
                host.engine.uses.flush()
                for partition in meter.take_marked_scopes():
                    host.indexer.sync_scope(host.engine.store, partition)
                afterwards += meter.take()
            rows.append(_cost_row(name, waited, afterwards, len(bodies)))

        for history in histories:
            client = _Caller(host.new_project())
            client.store("user", history.documents)
            host.indexer.sync(host.engine.store, meter.take_marked_scopes(), seconds=600)
            questions = [{"query": each.text} for each in history.questions[:_SAMPLE]]
            measure(
                f"Recall of 5 among {len(history.documents)} {history.kind}s", client, "recall", questions
            )
        said = islice((each for history in histories for each in history.documents if each.id), 2 * _SAMPLE)
        turns = [
            {"user": user.content, "assistant": reply.content}
            for user, reply in zip(said, said, strict=False)
        ]
        for name, extras in {
            "Remember": {},
            "Remember, keeping both messages": {"keepMessages": True},
        }.items():
            measure(name, _Caller(host.new_project()), "remember", [turn | extras for turn in turns])
    columns = [
        "Round trips",
        "Read units",
        "Write units",
        "DynamoDB",
        "SQS",
        "Gateway and Lambda calls",
        "Sum",
    ]
    print_table(["A request, and dollars for a million", *columns], rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", choices=["recall", "cost"])
    arguments = parser.parse_args()
    os.environ |= {
        "AWS_ACCESS_KEY_ID": "bench",
        "AWS_SECRET_ACCESS_KEY": "bench",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    histories = load_histories(arguments.data)
    try:
        url = opensearch_url()
    except MissingPrerequisite as missing:
        raise SystemExit(str(missing)) from None
    with_facts = {(each.source, each.conversation) for each in histories if each.kind == "fact"}
    chats = [each for each in histories if (each.source, each.conversation) in with_facts] or histories
    with work_folder(arguments.work) as work, work_folder(None) as fresh:
        if arguments.only != "cost":
            combined = _as_one_user([each for each in chats if each.kind == "message"])
            seen = (memory for pairs in stored_histories(work, histories) for memory, _ in pairs)
            _report_recall(fresh / "recall", url, [*histories, combined], EachTextOnce(seen))
        if arguments.only != "recall":
            _report_cost(fresh / "cost", url, [each for each in chats if each[:2] == chats[0][:2]])
