"""Recall, noise and tokens of context, beside Mem0."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from bench import chart, peer
from bench.conversations import (
    CUTOFFS,
    Document,
    History,
    Question,
    everyday_pairs,
    load_histories,
    recall,
    spoken,
    unrelated_questions,
)
from bench.harness import Server, options, print_table, progress, work_folder
from reverie.models.minilm_files import TOKENIZER, fetch

REVERIE = "Reverie"
_DEPTH = max(CUTOFFS)


class Found(NamedTuple):
    document: Document | None
    text: str


class Outcome:
    """One system on one set. Each row of `recalls` and `tokens` is a question, at 1 to 20 hits."""

    def __init__(self) -> None:
        self.recalls: list[list[float]] = []
        self.tokens: list[list[int]] = []
        self.noisy: list[bool] = []

    def add(self, question: Question, hits: Sequence[Found]) -> None:
        sizes = [_count_tokens(hit.text) for hit in hits]
        depths = range(1, _DEPTH + 1)
        self.recalls.append(
            [recall(question, filter(None, (hit.document for hit in hits[:k]))) for k in depths]
        )
        self.tokens.append([sum(sizes[:k]) for k in depths])

    @property
    def curve(self) -> list[tuple[float, float]]:
        """Mean tokens and mean recall at each number of hits."""
        return list(zip(np.mean(self.tokens, axis=0), np.mean(self.recalls, axis=0), strict=True))


Outcomes = dict[str, dict[str, Outcome]]
"""By set, then by system."""


@cache
def _tokenizer() -> CompiledTokenizer:
    return Tokenizer.from_file(fetch() / TOKENIZER).compile()


def _count_tokens(text: str) -> int:
    return len(_tokenizer().encode(text, add_special_tokens=False, padding=None, truncation=None))


def _measure_reverie(server: Server, history: History, outcome: Outcome) -> None:
    progress(f"Reverie: {history.user}")
    places, client = server.load(history.user, history.documents), server.client()
    for question in history.questions:
        hits = client.post("search", history.user, query=question.text, topK=_DEPTH)["results"]
        documents = [history.documents[places[hit["id"]]] if hit["id"] in places else None for hit in hits]
        texts = [
            spoken(each and each.name, hit["content"]) for each, hit in zip(documents, hits, strict=True)
        ]
        outcome.add(question, list(map(Found, documents, texts)))
    for text in unrelated_questions():
        outcome.noisy.append(bool(client.post("recall", history.user, query=text)["context"]))


def _measure_mem0(folder: Path, histories: Sequence[History], outcomes: Outcomes) -> None:
    pairs = list(product(histories, peer.STORES))
    jobs = [
        peer.search_job(
            store,
            folder / store / history.user,
            history.documents,
            [*(question.text for question in history.questions), *unrelated_questions()],
            _DEPTH,
        )
        for history, store in pairs
    ]
    for (history, store), answer in zip(pairs, peer.run(jobs), strict=True):
        outcome, by_text = outcomes[history.label][peer.STORES[store]], {d.text: d for d in history.documents}
        for question, texts in zip(history.questions, answer["hits"], strict=False):
            outcome.add(question, [Found(by_text[text], text) for text in texts])
        outcome.noisy += map(bool, answer["hits"][len(history.questions) :])


def _report_recall(outcomes: Outcomes) -> None:
    print_table(
        ["Set", "System", *(f"Recall at {k}" for k in CUTOFFS), "Unrelated questions that recall anything"],
        (
            [
                label,
                system,
                *(f"{outcome.curve[k - 1][1]:.3f}" for k in CUTOFFS),
                f"{fmean(outcome.noisy):.1%}",
            ]
            for label, systems in outcomes.items()
            for system, outcome in systems.items()
        ),
    )


def _report_tokens(server: Server, histories: Sequence[History], outcomes: Outcomes) -> None:
    rows, client = [], server.client()
    for label, systems in outcomes.items():
        default_mem0 = systems[peer.STORES["qdrant"]]
        their_tokens, their_recall = default_mem0.curve[-1]
        row = [label, f"{their_recall:.3f}", f"{their_tokens:.0f}"]
        curve = systems[REVERIE].curve
        k = next((k for k, (_, reached) in enumerate(curve, 1) if reached >= their_recall), None)
        if k is None:
            rows.append([*row, "not reached", "", "", ""])
            continue
        block = fmean(
            _count_tokens(client.post("recall", history.user, query=question.text, topK=k)["context"])
            for history in histories
            if history.label == label
            for question in history.questions
        )
        tokens = curve[k - 1][0]
        rows.append([*row, k, f"{tokens:.0f}", f"{tokens / their_tokens:.0%}", f"{block:.0f}"])
    print_table(
        [
            "Set",
            "Mem0's recall at 20",
            "Its tokens",
            "Reverie's hits",
            "Their tokens",
            "Share",
            "Whole block",
        ],
        rows,
    )


def _report_everyday(server: Server) -> None:
    client, pairs = server.client(), everyday_pairs()
    ids = [client.post("write", "everyday", content=fact)["id"] for fact, _ in pairs]
    found = fmean(
        wanted in [hit["id"] for hit in client.post("search", "everyday", query=question)["results"]]
        for wanted, (_, question) in zip(ids, pairs, strict=True)
    )
    noisy = fmean(
        client.post("search", "everyday", query=text)["count"] > 0 for text in unrelated_questions()
    )
    client.post("forget", "everyday")
    print(
        f"Among {len(pairs)} short facts, a question in other words finds its fact {found:.0%} of the time,"
    )
    print(f"and an unrelated question finds something {noisy:.0%} of the time.")


def main() -> None:
    parser = options(__doc__, peer=True)
    parser.add_argument("--chart", type=Path, help="write an SVG of recall against tokens here")
    arguments = parser.parse_args()
    histories = load_histories(arguments.data)
    outcomes: Outcomes = defaultdict(lambda: defaultdict(Outcome))
    with work_folder(arguments.work) as work, Server(work / "recall" / "reverie") as server:
        for history in histories:
            _measure_reverie(server, history, outcomes[history.label][REVERIE])
        if not arguments.no_mem0:
            _measure_mem0(work / "recall", histories, outcomes)
        _report_recall(outcomes)
        if not arguments.no_mem0:
            _report_tokens(server, histories, outcomes)
        _report_everyday(server)
    if arguments.chart:
        curves = {
            label: {system: outcome.curve for system, outcome in systems.items()}
            for label, systems in outcomes.items()
        }
        arguments.chart.write_text(chart.recall_against_tokens(curves), encoding="utf-8")
