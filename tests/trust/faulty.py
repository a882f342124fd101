"""An engine whose storage fails at a chosen call, and that leaves its background work to the test."""

from collections import deque
from enum import Enum
from types import SimpleNamespace

from reverie.errors import Unavailable

_READS = {"get", "query", "due"}
_WRITES = {"transact", "write_each", "add", "scrub", "put_part", "join", "delete", "send"}


class Fault(Enum):
    REFUSED = "the call fails and has no effect"
    UNANSWERED = "the call has its effect, and fails"
    KILLED = "the call has its effect, and the process dies"


class Dead(Exception):
    """All that a dead process tries comes to nothing, its clean-up included."""


class FaultyEngine:
    def __init__(self, engine):
        self._engine = engine
        self.tasks = deque()
        self.store, self.files = _Watched(engine.store, self._call), _Watched(engine.files, self._call)
        self.queue = _Watched(SimpleNamespace(send=self.tasks.append), self._call)
        # The test finds jobs in the table, as upkeep does when a start is lost.
        self.workflows = SimpleNamespace(start=lambda *_: None)
        self.arm()

    def __getattr__(self, name):
        return getattr(self._engine, name)

    def arm(self, fault=None, *, at=None):
        self._fault, self._at = fault, at
        self.calls = []
        """Whether each call so far was a write."""
        self.is_dead = False

    def _call(self, work, is_write):
        if self.is_dead:
            raise Dead
        fault = self._fault if len(self.calls) == self._at else None
        self.calls.append(is_write)
        if fault is None:
            return work()
        if fault is not Fault.REFUSED:
            work()
        self.is_dead = fault is Fault.KILLED
        raise Dead if self.is_dead else Unavailable("It cannot be reached.")


class _Watched:
    def __init__(self, adapter, call):
        self._adapter, self._call = adapter, call

    def __getattr__(self, name):
        method = getattr(self._adapter, name)
        if name not in _READS | _WRITES:
            return method
        return lambda *given, **named: self._call(lambda: method(*given, **named), name in _WRITES)
