import pickle

import httpx2
import pytest

import reverie_client
from reverie_client import (
    AuthenticationError,
    BadRequestError,
    ConfigurationError,
    NotFoundError,
    RateLimitError,
    Reverie,
    ReverieError,
    ServerError,
    TimedOutError,
    TransportError,
    WorkFailedError,
)
from tests.support.local_service import service_env
from tests.support.scripted_model import MODEL, Gate, facts, fail, hold, stall

HELLO = {"model": MODEL, "messages": [{"role": "user", "content": "Hello"}]}


def test_a_write_whose_reply_is_lost_lands_once(client, project, wire):
    wire.faults = ["lost reply"]
    client.memory.write_messages(user_id="ada", messages=[{"content": "Good morning"}])
    assert len(wire.requests) == 2
    assert project.listed(kind="message") == ["Good morning"]
    assert client.memory.usage().writes.used == 1


def test_two_calls_share_a_key_only_when_the_caller_gives_one(client, project):
    for options in [{}, {}, {"idempotency_key": "k"}, {"idempotency_key": "k"}]:
        client.memory.write_messages(user_id="ada", messages=[{"content": "Good morning"}], **options)
    assert len(project.listed(kind="message")) == 3


def test_a_delete_whose_reply_is_lost_succeeds(client, project, wire):
    memory_id = project.write("I keep bees.")["id"]
    wire.faults = ["lost reply"]
    client.memory.forget(memory_id)
    assert project.listed() == []
    wire.faults = ["refused"]
    with pytest.raises(NotFoundError):
        client.memory.forget(memory_id)


def test_a_chat_is_retried_only_if_it_never_left(client, wire, model):
    wire.faults = ["refused", "lost reply"]
    with pytest.raises(TransportError):
        client.chat.completions.create(**HELLO)
    assert (len(wire.requests), len(model.calls("chat"))) == (2, 1)


def test_retries_end_and_a_proxys_page_becomes_our_error(connect, project, wire):
    wire.faults = [httpx2.Response(503, html="<h1>Down</h1>") for _ in range(3)]
    with pytest.raises(ServerError, match="503 Service Unavailable"):
        connect(project, max_retries=1).memory.usage()
    assert len(wire.requests) == 2


def test_a_reply_from_some_other_service_is_named(client, wire):
    wire.faults = [httpx2.Response(200, html="<h1>Welcome</h1>")]
    with pytest.raises(TransportError, match="did not answer as Reverie does"):
        client.memory.usage()


def test_throttling_is_waited_out_but_a_quota_is_not(connect, local_host, wire):
    client = connect(local_host.new_project(max_stored=1))
    wire.faults = [httpx2.Response(429, headers={"Retry-After": "0"})]
    client.memory.write(user_id="ada", content="I keep bees.")
    wire.requests.clear()
    with pytest.raises(RateLimitError) as raised:
        client.memory.write(user_id="ada", content="I play the cello.")
    assert (raised.value.code, raised.value.details["limit"], len(wire.requests)) == (
        "memory_quota_exceeded",
        1,
        1,
    )


def test_an_error_carries_what_the_service_said(client):
    with pytest.raises(BadRequestError) as raised:
        client.memory.write(user_id="ada", content=" ")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.param) == (400, "bad_request", "content")
    assert error.request_id and "content" in str(error)


def test_a_wrong_key(connect, project):
    with pytest.raises(AuthenticationError):
        connect(project, api_key="rvk_wrong").memory.usage()


def test_a_silent_service_times_out(connect, project, model):
    model.always(stall(), kind="chat")
    with pytest.raises(TimedOutError):
        connect(project, timeout=0.2).chat.completions.create(**HELLO)


def test_waiting_times_out_then_succeeds(client, model):
    gate = Gate()
    model.script(lambda request: hold(gate, facts("User keeps bees.")(request)), kind="extraction")
    request_id = client.memory.remember_later("ada", user="I keep bees.").request_id
    with pytest.raises(TimedOutError, match="still pending"):
        client.receipts.wait(request_id, timeout=0.05)
    assert client.receipts.get(request_id).status == "pending"
    gate.release()
    assert client.receipts.wait(request_id).written == 1


def test_waiting_raises_a_receipts_failure(connect, local_host, model):
    client = connect(local_host.new_project(max_stored=1))
    model.extracts("User keeps bees.", "User plays the cello.")
    queued = client.memory.remember_later("ada", user="I keep bees. I play the cello.")
    with pytest.raises(WorkFailedError) as raised:
        client.receipts.wait(queued.request_id)
    assert raised.value.code == "memory_quota_exceeded"


def test_a_providers_refusal_keeps_its_words(client, model):
    model.script(fail(400, "The context is too long."))
    with pytest.raises(BadRequestError, match="too long"):
        client.chat.completions.stream(**HELLO)


def test_the_environment_gives_the_key_and_url(project, monkeypatch):
    for name, value in service_env(project).items():
        monkeypatch.setenv(name, value + ("/\n" if name == "REVERIE_URL" else ""))
    with Reverie() as client:
        assert client.memory.usage().tier == "enterprise"


@pytest.mark.parametrize(
    ("key", "url", "problem"),
    [
        (None, "http://127.0.0.1", "REVERIE_API_KEY"),
        ("k", None, "REVERIE_URL"),
        ("k", "127.0.0.1:8787", "https://host"),
        ("k", "http://127.0.0.1:port", "malformed"),
        ("“k”", "http://127.0.0.1", "Copy it again"),
    ],
)
def test_bad_settings_are_named(key, url, problem):
    with pytest.raises(ConfigurationError, match=problem):
        Reverie(key, url)


def test_every_exported_error_is_in_the_one_tree():
    errors = [getattr(reverie_client, name) for name in reverie_client.__all__ if name.endswith("Error")]
    assert errors and all(issubclass(error, ReverieError) for error in errors)
