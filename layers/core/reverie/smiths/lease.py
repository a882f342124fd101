"""One turn at a time, across processes. The lease row's number is a fencing token.

A run commits on condition that the number is still its own, so one that stalled cannot overwrite a later one.
"""

import contextvars
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from reverie import clock
from reverie.errors import SmithBusy, Unavailable
from reverie.smiths.home import LEASE, Home
from reverie.store.protocol import Check, ConditionFailed, Put, Row

WAIT_SECONDS = 20.0
LASTS = 15 * clock.SECOND
"""Shorter than the wait, so that the run after a crash is served and not refused."""
RENEWAL_SECONDS = 4.0
_LONGEST_RUN = 15 * clock.MINUTE


@dataclass(slots=True)
class Lease:
    home: Home
    token: int
    is_released: bool = False

    @property
    def is_held(self) -> Check:
        return Check(self.home.key(LEASE), self.token)

    @property
    def release(self) -> Put:
        return Put(self.home.key(LEASE), b"", self.token + 1, self.token)

    def _until_later(self, expect: int) -> Put:
        return Put(self.home.key(LEASE), b"%d" % (clock.now() + LASTS), self.token, expect)

    def _keep(self, ended: threading.Event) -> None:
        stop_at = clock.now() + _LONGEST_RUN
        with suppress(ConditionFailed):
            while not ended.wait(RENEWAL_SECONDS) and clock.now() < stop_at:
                with suppress(Unavailable):
                    self.home.tenant.store.transact([self._until_later(self.token)])


def held_until(row: Row) -> int:
    return int(row.body or 0)


@contextmanager
def leased(home: Home) -> Iterator[Lease]:
    """Set `is_released` after committing `release`. Otherwise it is committed at the end."""
    lease, ended = _acquire(home), threading.Event()
    threading.Thread(target=contextvars.copy_context().run, args=(lease._keep, ended), daemon=True).start()
    try:
        yield lease
    finally:
        ended.set()
        if not lease.is_released:
            with suppress(ConditionFailed, Unavailable):
                home.tenant.store.transact([lease.release])


def _acquire(home: Home) -> Lease:
    give_up_at, pause = time.monotonic() + WAIT_SECONDS, 0.01
    while True:
        row = home.row(LEASE)
        if held_until(row) <= clock.now():
            lease = Lease(home, row.number + 1)
            with suppress(ConditionFailed):
                home.tenant.store.transact([lease._until_later(row.number)])
                return lease
        if time.monotonic() >= give_up_at:
            raise SmithBusy("This smith is in the middle of another run.", retry_after_ms=2 * clock.SECOND)
        time.sleep(random.uniform(pause / 2, pause))
        pause = min(pause * 1.5, 0.25)
