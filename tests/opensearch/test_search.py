"""Filters apply before nominees are chosen, and the scope's own words decide the ranking."""

from unittest import mock

import numpy as np
import pytest

from reverie import clock
from reverie.index.embedded import EmbeddedIndex
from reverie.index.opensearch import search as searching
from reverie.index.protocol import Query
from reverie.local.engine import builtin_embedder
from reverie.memory import forget
from tests.opensearch.scopes import BEES, BOAT, CELLO, everything, keep, markers, scope_of

CROWD = [f"Keeps bees in hive {number}" for number in range(40)]


@pytest.fixture(autouse=True)
def few_nominees():
    with mock.patch.object(searching, "NOMINEES", 8):
        yield


def hits(index, api, text, limit=2, **filters):
    query = Query(text, builtin_embedder().embed([text]).vectors[0], limit, **filters)
    return index.search(scope_of(api), query)


def best(api, text, **filters):
    return [hit.memory.content for hit in hits(api.host.engine.index, api, text, threshold=0, **filters)]


def test_other_users_and_projects_take_no_places_and_change_no_scores(host, api):
    api.write_many([BEES, BOAT, CELLO])
    keep(api, CROWD, userId="bob")
    keep(host.new_project(), CROWD)
    host.sync()
    api.write("Buys bees from a wooden shed")
    remote, exact = (hits(index, api, "wooden bees", 4) for index in (host.engine.index, EmbeddedIndex()))
    assert [hit.memory for hit in remote] == [hit.memory for hit in exact] != []
    assert [hit.score for hit in remote] == pytest.approx([hit.score for hit in exact])


def test_a_namespace_a_kind_and_a_thread_each_narrow_the_nominees(host, api):
    keep(api, CROWD, namespace="work", threadId="hives")
    api.write(BOAT, namespace="home")
    keep(api, [CELLO], threadId="music")
    host.sync()
    with mock.patch.object(searching, "MOST_NOMINEES", 8):
        assert set(best(api, "keeps bees", namespace="home")) == {BOAT, CELLO}
        assert best(api, "keeps bees", kind="fact") == [BOAT]
        assert best(api, "keeps bees", thread="music") == [CELLO]


def test_forgotten_and_expired_memories_take_no_places_before_they_are_swept(host, api, travel):
    keep(api, CROWD, namespace="work")
    soon = clock.to_iso(clock.now() + clock.HOUR)
    api.write_many([f"Keeps bees till day {day}" for day in range(10)], expiresAt=soon)
    api.write(BOAT)
    with mock.patch.object(forget, "ROWS_DELETED_PER_STEP", 1):
        assert api.forget(namespace="work")["truncated"]
    host.sync()
    travel(2 * clock.HOUR)
    with mock.patch.object(searching, "MOST_NOMINEES", 8):
        assert best(api, "keeps bees") == [BOAT]


def test_a_test_that_rejects_every_nominee_looks_deeper_and_then_in_the_table(host, api):
    keep(api, [*CROWD, BOAT])
    host.sync()
    sails = {"accept": lambda memory: "Sails" in memory.content}
    assert best(api, "keeps bees", **sails) == [BOAT]
    host.use_index()
    with mock.patch.object(searching, "MOST_NOMINEES", 8):
        assert best(api, "keeps bees", **sails) == [BOAT]


def test_a_code_is_nominated_by_its_letters_and_a_long_message_by_its_last_passage(host, api):
    filler = "The committee reviewed the quarterly budget and the travel policy. " * 40
    keep(api, [f"Error ERR-{number} stopped the build" for number in range(4000, 4040)])
    keep(api, [filler + "\n\nMy daughter adopted a kitten from the shelter."], threadId="other")
    host.sync()
    assert best(api, "ERR-4021")[0] == "Error ERR-4021 stopped the build"
    assert "kitten" in best(api, "pet cat")[0]


def test_an_answer_is_found_through_the_question_before_it(host, api):
    keep(api, [f"Your favourite dessert in week {week} was cake" for week in range(20)], threadId="diary")
    keep(api, ["What is your favourite dessert?", "Zabaglione, no contest."], threadId="chat")
    host.sync()
    unlike_the_question = {"accept": lambda memory: "week" not in memory.content}
    with mock.patch.object(host.client, "msearch", wraps=host.client.msearch) as asked:
        assert "Zabaglione, no contest." in best(
            api, "What is your favourite dessert?", **unlike_the_question
        )
    assert asked.call_count == 1


def test_graph_memories_are_not_taken_for_lost_documents(host, api):
    api.write(BEES)
    assert api.post("graph", userId="ada", user="Maria Lopez works at Initech.")["entities"]
    host.sync()
    assert (everything(api), markers(api)) == ({BEES}, [])


def test_a_query_with_no_terms_or_no_direction_is_answered(host, api):
    api.write(BEES)
    host.sync()
    assert best(api, "?!") == [BEES]
    query = Query("bees", np.zeros(384, np.float32), 5, threshold=0)
    assert [hit.memory.content for hit in host.engine.index.search(scope_of(api), query)] == [BEES]
