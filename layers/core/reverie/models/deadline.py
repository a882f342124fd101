"""Limits on the whole of a call. A socket's time-out starts again with every byte, so it is not one."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_shared: ContextVar[list["Deadline"] | None] = ContextVar("shared_deadline", default=None)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """Seconds to go; `TimeoutError` when there are none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left

    def run(self, work: Callable[[], T]) -> T:
        """Stops waiting on time wherever `work` is stuck. `work` should itself give up soon after."""
        left = self.left()
        outcome: Future[T] = Future()

        def settle() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=settle, name="model-call", daemon=True).start()
        return outcome.result(left)


@contextmanager
def one_deadline() -> Iterator[None]:
    """Completions in this block share the time allowed to the first."""
    token = _shared.set([])
    try:
        yield
    finally:
        _shared.reset(token)


def completion_deadline(seconds: float) -> Deadline:
    shared = _shared.get()
    if shared is None:
        return Deadline(seconds)
    if not shared:
        shared.append(Deadline(seconds))
    return shared[0]
