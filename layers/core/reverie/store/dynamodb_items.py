"""The table's shape, and rows and writes as DynamoDB's items and expressions."""

import zlib
from typing import Any

from reverie.clock import SECOND
from reverie.store.protocol import ABSENT, Add, Check, Delete, Due, Key, Put, Row, Write

Item = dict[str, Any]
Request = dict[str, Any]

# Every key attribute, of the table and of its index, is a string.
PARTITION_KEY = "pk"
SORT_KEY = "sk"
TTL_ATTRIBUTE = "ttl"
DUE_INDEX = "due"
"""A sparse global index that projects keys only."""
DUE_PARTITION_KEY = "lane"
DUE_SORT_KEY = "due"
DUE_SHARDS = 16
"""Each shard of a lane takes 1,000 writes a second. The number may be raised later, but never lowered."""

_LIVE = "(attribute_not_exists(expires) OR expires > :now)"


def key_item(key: Key) -> Item:
    return {PARTITION_KEY: {"S": key.partition}, SORT_KEY: {"S": key.sort}}


def key_of(item: Item) -> Key:
    """Also reads the `Keys` of a stream record."""
    return Key(item[PARTITION_KEY]["S"], item[SORT_KEY]["S"])


def row_of(item: Item) -> Row:
    return Row(key_of(item), item["body"]["B"] if "body" in item else b"", int(item["n"]["N"]))


def put_of(item: Item) -> Put:
    """The write that would make this item."""
    expires = int(item["expires"]["N"]) if "expires" in item else None
    due = None
    if DUE_SORT_KEY in item:
        lane, at = item[DUE_PARTITION_KEY]["S"].rpartition("#")[0], item[DUE_SORT_KEY]["S"].partition("#")[0]
        due = Due(lane, int(at))
    return Put(*row_of(item), expires=expires, due=due)


def is_expired(item: Item, now: int) -> bool:
    return "expires" in item and int(item["expires"]["N"]) <= now


def lane_shard(lane: str, shard: int) -> Item:
    return {"S": f"{lane}#{shard}"}


def due_value(at: int, expires: int | None) -> Item:
    """Sorts by `at`. The expiry rides along, because the index holds nothing but keys."""
    return {"S": f"{max(at, 0):020d}#{'' if expires is None else expires}"}


def is_due_entry_expired(entry: Item, now: int) -> bool:
    expires = entry[DUE_SORT_KEY]["S"].partition("#")[2]
    return bool(expires) and int(expires) <= now


def item_of(put: Put) -> Item:
    item = key_item(put.key) | {"n": _number(put.number)}
    if put.body:
        item["body"] = {"B": put.body}
    if put.expires is not None:
        item |= {"expires": _number(put.expires), TTL_ATTRIBUTE: _ttl(put.expires)}
    if put.due is not None:
        shard = zlib.crc32("".join(put.key).encode()) % DUE_SHARDS
        item[DUE_PARTITION_KEY] = lane_shard(put.due.lane, shard)
        item[DUE_SORT_KEY] = due_value(put.due.at, put.expires)
    return item


def action_of(write: Write, table: str, now: int, *, restart: bool = False) -> Request:
    """One entry of a transaction. `restart` is as for `update_of`."""
    match write:
        case Add():
            return {"Update": update_of(write, table, now, restart=restart)}
        case Put():
            name, target = "Put", {"Item": item_of(write)}
        case Delete():
            name, target = "Delete", {"Key": key_item(write.key)}
        case Check():
            name, target = "ConditionCheck", {"Key": key_item(write.key)}
    return {name: {"TableName": table, **target, **_expecting(write.expect, now)}}


def update_of(add: Add, table: str, now: int, *, restart: bool, token: str | None = None) -> Request:
    """An expression cannot branch, so counting on and restarting an expired count are two requests.

    Each fails if the other was needed, and returns the item to show it. A `token` is left on the row,
    and stops a repeat of this request unless another count came between.
    """
    values = {":now": _number(now), ":amount": _number(add.amount), ":zero": _number(0)}
    assigned = ["n = :zero + :amount" if restart else "n = if_not_exists(n, :zero) + :amount"]
    removed = ["body", DUE_PARTITION_KEY, DUE_SORT_KEY]
    conditions = ["expires <= :now" if restart else _LIVE]
    if add.ceiling is not None and not restart:
        values[":room"] = _number(add.ceiling - add.amount)
        conditions.append("(attribute_not_exists(n) OR n <= :room)" if fits_empty_row(add) else "n <= :room")
    if add.expires is None:
        removed += ["expires", "#ttl"]
    else:
        assigned += ["expires = :expires", "#ttl = :ttl"]
        values |= {":expires": _number(add.expires), ":ttl": _ttl(add.expires)}
    if token is not None:
        assigned.append("counted_by = :token")
        conditions.append("(attribute_not_exists(counted_by) OR counted_by <> :token)")
        values[":token"] = {"S": token}
    return {
        "TableName": table,
        "Key": key_item(add.key),
        "UpdateExpression": f"SET {', '.join(assigned)} REMOVE {', '.join(removed)}",
        "ConditionExpression": " AND ".join(conditions),
        "ExpressionAttributeNames": {"#ttl": TTL_ATTRIBUTE},
        "ExpressionAttributeValues": values,
        "ReturnValuesOnConditionCheckFailure": "ALL_OLD",
    }


def fits_empty_row(add: Add) -> bool:
    return add.ceiling is None or add.amount <= add.ceiling


def was_counted_by(item: Item, token: str) -> bool:
    return item.get("counted_by") == {"S": token}


def _expecting(expect: int | None, now: int) -> Request:
    if expect is None:
        return {}
    absent = "attribute_not_exists(n) OR n = :expect OR expires <= :now"
    return {
        "ConditionExpression": absent if expect == ABSENT else f"n = :expect AND {_LIVE}",
        "ExpressionAttributeValues": {":expect": _number(expect), ":now": _number(now)},
    }


def _number(value: int) -> Item:
    return {"N": str(value)}


def _ttl(expires: int) -> Item:
    return _number(expires // SECOND + 1)
