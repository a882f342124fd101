import dataclasses
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from reverie import clock
from reverie.errors import Unavailable
from reverie.index import caches
from reverie.index.embedded import EmbeddedIndex
from reverie.index.encoding import dot_products
from reverie.index.terms import hashed_terms
from reverie.models.protocol import Embedded
from reverie.scope.records import Fence, Selection

NOTES = [f"Note {number} about the garden" for number in range(150)]


class Watched:
    """A store that counts the rows read through it, and can fail."""

    def __init__(self, store):
        self._store, self.rows_read, self.is_down = store, 0, False

    def get(self, keys):
        self.rows_read += len(keys)
        return self._store.get(keys)

    def query(self, *bounds, **options):
        if self.is_down:
            raise Unavailable("down")
        page = self._store.query(*bounds, **options)
        self.rows_read += len(page.rows)
        return page


class Halved:
    name = "halved"

    def __init__(self, embedder):
        self._embedder = embedder

    def embed(self, texts):
        vectors, spend = self._embedder.embed(texts)
        half = vectors[:, :192]
        return Embedded(half / (half**2).sum(axis=1, keepdims=True) ** 0.5, spend)


def watched(scope):
    return dataclasses.replace(scope.snapshot(), store=Watched(scope.store))


def retire(scope, memory):
    scope.change(lambda change: change.update(memory, valid_to=clock.now() + 1, retired_in=change.version))


def test_an_empty_scope_and_one_with_only_graph_rows_find_nothing(scope):
    assert scope.find("bees", threshold=0) == []
    (memory,) = scope.add("bees")
    scope.change(lambda change: change.update(memory, kind="graph", content="", encodings={}))
    assert scope.find("bees", threshold=0) == []


def test_writes_and_deletes_are_seen_at_once_without_reading_the_scope_again(scope):
    notes = scope.add(*NOTES)
    scope.find("garden")
    scope.add("I keep bees")
    scope.change(lambda change: change.remove(notes[:3]))
    snapshot = watched(scope)
    assert scope.find("bees", snapshot=snapshot) == ["I keep bees"]
    assert snapshot.store.rows_read < 10
    assert sorted(scope.find("garden", limit=200, threshold=0)) == sorted([*NOTES[3:], "I keep bees"])


def test_more_rewrites_than_the_head_lists_are_all_seen(scope):
    notes = scope.add(*NOTES)
    scope.find("garden")
    scope.change(lambda change: [change.update(note, namespace="moved") for note in notes[1:]])
    assert scope.find("garden", namespace="other") == NOTES[:1]


def test_a_failed_read_leaves_nothing_half_updated(scope):
    scope.add("I keep bees")
    scope.find("bees")
    scope.add("I sell honey")
    snapshot = watched(scope)
    snapshot.store.is_down = True
    with pytest.raises(Unavailable):
        scope.find("honey", snapshot=snapshot)
    assert scope.find("sell honey", threshold=0) == ["I sell honey", "I keep bees"]


def test_an_older_snapshot_still_finds_the_fact_that_held_for_it(scope):
    (leeds,) = scope.add("I live in Leeds")
    earlier = scope.snapshot()
    retire(scope, leeds)
    scope.add("I live in Porto")
    assert scope.find("where do I live") == ["I live in Porto"]
    assert scope.find("where do I live", snapshot=earlier) == ["I live in Leeds"]


def test_filters_apply_before_the_best_are_chosen(scope):
    scope.add(*NOTES, namespace="crowd", occurred_at=5000)
    scope.add("Weeds", occurred_at=1000, valid_to=2000, namespace="mine")
    scope.add("Roses", occurred_at=2000)
    scope.say("Tulips", namespace="mine", occurred_at=3000)

    def find(**filters):
        return sorted(scope.find("note about the garden", threshold=0, **filters))

    assert find(namespace="mine") == ["Roses", "Tulips"]
    assert [find(as_of=instant) for instant in (999, 1999, 2000)] == [[], ["Weeds"], ["Roses"]]
    assert find(kind="message") == find(thread="chat") == ["Tulips"]
    assert find(accept=lambda memory: memory.content == "Roses") == ["Roses"]


def test_a_fenced_or_expired_memory_is_not_found_and_does_not_bring_up_its_neighbour(scope):
    secret, _ = scope.say("Which clinic treats your diabetes?", "The one on Elm Street.")
    scope.add("My diabetes clinic has moved.", expires_at=clock.now() - 1)
    assert "The one on Elm Street." in scope.find("diabetes")
    fence = Fence("job", secret.seq + 1, Selection())
    scope.change(lambda change: change.set_head(fences=(fence,)))
    assert scope.find("diabetes") == []


