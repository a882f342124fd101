"""One of moto's tables, reached without HTTP, with its due index and its stream kept beside it.

moto still judges every write. Reads come straight from its items, because its own queries sort and copy the
whole table. tests/store runs the same store through boto3's and moto's full paths.
"""

import json
from collections import defaultdict

from botocore import xform_name
from botocore.validate import validate_parameters
from moto.core import DEFAULT_ACCOUNT_ID
from moto.dynamodb.exceptions import DynamodbException
from moto.dynamodb.models import dynamodb_backends
from moto.dynamodb.models.dynamo_type import DynamoType
from moto.dynamodb.responses import DynamoHandler

from reverie.store.dynamodb_items import (
    DUE_PARTITION_KEY,
    DUE_SORT_KEY,
    PARTITION_KEY,
    SORT_KEY,
    key_item,
    key_of,
)
from tests.support.dynamodb import MOTO_LOCK, REGION

_PAGE_BYTES = 1024 * 1024


def table_named_by(request):
    """Every request of the store concerns one table."""
    if "TransactItems" in request:
        [action] = request["TransactItems"][0].values()
        return action["TableName"]
    return request.get("TableName") or next(iter(request.get("RequestItems", ())), None)


class DirectTable:
    OPERATIONS = ("BatchGetItem", "Query", "BatchWriteItem", "TransactWriteItems", "UpdateItem")

    def __init__(self, name, on_change):
        """`on_change` is given each stream record."""
        self.name = name
        self._table = dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].tables[name]
        self._on_change = on_change
        self._lanes = defaultdict(dict)

    def call(self, client, operation, request):
        with MOTO_LOCK:
            if operation == "BatchGetItem":
                return self._get(request["RequestItems"][self.name]["Keys"])
            if operation == "Query":
                return self._query(request)
            return self._write(client, operation, request)

    def items(self, partition_prefix=""):
        """Expired ones too, as DynamoDB may keep them for days."""
        with MOTO_LOCK:
            partitions = [
                rows for name, rows in self._table.items.items() if name.value.startswith(partition_prefix)
            ]
            return [_plain(item) for rows in partitions for item in rows.values()]

    def lanes_due(self, now):
        with MOTO_LOCK:
            firsts = {shard: min(entries.values()) for shard, entries in self._lanes.items() if entries}
        return {
            shard.partition("#")[0] for shard, first in firsts.items() if int(first.partition("#")[0]) <= now
        }

    def _partition(self, name):
        return self._table.items.get(DynamoType({"S": name}), {})

    def _item(self, key):
        return _plain(self._partition(key.partition).get(DynamoType({"S": key.sort})))

    def _get(self, keys):
        wanted = list(map(key_of, keys))
        assert 0 < len(set(wanted)) == len(wanted) <= 100
        # DynamoDB promises no order.
        return {"Responses": {self.name: list(filter(None, map(self._item, reversed(wanted))))}}

    def _query(self, request):
        values = {name: value["S"] for name, value in request["ExpressionAttributeValues"].items()}
        start, is_forward = request.get("ExclusiveStartKey"), request.get("ScanIndexForward", True)
        if "IndexName" in request:
            lane = values[":lane"]
            found = {
                (due, *key): key_item(key) | {DUE_PARTITION_KEY: {"S": lane}, DUE_SORT_KEY: {"S": due}}
                for key, due in self._lanes[lane].items()
                if due < values[":end"]
            }
            after, read, key_names = (
                start and (start[DUE_SORT_KEY]["S"], *key_of(start)),
                dict,
                (DUE_SORT_KEY,),
            )
        else:
            low, high = values[":low"], values[":high"]
            assert low <= high
            rows = self._partition(values[":partition"]).items()
            found = {sort.value: item for sort, item in rows if low <= sort.value <= high}
            after, read, key_names = start and key_of(start).sort, _plain, ()
        page, size = [], 0
        for place in sorted(found, reverse=not is_forward):
            if after is None or (place > after if is_forward else place < after):
                page.append(item := read(found[place]))
                size += sum(len(name) + len(*value.values()) for name, value in item.items())
                if len(page) == request["Limit"] or size >= _PAGE_BYTES:
                    last = {name: item[name] for name in (PARTITION_KEY, SORT_KEY, *key_names)}
                    return {"Items": page, "LastEvaluatedKey": last}
        return {"Items": page}

    def _write(self, client, operation, request):
        validate_parameters(request, client.meta.service_model.operation_model(operation).input_shape)
        entries = request.get("TransactItems") or request.get("RequestItems", {}).get(self.name)
        actions = [action for entry in entries for action in entry.values()] if entries else [request]
        before = {
            key: self._item(key) for key in (key_of(each.get("Key") or each["Item"]) for each in actions)
        }
        handler = DynamoHandler()
        handler.current_account, handler.region = DEFAULT_ACCOUNT_ID, REGION
        handler.body = handler.params = request
        try:
            getattr(handler, xform_name(operation))()
        except DynamodbException as error:
            raise _client_error(client, operation, error) from None
        for key, old in before.items():
            if (new := self._item(key)) != old:
                self._changed(key, old or {}, new or {})
        return {}

    def _changed(self, key, old, new):
        if DUE_SORT_KEY in old:
            self._lanes[old[DUE_PARTITION_KEY]["S"]].pop(key, None)
        if DUE_SORT_KEY in new:
            self._lanes[new[DUE_PARTITION_KEY]["S"]][key] = new[DUE_SORT_KEY]["S"]
        name = "MODIFY" if old and new else "INSERT" if new else "REMOVE"
        self._on_change(
            {"eventName": name, "eventSource": "aws:dynamodb", "dynamodb": {"Keys": key_item(key)}}
        )


def _plain(item):
    return item and {name: {value.type: value.value} for name, value in item.attrs.items()}


def _client_error(client, operation, error):
    details = json.loads(error.description)
    code = details.pop("__type").rpartition("#")[2]
    reply = {"Error": {"Code": code, "Message": error.message}, "ResponseMetadata": {"HTTPStatusCode": 400}}
    return client.exceptions.from_code(code)(reply | details, operation)
