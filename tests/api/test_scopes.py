import pytest

SCOPES = {
    "user": {"scope": "user", "userId": "same"},
    "session": {"scope": "session", "sessionId": "same"},
    "workspace": {"scope": "workspace", "workspaceId": "same"},
    "org": {"scope": "org", "orgId": "same"},
}
TEAM = {"scope": "workspace", "workspaceId": "team"}


def test_scopes_with_one_key_stay_apart(api):
    for name, address in SCOPES.items():
        written = api.write(f"The {name} keeps bees.", **address)
        assert (written["scope"], written["scopeKey"]) == (name, "same")
    for name, address in SCOPES.items():
        assert api.listed(**address) == api.found("bees", **address) == [f"The {name} keeps bees."]


def test_a_foreign_id_looks_like_a_missing_one(host, api):
    memory_id = api.write("I keep bees.", scope="org")["id"]
    for other in (host.new_project(), host.new_project(org="rival")):
        assert other.get(memory_id, expect=404) == other.get("mem_nothing", expect=404)
        other.delete(memory_id, expect=404)
        assert other.found("bees", scope="org", orgId="acme") == []
    assert api.listed(scope="org") == ["I keep bees."]


def test_a_session_and_an_org_have_fallback_keys(api):
    assert api.write("Hello there.", scope="session", userId="ada")["scopeKey"] == "ada"
    assert api.write("Hello there.", scope="org")["scopeKey"] == "acme"


@pytest.mark.parametrize(
    "address",
    [{}, {"userId": "  "}, {"userId": "x" * 257}, {"scope": "workspace", "userId": "a"}, {"scope": "smith"}],
)
def test_a_missing_key_or_unknown_scope_is_400(api, address):
    api.post("write", content="I keep bees.", expect=400, **address)


def test_keys_are_trimmed_and_otherwise_taken_as_given(api):
    names = ["a", "a#b", "A", "a/../b", "a%23b", "é", "e\u0301", "a;b=c&d+e", "\U0001f41d" * 256, "a\x00b"]
    for number, name in enumerate(names):
        api.write(f"Note {number}.", userId=f" {name}\n")
    assert [api.listed(userId=name) for name in names] == [[f"Note {n}."] for n in range(len(names))]


def test_search_adds_memories_with_no_namespace_and_list_does_not(api):
    api.write("Bees at home.", namespace="home")
    api.write("Bees at work.", namespace="work")
    api.write("Bees anywhere.")
    assert set(api.found("bees", namespace="home")) == {"Bees at home.", "Bees anywhere."}
    assert api.listed(namespace="home") == ["Bees at home."]
    assert len(api.found("bees")) == len(api.listed()) == 3


def test_authors_neither_deduplicate_nor_lose_their_names(api):
    for author in ("ada", "bob"):
        api.write("I keep bees.", userId=author, **TEAM)
    assert {hit["author"] for hit in api.search("bees", **TEAM)} == {"ada", "bob"}
    assert "- bob: I keep bees." in api.post("recall", query="bees", **TEAM)["context"]


def test_included_scopes_are_ranked_together_for_one_search(api):
    api.write("I sometimes read about insects such as bees.")
    api.write("The team keeps bees.", **TEAM)
    api.write("The office closes at six.", scope="org")
    hits = api.search("who keeps bees?", include=[TEAM, {"scope": "org"}, {"userId": "ada"}])
    assert [hit["scope"] for hit in hits] == ["workspace", "user"]
    assert api.get("usage")["searches"]["used"] == 1
    api.post("search", userId="ada", query="bees", include=[TEAM] * 4, expect=400)


def test_a_session_with_no_query_gives_its_newest(api):
    session = SCOPES["session"]
    api.write_many(["First note.", "Second note.", "Third note."], **session)
    hits = api.post("search", topK=2, **session)["results"]
    assert [hit["content"] for hit in hits] == ["Third note.", "Second note."]
    assert {(hit["score"], hit["source"]) for hit in hits} == {(1, "session")}
    assert api.post("search", userId="ada", expect=400)["error"]["param"] == "query"
