from unittest import mock

from reverie.extraction.facts import Fact, Name, Relation
from reverie.graph.browse import neighbourhood
from reverie.memory.recall import search
from reverie.memory.requests import Search
from reverie.memory.writer import Draft, Writer
from reverie.tenancy.address import resolve
from reverie.tenancy.idempotency import Once
from tests.support.integrity import assert_consistent

JOB, OFFICE = "Sarah works at Zap Corp.", "Zap Corp's office is in Berlin."


def walk(api, entity, **fields):
    return api.get("graph", userId="ada", entity=entity, **fields)


def names(api, **fields):
    return [entity["name"] for entity in api.get("entities", userId="ada", **fields)["entities"]]


def test_a_walk_ignores_direction_and_edges_keep_theirs(api):
    api.write_many([JOB, OFFICE])
    found = walk(api, "berlin!")
    assert [(node["name"], node["hops"], node["path"]) for node in found["nodes"]] == [
        ("Berlin", 0, []),
        ("Zap Corp", 1, ["located_in"]),
        ("Sarah", 2, ["located_in", "works_at"]),
    ]
    assert {(edge["source"], edge["relation"], edge["target"]) for edge in found["edges"]} == {
        ("Sarah", "works_at", "Zap Corp"),
        ("Zap Corp", "located_in", "Berlin"),
    }
    near = walk(api, "Berlin", hops=1)
    assert (len(near["nodes"]), len(near["edges"])) == (2, 1)


def test_an_unknown_entity_is_an_empty_answer(api):
    found = walk(api, "Nobody")
    assert (found["seed"], found["nodes"], found["edges"]) == (None, [], [])
    assert found["message"]


def test_entities_come_most_mentioned_first_and_by_type(api):
    api.write_many([JOB, OFFICE])
    assert names(api)[0] == "Zap Corp"
    assert (names(api, type="person"), names(api, limit=1)) == (["Sarah"], ["Zap Corp"])


def test_the_graph_route_stores_no_memories_and_is_erased_with_the_scope(api):
    first = api.post("graph", userId="ada", text=JOB)
    second = api.post("graph", userId="ada", user=OFFICE)
    counts = [
        [reply[name] for name in ("entities", "created", "merged", "relations")] for reply in (first, second)
    ]
    assert counts == [[2, 2, 0, 1], [2, 1, 1, 1]]
    assert len(walk(api, "Sarah")["nodes"]) == 3
    assert api.listed(kind="all") == api.found("Sarah", threshold=0) == []
    assert api.get("usage")["stored"]["used"] == 0
    api.forget()
    assert names(api) == []
    assert_consistent(api)


def test_a_superseded_facts_edges_are_no_longer_walked(api):
    api.write(JOB)
    api.write("Sarah now works at Northwind.")
    assert [node["name"] for node in walk(api, "Sarah")["nodes"]] == ["Sarah", "Northwind"]


def test_the_graph_routes_match_a_namespace_exactly(api):
    api.write(JOB, namespace="work")
    api.write(OFFICE)
    assert set(names(api, namespace="work")) == {"Sarah", "Zap Corp"}
    assert len(walk(api, "Sarah", namespace="work")["nodes"]) == 2
    assert walk(api, "Berlin", namespace="work")["seed"] is None


def test_a_name_in_another_script_is_an_entity(api):
    api.write("Дмитрий works at Zap Corp.")
    assert [node["name"] for node in walk(api, "дмитрий")["nodes"]] == ["Дмитрий", "Zap Corp"]


def test_a_project_can_switch_the_graph_off(api):
    api.change_settings(graphEnabled=False)
    api.write_many([JOB, OFFICE])
    assert names(api) == []
    assert {hit["source"] for hit in api.search("where does Sarah work from?")} == {"vector"}


def test_forgetting_the_only_tie_removes_the_edge_and_the_orphan(api):
    job, _ = api.write_many([JOB, OFFICE])
    api.delete(job["id"])
    assert set(names(api)) == {"Zap Corp", "Berlin"}
    assert [edge["relation"] for edge in walk(api, "Zap Corp")["edges"]] == ["located_in"]
    assert_consistent(api)


def test_a_walk_reads_no_more_from_an_entity_with_5000_edges_than_with_500(local_host):
    tenant = local_host.new_project().tenant
    address = resolve(tenant, user_id="ada")

    def add_edges(numbers):
        for start in numbers[::100]:
            depots = [f"Depot {number}" for number in range(start, start + 100)]
            facts = [
                Fact(
                    "",
                    names=(Name("Zap", "org"), Name(each, "place")),
                    relations=(Relation("Zap", "owns", each),),
                )
                for each in depots
            ]
            Writer(tenant, address, Once(tenant)).store(
                [Draft(content="", kind="graph", fact=f) for f in facts]
            )

    def rows_read():
        store = tenant.store
        with (
            mock.patch.object(store, "get", wraps=store.get) as get,
            mock.patch.object(store, "query", wraps=store.query) as query,
        ):
            assert len(neighbourhood(tenant, address, "Zap", 4).entities) > 100
            search(tenant, [address], Search(text="What does Zap own?"))
        graph_queries = [call for call in query.call_args_list if call.args[1].startswith("L#")]
        return sum(len(call.args[0]) for call in get.call_args_list) + sum(
            c.kwargs["limit"] for c in graph_queries
        )

    add_edges(range(500))
    with_500 = rows_read()
    add_edges(range(500, 5000))
    assert rows_read() <= with_500 < 1500
