"""Where SQLite keeps the bodies of rows, so that a deleted one leaves no copy in the file.

When SQLite rebalances pages it can leave a moved row's bytes behind, and `secure_delete` never zeroes those.
So bodies lie in a table that is never rebalanced: a slot is only appended, or overwritten at the same length.
"""

import sqlite3

SCHEMA = """
CREATE TABLE IF NOT EXISTS slots (slot INTEGER PRIMARY KEY, padded BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS free_slots (
    capacity INTEGER, slot INTEGER, PRIMARY KEY (capacity, slot)
) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS free_slot AFTER DELETE ON rows BEGIN
    UPDATE slots SET padded = zeroblob(length(padded)) WHERE slot = old.slot;
    INSERT INTO free_slots SELECT length(padded), slot FROM slots WHERE slot = old.slot;
END;
"""
WITH_SLOTS = "LEFT JOIN slots USING (slot)"
BODY = "coalesce(substr(padded, 1, size), x'')"


def fill_slot(connection: sqlite3.Connection, body: bytes) -> int | None:
    """An empty body needs none."""
    if not body:
        return None
    capacity = _capacity(len(body))
    padded = body.ljust(capacity, b"\0")
    free = connection.execute(
        "SELECT slot FROM free_slots WHERE capacity = ? LIMIT 1", (capacity,)
    ).fetchone()
    if free is None:
        return connection.execute("INSERT INTO slots (padded) VALUES (?)", (padded,)).lastrowid
    slot: int = free[0]
    connection.execute("DELETE FROM free_slots WHERE capacity = ? AND slot = ?", (capacity, slot))
    connection.execute("UPDATE slots SET padded = ? WHERE slot = ?", (padded, slot))
    return slot


def _capacity(size: int) -> int:
    """Few lengths, so that freed slots are used again. A large body wastes at most an eighth."""
    step = 1 << max(size.bit_length() - 4, 5)
    return -(-size // step) * step
