"""Both adapters keep the store's promises in the same way."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reverie import clock
from reverie.store.protocol import (
    ABSENT,
    MAX_ROW_BYTES,
    Add,
    Check,
    ConditionFailed,
    Delete,
    Due,
    Key,
    Put,
    Row,
    scan,
)
from reverie.store.sqlite import SqliteStore
from tests.support.dynamodb import Faults, new_store

A, B, C = (Key("p", sort) for sort in "abc")
PAST = 1


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request, tmp_path, dynamodb):
    if request.param == "dynamodb":
        yield new_store(dynamodb)
    else:
        with closing(SqliteStore(tmp_path / "rows.db")) as sqlite:
            yield sqlite


def numbered(count):
    return [Key("p", f"k{at:04d}") for at in range(count)]


def sorts(rows):
    return [row.key.sort for row in rows]


def test_get_answers_each_key_in_order_however_many_and_repeated(store):
    keys = numbered(230)
    store.write_each([Put(key, key.sort.encode(), 7) for key in keys])
    rows = [Row(key, key.sort.encode(), 7) for key in keys]
    assert store.get([A, *keys[::-1], keys[0]]) == [None, *rows[::-1], rows[0]]
    assert store.get([]) == []


def test_query_excludes_both_bounds_and_other_partitions(store):
    store.write_each([Put(A), Put(B), Put(C), Put(Key("p2", "b"))])
    for reverse in (False, True):
        assert sorts(store.query("p", "a", "c", limit=1, reverse=reverse).rows) == ["b"]
    assert store.query("p", "c", "a", limit=5) == ([], False)


def test_a_page_ends_near_a_megabyte_and_a_scan_goes_on(store):
    keys = numbered(7)
    store.write_each([Put(key, bytes(300_000)) for key in keys])
    page = store.query("p", "", "z", limit=100)
    assert page.more
    assert len(page.rows) in (3, 4)
    assert [row.key for row in scan(store, "p")] == keys


def test_a_long_run_of_expired_rows_neither_shows_nor_ends_a_scan(store):
    *expired, last = numbered(150)
    store.write_each([Put(A), *(Put(key, expires=PAST) for key in expired), Put(last)])
    assert store.get(expired[:1]) == [None]
    assert [row.key for row in scan(store, "p", page_size=1)] == [A, last]


def test_a_failed_transaction_writes_nothing_and_names_every_failed_row(store):
    store.transact([Put(A, b"first", 3)])
    with pytest.raises(ConditionFailed) as failure:
        store.transact([Put(A, b"second", expect=2), Put(B), Add(C, 5, ceiling=4)])
    assert failure.value.keys == [A, C]
    assert store.get([A, B, C]) == [Row(A, b"first", 3), None, None]


def test_an_expired_row_is_absent_to_conditions_and_counts(store):
    store.write_each([Put(key, b"old", 9, expires=PAST) for key in (A, B, C)])
    with pytest.raises(ConditionFailed):
        store.transact([Check(A, 9)])
    store.transact([Put(A, b"new", expect=ABSENT), Add(B, 2, ceiling=2)])
    store.add(Add(C, 1, ceiling=2))
    assert store.get([A, B, C]) == [Row(A, b"new", 1), Row(B, b"", 2), Row(C, b"", 1)]


@pytest.mark.parametrize("transactional", [True, False])
def test_exactly_as_many_racers_win_as_there_are_places(store, transactional):
    def race(key):
        try:
            store.transact([Put(key), Add(A, 1, 10)]) if transactional else store.add(Add(A, 1, 10))
        except ConditionFailed:
            return False
        return True

    with ThreadPoolExecutor(32) as racers:
        assert sum(racers.map(race, numbered(32))) == 10
    assert store.get([A])[0].number == 10


def test_due_lists_one_lanes_living_rows_earliest_first(store):
    keys = numbered(40)
    store.write_each([Put(key, due=Due("work", 1000 - at)) for at, key in enumerate(keys)])
    store.write_each([Put(A, due=Due("other", 1)), Put(B, due=Due("work", 1), expires=PAST), Put(keys[-1])])
    assert store.due("work", 5000, limit=3) == keys[38:35:-1]
    assert store.due("work", 963, limit=100) == keys[38:36:-1]


@pytest.mark.parametrize(
    "writes",
    [
        [Put(key) for key in numbered(101)],
        [Put(key, bytes(390_000)) for key in numbered(11)],
        [Put(A, bytes(MAX_ROW_BYTES))],
        [Put(A), Delete(A)],
    ],
)
def test_a_transaction_past_a_limit_is_refused(store, writes):
    with pytest.raises(ValueError, match=r"limit|same row"):
        store.transact(writes)
    assert not list(scan(store, "p"))


def test_gather_keeps_order_when_nested_deeper_than_its_threads(store):
    def tree(path):
        return [path] if len(path) == 3 else store.gather([partial(tree, (*path, at)) for at in range(20)])

    assert tree(()) == [[[[(a, b, c)] for c in range(20)] for b in range(20)] for a in range(20)]


def test_gather_raises_what_a_call_raised(store):
    with pytest.raises(ZeroDivisionError):
        store.gather([lambda: 1, lambda: 1 / 0, lambda: 3])


SORTS = ["a", "a#", "a#1", "b"]
_keys = st.builds(Key, st.just(""), st.sampled_from(SORTS))
_numbers = st.integers(0, 3)
_instants = st.integers(1, 12)
_expiries = st.none() | _instants
_dues = st.none() | st.builds(Due, st.just("work"), _instants)
_plain = st.builds(Put, _keys, st.binary(max_size=2), _numbers, expires=_expiries, due=_dues) | st.builds(
    Delete, _keys
)
_adds = st.builds(Add, _keys, st.integers(-2, 3), st.none() | _numbers, _expiries)
_conditional = (
    st.builds(Put, _keys, number=_numbers, expect=_numbers)
    | st.builds(Delete, _keys, _numbers)
    | st.builds(Check, _keys, _numbers)
)
_distinct = partial(st.lists, max_size=3, unique_by=lambda write: write.key)
_bounds = st.sampled_from(["", *SORTS, "z"])
_steps = st.one_of(
    st.tuples(st.just("transact"), _distinct(_plain | _adds | _conditional)),
    st.tuples(st.just("write_each"), _distinct(_plain)),
    st.tuples(st.just("add"), st.lists(_adds, min_size=1, max_size=1)),
)


def test_any_history_gives_the_same_answers_on_sqlite_and_on_a_faulty_dynamodb(tmp_path, dynamodb):
    def outcome(store, partition, method, writes):
        writes = [replace(write, key=Key(partition, write.key.sort)) for write in writes]
        try:
            getattr(store, method)(writes[0] if method == "add" else writes)
        except ConditionFailed as failure:
            return failure.keys
        return store.get([Key(partition, sort) for sort in SORTS])

    @settings(max_examples=40, deadline=None)
    @given(st.lists(_steps, min_size=4, max_size=12), _bounds, _bounds, st.integers(1, 3), st.booleans())
    def agree(steps, low, high, limit, reverse):
        partition = uuid.uuid4().hex
        for now, step in enumerate(steps):
            with mock.patch.object(clock, "now", return_value=now):
                assert outcome(remote, partition, *step) == outcome(local, partition, *step)
        with mock.patch.object(clock, "now", return_value=6):
            pages = [s.query(partition, low, high, limit=limit, reverse=reverse) for s in (remote, local)]
        assert pages[0].rows == pages[1].rows

    remote = new_store(dynamodb)
    with closing(SqliteStore(tmp_path / "rows.db")) as local, Faults(dynamodb, rate=0.15):
        agree()
        with mock.patch.object(clock, "now", return_value=6):
            assert sorted(remote.due("work", 8, limit=999)) == sorted(local.due("work", 8, limit=999))
