"""The version of the storage format, recorded in the store itself."""

from contextlib import suppress

from reverie.errors import Unavailable
from reverie.store.protocol import ABSENT, ConditionFailed, Key, Put, Store

FORMAT_VERSION = 1
_KEY = Key("system", "format")


def check_format(store: Store) -> None:
    """Stamps a new store, and refuses one that a later release wrote."""
    (row,) = store.get([_KEY])
    if row is None:
        with suppress(ConditionFailed):
            store.transact([Put(_KEY, number=FORMAT_VERSION, expect=ABSENT)])
    elif row.number > FORMAT_VERSION:
        raise Unavailable(
            f"This store has format {row.number}, and this release reads up to {FORMAT_VERSION}. Upgrade Reverie."
        )
