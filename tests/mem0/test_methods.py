"""Each method of Mem0's own client."""

import uuid

import pytest

from reverie import clock
from tests.support.scripted_model import ScriptedModel

ADA = {"user_id": "ada"}
FIELDS = {
    *("id", "memory", "user_id", "agent_id", "app_id", "run_id"),
    *("metadata", "categories", "expiration_date", "created_at", "updated_at"),
}


def store(client, *texts, **options):
    messages = [{"role": "user", "content": text} for text in texts]
    return [each["id"] for each in client.add(messages, infer=False, **(ADA | options))["results"]]


def texts(reply):
    return [each["memory"] for each in reply["results"]]


def test_the_constructor_checks_the_key(connect, api):
    client = connect(api.key)
    assert (client.org_id, client.project_id) == ("acme", api.project_id)
    with pytest.raises(ValueError, match="unknown, expired or revoked"):
        connect("rvk_wrong")


def test_add_extracts_and_has_finished_when_it_answers(client, api):
    said = [
        {"role": "user", "content": "I live in Porto. Thanks!"},
        {"role": "assistant", "content": "Nice."},
    ]
    added = client.add(said, filters=ADA, metadata={"source": "chat"})
    (result,) = added["results"]
    assert (added["status"], result["event"]) == ("SUCCEEDED", "ADD")
    assert "Porto" in result["data"]["memory"] and "Thanks" not in result["data"]["memory"]

    event = api.get(f"/v1/event/{added['event_id']}/")
    assert event.keys() == {"id", "status", "results", "error", "created_at", "updated_at"}
    assert (event["status"], event["results"], event["error"]) == ("SUCCEEDED", [result], None)

    memory = client.get(result["id"])
    assert memory.keys() == FIELDS and str(uuid.UUID(memory["id"])) == result["id"]
    assert (memory["user_id"], memory["metadata"], memory["categories"]) == ("ada", {"source": "chat"}, [])
    again = client.add("I live in Porto.", metadata={"source": "chat"}, **ADA)
    assert again["results"] == [result | {"event": "NOOP"}]
    assert client.add("Hello!", **ADA)["results"] == []


def test_custom_instructions_reach_the_model(client, host):
    with ScriptedModel() as model:
        host.configure(**model.env)
        model.extracts("User keeps bees.")
        assert texts(client.add("I keep bees.", custom_instructions="Only hobbies.", **ADA)) == [
            "User keeps bees."
        ]
        assert "Only hobbies." in model.calls("extraction")[0].text


def test_a_memory_is_backdated_and_lasts_through_its_expiration_date(client, errors, travel):
    tomorrow = clock.to_iso(clock.now() + clock.DAY)[:10]
    (dated,) = store(client, "Hello there!", timestamp=1_700_000_000, expiration_date=tomorrow)
    memory = client.get(dated)
    assert (memory["memory"], memory["expiration_date"]) == ("Hello there!", tomorrow)
    assert memory["created_at"].startswith("2023-11-14T22:13:20")
    travel(clock.DAY)
    assert client.get_all(filters=ADA)["count"] == 1
    travel(clock.DAY)
    assert client.get_all(filters=ADA) == {"count": 0, "next": None, "previous": None, "results": []}
    with pytest.raises(errors.MemoryNotFoundError):
        client.get(dated)


def test_search_ranks_and_both_dialects_see_the_same_memories(client, api):
    (ours,) = store(client, "Is allergic to peanuts")
    theirs = api.write("Plays chess on Sundays")["id"]
    store(client, "Is allergic to shellfish", user_id="grace")
    (hit,) = client.search("What food allergies?", filters=ADA, top_k=1)["results"]
    assert hit.keys() == FIELDS | {"score"} and hit["id"] == ours and 0.1 <= hit["score"] <= 1
    assert texts(client.search("allergic to peanuts", filters=ADA, threshold=0)) == [
        "Is allergic to peanuts",
        "Plays chess on Sundays",
    ]
    assert texts(client.search("What food allergies?", filters=ADA, threshold=1)) == []
    assert api.get(ours)["content"] == "Is allergic to peanuts"
    assert client.get(theirs.removeprefix("mem_"))["memory"] == "Plays chess on Sundays"


def test_get_all_pages_newest_first(client, api):
    lockers = [f"Locker {number} holds box {number}" for number in range(5)]
    store(client, *lockers)
    pages = [client.get_all(filters=ADA, page=page, page_size=2) for page in (1, 2, 3, 4)]
    assert [text for page in pages for text in texts(page)] == lockers[::-1]
    assert {page["count"] for page in pages} == {5}
    assert pages[0]["previous"] is None and pages[2]["next"] is None
    followed = api.host.http.post(
        pages[0]["next"], json={"filters": ADA}, headers={"Authorization": f"Token {api.key}"}
    )
    assert followed.json() == pages[1]


