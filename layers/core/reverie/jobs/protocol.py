"""What the engine needs from a host to do work after it has replied. Messages carry ids, never text."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from reverie import clock

RETRY_PAUSES = tuple(seconds * clock.SECOND for seconds in (2, 8, 30, 120, 480))
"""Between the deliveries of a task that fails. After the last, it is given up."""


class Task(Struct, frozen=True):
    kind: str
    project: str
    group: str
    """Tasks of one group run in order, one at a time. It is a scope's locator."""
    id: str


class Queue(Protocol):
    def send(self, task: Task) -> None:
        """Delivers at least once, retrying a task that raises. A failure to queue is `Unavailable`."""


class Workflows(Protocol):
    def start(self, kind: str, project: str, job_id: str) -> None:
        """Runs the job's steps until it ends. Starting a job twice is harmless."""


class Recalled(Struct, frozen=True):
    project: str
    locator: str
    seqs: list[int]
    at: int


class UseLog(Protocol):
    def record(self, recalled: Recalled) -> None:
        """Passes this to `reinforce` within seconds, never twice at once for one scope."""


class Files(Protocol):
    """Export files. Each is written in numbered parts, so that no step holds a whole one."""

    def put_part(self, name: str, number: int, data: bytes) -> None:
        """Writing a part again replaces it."""

    def join(self, name: str, parts: Iterable[int]) -> None:
        """Makes the file from its parts, and drops them. Joining again is harmless."""

    def url(self, name: str) -> str:
        """A link that needs no credential and lasts 15 minutes."""

    def delete(self, name: str) -> None:
        """Removes the file and any parts."""
