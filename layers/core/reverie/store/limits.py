"""DynamoDB's size rules, applied by every adapter."""

from collections.abc import Sequence

from reverie.store.protocol import (
    MAX_ROW_BYTES,
    MAX_TRANSACTION_BYTES,
    MAX_TRANSACTION_ITEMS,
    Put,
    Write,
)

_ATTRIBUTE_OVERHEAD = 100


def size_of(write: Write) -> int:
    body = len(write.body) if isinstance(write, Put) else 0
    return len(write.key.partition) + len(write.key.sort) + body + _ATTRIBUTE_OVERHEAD


def fits_transaction(writes: Sequence[Write]) -> bool:
    return len(writes) <= MAX_TRANSACTION_ITEMS and sum(map(size_of, writes)) <= MAX_TRANSACTION_BYTES


def check_rows(writes: Sequence[Write]) -> None:
    if len({write.key for write in writes}) < len(writes):
        raise ValueError("two writes name the same row")
    if any(size_of(write) > MAX_ROW_BYTES for write in writes):
        raise ValueError("a row is over the size limit")


def check_transaction(writes: Sequence[Write]) -> None:
    check_rows(writes)
    if not fits_transaction(writes):
        raise ValueError("a transaction is over the size limit")