def test_update_keeps_the_id_and_the_old_text_stays_in_history(client, api):
    (memory_id,) = store(client, "Drinks green tea", timestamp=1_700_000_000, metadata={"a": 1})
    updated = client.update(memory_id, text="Drinks black coffee", expiration_date="2099-01-01")
    assert updated == client.get(memory_id)
    assert (updated["id"], updated["memory"]) == (memory_id, "Drinks black coffee")
    assert (updated["metadata"], updated["expiration_date"]) == ({"a": 1}, "2099-01-01")
    assert updated["created_at"] < updated["updated_at"]
    cleared = client.update(memory_id, metadata={"b": 2}, expiration_date=None)
    assert (cleared["metadata"], cleared["expiration_date"]) == ({"b": 2}, None)

    changes = client.history(memory_id)
    assert [(each["event"], each["old_memory"], each["new_memory"]) for each in changes] == [
        ("ADD", None, "Drinks green tea"),
        ("UPDATE", "Drinks green tea", "Drinks black coffee"),
    ]
    assert all(
        (each["memory_id"], each["input"], each["user_id"]) == (memory_id, [], "ada") for each in changes
    )
    assert texts(client.search("drinks", filters=ADA)) == ["Drinks black coffee"]
    assert api.found("drinks", asOf="2024-01-01") == ["Drinks green tea"]


def test_a_timestamp_alone_can_be_updated_in_either_direction(client):
    (memory_id,) = store(client, "Drinks green tea", timestamp=1_700_000_000)
    assert client.update(memory_id, timestamp=1_600_000_000)["created_at"].startswith("2020-09-13")
    assert client.update(memory_id, timestamp="2024-05-06T07:08:09Z")["created_at"].startswith("2024-05-06")


def test_delete_takes_the_earlier_versions_too(client, api, errors):
    memory_id, _ = store(client, "Drinks green tea", "Plays chess")
    client.update(memory_id, text="Drinks black coffee")
    assert client.delete(memory_id, delete_linked=True) == {"message": "Memory deleted.", "cascade_count": 1}
    for method in (client.get, client.history, client.delete):
        with pytest.raises(errors.MemoryNotFoundError):
            method(memory_id)
    assert [each["content"] for each in api.post("export", userId="ada")["memories"]] == ["Plays chess"]


def test_delete_all_takes_ids_or_filters(client, api):
    store(client, "Plays chess", run_id="r1")
    store(client, "Keeps bees", metadata={"draft": True})
    store(client, "Rides a bicycle")
    store(client, "Sails at weekends", user_id="grace")
    reply = client.delete_all(user_id="ada", run_id="r1")
    assert api.get(f"/v1/event/{reply['event_id']}/")["status"] == "SUCCEEDED"
    assert api.listed() == ["Rides a bicycle", "Keeps bees"]
    client.delete_all(filters={"AND": [ADA, {"metadata": {"draft": True}}]})
    assert api.listed() == ["Rides a bicycle"]
    client.delete_all(filters=ADA)
    assert (api.listed(), api.listed(userId="grace")) == ([], ["Sails at weekends"])


def test_a_batch_is_all_or_nothing(client, api, errors):
    first, second = store(client, "Plays chess", "Keeps bees")
    (third,) = store(client, "Sails at weekends", user_id="grace")
    edits = [{"memory_id": first, "text": "Plays go"}, {"memory_id": third, "metadata": {"seen": True}}]
    for method in (client.batch_update, client.batch_delete):
        with pytest.raises(errors.MemoryNotFoundError, match="position 2"):
            method([*edits, {"memory_id": str(uuid.uuid4()), "text": "Nothing"}])
    assert api.listed() == ["Keeps bees", "Plays chess"]

    client.batch_update(edits)
    assert (client.get(first)["memory"], client.get(third)["metadata"]) == ("Plays go", {"seen": True})
    client.batch_delete([{"memory_id": second}, {"memory_id": third}])
    assert (api.listed(), api.listed(userId="grace")) == (["Plays go"], [])


def test_users_are_listed_and_deleted(client, api, errors):
    def listed():
        return {(each["type"], each["name"]): each["total_memories"] for each in client.users()["results"]}

    odd = "team/ü 1?%"
    store(client, "Plays chess", "Keeps bees", agent_id="coach")
    store(client, "Rides a bicycle")
    store(client, "Sails at weekends", user_id=odd)
    store(client, "Answers briefly", user_id=None, agent_id="butler")
    assert listed() == {("user", "ada"): 3, ("user", odd): 1, ("agent", "butler"): 1}
    client.delete_users(user_id=odd)
    client.delete_users(agent_id="coach")
    assert listed() == {("user", "ada"): 1, ("agent", "butler"): 1}
    with pytest.raises(errors.MemoryNotFoundError):
        client.delete_users(user_id="nobody")
    client.reset()
    assert (listed(), api.get("usage")["stored"]["used"]) == ({}, 0)


def test_the_other_methods_are_not_found(client, errors):
    calls = [
        client.get_summary,
        client.get_project,
        client.get_profile_settings,
        lambda: client.get_profile("ada"),
        lambda: client.get_webhooks("p"),
        lambda: client.create_memory_export("{}", **ADA),
        lambda: client.feedback(str(uuid.uuid4()), "POSITIVE"),
    ]
    for call in calls:
        with pytest.raises(errors.MemoryNotFoundError):
            call()
