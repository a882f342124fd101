from concurrent.futures import ThreadPoolExecutor

from tests.support.scripted_model import MODEL
from tests.support.talking import Smith, user


def test_a_smiths_value_wins_then_its_agents_then_the_default(api, provider):
    agent = api.post("/v1/agents", name="Coach", instructions="Cheer.", recall_scope="thread", expect=201)
    smith = api.post("/v1/smiths", agent_id=agent["id"], instructions="Nag.", expect=201)
    fields = ("model", "instructions", "auto_memory", "memory_consolidation", "recall_scope")
    assert [smith[each] for each in fields] == [MODEL, "Nag.", True, False, "thread"]
    path = f"/v1/smiths/{smith['id']}"
    assert api.call("PATCH", path, display_name="Ada")["instructions"] == "Nag."
    edited = api.call("PATCH", path, instructions=None)
    assert (edited["instructions"], edited["display_name"]) == ("Cheer.", "Ada")
    assert (
        api.call("PATCH", f"/v1/agents/{agent['id']}", instructions="Sing.")["draft"]["recall_scope"]
        == "thread"
    )
    Smith(api, smith["id"]).run("Hello")
    assert provider.calls("chat")[0].messages == [{"role": "system", "content": "Sing."}, user("Hello")]


def test_the_default_agent_is_listed_last_and_cannot_be_deleted(api):
    agent = api.post("/v1/agents", name="Coach")
    first = api.get("/v1/agents", limit=1)
    (default,) = api.get("/v1/agents", cursor=first["next_cursor"])["data"]
    assert (first["data"], first["has_more"], default["is_default"]) == ([agent], True, True)
    api.call("PATCH", f"/v1/agents/{default['id']}", name="House")
    assert [each["name"] for each in api.get("/v1/agents")["data"]] == ["Coach", "House"]
    api.delete(f"/v1/agents/{default['id']}", expect=400)

    smith = Smith(api, agent_id=agent["id"])
    api.delete(f"/v1/agents/{agent['id']}", expect=400)
    assert api.call("PATCH", smith.path, agent_id=None)["agent_id"] == default["id"]
    api.delete(f"/v1/agents/{agent['id']}", expect=204)
    api.post("/v1/smiths", agent_id=agent["id"], expect=404)


def test_a_person_has_one_smith_for_each_agent(api):
    with ThreadPoolExecutor(4) as threads:
        replies = list(
            threads.map(lambda _: api.send("POST", "/v1/smiths", json={"external_id": "ada"}), range(4))
        )
    assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 201]
    (first,) = {reply.json()["id"] for reply in replies}
    agent = api.post("/v1/agents", name="Coach")["id"]
    second, bob = Smith(api, external_id="ada", agent_id=agent).id, Smith(api, external_id="bob").id

    def found(**filters):
        return [each["id"] for each in api.get("/v1/smiths", **filters)["data"]]

    assert found() == [bob, second, first]
    assert found(external_id="ada") == [second, first]
    assert found(agent_id=agent) == found(agent_id=agent, external_id="ada") == [second]
    api.call("PATCH", f"/v1/smiths/{first}", agent_id=agent, expect=400)


def test_a_repeated_create_returns_the_first_reply(api):
    for path in ("/v1/agents", "/v1/smiths"):
        first, again = (
            api.post(path, name="A", headers={"Idempotency-Key": "k"}, expect=201) for _ in range(2)
        )
        assert first == again


def test_only_the_published_api_version_is_accepted(api):
    api.get("/v1/smiths", headers={"IC-Api-Version": "2026-05-01"})
    api.get("/v1/smiths", headers={"IC-Api-Version": "2020-01-01"}, expect=400)


def test_a_smith_token_has_its_permissions_on_its_smith_alone(api, smith, provider):
    reader, other = smith.with_token("memories:read"), Smith(api)
    assert reader.document == ""
    assert reader.put("Vegan.", expect=403)["code"] == "insufficient_scope"
    reader.run("Hello", expect=403)
    assert reader.api.get(f"{other.path}/memory", expect=403)["code"] == "smith_mismatch"
    reader.api.get(smith.path, expect=403)
    reader.api.post("search", userId="ada", query="x", expect=403)
    assert smith.with_token("memories:*").put("Vegan.") == {"content": "Vegan."}

    api.change_settings(tokenCallsDaily=1)
    runner = smith.with_token("runs:write")
    runner.run("Hello")
    assert provider.calls("chat")[0].body["max_tokens"] == 4096
    runner.run("Hello", expect=429)


def test_minting_needs_the_smith_and_is_audited_like_revoking(api):
    smith, stranger = Smith(api), api.host.new_project()
    for minter, smith_id in ((api, "smt_" + "0" * 32), (api, "nonsense"), (stranger, smith.id)):
        minter.post("/v1/tenant/tokens", smith_id=smith_id, permissions=["runs:read"], expect=404)
    token = api.post("/v1/tenant/tokens", smith_id=smith.id, permissions=["runs:read"])
    api.delete(f"/v1/tenant/tokens/{token['id']}", expect=204)
    assert [each["action"] for each in api.get("audit")["data"]] == [
        "token.revoke",
        "token.mint",
        "smith.create",
    ]


def test_another_projects_smith_looks_like_a_missing_one(api, smith):
    run, stranger = smith.run("I keep bees."), api.host.new_project()
    for route in ("", "/memory", "/runs", f"/runs/{run['id']}", "/usage", "/memory/observations"):
        stranger.get(smith.path + route, expect=404)
    for route in ("/runs", "/memory/recall", "/exports"):
        stranger.post(smith.path + route, input=[user("Hi")], query="bees", expect=404)
    Smith(stranger, smith.id).put("Mine.", expect=404)
    stranger.delete(smith.path, expect=404)
    api.get(f"{Smith(api).path}/runs/{run['id']}", expect=404)
    assert api.found("bees") == []
