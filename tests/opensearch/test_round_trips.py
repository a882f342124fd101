"""What a warm recall waits on and consumes, on DynamoDB and OpenSearch."""

from unittest import mock

import pytest

from reverie.index.opensearch import search as searching
from tests.opensearch.scopes import BEES, keep
from tests.support.dynamodb import moto_dynamodb, new_store
from tests.support.opensearch_host import indexed_host
from tests.support.opensearch_meter import metered
from tests.support.opensearch_server import require_opensearch


@pytest.fixture(scope="module")
def dynamodb():
    with moto_dynamodb() as client:
        yield client


@pytest.fixture(scope="module")
def running_host(tmp_path_factory, dynamodb):
    with indexed_host(tmp_path_factory.mktemp("metered"), require_opensearch(), new_store(dynamodb)) as host:
        yield host


@pytest.fixture
def cost_of_recall(host, dynamodb):
    def measure(api, query="Who keeps bees?", **fields):
        with metered(host, dynamodb) as meter:
            assert api.post("recall", userId="ada", query=query, **fields)["context"]
            return meter.take()

    return measure


def hives(numbers):
    return [f"Keeps bees in hive {number}" for number in numbers]


def test_a_recall_costs_no_more_as_the_user_and_the_project_grow(host, api, cost_of_recall):
    keep(api, hives(range(20)))
    host.sync()
    small = cost_of_recall(api)
    keep(api, hives(range(20, 90)))
    for user in range(10):
        keep(api, hives(range(20)), userId=f"user{user}")
    host.sync()
    assert cost_of_recall(api) == small
    assert (small["round_trips"], small["opensearch_requests"]) == (5, 1)
    assert small["read_units"] <= 4 + 5
    assert small["write_units"] == 1

    # Past the number of nominees, five runners-up and four neighbours of each leader are read as well.
    with mock.patch.object(searching, "NOMINEES", 10):
        large = cost_of_recall(api)
    assert large["round_trips"] == 5
    assert large["read_units"] <= small["read_units"] + 5 + 5 * 4


def test_quotas_unindexed_rows_and_further_scopes_add_no_round_trip(host, cost_of_recall):
    api = host.new_project(tier="pro")
    keep(api, hives(range(10)))
    api.write(BEES, scope="workspace", workspaceId="apiary")
    host.sync()
    api.write("Sells honey from the bees")
    cost = cost_of_recall(api, topK=20, include=[{"scope": "workspace", "workspaceId": "apiary"}])
    assert (cost["round_trips"], cost["opensearch_requests"]) == (5, 2)
    assert api.get("usage")["searches"]["used"] == 1


def test_the_graph_walk_adds_two_round_trips_a_hop_at_most(host, api, cost_of_recall):
    api.write_many(["Maria Lopez works at Initech", "Initech is based in Austin", "Austin is in Texas"])
    host.sync()
    assert cost_of_recall(api, "Where does Maria Lopez work?", graph=False)["round_trips"] == 5
    assert 5 < cost_of_recall(api, "Where does Maria Lopez work?")["round_trips"] <= 5 + 2 * 2
