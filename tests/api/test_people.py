import pytest

from reverie.memory import forget
from tests.support.integrity import assert_consistent
from tests.support.transfer import download, finish, import_all, jobs_held, memories_in, started

ADA = "ada-7f3e"
TEAM = {"scope": "workspace", "workspaceId": "team"}
COUNTS = {"user": 3, "session": 3, "workspace": 3, "org": 1}


def live_a_life(api):
    api.write_many(["I live in Paris", "I live in Berlin", "Sarah Chen works at Zap Corp"], userId=ADA)
    api.write("In the first session", scope="session", sessionId="one", userId=ADA)
    api.write("In the second session", scope="session", sessionId="two", userId=ADA)
    api.write("In a session named for me", scope="session", userId=ADA)
    api.write("Bob's first note", userId="bob", **TEAM)
    api.write_many(["Lead: Tom", "I prefer mornings", "Tom Reed works at Acme Inc"], userId=ADA, **TEAM)
    api.write("Nobody's note", **TEAM)
    import_all(api, [{"scope": "org", "author": ADA, "content": "An imported note"}])
    api.write("Bob's own", userId="bob")


def nonzero(counts):
    return {source: count for source, count in counts.items() if count}


def test_one_request_exports_all_that_a_person_wrote(api):
    live_a_life(api)
    job = api.wait(f"jobs/{started(api, 'people/export', userId=ADA)}")
    lines = memories_in(download(api, job))
    assert (nonzero(job["counts"]), job["count"], len(lines)) == (COUNTS, 10, 10)
    assert all(ADA in (line["author"], line["scopeKey"]) for line in lines)
    api.with_token(scope="user", user_id=ADA).get(f"jobs/{job['jobId']}", expect=404)

    api.forget(userId="bob", **TEAM)
    assert api.get(f"jobs/{job['jobId']}")["status"] == "error", "it covered the workspace"


@pytest.mark.parametrize("rows_per_step", [200, 2])
def test_one_request_erases_a_person_and_leaves_their_id_nowhere(api, host, monkeypatch, rows_per_step):
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", rows_per_step)
    live_a_life(api)
    browser = api.with_token(scope="user", user_id=ADA)
    export = api.wait(f"jobs/{started(api, 'people/export', userId=ADA)}")

    job = api.wait(f"jobs/{started(api, 'people/forget', userId=ADA)}")
    assert (job["status"], nonzero(job["counts"]), job["count"]) == ("success", COUNTS, 10)
    assert api.listed(**TEAM) == ["Nobody's note", "Bob's first note"]
    assert api.listed(userId="bob") == ["Bob's own"]
    assert not {"Tom Reed", "Acme Inc"} & {each["name"] for each in api.get("entities", **TEAM)["entities"]}
    assert api.get("entities", userId=ADA)["entities"] == []
    assert host.http.get(export["downloadUrl"]).status_code == 404
    browser.get("list", expect=401)
    assert not [row for row in host.rows(api.project_id) if ADA.encode() in row.body + str(row.key).encode()]
    assert_consistent(api)


def test_the_id_is_not_in_the_bytes_of_the_data_folder(local_host):
    api, name = local_host.new_project(), "unique-person-91c4"
    api.write("I like tea", userId=name)
    api.write("A note", userId=name, **TEAM)
    api.wait(f"jobs/{started(api, 'people/export', userId=name)}")
    api.wait(f"jobs/{started(api, 'people/forget', userId=name)}")
    files = [path for path in local_host.engine.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if name.encode() in path.read_bytes()]


def test_a_person_is_found_without_reading_other_scopes(local_host, monkeypatch):
    api = local_host.new_project()
    api.write("A note", userId=ADA, **TEAM)
    stranger = api.write("I like tea", userId="stranger")["id"]
    locator_start, queried, query = stranger[4:12], [], local_host.engine.store.query
    monkeypatch.setattr(
        local_host.engine.store, "query", lambda part, *a, **k: queried.append(part) or query(part, *a, **k)
    )
    with jobs_held(local_host):
        for path in ("people/export", "people/forget"):
            assert finish(api, started(api, path, userId=ADA))["count"] == 1
    assert not [part for part in queried if locator_start in part or part.endswith("#scopes")]


def test_a_session_that_happens_to_share_the_id_keeps_its_own_users_notes(api):
    api.write("Bob's cart", scope="session", sessionId="42", userId="bob")
    assert api.wait(f"jobs/{started(api, 'people/forget', userId='42')}")["count"] == 0
    assert api.listed(scope="session", sessionId="42") == ["Bob's cart"]


def test_a_request_that_could_be_misread_is_refused(api):
    for fields in ({}, {"userId": " "}, {"userId": "ada", "namespace": "work"}):
        api.post("people/forget", expect=400, **fields)
    token = api.with_token(scope="user", user_id="ada")
    for path in ("people/export", "people/forget"):
        token.post(path, userId="ada", expect=403)
