"""Jobs are killed, raced and cancelled after each of their writes in turn."""

import tracemalloc
from itertools import count

import pytest

from reverie.memory import forget
from reverie.transfer import exports, reading
from tests.support.integrity import assert_consistent
from tests.support.transfer import (
    download,
    files_of,
    finish,
    import_all,
    jobs_held,
    memories_in,
    run_interrupted,
    started,
    step,
)

TEAM = {"scope": "workspace", "workspaceId": "team"}
NOTES = [f"note number {n}" for n in range(5)]


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(exports, "PART_BYTES", 1)
    monkeypatch.setattr(reading, "_ROWS_PER_PIECE", 2)
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", 2)


def contents(api, job):
    lines = download(api, job)
    assert [line["type"] for line in lines] == ["export", *["memory"] * job["count"], "end"]
    return sorted(line["content"] for line in memories_in(lines))


def test_an_export_killed_after_any_write_ends_with_the_same_file(api, host, small_steps):
    api.write_many(NOTES[:3])
    api.write_many(NOTES[3:], userId="ada", **TEAM)
    with jobs_held(host):
        for writes in count(1, 1 if host.name == "local" else 4):
            job_id = started(api, "people/export", userId="ada")
            was_killed = run_interrupted(api, job_id, writes)
            assert contents(api, finish(api, job_id)) == NOTES
            assert len(files_of(host, job_id)) == 1
            if not was_killed:
                break
    assert writes > 10


def test_two_runs_of_one_step_do_not_spoil_each_other(local_host, small_steps):
    api = local_host.new_project()
    api.write_many(NOTES)
    with jobs_held(local_host):
        job_id = started(api, userId="ada")
        # The slower run writes its part first, and finds that the other has finished the job.
        run_interrupted(api, job_id, 1, lambda: finish(api, job_id))
    assert contents(api, api.get(f"jobs/{job_id}")) == NOTES


def test_a_forget_after_any_write_of_an_export_leaves_no_file(local_host, small_steps):
    api = local_host.new_project()
    api.write_many(NOTES[:3])
    with jobs_held(local_host):
        for writes in count(1):
            fact = api.write("a secret")
            job_id = started(api, all=True)
            if not run_interrupted(api, job_id, writes, lambda fact=fact: api.delete(fact["id"])):
                break
            assert api.get(f"jobs/{job_id}")["status"] == "error"
            assert not files_of(local_host, job_id)
    assert writes > 6


def test_a_file_shows_each_scope_at_one_moment(local_host, small_steps):
    api = local_host.new_project()
    api.write_many([*NOTES[:2], "I live in Paris"])
    with jobs_held(local_host):
        job_id = started(api, userId="ada")
        step(api, job_id)
        api.write("I live in Berlin")
        lines = memories_in(download(api, finish(api, job_id)))
    assert [(line["content"], line["status"]) for line in lines[2:]] == [("I live in Paris", "active")]


def test_an_erasure_killed_after_any_write_finishes_with_true_counts(local_host, small_steps):
    with jobs_held(local_host):
        for writes in count(1):
            api = local_host.new_project()
            api.write_many(NOTES[:3], userId="ada-91")
            api.write_many(NOTES, userId="ada-91", **TEAM)
            api.write("Bob's note", userId="bob", **TEAM)
            job_id = started(api, "people/forget", userId="ada-91")
            was_killed = run_interrupted(api, job_id, writes)
            job = finish(api, job_id)
            assert (job["count"], job["counts"]["user"], job["counts"]["workspace"]) == (8, 3, 5)
            assert api.listed(**TEAM) == ["Bob's note"]
            assert not [row for row in local_host.rows(api.project_id) if b"ada-91" in row.body]
            assert_consistent(api)
            if not was_killed:
                break
    assert writes > 10


def test_an_export_holds_far_less_than_its_file_in_memory(local_host, monkeypatch):
    monkeypatch.setattr(exports, "PART_BYTES", 200_000)
    monkeypatch.setattr(reading, "_ROWS_PER_PIECE", 10)
    api, padding = local_host.new_project(), {"padding": ["x" * 30_000]}
    lines = [{"userId": "ada", "id": n, "content": "a note", "metadata": padding} for n in range(600)]
    api.change_settings(redact=[])
    import_all(api, lines, batch=100)
    with jobs_held(local_host):
        job_id = started(api, all=True)
        tracemalloc.start()
        try:
            job = finish(api, job_id)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < len(local_host.http.get(job["downloadUrl"]).content) / 3
