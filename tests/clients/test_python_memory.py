import json
import time
from datetime import UTC, date, datetime

import pytest

from reverie_client import BadRequestError, NotFoundError, PermissionDeniedError, Reverie


def contents(memories):
    return [memory.content for memory in memories]


def test_a_memory_is_remembered_recalled_exported_and_forgotten_on_both_hosts(api):
    with Reverie(api.key, api.host.url) as client:
        receipt = client.receipts.wait(
            client.memory.remember_later("ada", user="I live in Porto.").request_id
        )
        assert (receipt.status, receipt.written) == ("success", 1)
        assert "Porto" in client.memory.recall("ada", "Where do I live?")
        assert b"Porto" in b"".join(client.jobs.download(client.memory.start_export(user_id="ada").job_id))
        assert client.memory.forget_by_filter(user_id="ada").forgotten == 1
        assert client.memory.recall("ada", "Where do I live?") == ""


def test_remember_then_recall(client):
    (fact,) = client.memory.remember("ada", user="I am allergic to peanuts.", assistant=None).written
    assert "peanuts" in client.memory.recall("ada", "Any food allergies?")
    assert f"[{fact.id}]" in client.memory.recall("ada", "Any food allergies?", mode="index")
    assert client.memory.recall("grace", "Any food allergies?") == ""
    assert client.memory.search_user(user_id="ada", query="allergies", top_k=1).results[0].id == fact.id


def test_options_are_renamed_but_metadata_is_not(client):
    metadata = {"snake_case": {"inner_key": [1, {"also_this": None}]}}
    written = client.memory.write_batch(
        scope="workspace",
        workspace_id="ops",
        memories=[{"content": "Deploys freeze on Fridays.", "occurred_at": date(2024, 3, 1)}],
        metadata=metadata,
    )
    memory = client.memory.fetch(written.written[0].id)
    assert (memory.metadata, memory.occurred_at) == (metadata, datetime(2024, 3, 1, tzinfo=UTC))
    shared = [{"scope": "workspace", "workspace_id": "ops"}]
    assert "Fridays" in client.memory.recall("ada", "When do deploys freeze?", include=shared)


def test_a_time_with_no_zone_is_local(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        written = client.memory.write(
            user_id="ada", content="I ran a marathon.", occurred_at=datetime.fromisoformat("2024-03-01T09:00")
        )
    time.tzset()
    assert client.memory.fetch(written.id).occurred_at == datetime(2024, 3, 1, tzinfo=UTC)


def test_history_and_as_of(client):
    client.memory.write(user_id="ada", content="I live in Leeds.", key="home", occurred_at="2020-01-01")
    now = client.memory.write(user_id="ada", content="I live in Porto.", key="home")
    assert contents(client.memory.history(now.id).versions) == ["I live in Leeds.", "I live in Porto."]
    assert "Leeds" in client.memory.recall("ada", "Where do I live?", as_of=date(2021, 1, 1))


def test_iterators_walk_every_page_and_fetch_only_what_is_read(client, wire):
    user = "a&b=c #/ü+"
    texts = [f"Message {number}" for number in range(7)]
    client.memory.write_messages(user_id=user, messages=[{"content": text} for text in texts])
    assert contents(client.memory.list_all(user_id=user, kind="message", limit=3)) == texts[::-1]
    pages = list(client.memory.export_pages(user_id=user, limit=3))
    assert [memory["content"] for page in pages for memory in page.memories] == texts

    wire.requests.clear()
    next(iter(client.memory.list_all(user_id=user, kind="message", limit=3)))
    assert len(wire.requests) == 1


def test_the_graph(client):
    assert client.memory.remember_graph(user_id="ada", user="Sarah works at Zap Corp.").relations == 1
    (edge,) = client.memory.graph(user_id="ada", entity="sarah").edges
    assert (edge.source, edge.relation, edge.target) == ("Sarah", "works_at", "Zap Corp")
    assert [each.name for each in client.memory.entities(user_id="ada", type="org").entities] == ["Zap Corp"]
    assert client.memory.graph(user_id="ada", entity="nobody").seed is None


def test_suggestions_and_usage(client, travel):
    client.memory.write(user_id="ada", content="I once owned a kettle.", importance=0.1)
    travel(200 * 86_400_000)
    assert client.memory.forget_suggestions(user_id="ada", min_idle_days=100).suggestions[0].idle_days == 200
    assert client.memory.usage().stored.used == 1


def test_an_export_is_imported_elsewhere_and_its_link_is_not_sent_the_key(client, wire, local_host):
    client.memory.write(user_id="ada", content="I keep bees.")
    file = b"".join(client.jobs.download(client.memory.start_export(all=True).job_id))
    assert "authorization" not in wire.requests[-1].headers

    other = local_host.new_project()
    with Reverie(other.key, local_host.url) as elsewhere:
        records = list(map(json.loads, file.splitlines()))
        assert [elsewhere.memory.import_records(records).imported for _ in range(2)] == [1, 0]
    assert other.listed() == ["I keep bees."]


def test_one_persons_export_and_erasure(client, project):
    project.write("I keep bees.")
    project.write("Deploys freeze on Fridays.", scope="workspace", workspaceId="ops", userId="ada")
    assert b"Fridays" in b"".join(client.jobs.download(client.memory.export_person("ada").job_id))
    assert client.jobs.wait(client.memory.forget_person("ada").job_id).count == 2


@pytest.mark.parametrize("slip", [{"namespace": None}, {"before": None}, {"ids": []}, {"namespace": " "}])
def test_an_empty_filter_never_widens_an_erasure(client, project, slip):
    project.write("I keep bees.")
    with pytest.raises(BadRequestError):
        client.memory.forget_by_filter(user_id="ada", **slip)
    assert project.listed() == ["I keep bees."]


def test_a_misspelt_option_is_refused(client):
    with pytest.raises(TypeError, match="namespce"):
        client.memory.write(user_id="ada", content="I keep bees.", namespce="hobbies")
    with pytest.raises(TypeError, match="userId"):
        client.memory.list_all(userId="ada")


def test_an_id_cannot_name_another_route(client):
    for memory_id in ["", "settings", "usage", "../memory/settings", "x/history", "list?userId=ada", "x#"]:
        with pytest.raises(NotFoundError):
            client.memory.fetch(memory_id)
    for job_id in ["", "..", "../usage"]:
        with pytest.raises(NotFoundError):
            client.jobs.get(job_id)


def test_a_user_token_reaches_only_its_user(client, project):
    project.write("I keep bees.")
    token = client.tokens.create(scope="user", user_id="ada")
    with Reverie(token.token, project.host.url) as browser:
        assert contents(browser.memory.list().memories) == ["I keep bees."]
        with pytest.raises(PermissionDeniedError):
            browser.memory.recall("grace", "bees")
    client.tokens.revoke(token.id)
    assert project.send("GET", "list", headers={"Authorization": f"Bearer {token.token}"}).status_code == 401


def test_any_route_can_be_called(client):
    assert client.request("PATCH", "/v1/memory/settings", {"enabled": False})["settings"]["enabled"] is False
