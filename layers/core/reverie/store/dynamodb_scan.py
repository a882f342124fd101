"""Reading rows in bulk with all that is stored of them, for backups."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from reverie.store.dynamodb_items import PARTITION_KEY, SORT_KEY, Item, key_of, put_of
from reverie.store.dynamodb_retries import Retries
from reverie.store.protocol import Key, Put

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

PATIENCE_SECONDS = 120
"""Bulk work runs into a partition's limit on throughput, and waits that out."""


class TableReader:
    """Each method gives pages, which may be empty. Rows that have expired are among them."""

    def __init__(self, client: "DynamoDBClient", table_name: str) -> None:
        self._client = client
        self._table = table_name

    def every_key(self) -> Iterator[list[Key]]:
        for page in self._pages(self._client.scan, ProjectionExpression=f"{PARTITION_KEY}, {SORT_KEY}"):
            yield list(map(key_of, page))

    def partition(self, name: str) -> Iterator[list[Put]]:
        for page in self._pages(
            self._client.query,
            KeyConditionExpression=f"{PARTITION_KEY} = :partition",
            ExpressionAttributeValues={":partition": {"S": name}},
        ):
            yield list(map(put_of, page))

    def partitions_without(self, text: str) -> Iterator[list[Put]]:
        for page in self._pages(
            self._client.scan,
            FilterExpression=f"NOT contains({PARTITION_KEY}, :text)",
            ExpressionAttributeValues={":text": {"S": text}},
        ):
            yield list(map(put_of, page))

    def _pages(self, operation: Callable[..., Any], **request: Any) -> Iterator[list[Item]]:
        while True:
            retries = Retries(PATIENCE_SECONDS)
            reply = retries.send(operation, TableName=self._table, ConsistentRead=True, **request)
            yield reply["Items"]
            if "LastEvaluatedKey" not in reply:
                return
            request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]
