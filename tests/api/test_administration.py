"""Settings and the audit log."""

import pytest


def test_settings_have_their_defaults_at_both_paths(host, api):
    reply = api.get(f"/api/projects/{api.project_id}/memory/settings")
    assert reply == api.get("settings")
    assert {
        "enabled": True,
        "graphEnabled": True,
        "minImportance": 0.5,
        "maxMemoriesPerExchange": 20,
        "sessionTtlSeconds": 2_592_000,
        "tokenCallsDaily": 200,
        "maxSearchesMonthly": None,
    }.items() <= reply["settings"].items()
    assert set(reply["settings"]["redact"]) == {"ssn", "card", "iban", "secret", "email", "phone"}
    assert reply["modelChoices"][0].keys() == {"value", "label", "hint"}
    host.new_project().get(f"/api/projects/{api.project_id}/memory/settings", expect=404)


def test_a_change_is_clamped_and_leaves_the_rest_and_null_restores(api):
    api.change_settings(minImportance=0.2)
    changed = api.change_settings(sessionTtlSeconds=1)["settings"]
    assert (changed["sessionTtlSeconds"], changed["minImportance"]) == (300, 0.2)
    assert api.change_settings(minImportance=None)["settings"]["minImportance"] == 0.5


@pytest.mark.parametrize(
    "change",
    [{}, {"colour": "red"}, {"redact": ["shoe"]}, {"maxWritesMonthly": -1}, {"embeddingModel": "unheard-of"}],
)
def test_a_change_that_makes_no_sense_is_400(api, change):
    api.call("PATCH", "settings", expect=400, **change)


def test_with_memory_off_one_can_still_list_fetch_and_forget(api):
    memory_id = api.write("I keep bees.")["id"]
    api.change_settings(enabled=False)
    refusals = [
        api.write("I sail.", expect=403),
        api.remember("I sail.", expect=403),
        api.post("recall", userId="ada", query="bees", expect=403),
        api.get("forget-suggestions", userId="ada", expect=403),
    ]
    assert {refusal["code"] for refusal in refusals} == {"memory_disabled"}
    assert api.listed() == [api.get(memory_id)["content"]]
    assert api.forget()["forgotten"] == 1


def test_the_audit_log_records_changes_and_holds_no_text_or_user_id(api):
    request_id = api.send("POST", "write", json={"userId": "lovelace", "content": "I keep bees."}).headers[
        "X-Request-Id"
    ]
    api.write("I sail.", userId="bob")
    api.write("", userId="bob", expect=400)
    api.change_settings(minImportance=0.1)
    api.forget(userId="lovelace")

    log = api.get("audit")["data"]
    assert [entry["action"] for entry in log] == ["forget", "settings", "write", "write"]
    assert (log[-1]["requestId"], log[-1]["scope"], log[-1]["count"]) == (request_id, "user", 1)
    assert "lovelace" not in str(log)
    assert "bees" not in str(log)
    assert api.get("audit", userId="lovelace")["data"] == [log[0], log[-1]]
    first = api.get("audit", limit=3)
    assert first["data"] + api.get("audit", cursor=first["nextCursor"])["data"] == log
