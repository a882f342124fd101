"""The routes that exist for the console: scopes, explanations, the graph's map and keys."""

import pytest

from reverie.memory import directory, forget
from tests.support.host import Api

COLLEAGUES = ["Sarah works at Zap Corp.", "Zap Corp is based in Berlin."]


def scope_keys(api, **query):
    keys, cursor = [], ""
    while cursor is not None:
        page = api.get("scopes", cursor=cursor, **query)
        keys += [row["scopeKey"] for row in page["data"]]
        cursor = page["nextCursor"]
    return sorted(keys)


def explained(api, query, **fields):
    return api.post("recall/explain", userId="ada", query=query, **fields)


def test_scopes_are_listed_with_their_counts(api):
    api.write_many(COLLEAGUES)
    api.write("Releases go out on Tuesdays", scope="workspace", workspaceId="Platform")
    api.post("/v1/smiths", external_id="ada")
    api.host.new_project().write("Another project's", userId="eve")

    rows = {row["scopeKey"]: row for row in api.get("scopes")["data"]}
    assert {key: (row["scope"], row["memories"]) for key, row in rows.items()} == {
        "ada": ("user", 2),
        "Platform": ("workspace", 1),
    }
    assert rows["ada"]["entities"] == 3
    assert api.get("scopes/summary", userId="ada") == rows["ada"]
    assert api.get("scopes/summary", userId="eve")["memories"] == 0
    assert scope_keys(api, scope="workspace") == scope_keys(api, contains="PLAT") == ["Platform"]


@pytest.mark.parametrize("most_read", [2000, 4])
def test_paging_gives_every_scope_once(local_host, monkeypatch, most_read):
    monkeypatch.setattr(directory, "MOST_READ", most_read)
    api = local_host.new_project()
    users = [f"user-{number:02}" for number in range(12)]
    for user in users:
        api.write("Likes tea", userId=user)
    assert scope_keys(api, limit=5) == scope_keys(api, limit=2) == users
    assert scope_keys(api, contains="-1", limit=1) == ["user-10", "user-11"]


def test_a_forgotten_user_leaves_the_list_before_the_rows_are_deleted(local_host, monkeypatch):
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", 1)
    monkeypatch.setattr(forget, "launch", lambda tenant, job: None)
    api = local_host.new_project()
    api.write_many(["Likes tea", "Plays chess", "Owns a kayak"])
    assert api.forget(userId="ada")["truncated"]
    assert scope_keys(api) == []
    assert api.get("scopes/summary", userId="ada")["memories"] == 0

    api.write("Is back")
    assert [row["erasing"] for row in api.get("scopes")["data"]] == [True]


def test_an_explanation_is_the_same_recall_with_reasons(api):
    api.write_many([*COLLEAGUES, "Is allergic to peanuts"])
    reply = explained(api, "Where is Sarah working?", topK=1)
    api.host.settle()
    assert {memory["accessCount"] for memory in api.get("list", userId="ada")["memories"]} == {0}
    assert api.get("usage")["searches"]["used"] == 1

    matched, linked = (hit.pop("why") for hit in reply["results"])
    plain = api.post("recall", userId="ada", query="Where is Sarah working?", topK=1)
    assert (reply["results"], reply["context"]) == (plain["results"], plain["context"])
    assert matched["words"] == ["Sarah", "works"]
    assert 0.5 < matched["similarity"] < 1
    assert min(matched["signals"]["meaning"], matched["signals"]["words"]) > 0
    assert linked == {"similarity": None, "words": [], "signals": {}, "path": ["works_at", "located_in"]}


def test_an_unrelated_question_is_explained_by_its_threshold(local_host):
    api = local_host.new_project()
    api.write("Is allergic to peanuts")
    nothing = explained(api, "How tall is Everest?")
    assert (nothing["results"], nothing["context"], nothing["tokens"]) == ([], "", 0)
    (near_miss,) = explained(api, "How tall is Everest?", threshold=0)["results"]
    assert near_miss["score"] < nothing["threshold"]


def test_the_map_holds_what_is_current(api):
    written = api.write_many([*COLLEAGUES, "Tom lives in Leeds."])
    api.write("Tom moved to Porto.")

    def relations(**query):
        reply = api.get("graph/map", userId="ada", **query)
        names = {node["id"]: node["name"] for node in reply["nodes"]}
        assert "Leeds" not in names.values()
        return {(names[edge["sourceId"]], names[edge["targetId"]]) for edge in reply["edges"]}

    assert relations() == {("Sarah", "Zap Corp"), ("Zap Corp", "Berlin"), ("Tom", "Porto")}
    assert relations(around="sarah") == {("Sarah", "Zap Corp"), ("Zap Corp", "Berlin")}
    assert relations(around="nobody") == relations(namespace="other") == set()
    cut = api.get("graph/map", userId="ada", limit=2)
    assert (len(cut["nodes"]), cut["truncated"]) == (2, True)

    api.delete(written[0]["id"])
    assert "Sarah" not in api.send("GET", "graph/map", params={"userId": "ada"}).text


def test_a_key_can_be_added_used_and_revoked(api):
    made = api.post("/v1/tenant/keys", name="Staging")
    second = Api(api.host, api.project_id, made.pop("api_key"))
    project = second.get("/v1/tenant/project")
    assert (project["id"], project["credential_id"]) == (api.project_id, made["id"])
    assert api.get("/v1/tenant/keys")["data"][1:] == [made]

    second.delete(f"/v1/tenant/keys/{made['id']}", expect=400)
    api.host.new_project().delete(f"/v1/tenant/keys/{made['id']}", expect=404)
    api.delete(f"/v1/tenant/keys/{made['id']}", expect=204)
    second.get("/v1/tenant/project", expect=401)
    assert [entry["action"] for entry in api.get("audit")["data"]] == ["key.revoke", "key.add"]


def test_tokens_reach_no_further_through_these_routes(local_host):
    api = local_host.new_project()
    admin, user = api.with_token(scope="admin"), api.with_token(scope="user", user_id="ada")
    (key,) = admin.get("/v1/tenant/keys")["data"]
    admin.post("/v1/tenant/keys", expect=403)
    admin.delete(f"/v1/tenant/keys/{key['id']}", expect=403)
    for path in ("scopes", "scopes/summary", "graph/map", "/v1/tenant/keys", "/v1/tenant/project"):
        user.get(path, userId="eve", expect=403)
    user.post("recall/explain", query="tea", expect=403)
