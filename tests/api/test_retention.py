from reverie import clock
from reverie.memory import retention
from reverie.tenancy.settings import update_terms
from tests.support.host import eventually
from tests.support.integrity import assert_consistent

SESSION = {"scope": "session", "sessionId": "s"}


def soon():
    return clock.to_iso(clock.now() + clock.HOUR)


def swept(host, api, word):
    def is_gone():
        host.settle()
        jobs = api.get("jobs")["data"]
        stored = any(word.encode() in row.body for row in host.rows(api.project_id))
        return not stored and all(job["status"] == "success" for job in jobs)

    return eventually(is_gone)


def test_an_expired_memory_is_returned_by_no_route_and_then_deleted(host, api, travel):
    memory_id = api.write("Sarah works at Zap Corp.", expiresAt=soon())["id"]
    api.write("I keep bees.")
    travel(clock.HOUR)
    assert api.listed() == api.found("Sarah", threshold=0) == ["I keep bees."]
    assert api.get("entities", userId="ada")["entities"] == []
    assert api.get("graph", userId="ada", entity="Sarah")["seed"] is None
    api.get(memory_id, expect=404)
    assert swept(host, api, "Sarah")
    assert api.get("usage")["stored"]["used"] == 1
    assert_consistent(api)


def test_an_expired_fact_can_be_written_again(api, travel):
    first = api.write("I keep bees.", expiresAt=soon())
    travel(clock.HOUR)
    assert api.write("I keep bees.")["id"] != first["id"]
    assert api.listed() == ["I keep bees."]


def test_a_session_memory_lasts_from_its_last_use(host, api, travel):
    api.change_settings(sessionTtlSeconds=3600)
    bees, _ = api.write_many(["I keep bees.", "I own a sailing boat."], **SESSION)
    first_expiry = api.get(bees["id"])["expiresAt"]
    travel(40 * clock.MINUTE)
    api.search("bees", topK=1, **SESSION)
    host.settle()
    assert api.get(bees["id"])["expiresAt"] > first_expiry
    travel(40 * clock.MINUTE)
    assert api.listed(**SESSION) == ["I keep bees."]
    travel(40 * clock.MINUTE)
    assert api.listed(**SESSION) == []
    assert swept(host, api, "bees")


def test_by_default_only_sessions_expire(host, api, travel):
    api.write("I keep bees.")
    api.write("I sail.", **SESSION)
    travel(3650 * clock.DAY)
    assert swept(host, api, "sail")
    assert api.listed() == ["I keep bees."]


def test_a_shortened_retention_counts_from_the_day_of_the_change(host, api, travel):
    api.write("I keep bees.")
    travel(200 * clock.DAY)
    update_terms(api.tenant, {"tier": "free"})
    travel(89 * clock.DAY)
    host.settle()
    assert api.listed() == ["I keep bees."]
    travel(2 * clock.DAY)
    assert api.listed() == []
    assert swept(host, api, "bees")


def test_a_job_expires_more_than_a_page(host, api, travel, monkeypatch):
    monkeypatch.setattr(retention, "ROWS_DELETED_PER_STEP", 5)
    api.write_many([f"Fleeting note {number}." for number in range(18)], expiresAt=soon())
    api.write("I keep bees.")
    travel(2 * clock.HOUR)
    assert swept(host, api, "Fleeting")
    assert [(job["kind"], job["count"]) for job in api.get("jobs")["data"]] == [("retention", 18)]
    assert api.listed() == ["I keep bees."]
    assert_consistent(api)
