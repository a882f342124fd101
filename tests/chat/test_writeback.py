import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from reverie import clock, worker
from reverie.cli import main
from reverie.local.engine import LocalEngine
from reverie.memory.requests import Turn
from reverie.tenancy.address import resolve
from reverie.tenancy.idempotency import Once
from reverie.tenancy.projects import create_project
from reverie.tenancy.scopes import open_scope
from reverie.tenancy.tenant import act_for
from reverie.writeback import queueing, receipts
from tests.support import scripted_model as scripted
from tests.support.talking import after_retries, outage, receipt_of, stored_bytes


def later(api, text, **fields):
    return api.remember(text, **{"async": True, "expect": 202, **fields})


def status(api, reply):
    return api.get(f"writes/{reply['requestId']}")


def replay_all(api):
    return [queueing.replay(api.tenant, each) for each in receipts.listed(api.tenant, "error", reverse=False)]


@pytest.fixture
def parked(host, monkeypatch):
    """Tasks that were sent, and that only the test delivers."""
    tasks = []
    monkeypatch.setattr(host.engine.queue, "send", tasks.append)
    return tasks


def test_a_receipt_is_pending_and_then_gives_true_counts(api, parked):
    reply = later(api, "I live in Porto. I am allergic to peanuts.", keepMessages=True)
    nothing = dict.fromkeys(("extracted", "written", "scope", "error", "message", "finishedAt"))
    assert status(api, reply) == {"requestId": reply["requestId"], "status": "pending", **nothing}
    worker.run_task(api.host.engine, parked[0])
    receipt = status(api, reply)
    assert [receipt[field] for field in ("status", "extracted", "written", "scope")] == [
        "success",
        2,
        2,
        "user",
    ]
    assert len(api.listed()) == 2
    assert api.get("audit")["data"][0]["requestId"] == reply["requestId"]


def test_a_redelivered_task_writes_and_charges_once(api, parked):
    later(api, "I live in Porto.", keepMessages=True)
    for _ in range(2):
        worker.run_task(api.host.engine, parked[0])
    worker.give_up_task(api.host.engine, parked[0])
    usage = api.get("usage")
    assert (usage["stored"]["used"], usage["writes"]["used"]) == (2, 1)
    assert [each["status"] for each in api.get("writes")["data"]] == ["success"]


