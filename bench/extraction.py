"""Measures what `remember` keeps, drops and supersedes, on labelled exchanges that were not tuned on.

Those are half of the main set, and a fresh set that was written after the rules.
It always reports the built-in extractor, and also the model that REVERIE_MODEL names, if any.
"""

import argparse
import hashlib
import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import httpx
import msgspec

from bench.harness import median_and_p95, print_table, work_folder
from reverie import clock
from reverie.extraction import builtin
from reverie.extraction.facts import Exchange
from reverie.local.engine import LocalEngine
from reverie.local.server import ready_app, serving_in_background
from reverie.tenancy.projects import create_project

_DATA = Path(__file__).with_name("data")
_EARLIER, _LATER = "2025-01-10T12:00:00Z", "2025-06-10T12:00:00Z"
_MEASURES = {
    "kept": ("Durable statements kept", "at least 90%"),
    "dropped": ("Chatter dropped", "at least 90%"),
    "superseded": ("Real changes superseded", "at least 80%"),
    "wrongly retired": ("True facts wrongly retired", "at most 1%"),
}


class Case(msgspec.Struct, frozen=True):
    expect: Literal["kept", "dropped", "supersedes", "both"]
    user: str
    assistant: str = ""
    earlier: str = ""
    """What the same user said months before."""
    mentions: str = ""
    """Words that a kept fact must have."""
    stale: str = ""
    """Words that mark the earlier fact that is no longer true."""

    @property
    def is_held_out(self) -> bool:
        return hashlib.sha256((self.earlier + self.user).encode()).digest()[0] % 2 == 1


def _load(name: str) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines((_DATA / f"{name}.jsonl").read_bytes())


def _sets(*, tuning: bool) -> dict[str, list[Case]]:
    half = [case for case in _load("extraction") if case.is_held_out != tuning]
    if tuning:
        return {"Tuning half": half, "Hard set": _load("extraction_hard")}
    return {"Half set aside": half, "Fresh set": _load("extraction_fresh")}


def _outcomes(client: httpx.Client, user: str, case: Case) -> Iterator[tuple[str, bool]]:
    def remember(at: str, **said: str) -> list[dict[str, str]]:
        given = {role: text for role, text in said.items() if text}
        if not given:
            return []
        reply = client.post("remember", json={"userId": user, "occurredAt": at, **given})
        return list(reply.raise_for_status().json()["written"])

    earlier = remember(_EARLIER, user=case.earlier)
    written = remember(_LATER, user=case.user, assistant=case.assistant)
    if case.expect == "kept":
        yield "kept", any(case.mentions.casefold() in fact["content"].casefold() for fact in written)
    elif case.expect == "dropped":
        yield "dropped", not written
    else:
        listed = client.get("list", params={"userId": user}).raise_for_status().json()
        current = {fact["id"] for fact in listed["memories"]}
        stale = [
            fact for fact in earlier if case.stale and case.stale.casefold() in fact["content"].casefold()
        ]
        if case.expect == "supersedes":
            # A model may reword the marker away. Its only fact is then the stale one.
            stale = stale or earlier[: len(earlier) == 1]
            yield "superseded", bool(stale) and not any(fact["id"] in current for fact in stale)
        yield from (("wrongly retired", fact["id"] not in current) for fact in earlier if fact not in stale)


@contextmanager
def _service(env: Mapping[str, str]) -> Iterator[httpx.Client]:
    with work_folder(None) as folder:
        engine = LocalEngine(folder, env=env)
        with engine.running(), serving_in_background(ready_app(engine)) as url:
            headers = {"Authorization": f"Bearer {create_project(engine.store, 'extraction', 'bench')[1]}"}
            with httpx.Client(
                base_url=f"{url}/v1/memory/", headers=headers, timeout=120, trust_env=False
            ) as client:
                yield client


def _measure(cases: Sequence[Case], env: Mapping[str, str]) -> list[str]:
    with _service(env) as client:
        counts = Counter(
            each for at, case in enumerate(cases) for each in _outcomes(client, f"user-{at}", case)
        )
    shares = (
        (counts[measure, True], counts[measure, True] + counts[measure, False]) for measure in _MEASURES
    )
    return [f"{hits / max(total, 1):.1%} ({hits} of {total})" for hits, total in shares]


def _processor_seconds(case: Case) -> float:
    started = time.process_time()
    builtin.extract(Exchange(case.user, case.assistant, clock.now()))
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning-half", action="store_true", help="measure the cases that were tuned on")
    sets = _sets(tuning=parser.parse_args().tuning_half)
    extractors: dict[str, Mapping[str, str]] = {"Built-in": {}}
    if model := os.environ.get("REVERIE_MODEL"):
        extractors[model] = os.environ
    for name, cases in sets.items():
        columns = [_measure(cases, env) for env in extractors.values()]
        print_table(
            [f"{name}, {len(cases)} cases", "Target", *extractors],
            ([*labels, *figures] for labels, *figures in zip(_MEASURES.values(), *columns, strict=True)),
        )
    median, p95 = median_and_p95([_processor_seconds(case) for cases in sets.values() for case in cases])
    print(f"Built-in extraction takes {median:.2f} ms of CPU time an exchange (95th percentile {p95:.2f}).")


if __name__ == "__main__":
    main()
