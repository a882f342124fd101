"""The failures that DynamoDB has and its emulators lack."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie.errors import Unavailable
from reverie.store import dynamodb as adapter
from reverie.store.dynamodb import DynamoStore
from reverie.store.protocol import ABSENT, Add, ConditionFailed, Due, Key, Put, scan
from tests.support.dynamodb import Faults, create_table, intercepting, new_store

ROW, COUNT = Key("p", "row"), Key("p", "count")
MANY = [Key("many", f"{at:03d}") for at in range(120)]


@pytest.fixture
def store(dynamodb):
    return new_store(dynamodb)


@pytest.mark.parametrize("fault", ["conflict", "throttle", "server_error", "lost_reply"])
def test_a_transaction_and_a_count_each_apply_once_through_a_fault(store, dynamodb, fault):
    with Faults(dynamodb) as faults:
        faults.next(fault, 2)
        store.transact([Put(ROW, expect=ABSENT), Add(COUNT, 1)])
        faults.next(fault, 2)
        store.add(Add(COUNT, 1, ceiling=2))
    assert faults.raised == {fault: 4}
    assert [row.number for row in store.get([ROW, COUNT])] == [1, 2]


@pytest.mark.parametrize("fault", ["unprocessed", "throttle", "lost_reply"])
def test_batches_are_complete_through_a_fault(store, dynamodb, fault):
    with Faults(dynamodb) as faults:
        faults.next(fault, 4)
        store.write_each([Put(key) for key in MANY])
        faults.next(fault, 4)
        assert [row.key for row in store.get(MANY)] == MANY
    assert faults.raised == {fault: 8}


def test_racers_fill_a_quota_exactly_under_every_fault(store, dynamodb):
    def race(key):
        try:
            store.transact([Put(key, expect=ABSENT), Add(COUNT, 1, ceiling=10)])
        except ConditionFailed:
            return None
        return key

    with Faults(dynamodb, rate=0.4), ThreadPoolExecutor(32) as racers:
        winners = list(filter(None, racers.map(race, MANY[:32])))
    assert [row.key for row in scan(store, "many")] == winners
    assert len(winners) == store.get([COUNT])[0].number == 10


@pytest.mark.parametrize(
    ("fault", "call"),
    [
        ("conflict", lambda store: store.transact([Put(ROW)])),
        ("conflict", lambda store: store.add(Add(ROW, 1))),
        ("unprocessed", lambda store: store.write_each([Put(ROW)])),
        ("unprocessed", lambda store: store.get([ROW])),
        ("throttle", lambda store: store.query("p", "", "z", limit=1)),
        ("server_error", lambda store: store.due("work", 1, limit=1)),
    ],
)
def test_a_fault_that_lasts_is_unavailable_and_never_an_empty_answer(dynamodb, fault, call):
    store = new_store(dynamodb, retry_seconds=0.05)
    with Faults(dynamodb, rate=1, kinds=[fault]), pytest.raises(Unavailable):
        call(store)
    assert store.get([ROW]) == [None]


def test_a_missing_table_is_named_as_the_cause(dynamodb):
    with pytest.raises(Unavailable, match="ResourceNotFoundException"):
        DynamoStore(dynamodb, "missing").get([ROW])


def test_batches_are_sent_at_the_same_time(store, dynamodb):
    both = threading.Barrier(2, timeout=30)

    def meeting(send, *call):
        both.wait()
        return send(*call)

    with intercepting(dynamodb, meeting):
        assert store.get(MANY) == [None] * len(MANY)


def test_items_carry_a_time_to_live_in_seconds_and_spread_over_lane_shards(dynamodb):
    table = create_table(dynamodb)
    DynamoStore(dynamodb, table).write_each([Put(key, expires=5_500, due=Due("work", 1)) for key in MANY])
    stored = dynamodb.scan(TableName=table)["Items"]
    assert {item[adapter.TTL_ATTRIBUTE]["N"] for item in stored} == {"6"}
    assert len({item[adapter.DUE_PARTITION_KEY]["S"] for item in stored}) > 8
