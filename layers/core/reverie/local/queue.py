"""A first-in, first-out queue in the table, which stands in for SQS and survives a restart."""

import logging
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from msgspec import msgpack

from reverie import clock, worker
from reverie.engine import Engine
from reverie.jobs.protocol import RETRY_PAUSES, Task
from reverie.local.background import attempt
from reverie.scope import keys
from reverie.store.protocol import Delete, Key, Put, scan

_OWN = "queue"
_HANDED_IN = "queue#handed-in"
"""Tasks sent by a command, which the server has to look for."""
_WORKERS = 8
_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Entry:
    key: Key
    task: Task
    failures: int = 0


class TableQueue:
    """A task's row goes only when it has run or been given up. One that waits to retry holds up its group."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._threads = ThreadPoolExecutor(_WORKERS, thread_name_prefix="task")
        self._changed = threading.Condition()
        self._groups: dict[str, deque[_Entry]] = {}
        """Each group here is either with a worker or in `_retry_at`."""
        self._retry_at: dict[str, int] = {}
        self._known: set[Key] = set()
        self._is_open = False

    def open(self) -> None:
        """Takes up the tasks that an earlier process left."""
        left = sorted([*self._stored(_OWN), *self._stored(_HANDED_IN)], key=lambda entry: entry.key.sort)
        for entry in left:
            attempt(partial(worker.resume_task, self._engine, entry.task), "Resuming a task")
        self._is_open = True
        for entry in left:
            self._admit(entry)

    def close(self) -> None:
        with self._changed:
            self._is_open = False
            self._changed.notify_all()
        self._threads.shutdown(cancel_futures=True)

    def send(self, task: Task) -> None:
        key = Key(_OWN if self._is_open else _HANDED_IN, keys.sortable_id("task"))
        self._engine.store.write_each([Put(key, msgpack.encode(task))])
        self._admit(_Entry(key, task))

    def poll(self) -> None:
        """Starts the retries that are due, and the tasks that commands have sent."""
        for entry in self._stored(_HANDED_IN):
            self._admit(entry)
        with self._changed:
            for group in [group for group, at in self._retry_at.items() if at <= clock.now()]:
                del self._retry_at[group]
                self._start(group)

    def drain(self) -> None:
        """Returns when only tasks that wait to retry are left."""
        self.poll()
        with self._changed:
            self._changed.wait_for(lambda: len(self._groups) == len(self._retry_at) or not self._is_open)

    def _stored(self, partition: str) -> list[_Entry]:
        rows = scan(self._engine.store, partition)
        return [
            _Entry(row.key, msgpack.decode(row.body, type=Task)) for row in rows if row.key not in self._known
        ]

    def _admit(self, entry: _Entry) -> None:
        group = entry.task.group
        with self._changed:
            if not self._is_open or entry.key in self._known:
                return
            self._known.add(entry.key)
            self._groups.setdefault(group, deque()).append(entry)
            if len(self._groups[group]) == 1:
                self._start(group)

    def _start(self, group: str) -> None:
        if self._is_open:
            self._threads.submit(self._work, group)

    def _work(self, group: str) -> None:
        waiting = self._groups[group]
        entry = waiting[0]
        is_done = self._deliver(entry)
        with self._changed:
            if not is_done:
                self._retry_at[group] = clock.now() + RETRY_PAUSES[entry.failures - 1]
            else:
                self._known.discard(waiting.popleft().key)
                if waiting:
                    self._start(group)
                else:
                    del self._groups[group]
            self._changed.notify_all()

    def _deliver(self, entry: _Entry) -> bool:
        engine, task = self._engine, entry.task
        try:
            worker.run_task(engine, task)
        except Exception as error:
            entry.failures += 1
            _log.warning("Task %s %s failed with %s", task.kind, task.id, type(error).__name__)
            if entry.failures <= len(RETRY_PAUSES):
                return False
            attempt(partial(worker.give_up_task, engine, task), "Giving up a task")
        attempt(partial(engine.store.write_each, [Delete(entry.key)]), "Removing a task")
        return True
