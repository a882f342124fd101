import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie import clock
from reverie.transfer import pages
from tests.support.transfer import (
    download,
    exported,
    files_of,
    finish,
    jobs_held,
    memories_in,
    started,
    step,
)

GRAPH = [
    "Sarah Chen works at Zap Corp",
    "Zap Corp is located in Berlin",
    "Tom Reed works at Zap Corp",
    "Tom Reed reports to Sarah Chen",
]


def walk(api, between=lambda: None, **fields):
    found, cursor = {"memories": [], "entities": [], "edges": []}, None
    while True:
        page = api.post("export", cursor=cursor, **{"userId": "ada", **fields})
        assert page["count"] == len(page["memories"])
        assert 0 < sum(len(page[section]) for section in found) <= fields.get("limit", 200)
        assert not (page["memories"] and found["entities"]), "entities follow the memories"
        for section, items in found.items():
            items += page[section]
        assert page["truncated"] == (page["nextCursor"] is not None)
        if not (cursor := page["nextCursor"]):
            return found
        between()


def test_a_page_holds_superseded_facts_and_messages_oldest_first(api):
    old = api.write("I live in Paris", occurredAt="2020-01-01", metadata={"a": 1})
    new = api.write("I live in Berlin", occurredAt="2024-01-01")
    api.post("messages", userId="ada", messages=[{"content": "hello there"}])
    page = api.post("export", userId="ada")
    first, second, third = page["memories"]
    assert (page["scope"], page["scopeKey"], page["count"], page["truncated"]) == ("user", "ada", 3, False)
    assert (first["id"], first["status"], first["metadata"]) == (old["id"], "superseded", {"a": 1})
    assert (first["validTo"], first["supersededBy"]) == ("2024-01-01T00:00:00.000Z", new["id"])
    assert (second["status"], third["kind"]) == ("active", "message")
    assert api.get("audit", userId="ada")["data"][0]["action"] == "export"


def test_every_page_size_gives_the_same_memories_entities_and_edges(api):
    api.write_many(GRAPH)
    api.write(GRAPH[0], metadata={"again": True})
    whole = walk(api)
    assert {each["name"] for each in whole["entities"]} == {"Sarah Chen", "Zap Corp", "Berlin", "Tom Reed"}
    assert sorted((each["source"], each["relation"], each["target"]) for each in whole["edges"]) == [
        ("Sarah Chen", "works_at", "Zap Corp"),
        ("Tom Reed", "reports_to", "Sarah Chen"),
        ("Tom Reed", "works_at", "Zap Corp"),
        ("Zap Corp", "located_in", "Berlin"),
    ]
    assert walk(api, limit=1) == walk(api, limit=5) == whole


def test_a_namespace_is_matched_exactly_in_every_section(api):
    api.write(GRAPH[0], namespace="work")
    api.write(GRAPH[1])
    found = walk(api, namespace="work", limit=2)
    assert [each["content"] for each in found["memories"]] == [GRAPH[0]]
    assert sorted(each["name"] for each in found["entities"]) == ["Sarah Chen", "Zap Corp"]
    assert [each["relation"] for each in found["edges"]] == ["works_at"]


def test_pages_neither_skip_nor_repeat_while_others_write_and_delete(api):
    written = [fact["id"] for fact in api.write_many([f"note number {n}" for n in range(24)])]
    doomed, kept, rounds = written[::6], [each for n, each in enumerate(written) if n % 6], iter(range(99))

    def disturb():
        threads.submit(api.write, f"a later note {next(rounds)}", occurredAt="2001-01-01")
        if doomed:
            api.delete(doomed.pop(0))

    with ThreadPoolExecutor(2) as threads:
        seen = [each["id"] for each in walk(api, disturb, limit=5)["memories"]]
    assert len(seen) == len(set(seen))
    assert [each for each in seen if each in kept] == kept


