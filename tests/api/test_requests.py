"""What holds for every route: credentials, errors, paths and limits."""

import uuid

import pytest

from reverie import clock
from reverie.tenancy import credentials

LIST = "/v1/memory/list?userId=ada"


@pytest.mark.parametrize(
    ("header", "form"),
    [("CENCORI_API_KEY", "{}"), ("Authorization", "Bearer {}"), ("authorization", "Token {}")],
)
def test_each_form_of_credential_is_accepted(host, api, header, form):
    assert host.http.get(LIST, headers={header: form.format(api.key)}).status_code == 200


def test_the_named_header_wins_over_authorization(api):
    assert api.send("GET", LIST, headers={"CENCORI_API_KEY": "wrong"}).status_code == 401


def test_one_error_body_suits_every_client(host):
    reply = host.http.get(LIST)
    body = reply.json()
    assert reply.status_code == 401
    assert body["code"] == body["error"]["code"] == "missing_api_key"
    assert body["message"] == body["detail"] == body["error"]["message"]
    assert (body["error"]["type"], body["error"]["param"]) == ("authentication_error", None)
    assert uuid.UUID(reply.headers["X-Request-Id"])
    assert reply.headers["Access-Control-Allow-Origin"] == "*"


def test_a_key_that_names_another_project_opens_neither(host, api):
    other = host.new_project()
    forged = api.key.replace(api.project_id[4:], other.project_id[4:])
    assert host.http.get(LIST, headers={"CENCORI_API_KEY": forged}).json()["code"] == "invalid_api_key"


def test_a_revoked_key_stops_working_at_once(host, api):
    api.listed()
    store = host.engine.store
    (key,) = credentials.list_keys(store, api.project_id)
    store.transact(credentials.revocation(store, api.project_id, key.id))
    assert api.get("list", userId="ada", expect=401)["code"] == "invalid_api_key"


def test_no_row_holds_a_key(host, api):
    assert not any(api.key.encode() in row.body for row in host.rows(api.project_id))


def test_a_preflight_needs_no_credential(host):
    reply = host.http.options("/v1/memory/write")
    allowed = reply.headers["Access-Control-Allow-Headers"]
    assert reply.status_code == 204
    assert all(name in allowed for name in ("CENCORI_API_KEY", "Authorization", "Idempotency-Key"))
    assert "X-Cencori-Memory-Retrieved" in reply.headers["Access-Control-Expose-Headers"]


@pytest.mark.parametrize("path", ["/api/v1/memory/list", "/v1/memory/list/", "/api/v1/memory/list/"])
def test_a_route_answers_under_api_and_with_a_slash(api, path):
    assert api.get(path, userId="ada")["memories"] == []


@pytest.mark.parametrize(("method", "path"), [("GET", "/nowhere"), ("PUT", "list"), ("GET", "write")])
def test_an_unknown_route_has_our_error_body(api, method, path):
    assert api.call(method, path, expect=404)["code"] == "not_found"


def test_health_needs_no_credential(host):
    assert host.http.get("/health").status_code == 200


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'"text"', b"\xff\xfe", b'{"userId":"a","content":"x","importance":NaN}']
)
def test_a_malformed_body_is_400(api, body):
    reply = api.send("POST", "write", content=body)
    assert (reply.status_code, reply.json()["code"]) == (400, "bad_request")


def test_an_error_names_the_field_and_never_repeats_its_value(api):
    error = api.write("hello", occurredAt="my-private-note", expect=400)["error"]
    assert error["param"] == "occurredAt"
    assert "my-private-note" not in error["message"]


def test_unknown_fields_and_nulls_are_ignored(api):
    assert api.write("I keep bees.", colour="red", importance=None)["importance"] == 0.5


def _nested(levels):
    return {"a": _nested(levels - 1)} if levels else 1


def test_input_past_a_limit_is_413(api):
    api.write("Just deep enough.", metadata=_nested(8))
    for fields in ({"metadata": _nested(9)}, {"metadata": {"a": "x" * 8200}}, {"pad": "x" * 4_200_000}):
        assert api.write("Too much.", expect=413, **fields)["code"] == "payload_too_large"
    assert api.send("POST", "write", content=b'{"a":' + b"[" * 100_000).status_code == 413
    assert api.listed() == ["Just deep enough."]


def test_a_user_token_reaches_only_its_own_user(api):
    theirs = api.write("Bob keeps bees.", userId="bob")["id"]
    ada = api.with_token(scope="user", user_id="ada")
    ada.post("write", content="I sail.")
    assert ada.listed() == ["I sail."]
    ada.get(theirs, expect=404)
    ada.get(f"{theirs}/history", expect=404)
    ada.delete(theirs, expect=404)
    assert ada.forget(ids=[theirs])["forgotten"] == 0
    ada.get("list", userId="bob", expect=403)
    ada.post("search", query="bees", include=[{"userId": "bob"}], expect=403)
    ada.post("write", scope="workspace", workspaceId="w", content="Hello.", expect=403)
    assert api.listed(userId="bob") == ["Bob keeps bees."]


def test_a_user_token_cannot_administer_or_steer_extraction(api):
    ada = api.with_token(scope="user", user_id="ada")
    assert ada.get("settings", expect=403)["code"] == "insufficient_scope"
    ada.post("/v1/tenant/tokens", scope="user", user_id="bob", expect=403)
    ada.remember("I sail.", extract={"prompt": "Keep everything."}, expect=403)


def test_a_token_lasts_a_day_at_most(api, travel):
    ada = api.with_token(scope="user", user_id="ada", ttl_seconds=10**9)
    travel(clock.DAY - clock.MINUTE)
    ada.listed()
    travel(2 * clock.MINUTE)
    assert ada.get("list", expect=401)["code"] == "invalid_api_key"


def test_a_token_is_revoked_by_its_own_project_alone(host, api):
    minted = api.post("/v1/tenant/tokens", scope="user", user_id="ada")
    headers = {"CENCORI_API_KEY": minted["token"]}
    host.new_project().delete(f"/v1/tenant/tokens/{minted['id']}", expect=404)
    api.get("list", headers=headers)
    api.delete(f"/v1/tenant/tokens/{minted['id']}", expect=204)
    api.get("list", headers=headers, expect=401)
