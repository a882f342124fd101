"""Threads that stand in for SQS, Step Functions and the scheduler."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from reverie import clock, worker
from reverie.engine import Engine
from reverie.jobs.job import JOB_LANE, STALLED_AFTER
from reverie.jobs.protocol import Recalled
from reverie.memory.strength import reinforce
from reverie.store.protocol import Store
from reverie.tenancy.project_store import project_of

_log = logging.getLogger(__name__)


def attempt(work: Callable[[], object], name: str) -> None:
    """Background work that fails is found and done again later, so a failure is only reported."""
    try:
        work()
    except Exception as error:
        _log.error("%s failed with %s", name, type(error).__name__)


class Periodic:
    def __init__(self, name: str, seconds: float, work: Callable[[], object]) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(name, seconds, work), name=name, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, name: str, seconds: float, work: Callable[[], object]) -> None:
        while not self._stopping.wait(seconds):
            attempt(work, name)


class BufferedUses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[Recalled] = []
        self._flushing = threading.Lock()

    def record(self, recalled: Recalled) -> None:
        self._waiting.append(recalled)

    def flush(self) -> None:
        with self._flushing:
            batch = self._waiting[:]
            del self._waiting[: len(batch)]
            reinforce(self._store, batch)


class ThreadWorkflows:
    """Jobs take turns, a step at a time, so that a long one holds up no other."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="job")
        self._running: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._is_open = False

    def open(self) -> None:
        """Takes up the jobs that an earlier process left."""
        self._is_open = True
        for key in self._engine.store.due(JOB_LANE, clock.now() + STALLED_AFTER, limit=10_000):
            self.start("", project_of(key.partition), key.sort)

    def close(self) -> None:
        with self._lock:
            self._is_open = False
        self._threads.shutdown(cancel_futures=True)

    def start(self, kind: str, project: str, job_id: str) -> None:
        with self._lock:
            if self._is_open and (project, job_id) not in self._running:
                self._running.add((project, job_id))
                self._threads.submit(attempt, lambda: self._step(project, job_id), f"Job {job_id}")

    def _step(self, project: str, job_id: str) -> None:
        try:
            has_ended = worker.run_step(self._engine, project, job_id)
        finally:
            self._running.discard((project, job_id))
        if not has_ended:
            self.start("", project, job_id)
