"""The table in DynamoDB."""

import contextvars
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from reverie import clock
from reverie.store import dynamodb_items as items
from reverie.store.dynamodb_items import (
    DUE_INDEX,
    DUE_PARTITION_KEY,
    DUE_SHARDS,
    DUE_SORT_KEY,
    PARTITION_KEY,
    SORT_KEY,
    TTL_ATTRIBUTE,
    Item,
    Request,
)
from reverie.store.dynamodb_retries import Retries
from reverie.store.limits import check_rows, check_transaction
from reverie.store.protocol import Add, ConditionFailed, Delete, Key, Page, Put, Row, Write

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

__all__ = [
    "DUE_INDEX",
    "DUE_PARTITION_KEY",
    "DUE_SORT_KEY",
    "PARTITION_KEY",
    "SORT_KEY",
    "TTL_ATTRIBUTE",
    "DynamoStore",
    "dynamodb_client",
]

T = TypeVar("T")

# A transaction whose reply was lost can stay "in progress" for five seconds.
RETRY_SECONDS = 8.0
_THREADS = 16
_KEYS_PER_GET = 100
_ROWS_PER_WRITE = 25
_ROWS_WHEN_SKIPPING = 100
_CONDITION_FAILED = "ConditionalCheckFailed"
_PASSING_REASONS = {"TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}


def dynamodb_client(**options: Any) -> "DynamoDBClient":
    """A client with short time-outs that leaves retrying to the store. `options` go to boto3."""
    import boto3
    from botocore.config import Config

    config = Config(
        connect_timeout=1,
        read_timeout=3,
        retries={"mode": "standard", "total_max_attempts": 1},
        max_pool_connections=2 * _THREADS,
        tcp_keepalive=True,
    )
    client: DynamoDBClient = boto3.client("dynamodb", config=config, **options)
    return client


class DynamoStore:
    def __init__(
        self, client: "DynamoDBClient", table_name: str, *, retry_seconds: float = RETRY_SECONDS
    ) -> None:
        self._client = client
        self._table = table_name
        self._retries = partial(Retries, retry_seconds)
        self._threads = ThreadPoolExecutor(_THREADS, "dynamodb")

    def get(self, keys: Sequence[Key]) -> list[Row | None]:
        now = clock.now()
        found = chain(*self._in_batches(self._get_batch, list(dict.fromkeys(keys)), _KEYS_PER_GET))
        rows = {items.key_of(item): items.row_of(item) for item in found if not items.is_expired(item, now)}
        return [rows.get(key) for key in keys]

    def query(self, partition: str, low: str, high: str, *, limit: int, reverse: bool = False) -> Page:
        if low >= high or limit < 1:
            return Page([], more=False)
        now = clock.now()
        rows: list[Row] = []
        # BETWEEN includes both ends, so start at the next string after `low` and drop a row at `high`.
        for found, more, full in self._pages(
            limit,
            KeyConditionExpression=f"{PARTITION_KEY} = :partition AND {SORT_KEY} BETWEEN :low AND :high",
            ExpressionAttributeValues={
                ":partition": {"S": partition},
                ":low": {"S": low + "\0"},
                ":high": {"S": high},
            },
            ConsistentRead=True,
            ScanIndexForward=not reverse,
        ):
            living = (items.row_of(item) for item in found if not items.is_expired(item, now))
            rows += [row for row in living if row.key.sort != high]
            if len(rows) >= limit or (rows and full):
                return Page(rows[:limit], more=more or len(rows) > limit)
        return Page(rows, more=False)

    def transact(self, writes: Sequence[Write]) -> None:
        check_transaction(writes)
        retries = self._retries()
        restarts: set[Key] = set()
        while writes:
            now = clock.now()
            # Repeats of a request that went unanswered share its token, so at most one of them applies.
            reply = retries.send(
                self._client.transact_write_items,
                answers=["TransactionCanceledException"],
                TransactItems=[
                    items.action_of(w, self._table, now, restart=w.key in restarts) for w in writes
                ],
                ClientRequestToken=str(uuid.uuid4()),
            )
            if "Error" not in reply:
                return
            reasons = list(zip(writes, reply["CancellationReasons"], strict=True))
            codes = {reason["Code"] for _, reason in reasons} - {"None", _CONDITION_FAILED}
            if codes - _PASSING_REASONS:
                raise ValueError(f"DynamoDB rejected a transaction: {sorted(codes)}")
            failed = [(w, why.get("Item", {})) for w, why in reasons if why["Code"] == _CONDITION_FAILED]
            misjudged = {w.key for w, item in failed if _needs_other_form(w, item, now, w.key in restarts)}
            if not codes and not misjudged:
                raise ConditionFailed([write.key for write, _ in failed])
            restarts ^= misjudged
            retries.pause(min(codes, default="TransactionConflict"))

    def write_each(self, writes: Sequence[Put | Delete]) -> None:
        check_rows(writes)
        self._in_batches(self._write_batch, writes, _ROWS_PER_WRITE)

    def add(self, write: Add) -> None:
        retries = self._retries()
        token = uuid.uuid4().hex
        restart = False
        while True:
            now = clock.now()
            reply = retries.send(
                self._client.update_item,
                answers=["ConditionalCheckFailedException"],
                **items.update_of(write, self._table, now, restart=restart, token=token),
            )
            item = reply.get("Item", {})
            if "Error" not in reply or items.was_counted_by(item, token):
                return
            if not _needs_other_form(write, item, now, restart):
                raise ConditionFailed([write.key])
            restart = not restart
            retries.pause("TransactionConflict")

    def due(self, lane: str, until: int, *, limit: int) -> list[Key]:
        shards = self.gather(
            [partial(self._due_in, lane, shard, until, limit) for shard in range(DUE_SHARDS)]
        )
        entries = sorted(chain(*shards), key=lambda entry: entry[DUE_SORT_KEY]["S"])
        return [items.key_of(entry) for entry in entries[:limit]]

    def gather(self, reads: Sequence[Callable[[], T]]) -> list[T]:
        """The caller runs whatever no thread has begun, so a nested call never waits on a full pool."""
        if not reads:
            return []
        futures = [self._threads.submit(contextvars.copy_context().run, read) for read in reads[1:]]
        try:
            first = reads[0]()
            others = zip(reads[1:], futures, strict=True)
            return [first, *(read() if future.cancel() else future.result() for read, future in others)]
        finally:
            # Nothing may outlive the call: Lambda freezes the process as soon as it has replied.
            wait([future for future in futures if not future.cancel()])

    def scrub(self) -> None:
        """DynamoDB offers no control over its medium."""

    def _in_batches(self, work: Callable[[Sequence[Any]], T], inputs: Sequence[Any], size: int) -> list[T]:
        return self.gather([partial(work, inputs[at : at + size]) for at in range(0, len(inputs), size)])

    def _get_batch(self, keys: Sequence[Key]) -> list[Item]:
        retries = self._retries()
        found: list[Item] = []
        wanted = [items.key_item(key) for key in keys]
        while True:
            request = {self._table: {"Keys": wanted, "ConsistentRead": True}}
            reply = retries.send(self._client.batch_get_item, RequestItems=request)
            found += reply["Responses"].get(self._table, [])
            wanted = reply.get("UnprocessedKeys", {}).get(self._table, {}).get("Keys")
            if not wanted:
                return found
            retries.pause("UnprocessedKeys")

    def _write_batch(self, writes: Sequence[Put | Delete]) -> None:
        retries = self._retries()
        requests: list[Request] = [
            {"PutRequest": {"Item": items.item_of(write)}}
            if isinstance(write, Put)
            else {"DeleteRequest": {"Key": items.key_item(write.key)}}
            for write in writes
        ]
        while True:
            reply = retries.send(self._client.batch_write_item, RequestItems={self._table: requests})
            requests = reply.get("UnprocessedItems", {}).get(self._table)
            if not requests:
                return
            retries.pause("UnprocessedItems")

    def _due_in(self, lane: str, shard: int, until: int, limit: int) -> list[Item]:
        now = clock.now()
        pages = self._pages(
            max(limit, 1),
            IndexName=DUE_INDEX,
            KeyConditionExpression=f"{DUE_PARTITION_KEY} = :lane AND {DUE_SORT_KEY} < :end",
            ExpressionAttributeValues={
                ":lane": items.lane_shard(lane, shard),
                ":end": items.due_value(until + 1, None),
            },
        )
        entries = (entry for found, _, _ in pages for entry in found)
        return list(islice((entry for entry in entries if not items.is_due_entry_expired(entry, now)), limit))

    def _pages(self, limit: int, **request: Any) -> Iterator[tuple[list[Item], bool, bool]]:
        """Each page's items, whether more may follow, and whether it ended for its size in bytes."""
        while True:
            reply = self._retries().send(self._client.query, TableName=self._table, Limit=limit, **request)
            more = "LastEvaluatedKey" in reply
            yield reply["Items"], more, more and len(reply["Items"]) < limit
            if not more:
                return
            request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]
            limit = max(limit, _ROWS_WHEN_SKIPPING)


def _needs_other_form(write: Write, item: Item, now: int, restarted: bool) -> bool:
    """Whether a count failed only because it guessed wrongly if its row had expired."""
    return isinstance(write, Add) and items.fits_empty_row(write) and items.is_expired(item, now) != restarted
