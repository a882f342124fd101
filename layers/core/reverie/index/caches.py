"""The caches in this process that hold what was derived from memories, so that erasure can reach them.

Forgetting goes through here and not through the engine's index, which it would otherwise have to load.
"""

from typing import Protocol
from weakref import WeakKeyDictionary

from reverie.scope.snapshot import Snapshot


class Cache(Protocol):
    def scrub(self, scope: Snapshot) -> None: ...


_live: WeakKeyDictionary[Cache, None] = WeakKeyDictionary()


def register(cache: Cache) -> None:
    _live[cache] = None


def scrub(scope: Snapshot) -> None:
    for reference in _live.keyrefs():  # A copy, since another thread may register one.
        if (cache := reference()) is not None:
            cache.scrub(scope)
