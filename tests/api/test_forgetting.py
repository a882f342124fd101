from contextlib import suppress
from unittest import mock

import pytest

from reverie import clock, worker
from reverie.memory import forget
from reverie.memory.writer import Draft, Writer
from reverie.scope.records import Memory
from reverie.tenancy.address import resolve
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import change_scope
from tests.support.integrity import assert_consistent

TEAM = {"scope": "workspace", "workspaceId": "team"}


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", 5)


@pytest.fixture
def stalled_workflows(host):
    with mock.patch.object(type(host.engine.workflows), "start"):
        yield


def finish(api, job_id):
    while not worker.run_step(api.host.engine, api.project_id, job_id):
        pass
    return api.get(f"jobs/{job_id}")


def test_a_deleted_memory_is_gone_from_every_route(host, api):
    memory_id = api.write("I keep bees.")["id"]
    api.search("bees")
    assert api.delete(memory_id) == {"deleted": True, "id": memory_id}
    assert api.listed() == api.found("bees", threshold=0) == api.found("bees", asOf="2099-01-01") == []
    api.get(memory_id, expect=404)
    api.delete(memory_id, expect=404)
    host.settle()
    assert_consistent(api)
    assert api.write("I keep bees.")["id"] != memory_id


def test_forgetting_takes_earlier_versions_and_source_messages_and_revives_nothing(host, api):
    api.remember("I rent in Leeds.", keepMessages=True, occurredAt="2020-01-01")
    (porto,) = api.remember("I moved to Porto.", keepMessages=True)["written"]
    api.write("I keep bees.")
    assert api.forget(ids=[porto["id"]])["forgotten"] == 4
    assert api.listed(kind="all") == ["I keep bees."]
    assert not any(b"Leeds" in row.body or b"Porto" in row.body for row in host.rows(api.project_id))
    assert_consistent(api)


def test_forgetting_an_old_version_leaves_the_current_one(api):
    old, new = (api.write(f"Plan: {name}.", key="plan")["id"] for name in ("free", "pro"))
    api.delete(old)
    assert [version["id"] for version in api.get(f"{new}/history")["versions"]] == [new]


def test_filters_combine_with_and(api):
    for author in ("ada", "bob"):
        for namespace in ("a", "b"):
            for year in (2020, 2021):
                text = f"{author} {namespace} {year}"
                api.write(text, userId=author, namespace=namespace, occurredAt=f"{year}-01-01", **TEAM)
    reply = api.forget(userId="ada", namespace="a", before="2021-01-01", **TEAM)
    assert reply == {
        "forgotten": 1,
        "truncated": False,
        "scope": "workspace",
        "scopeKey": "team",
        "jobId": None,
    }
    assert "ada a 2020" not in api.listed(**TEAM)
    assert api.forget(userId="ada", **TEAM)["forgotten"] == 3
    assert {text[:3] for text in api.listed(**TEAM)} == {"bob"}


def test_ids_of_another_scope_erase_nothing(api):
    api.write("I sail.")
    theirs = api.write("I keep bees.", userId="bob")["id"]
    assert api.forget(ids=[theirs, "nonsense"])["forgotten"] == 0
    assert (api.listed(), api.listed(userId="bob")) == (["I sail."], ["I keep bees."])


@pytest.mark.parametrize(
    "slip",
    [
        {"namespase": "work"},
        {"namespace": None},
        {"namespace": " "},
        {"ids": []},
        {"ids": None},
        {"before": "yesterday"},
        {"sessionId": "s"},
        {"workspaceId": "team"},
    ],
)
def test_a_slip_that_could_widen_the_erasure_is_400(api, slip):
    api.write("I keep bees.")
    api.forget(expect=400, **slip)
    assert api.listed() == ["I keep bees."]


def test_emptying_a_session_says_so(api):
    api.write("I sail.", scope="session", sessionId="s")
    assert api.forget(scope="session", sessionId="s")["clearedSession"] is True