def test_a_repeated_request_gets_the_same_receipt(api):
    first, again = (later(api, "I live in Porto.", headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert first == again
    assert receipt_of(api, first)["status"] == "success"
    api.host.settle()
    assert api.get("usage")["writes"]["used"] == 1


def test_quick_turns_apply_in_order(api):
    replies = [later(api, f"I live in {city}.") for city in ("Porto", "Oslo", "Lima")]
    assert {receipt_of(api, reply)["status"] for reply in replies} == {"success"}
    (fact,) = api.listed()
    assert "Lima" in fact


def test_queued_text_is_redacted_and_a_forget_takes_it(api, parked):
    doomed = later(api, "I keep a quokka. My SSN is 536-22-1234.", namespace="pets")
    spared = later(api, "I live in Porto.", namespace="places")
    assert b"quokka" in stored_bytes(api)
    assert b"536-22-1234" not in stored_bytes(api)
    api.forget(namespace="pets")
    assert b"quokka" not in stored_bytes(api)
    for task in parked:
        worker.run_task(api.host.engine, task)
    assert (status(api, doomed)["error"], status(api, spared)["status"]) == ("forgotten", "success")
    assert len(api.listed()) == 1
    assert replay_all(api) == [False]


def test_a_forget_during_extraction_wins(api, provider):
    gate = scripted.Gate()
    provider.script(
        lambda request: scripted.hold(gate, scripted.facts("User keeps bees.")(request)), kind="extraction"
    )
    reply = later(api, "I keep bees.")
    assert gate.reached.wait(60)
    api.forget()
    gate.release()
    assert receipt_of(api, reply)["error"] == "forgotten"
    assert api.listed() == []


@pytest.mark.parametrize(
    ("terms", "code"),
    [({"max_stored": 0}, "memory_quota_exceeded"), ({"max_writes_monthly": 0}, "memory_ops_quota_exceeded")],
)
def test_a_full_quota_ends_the_receipt_with_its_code(host, terms, code):
    api = host.new_project(**terms)
    receipt = receipt_of(api, later(api, "I live in Porto."))
    assert (receipt["status"], receipt["error"], receipt["written"]) == ("error", code, None)


def test_an_outage_is_retried_and_holds_up_only_its_own_user(api, provider, travel):
    provider.always(
        lambda r: scripted.fail(501) if "bees" in r.data["user"] else '{"facts": []}', "extraction"
    )
    first, second = later(api, "I keep bees."), later(api, "I live in Porto.")
    assert receipt_of(api, later(api, "I live in Oslo.", userId="bob"))["status"] == "success"
    api.host.settle()
    assert [status(api, each)["status"] for each in (first, second)] == ["pending", "pending"]
    provider.reset()
    after_retries(api, travel, lambda: status(api, second)["status"] != "pending")
    assert api.listed() == ["I live in Porto.", "I keep bees."]


def test_a_dead_letter_keeps_its_reason_and_can_be_replayed(api, provider, travel):
    provider.always(scripted.fail(501), "extraction")
    reply = later(api, "I keep bees.")
    after_retries(api, travel, lambda: status(api, reply)["status"] != "pending")
    (listed,) = api.get("writes", status="error")["data"]
    assert (listed["requestId"], listed["error"]) == (reply["requestId"], "provider_error")
    assert "501" in listed["message"]
    assert api.get("usage")["writes"]["used"] == 0
    provider.reset()
    assert replay_all(api) == [True]
    assert receipt_of(api, reply)["written"] == 1
    assert api.get("writes", status="error")["data"] == []


def test_a_refusal_that_cannot_pass_is_not_retried(api, provider):
    provider.always(scripted.fail(401), "extraction")
    assert receipt_of(api, later(api, "I keep bees."))["error"] == "provider_error"
    assert len(provider.requests) == 1


def test_a_failed_enqueue_ends_the_receipt(api, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(api.host.engine.queue, "send", outage)
        reply = later(api, "I live in Porto.")
    assert status(api, reply)["error"] == "not_queued"
    assert replay_all(api) == [True]
    assert receipt_of(api, reply)["written"] == 1


def test_a_lost_task_times_out_and_lands_only_when_replayed(api, parked, travel):
    reply = later(api, "I live in Porto.")
    travel(queueing.QUEUED_FOR)
    assert status(api, reply)["error"] == "timed_out"
    worker.run_task(api.host.engine, parked[0])
    assert (status(api, reply)["error"], api.listed()) == ("timed_out", [])
    assert replay_all(api) == [True]
    worker.give_up_task(api.host.engine, parked[0])
    worker.run_task(api.host.engine, parked[1])
    assert status(api, reply)["status"] == "success"


def test_a_receipt_is_seen_only_by_its_project_and_its_user(api):
    ada, bob = (api.with_token(scope="user", user_id=name) for name in ("ada", "bob"))
    reply = later(ada, "I live in Porto.")
    assert receipt_of(ada, reply)["status"] == "success"
    for stranger in (bob, api.host.new_project()):
        stranger.get(f"writes/{reply['requestId']}", expect=404)
    ada.get("writes", expect=403)
    api.get("writes/short", expect=400)
    api.get("writes/no-such-receipt", expect=404)


def test_a_token_pays_for_its_queued_model_calls(api, provider):
    api.change_settings(tokenCallsDaily=1)
    ada = api.with_token(scope="user", user_id="ada")
    later(ada, "I keep bees.")
    later(ada, "I keep goats.", expect=429)


def test_the_listing_pages_newest_first(api, parked, travel):
    ids = []
    for _ in range(3):
        ids.insert(0, later(api, "I keep bees.")["requestId"])
        travel(1)
    first = api.get("writes", limit=2, status="pending")
    rest = api.get("writes", limit=2, cursor=first["nextCursor"])
    assert [each["requestId"] for each in first["data"] + rest["data"]] == ids
    assert rest["nextCursor"] is None


def queued_in(folder, text):
    engine = LocalEngine(folder, env={})
    tenant = act_for(engine, create_project(engine.store, "demo", "acme")[0].id)
    address = resolve(tenant, user_id="ada")
    queueing.submit(tenant, address, Turn(user=text, occurred_at=clock.now()), Once(tenant))
    return tenant, address


def test_local_tasks_survive_a_long_stop(tmp_path, travel):
    tenant, address = queued_in(tmp_path, "I live in Porto.")
    travel(clock.DAY)
    restarted = LocalEngine(tmp_path, env={})
    with restarted.running():
        restarted.queue.drain()
    assert receipts.get_receipt(tenant, tenant.request_id).written == 1
    assert open_scope(tenant, address.locator).head.rows == 1


def test_one_command_replays_into_a_running_server(local_host, monkeypatch):
    api = local_host.new_project()
    with monkeypatch.context() as patch:
        patch.setattr(local_host.engine.queue, "send", outage)
        reply = later(api, "I live in Porto.")

    def command(name):
        arguments = ["writebacks", name, api.project_id, "--json", "--data", str(local_host.engine.folder)]
        return json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)

    assert [each["error"] for each in command("list")] == ["not_queued"]
    assert command("replay") == {"replayed": 1, "skipped": 0}
    assert receipt_of(api, reply)["status"] == "success"
    assert command("list") == []


def test_reading_a_receipt_loads_no_model_library():
    code = (
        "import sys; from reverie.api.table import routes_of; routes_of('writes_status');"
        "print(*{'numpy', 'openai', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
