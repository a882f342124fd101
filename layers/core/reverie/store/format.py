"""The version of the storage format, recorded in the store itself."""

from contextlib import suppress

from reverie.errors import Unavailable
from reverie.store.protocol import ABSENT, ConditionFailed, Key, Put, Store

FORMAT_VERSION = 1
_KEY = Key("system", "format")


def check_format(store: Store, *, stamps: bool = True) -> None:
    """Refuses a store that a later release wrote. Stamps a new one, unless the caller may only read."""
    (row,) = store.get([_KEY])
    if row is None and stamps:
        with suppress(ConditionFailed):
            store.transact([Put(_KEY, number=FORMAT_VERSION, expect=ABSENT)])
    elif row and row.number > FORMAT_VERSION:
        raise Unavailable(
            f"This store has format {row.number}; this release reads up to {FORMAT_VERSION}. Upgrade Reverie."
        )