def test_an_emptied_scope_keeps_no_trace_of_its_key(host, api):
    api.remember("Sarah works at Zap Corp.", userId="ada-lovelace", keepMessages=True)
    api.search("Sarah", userId="ada-lovelace")
    host.settle()
    api.forget(userId="ada-lovelace")
    assert not any(b"lovelace" in repr(row).encode() for row in host.rows(api.project_id))


def test_a_large_forget_binds_at_once_and_spares_later_writes(api, small_pages, stalled_workflows):
    written = api.write_many([f"Sarah visited Gate {number}." for number in range(23)])
    reply = api.forget()
    assert (reply["truncated"], reply["forgotten"]) == (True, 5)
    assert api.forget()["jobId"] == reply["jobId"]
    assert api.listed() == api.found("Sarah", threshold=0) == []
    assert api.get("entities", userId="ada")["entities"] == []
    api.get(written[-1]["id"], expect=404)

    again = api.write("Sarah visited Gate 22.")
    assert again["id"] != written[-1]["id"]
    job = finish(api, reply["jobId"])
    assert (job["status"], job["count"]) == ("success", 23)
    assert api.listed() == api.found("Sarah") == ["Sarah visited Gate 22."]
    assert_consistent(api)


def test_a_workflow_finishes_a_large_forget_with_no_further_call(api, small_pages):
    api.write_many([f"Note {number}." for number in range(23)])
    job = api.wait(f"jobs/{api.forget()['jobId']}")
    assert (job["kind"], job["status"], job["count"]) == ("forget", "success", 23)
    assert api.get("usage")["stored"]["used"] == 0


def test_a_workflow_that_never_started_is_started_by_upkeep(host, api, small_pages, travel):
    api.write_many([f"Note {number}." for number in range(12)])
    with mock.patch.object(type(host.engine.workflows), "start"):
        job_id = api.forget()["jobId"]
    travel(5 * clock.MINUTE)
    host.settle()
    assert api.wait(f"jobs/{job_id}")["count"] == 12


def test_a_job_is_seen_by_its_own_project_and_user_alone(host, api, small_pages):
    api.write_many([f"Note {number}." for number in range(8)])
    path = f"jobs/{api.forget()['jobId']}"
    assert api.with_token(scope="user", user_id="ada").wait(path)["count"] == 8
    api.with_token(scope="user", user_id="bob").get(path, expect=404)
    host.new_project().get(path, expect=404)


class Killed(BaseException):
    pass


def test_25000_memories_are_forgotten_though_every_step_is_killed_once(local_host):
    api = local_host.new_project()
    tenant, engine = api.tenant, local_host.engine
    address = resolve(tenant, user_id="ada")
    (model,) = Writer(tenant, address, Once(tenant)).store([Draft(content="I keep bees.")]).memories

    def add_copies(change):
        while change.next_seq <= 25_000:
            fields = {"created_at": model.created_at, "occurred_at": 0, "encodings": model.encodings}
            change.add(Memory(seq=0, content=f"Hive {change.next_seq} holds bees.", **fields))

    change_scope(tenant, address, add_copies)
    with mock.patch.object(engine.workflows, "start"):
        job_id = api.forget()["jobId"]
    assert api.listed() == api.found("bees", threshold=0) == []
    api.write("I sail.")

    transact, steps = tenant.store.transact.__func__, 0
    while api.get(f"jobs/{job_id}")["status"] == "pending":
        steps += 1
        survived = iter(range(steps % 9))

        def dying(store, writes, survived=survived):
            transact(store, writes)
            if next(survived, None) is None:
                raise Killed

        with mock.patch.object(type(tenant.store), "transact", dying), suppress(Killed):
            worker.run_step(engine, api.project_id, job_id)
    assert api.get(f"jobs/{job_id}")["count"] == 25_000
    assert api.listed() == ["I sail."]
    assert_consistent(api)
