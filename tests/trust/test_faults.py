"""Each write path is failed or killed at each of its storage calls, then retried as a client or queue would.

It must end as it does with no fault: nothing lost, doubled or left half done.
"""

from collections import Counter
from contextlib import suppress

import httpx
import pytest

from reverie import worker
from reverie.api.asgi import App
from reverie.api.table import all_routes
from reverie.errors import Unavailable
from reverie.jobs.job import newest_jobs
from reverie.local.server import serving_in_background
from reverie.memory import forget
from reverie.smiths import lease
from reverie.writeback import queueing, receipts
from tests.support.host import Api, Host
from tests.support.integrity import assert_consistent
from tests.support.talking import Smith
from tests.trust.faulty import Dead, Fault, FaultyEngine
from tests.trust.writes import ADDRESS, ERASING, SHARED, STORING

PATHS = STORING | ERASING
SAID = "Sarah Chen works at Zap Corp."
SCOPES = (ADDRESS, SHARED, {"scope": "session", "sessionId": "visit"})
ANSWERED_AGAIN = ("chat", "session_turn")
"""A repeat calls the model again, so it is a new turn: charged as one, and still storing each fact once."""


def memories(api):
    pages = [api.post("export", **address) for address in SCOPES]
    return [
        (
            [(each["kind"], each["content"], each["status"], each["metadata"]) for each in page["memories"]],
            sorted((each["name"], each["mentionCount"]) for each in page["entities"]),
            len(page["edges"]),
        )
        for page in pages
    ]


def outcome(api):
    smiths = api.get("/v1/smiths")["data"]
    return {
        "memories": memories(api),
        "smiths": [(each["display_name"], *held_by(Smith(api, each["id"]))) for each in smiths],
        "failed jobs": [job for job in api.get("jobs")["data"] if job["status"] != "success"],
        "writes charged": api.get("usage")["writes"]["used"],
        "audit": audited(api),
    }


def audited(api):
    """An erasure that is repeated is recorded again, with a count of nothing."""
    entries = api.get("audit", limit=100)["data"]
    return Counter(
        entry["action"]
        for entry in entries
        if entry["action"] != "write.replay" and (entry["action"], entry["count"]) != ("forget", 0)
    )


def held_by(smith):
    return smith.document, len(smith.listed("runs", status="completed")), sorted(smith.recalled(SAID))


def warned_of_loss(api):
    """A run that has its answer gives it even when it cannot store the turn, and says so."""
    runs = [run for smith in api.get("/v1/smiths")["data"] for run in Smith(api, smith["id"]).listed("runs")]
    return any("not remembered" in warning for run in runs for warning in run["warnings"])


class Harness:
    def __init__(self, host, engine, url, travel):
        self.host, self.engine, self.travel = host, engine, travel
        self.faulty_host = Host(engine, url)

    def trial(self, path, fault=None, at=None):
        """Gives the project, and its memories before the request and after the first attempt."""
        api = self.host.new_project()
        sent = path(api, SAID)
        before = memories(api)
        self.engine.arm(fault, at=at)
        is_answered = self._attempt(api, sent, is_repeat=False)
        between = memories(api)
        assert is_answered or self._attempt(api, sent, is_repeat=True), "the repeat failed too"
        for _ in range(3):
            with suppress(Dead, Unavailable):
                self._work(api)
            self._restart()
        return api, before, between

    def _attempt(self, api, sent, *, is_repeat):
        reply = sent.send(Api(self.faulty_host, api.project_id, api.key), **{"Idempotency-Key": "once"})
        if self._restart():
            return False
        if is_repeat and sent.route.startswith("DELETE") and reply.status_code == httpx.codes.NOT_FOUND:
            return True
        assert reply.is_success or reply.status_code == httpx.codes.SERVICE_UNAVAILABLE, reply.text
        return reply.is_success and not self._admits_loss(api, reply)

    def _admits_loss(self, api, reply):
        """A reply that the model has been paid for is sent even so, and says that it was not remembered."""
        if receipt := reply.headers.get("X-Cencori-Memory-Write-Request"):
            return not any(task.id.startswith(receipt) for task in self.engine.tasks)
        return reply.headers.get("X-Cencori-Memory-Write") is not None or ".failed" in reply.text

    def _restart(self):
        was_dead, self.engine.is_dead = self.engine.is_dead, False
        self.travel(lease.LASTS)
        return was_dead

    def _work(self, api):
        engine = self.engine
        for receipt in receipts.listed(api.tenant, "error"):
            assert receipt.failure.code in ("not_queued", "memory_store_unavailable", "forgotten")
            queueing.replay(worker.act_for(engine, api.project_id), receipt)
        while engine.tasks:
            worker.run_task(engine, engine.tasks[0])
            engine.tasks.popleft()
        while pending := [job for job in newest_jobs(api.tenant, None, 10) if job.status == "pending"]:
            worker.run_step(engine, api.project_id, pending[-1].id)


@pytest.fixture
def harness(host, provider, travel, monkeypatch):
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", 1)
    monkeypatch.setattr(lease, "WAIT_SECONDS", 0)
    engine = FaultyEngine(host.engine)
    with serving_in_background(App(engine, all_routes())) as url:
        made = Harness(host, engine, url, travel)
        with made.faulty_host.http:
            yield made


def faults_for(calls, host):
    """The adapter's own tests cover a failing DynamoDB, so on that slower host it is enough to kill."""
    for at, is_write in enumerate(calls):
        if host.name == "local":
            yield from ((fault, at) for fault in (Fault if is_write else [Fault.REFUSED]))
        elif is_write:
            yield Fault.KILLED, at


@pytest.mark.parametrize("name", PATHS)
def test_a_fault_at_any_call_changes_nothing_in_the_end(harness, name):
    api, _, after = harness.trial(PATHS[name])
    calls, expected = harness.engine.calls, outcome(api)
    assert any(calls)
    compared = ["memories"] if name in ANSWERED_AGAIN else expected

    for fault, at in faults_for(calls, harness.host):
        api, before, between = harness.trial(PATHS[name], fault, at)
        reached, where = outcome(api), f"at call {at} of {len(calls)}, {fault.value}"
        if warned_of_loss(api):
            assert (reached["smiths"], reached["writes charged"]) == ([(None, "", 1, [])], 0), where
            continue
        assert between in (before, after), where
        assert {key: reached[key] for key in compared} == {key: expected[key] for key in compared}, where
        assert_consistent(api)
