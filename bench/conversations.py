"""The conversations that recall is measured on, and the measure itself."""

import random
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

ROOT = Path(__file__).parent.parent
DEFAULT_DATA = ROOT.parent / "shared" / "data"
CUTOFFS = (5, 10, 20)
_OWN_DATA = Path(__file__).parent / "data" / "recall"


class Document(msgspec.Struct, frozen=True):
    """A message, which has an `id`, or a fact, which has `sources`."""

    content: str
    thread: str
    at: datetime
    id: str | None = None
    role: str | None = None
    name: str | None = None
    sources: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return spoken(self.name, self.content)

    @property
    def covers(self) -> tuple[str, ...]:
        return self.sources if self.id is None else (self.id,)


class Question(msgspec.Struct, frozen=True):
    text: str
    evidence: frozenset[str]
    answer: str | int | float | None = None


class History(NamedTuple):
    """One user's messages, or their facts."""

    source: str
    conversation: str
    kind: str
    documents: list[Document]
    questions: list[Question]

    @property
    def label(self) -> str:
        return f"{self.source} {self.kind}s"

    @property
    def user(self) -> str:
        return re.sub(r"\s", "_", f"{self.source}-{self.conversation}-{self.kind}")


class _File(msgspec.Struct):
    messages: list[Document]
    questions: list[Question]
    facts: list[Document] = []


def load_histories(folder: Path) -> list[History]:
    histories = []
    for path in sorted(folder.glob("*/*.json")):
        try:
            file = msgspec.json.decode(path.read_bytes(), type=_File)
        except msgspec.DecodeError as error:
            raise SystemExit(f"{path}: {error}") from error
        questions = [question for question in file.questions if question.evidence]
        for kind, documents in (("message", file.messages), ("fact", file.facts)):
            if documents:
                histories.append(History(path.parent.name, path.stem, kind, documents, questions))
    if not histories:
        raise SystemExit(f"No conversations in {folder}. Pass --data; docs/benchmarks.md gives the format.")
    return histories


def spoken(name: str | None, content: str) -> str:
    return f"{name}: {content}" if name else content


def chattiest(histories: Sequence[History]) -> History:
    """The history with the most messages, which the speed benchmarks draw on."""
    return max((each for each in histories if each.kind == "message"), key=lambda each: len(each.documents))


def shuffled_messages(history: History, count: int, *, sentences: int, seed: int = 0) -> list[Document]:
    """Any number of messages, each of sentences drawn from `history`, in a thread a day of 50."""
    pool = [
        (document, sentence)
        for document in history.documents
        for sentence in re.split(r"(?<=[.!?])\s+", document.content)
        if len(sentence.split()) > 3
    ]
    draw, start = random.Random(seed), history.documents[0].at - timedelta(days=count // 50)
    messages = []
    for number in range(count):
        drawn = draw.sample(pool, sentences)
        content, day = " ".join(sentence for _, sentence in drawn), number // 50
        changes = {"id": str(number), "thread": f"day-{day}", "at": start + timedelta(days=day)}
        messages.append(msgspec.structs.replace(drawn[0][0], content=content, **changes))
    return messages


def recall(question: Question, hits: Iterable[Document]) -> float:
    covered = {source for hit in hits for source in hit.covers}
    return len(question.evidence & covered) / len(question.evidence)


def unrelated_questions(*, for_tuning: bool = False) -> Sequence[str]:
    return _lines("unrelated_tuning.txt" if for_tuning else "unrelated_held_out.txt")


def everyday_pairs() -> list[list[str]]:
    """A short fact, and a question about it in other words."""
    return [line.split("\t") for line in _lines("everyday.tsv")]


def _lines(name: str) -> list[str]:
    return (_OWN_DATA / name).read_text(encoding="utf-8").splitlines()
