"""A write is found at once and a deleted memory never is, whatever the indexer is doing."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reverie import clock
from reverie.errors import Unavailable
from reverie.index.opensearch import indexer as indexing
from reverie.index.opensearch import search as searching
from reverie.index.opensearch.indexer import Indexer, overdue_markers
from reverie.scope import commit
from tests.opensearch.scopes import BEES, BOAT, CELLO, everything, indexed, keep, markers, scope_of
from tests.support.scripted_model import ScriptedModel

EMBEDDER = "text-embedding-3-small"


class Interrupted(Exception):
    pass


def held_back_bulks(host, api):
    """Runs an indexer as far as its write, and returns what it would have sent."""
    with mock.patch.object(host.client, "bulk", side_effect=Interrupted) as bulk:
        try:
            host.indexer.sync_scope(host.engine.store, scope_of(api).partition)
        except Interrupted:
            return [call.kwargs for call in bulk.call_args_list]
    return []


def test_the_next_search_sees_each_change_while_the_indexer_is_stopped(host, api):
    bees = api.write(BEES)
    host.sync()
    assert (indexed(api), markers(api)) == (1, [])
    boat = api.write(BOAT)
    assert api.found("wooden boat")[0] == BOAT
    api.delete(bees["id"])
    assert everything(api) == {BOAT}
    api.delete(boat["id"])
    assert everything(api) == set()
    host.sync()
    assert indexed(api) == 0


def test_a_superseded_fact_shows_only_in_the_past_before_and_after_indexing(host, api):
    api.write("Lives in Leeds", key="home", occurredAt="2020-01-01T00:00:00Z")
    host.sync()
    api.write("Lives in Oslo", key="home", occurredAt="2022-01-01T00:00:00Z")
    for _ in range(2):
        assert everything(api) == {"Lives in Oslo"}
        assert everything(api, asOf="2021-01-01T00:00:00Z") == {"Lives in Leeds"}
        assert everything(api, asOf="2019-01-01T00:00:00Z") == set()
        host.sync()


def test_a_slow_indexer_cannot_bring_back_a_deleted_memory(host, api):
    bees, _ = api.write(BEES), api.write(BOAT)
    (late,) = held_back_bulks(host, api)
    api.delete(bees["id"])
    host.sync()
    host.client.bulk(**late)
    assert indexed(api) == 1
    assert everything(api) == {BOAT}


_actions = st.sampled_from(["write", "write", "delete", "sync", "stall", "replay"])


@settings(max_examples=12)
@given(st.lists(st.tuples(_actions, st.integers(0, 9)), min_size=6, max_size=14))
def test_search_follows_any_history_of_writes_and_indexing(running_host, steps):
    host, api = running_host, running_host.new_project()
    living, stalled = {}, []
    for step, (action, choice) in enumerate(steps):
        if action == "write":
            content = f"Parcel {step} is on shelf {choice}"
            living[choice] = content, api.write(content, key=f"shelf{choice}")["id"]
        elif action == "delete" and living:
            api.delete(living.pop(sorted(living)[choice % len(living)])[1])
        elif action == "sync":
            host.sync()
        elif action == "stall":
            stalled += held_back_bulks(host, api)
        elif action == "replay" and stalled:
            host.client.bulk(**stalled[choice % len(stalled)])
        assert everything(api) == {content for content, _ in living.values()}
    host.sync()
    assert indexed(api) == scope_of(api).head.rows


def test_markers_outlast_the_wait_for_a_refresh(host, api):
    api.write(BEES)
    assert Indexer(host.client, host.prefix).sync_scope(host.engine.store, scope_of(api).partition)
    assert (indexed(api), markers(api)) == (1, [])


def test_a_commit_that_was_decided_but_not_applied_is_finished_first(host, api):
    partition, transact = scope_of(api).partition, host.engine.store.transact
    contents = [f"Parcel {number} weighs {number} kilos" for number in range(50)]

    def only_the_markers_stage(writes):
        if any(write.key.sort.startswith("C#") for write in writes):
            marker = [write for write in writes if write.key.sort.startswith("X#")]
            if not marker:
                return None
            transact(marker)
            raise Unavailable("killed")
        return transact(writes)

    with (
        mock.patch.object(commit, "fits_transaction", return_value=False),
        mock.patch.object(host.engine.store, "transact", only_the_markers_stage),
    ):
        keep(api, contents)
    assert host.indexer.sync_scope(host.engine.store, partition)
    assert indexed(api) == 50


def test_a_memory_deleted_during_a_search_gives_its_place_to_the_next(host, api):
    best, _ = api.write(BEES), api.write("Sells honey from the hives")
    host.sync()
    msearch = host.client.msearch

    def then_delete(**request):
        reply = msearch(**request)
        api.delete(best["id"])
        return reply

    with mock.patch.object(host.client, "msearch", then_delete):
        assert api.found("keeps bees", topK=1, threshold=0) == ["Sells honey from the hives"]


def test_a_delete_indexed_during_a_search_is_not_taken_for_a_lost_index(host, api):
    bees, _ = api.write(BEES), api.write(BOAT)
    host.sync()
    msearch = host.client.msearch

    def delete_first(**request):
        api.delete(bees["id"])
        host.sync()
        return msearch(**request)

    with mock.patch.object(host.client, "msearch", delete_first):
        assert everything(api) == {BOAT}
    assert not markers(api)


def test_a_commit_between_the_reads_of_markers_and_head_is_not_taken_for_a_lost_index(host, api):
    api.write(BEES)
    host.sync()
    api.write(BOAT)
    scope, read_backlog = scope_of(api), searching.read_backlog
    early = scope.store.query(scope.partition, "~", "~~", limit=1)

    def missing_the_last(store, partition, most, read_ahead):
        return read_backlog(store, partition, most, read_ahead and early)

    with mock.patch.object(searching, "read_backlog", missing_the_last):
        assert everything(api) == {BEES, BOAT}
    assert len(markers(api)) == 1


def test_a_refused_document_keeps_its_marker_and_holds_up_no_other_scope(host, api, travel):
    stuck, other = api, host.new_project()
    keep(stuck, ["Keeps bees"])
    keep(stuck, ["Keeps hens"])
    travel(clock.SECOND)
    other.write(BOAT)
    document, partition = indexing.document, scope_of(stuck).partition

    def malformed(its_partition, *arguments):
        return document(its_partition, *arguments) | ({"unmapped": 1} if its_partition == partition else {})

    with mock.patch.multiple(indexing, document=malformed, _MARKERS_PER_REDRIVE=2):
        assert host.indexer.redrive(host.engine.store) == {partition}
    assert (indexed(stuck), indexed(other)) == (0, 1)
    assert everything(stuck) == {"Keeps bees", "Keeps hens"}
    assert overdue_markers(host.engine.store, clock.SECOND) == 2
    assert overdue_markers(host.engine.store, clock.HOUR) == 0


def test_a_backlog_is_indexed_in_bounded_rounds(host, api):
    for content in (BEES, BOAT, CELLO):
        api.write(content)
    partition = scope_of(api).partition
    with mock.patch.object(indexing, "_ROWS_PER_ROUND", 2):
        assert host.indexer.sync(host.engine.store, [partition], seconds=0) == {partition}
        assert (indexed(api), everything(api)) == (2, {BEES, BOAT, CELLO})
        assert host.indexer.sync_scope(host.engine.store, partition)
    assert indexed(api) == 3


@pytest.mark.parametrize("indexer_runs", [True, False])
def test_recall_stays_right_through_a_change_of_embedder(host, api, indexer_runs):
    api.write_many([BEES, BOAT])
    host.sync()
    with ScriptedModel() as provider:
        host.configure(**provider.env, REVERIE_EMBEDDING_MODELS=EMBEDDER)
        api.change_settings(embeddingModel=EMBEDDER)
        (job,) = api.get("jobs")["data"]
        while not host.run_step(api, job["jobId"]):
            assert api.found("wooden boat")[0] == BOAT
            if indexer_runs:
                host.sync()
        host.sync()
        assert api.post("search", userId="ada", query="bees")["model"] == EMBEDDER
        assert (indexed(api), everything(api)) == (2, {BEES, BOAT})
