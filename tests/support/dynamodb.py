"""DynamoDB for tests: moto made atomic and quick, and the faults that no emulator raises."""

import copy
import functools
import random
import threading
import uuid
from collections import Counter, deque
from contextlib import contextmanager
from unittest import mock

from botocore.exceptions import ReadTimeoutError
from moto import mock_aws
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models.table import Table
from moto.dynamodb.responses import DynamoHandler

from reverie.store import dynamodb
from reverie.store.dynamodb import DynamoStore, dynamodb_client

REGION = "us-east-1"
MOTO_LOCK = threading.RLock()


def table_definition(name):
    def schema(partition, sort):
        return [{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]

    table_keys = dynamodb.PARTITION_KEY, dynamodb.SORT_KEY
    due_keys = dynamodb.DUE_PARTITION_KEY, dynamodb.DUE_SORT_KEY
    return {
        "TableName": name,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [
            {"AttributeName": key, "AttributeType": "S"} for key in table_keys + due_keys
        ],
        "KeySchema": schema(*table_keys),
        "GlobalSecondaryIndexes": [
            {
                "IndexName": dynamodb.DUE_INDEX,
                "KeySchema": schema(*due_keys),
                "Projection": {"ProjectionType": "KEYS_ONLY"},
            }
        ],
    }


def create_table(client, name=None, **extras):
    """Returns the table's name. `extras` go to CreateTable, such as a `StreamSpecification`."""
    name = name or f"reverie-{uuid.uuid4().hex[:12]}"
    client.create_table(**table_definition(name), **extras)
    return name


def new_store(client, **options):
    return DynamoStore(client, create_table(client), **options)


@contextmanager
def moto_dynamodb():
    """Starts moto for every service, and gives a DynamoDB client."""
    make_moto_faithful()
    with mock_aws():
        yield dynamodb_client(region_name=REGION)


@functools.cache
def make_moto_faithful():
    """Makes moto's DynamoDB atomic across threads, true to client tokens, and quick on a large table."""
    applied = {}
    call_action, query = DynamoHandler.call_action, Table.query
    answer_transaction, transact = DynamoHandler.transact_write_items, DynamoDBBackend.transact_write_items

    def locked(handler):
        with MOTO_LOCK:
            return call_action(handler)

    def once_per_token(handler):
        token, request = handler.body["ClientRequestToken"], hash(repr(handler.body["TransactItems"]))
        if token not in applied:
            applied[token] = request, answer_transaction(handler)
        assert applied[token][0] == request, "DynamoDB refuses a token that is reused for another request"
        return applied[token][1]

    def saving_only_touched_items(backend, actions):
        saved = []
        for [action] in map(dict.values, actions):
            table = backend.get_table(action["TableName"])
            partition, sort = backend.get_keys_value(table, action.get("Key") or action["Item"])
            saved.append((table, partition, sort, copy.deepcopy(table.items[partition].get(sort))))
        try:
            with mock.patch.object(Table, "__deepcopy__", lambda table, _: table, create=True):
                transact(backend, actions)
        except Exception:
            for table, partition, sort, item in saved:
                table.items[partition].pop(sort, None)
                if item is not None:
                    table.items[partition][sort] = item
            raise

    def within_partition(table, hash_key, *args, **options):
        everything = table.items
        index_name = args[6]
        if not index_name and table.has_range_key:
            table.items = {hash_key: everything[hash_key]}
        try:
            return query(table, hash_key, *args, **options)
        finally:
            table.items = everything

    DynamoHandler.call_action = locked
    DynamoHandler.transact_write_items = once_per_token
    DynamoDBBackend.transact_write_items = saving_only_touched_items
    Table.query = within_partition


@contextmanager
def intercepting(client, interceptor):
    """Sends each of a boto3 client's calls through `interceptor(send, operation, request)`."""
    send = client._make_api_call
    with mock.patch.object(client, "_make_api_call", lambda *call: interceptor(send, *call)):
        yield


_WRITES = {"TransactWriteItems", "BatchWriteItem", "UpdateItem"}
_EVERY_CALL = _WRITES | {"BatchGetItem", "Query"}
FAULTS = {
    "conflict": {"TransactWriteItems", "UpdateItem"},
    "throttle": _EVERY_CALL,
    "server_error": _EVERY_CALL,
    "unprocessed": {"BatchGetItem", "BatchWriteItem"},
    "lost_reply": _EVERY_CALL,
}
"""Each fault, and the calls that can meet it."""


class Faults:
    """While entered, fails a client's calls: those asked for with `next`, then a `rate` of all others."""

    def __init__(self, client, *, rate=0.0, kinds=tuple(FAULTS), seed=0):
        self.rate = rate
        self.raised = Counter()
        self._client = client
        self._kinds = kinds
        self._random = random.Random(seed)
        self._planned = deque()
        self._unanswered = set()
        self._lock = threading.Lock()
        self._interception = intercepting(client, self._call)

    def __enter__(self):
        self._interception.__enter__()
        return self

    def __exit__(self, *error):
        self._interception.__exit__(*error)

    def next(self, kind, times=1):
        self._planned += [kind] * times

    def _call(self, send, operation, request):
        with self._lock:
            possible = [kind for kind in self._kinds if operation in FAULTS[kind]]
            if self._planned and operation in FAULTS[self._planned[0]]:
                kind = self._planned.popleft()
            elif possible and self._random.random() < self.rate:
                kind = self._random.choice(possible)
            else:
                kind = None
            self.raised.update([kind] if kind else [])
        return getattr(self, f"_{kind}")(send, operation, request) if kind else send(operation, request)

    def _error(self, operation, code, status=400, **extras):
        reply = {"Error": {"Code": code, "Message": ""}, "ResponseMetadata": {"HTTPStatusCode": status}}
        return self._client.exceptions.from_code(code)(reply | extras, operation)

    def _refuse(self, operation, request, reason, code):
        if operation != "TransactWriteItems":
            raise self._error(operation, code)
        if request["ClientRequestToken"] in self._unanswered:
            # DynamoDB never cancels a repeat of a transaction that it has applied.
            raise self._error(operation, "TransactionInProgressException")
        reasons = [{"Code": "None"} for _ in request["TransactItems"][1:]] + [{"Code": reason}]
        raise self._error(operation, "TransactionCanceledException", CancellationReasons=reasons)

    def _conflict(self, _send, operation, request):
        self._refuse(operation, request, "TransactionConflict", "TransactionConflictException")

    def _throttle(self, _send, operation, request):
        self._refuse(operation, request, "ThrottlingError", "ThrottlingException")

    def _server_error(self, _send, operation, _request):
        raise self._error(operation, "InternalServerError", 500)

    def _lost_reply(self, send, operation, request):
        send(operation, request)
        self._unanswered.add(request.get("ClientRequestToken"))
        raise ReadTimeoutError(endpoint_url="the test's table")

    def _unprocessed(self, send, operation, request):
        [(table, asked)] = request["RequestItems"].items()
        reading = operation == "BatchGetItem"
        entries = asked["Keys"] if reading else asked
        half = len(entries) // 2

        def part(some):
            return {table: asked | {"Keys": some} if reading else some}

        reply = send(operation, {"RequestItems": part(entries[:half])}) if half else {"Responses": {}}
        return reply | {"UnprocessedKeys" if reading else "UnprocessedItems": part(entries[half:])}