def test_a_page_ends_early_to_stay_under_the_size_limit(api, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_BYTES", 25_000)
    api.write_many([f"note {n} " + "word " * 2000 for n in range(5)])
    reply = api.post("export", userId="ada")
    assert reply["truncated"] and 0 < len(json.dumps(reply["memories"])) <= 25_000
    assert len(walk(api)["memories"]) == 5


def test_an_empty_scope_and_a_bad_cursor(api):
    assert api.post("export", userId="nobody")["memories"] == []
    assert api.post("export", userId="ada", cursor="nonsense", expect=400)["error"]["param"] == "cursor"


def test_exports_are_not_counted_and_work_with_memory_off(api):
    api.write("I like tea")
    api.change_settings(enabled=False)
    before = api.get("usage")
    assert api.post("export", userId="ada")["count"] == 1
    assert len(memories_in(exported(api, userId="ada"))) == 1
    assert api.get("usage") == before


def test_a_file_is_versioned_and_holds_one_scope_or_the_project(api, host):
    api.write("I like tea")
    api.write("I like jazz", namespace="music")
    api.write("Standup is at nine", scope="workspace", workspaceId="team")
    host.new_project().write("Another project's secret")
    job = api.wait(f"jobs/{started(api, all=True)}")
    first, *lines, last = download(api, job)
    assert (first["format"], first["version"], last) == ("reverie", 1, {"type": "end", "count": 3})
    assert sorted(line["content"] for line in lines) == ["I like jazz", "I like tea", "Standup is at nine"]
    assert (job["kind"], job["count"], job["counts"]) == ("export", 3, {"user": 2, "workspace": 1})
    assert [line["content"] for line in memories_in(exported(api, userId="ada", namespace="music"))] == [
        "I like jazz"
    ]
    assert job["jobId"] in [each["jobId"] for each in api.get("jobs")["data"]]
    host.new_project().get(f"jobs/{job['jobId']}", expect=404)


def test_a_user_token_exports_only_its_user(api):
    api.write("I like tea")
    ada, bob = (api.with_token(scope="user", user_id=name) for name in ("ada", "bob"))
    job_id = started(ada)
    assert len(memories_in(download(ada, ada.wait(f"jobs/{job_id}")))) == 1
    bob.get(f"jobs/{job_id}", expect=404)
    bob.post("exports", userId="ada", expect=403)
    bob.post("exports", all=True, expect=403)
    api.post("exports", all=True, userId="ada", expect=400)


def test_a_repeated_request_starts_one_job(api):
    repeated = {"userId": "ada", "headers": {"Idempotency-Key": "once"}}
    assert started(api, **repeated) == started(api, **repeated)
    assert len(api.get("jobs")["data"]) == 1


@pytest.mark.parametrize("how", ["forget", "by id, with a token"])
def test_a_forget_destroys_the_exports_that_cover_its_scope(api, host, how):
    fact = api.write("I like tea")
    api.write("I like coffee", userId="bob")
    asked = [("exports", {"userId": "ada"}), ("exports", {"all": True}), ("people/export", {"userId": "ada"})]
    with jobs_held(host):
        covering = [finish(api, started(api, path, **fields)) for path, fields in asked]
        other = finish(api, started(api, userId="bob"))
    if how == "forget":
        api.forget()
    else:
        api.with_token(scope="user", user_id="ada").delete(fact["id"])

    for job in covering:
        now = api.get(f"jobs/{job['jobId']}")
        assert (now["status"], now["downloadUrl"]) == ("error", None)
        assert "forgotten" in now["error"]
        assert host.http.get(job["downloadUrl"]).status_code == 404
        assert not files_of(host, job["jobId"])
    assert len(memories_in(download(api, other))) == 1


def test_a_forget_cancels_a_running_export_and_a_later_one_is_clean(api, host):
    api.write("I like tea")
    with jobs_held(host):
        job_id = started(api, all=True)
        step(api, job_id)
        assert files_of(host, job_id)
        api.forget()
        assert api.get(f"jobs/{job_id}")["status"] == "error"
        assert not files_of(host, job_id)
        assert finish(api, job_id)["finishedAt"]
        assert memories_in(download(api, finish(api, started(api, all=True)))) == []


def test_a_link_lasts_15_minutes_and_a_file_a_day(local_host, travel):
    api = local_host.new_project()
    api.write("I like tea")
    job = api.wait(f"jobs/{started(api, userId='ada')}")
    link, fetch = job["downloadUrl"], local_host.http.get
    altered = link[:-12] + ("A" if link[-12] != "A" else "B") + link[-11:]
    assert [fetch(each).status_code for each in (altered, link[:-40], link + "é")] == [404] * 3
    travel(14 * clock.MINUTE)
    assert fetch(link).status_code == 200
    travel(2 * clock.MINUTE)
    assert fetch(link).status_code == 404
    assert download(api, api.get(f"jobs/{job['jobId']}"))

    travel(clock.DAY)
    assert api.get(f"jobs/{job['jobId']}")["downloadUrl"] is None
    local_host.settle()
    assert not files_of(local_host, job["jobId"])