def test_a_change_of_embedder_is_followed(scope):
    (memory,) = scope.add("I keep bees")
    scope.find("bees")
    scope.embedder = Halved(scope.embedder)
    scope.change(lambda change: change.update(memory, encodings=scope.encodings(memory)))
    assert scope.find("beekeeping") == ["I keep bees"]


def test_the_cache_keeps_to_its_budget_and_eviction_frees_it(new_scope):
    index = EmbeddedIndex(budget_bytes=50_000)
    scopes = [new_scope(index) for _ in range(6)]
    for each in scopes:
        each.add(*NOTES[:10])
        assert each.find("note 7")[0] == NOTES[7]
        assert 0 < index.cached_bytes <= 50_000
    for each in scopes:
        index.evict(each.partition)
    assert index.cached_bytes == 0
    assert scopes[0].find("note 7")[0] == NOTES[7]


def test_searches_beside_writes_and_evictions_find_every_committed_memory(scope):
    def search(content):
        found = scope.find(content)
        scope.index.evict(scope.partition if content.startswith("Note 2") else "another")
        return found[0]

    with ThreadPoolExecutor(4) as pool:
        searches = [pool.submit(search, scope.add(note)[0].content) for note in NOTES[:40]]
    assert [each.result() for each in searches] == NOTES[:40]


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["add", "delete", "retire", "edit", "search"]), st.integers(0, 99)))
)
def test_a_cache_that_caught_up_answers_as_a_fresh_one_does(new_scope, steps):
    scope = new_scope()
    scope.say(*NOTES[:3])
    for action, number in steps:
        rows = list(scope.snapshot().scan())
        row = rows[number % len(rows)] if rows else None
        if action == "search":
            scope.find("garden")
        elif action == "add" or row is None:
            scope.say(NOTES[number])
        elif action == "delete":
            scope.change(lambda change, row=row: change.remove([row]))
        elif action == "retire":
            retire(scope, row)
        else:
            edited = replace(row, content=f"Bees, hive {number}")
            fields = {"content": edited.content, "encodings": scope.encodings(edited)}
            scope.change(lambda change, row=row, fields=fields: change.update(row, **fields))
    query = scope.query("bees in garden 2", limit=100, threshold=0)
    caught_up, fresh = (index.search(scope.snapshot(), query) for index in (scope.index, EmbeddedIndex()))
    assert {hit.memory.seq: hit.score for hit in caught_up} == pytest.approx(
        {hit.memory.seq: hit.score for hit in fresh}, abs=1e-4
    )


def test_scrubbing_leaves_nothing_of_a_deleted_memory_and_keeps_the_rest_cached(scope):
    (secret,) = scope.add("Zanzibar")
    scope.add(*NOTES)
    scope.find("garden")
    corpus = scope.index._entries[scope.partition].corpus
    vector, terms = scope.query("Zanzibar").vector, hashed_terms("Zanzibar")
    assert corpus.postings.table(terms, len(corpus)).any()
    scope.change(lambda change: change.remove([secret]))
    caches.scrub(scope.snapshot())
    assert not corpus.postings.table(terms, len(corpus)).any()
    assert corpus.passage_similarities(vector)[0] == 0
    snapshot = watched(scope)
    assert scope.find("note 7", snapshot=snapshot)[0] == NOTES[7]
    assert snapshot.store.rows_read < 10


@pytest.mark.parametrize("kept", [0, 50])
def test_scrubbing_after_a_large_deletion_drops_the_scope(scope, kept):
    notes = scope.add(*NOTES)
    scope.find("garden")
    scope.change(lambda change: change.remove(notes[kept:]))
    caches.scrub(scope.snapshot())
    assert scope.index.cached_bytes == 0
    assert len(scope.find("garden", limit=200, threshold=0)) == kept


def test_forgetting_a_user_empties_the_hosts_cache_with_no_further_search(host, api):
    index = EmbeddedIndex()
    with mock.patch.object(host.engine, "index", index):
        api.write("I keep bees")
        assert api.post("search", userId="ada", query="bees")["count"] == 1
    assert index.cached_bytes > 0
    api.forget()
    assert index.cached_bytes == 0


def test_a_scan_shared_among_cores_gives_every_product_in_order():
    draw = np.random.default_rng(0)
    rows, vector = draw.integers(-127, 128, (25_001, 384), np.int8), draw.random(384, np.float32)
    np.testing.assert_allclose(dot_products(rows, vector), rows @ vector, atol=0.01)
