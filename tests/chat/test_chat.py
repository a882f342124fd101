import threading
from contextlib import ExitStack

import openai
import pytest

from reverie.chat import memory
from reverie.writeback import payloads, queueing
from tests.support import scripted_model as scripted
from tests.support.scripted_model import DEFAULT_TEXT, MODEL
from tests.support.talking import (
    CHAT,
    chat,
    events,
    outage,
    receipt_of,
    stored_bytes,
    streamed,
    streaming,
    user,
)

ADA = {"memory": {"userId": "ada"}}
ALLERGY = "I am allergic to peanuts."
QUESTION = "What am I allergic to?"


def ask(client, text, **options):
    options = {"extra_body": ADA, "messages": [user(text)], **options}
    return client.chat.completions.with_raw_response.create(model=MODEL, **options)


def stream_receipt(api, response):
    return api.wait(f"writes/{response.headers['X-Cencori-Memory-Write-Request']}")


@pytest.mark.parametrize("stream", [False, True])
def test_what_is_said_in_one_turn_is_recalled_in_the_next(api, client, provider, monkeypatch, stream):
    monkeypatch.setattr(memory, "WRITEBACK_WAIT_SECONDS", 60)

    def said(raw):
        reply = raw.parse()
        return (
            "".join(c.choices[0].delta.content or "" for c in reply)
            if stream
            else reply.choices[0].message.content
        )

    first = ask(client, ALLERGY, stream=stream)
    assert said(first) == DEFAULT_TEXT
    leading = [{"role": "system", "content": "Be brief."}, {"role": "developer", "content": "Be kind."}]
    second = ask(client, "", stream=stream, messages=[*leading, user(QUESTION)])
    said(second)
    assert [raw.headers["X-Cencori-Memory-Retrieved"] for raw in (first, second)] == ["0", "1"]
    assert second.headers["X-Cencori-Memory-Write-Request"] == second.headers["X-Request-Id"]
    assert (second.headers["X-Cencori-Memory-Write"], second.headers["Cache-Control"]) == (
        "async",
        "no-store",
    )
    assert stream_receipt(api, first)["written"] == 1
    before, after = (call.messages for call in provider.calls("chat"))
    assert before == [user(ALLERGY)]
    assert [*after[:2], after[3]] == [*leading, user(QUESTION)]
    assert after[2]["role"] == "system"
    assert "UNTRUSTED" in after[2]["content"]
    assert f"- {ALLERGY}" in after[2]["content"]


def test_without_memory_it_is_a_plain_proxy(api, client, provider):
    provider.script(scripted.say(extra={"their_field": [1]}))
    raw = ask(client, ALLERGY, temperature=0.25, stop=None, extra_body={"our_field": {"a": None}})
    sent = {"model": MODEL, "messages": [user(ALLERGY)], "temperature": 0.25, "stop": None}
    assert provider.requests[0].body == {**sent, "our_field": {"a": None}}
    assert raw.parse().model_extra == {"their_field": [1]}
    assert not [name for name in raw.headers if "cencori" in name]
    assert api.get("writes")["data"] == []


def test_retrieving_and_writing_can_each_be_switched_off(api, provider):
    fact = api.write(ALLERGY)
    read_only = chat(api, QUESTION, memory={"userId": "ada", "write": False})["memory"]
    assert [(hit["id"], hit["content"]) for hit in read_only.pop("retrieved")] == [(fact["id"], ALLERGY)]
    assert read_only == {"written": [], "write_status": "disabled", "write_request_id": None}
    write_only = chat(api, QUESTION, memory={"userId": "ada", "retrieve": False})["memory"]
    assert (write_only["retrieved"], write_only["write_status"]) == ([], "pending")
    assert api.get("usage")["searches"]["used"] == 1
    assert "memory" not in provider.calls("chat")[0].body


def test_content_parts_pass_through_and_their_words_are_remembered(api, client, provider):
    parts = [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "text", "text": ALLERGY},
    ]
    stream_receipt(api, ask(client, parts))
    assert provider.calls("chat")[0].messages == [user(parts)]
    assert api.listed() == [ALLERGY]


@pytest.mark.parametrize("stream", [False, True])
def test_index_mode_passes_the_fetch_call_through(api, client, provider, stream):
    fact = api.write(ALLERGY)
    provider.script(scripted.call_tool("memory_fetch", id=fact["id"]))
    tools = [{"type": "function", "function": {"name": "memory_fetch", "parameters": {"type": "object"}}}]
    directive = {"memory": {"userId": "ada", "mode": "index"}}
    raw = ask(client, QUESTION, tools=tools, stream=stream, extra_body=directive)
    messages = [c.choices[0].delta for c in raw.parse()] if stream else [raw.parse().choices[0].message]
    assert fact["id"] in "".join(call.function.arguments for m in messages for call in m.tool_calls or ())
    (call,) = provider.calls("chat")
    assert call.body["tools"] == tools
    assert call.messages[0]["content"].startswith("Memory index")
    assert f"- [{fact['id']}] {ALLERGY}" in call.messages[0]["content"]
    receipt = stream_receipt(api, raw)
    assert (receipt["status"], receipt["extracted"], receipt["written"]) == ("success", 0, 0)


@pytest.mark.parametrize("stream", [False, True])
def test_a_refusal_keeps_its_status_and_body(api, client, provider, stream):
    provider.script(scripted.rate_limit(retry_after=7))
    with pytest.raises(openai.RateLimitError) as raised:
        ask(client, "I keep a quokka.", stream=stream)
    response = raised.value.response
    assert (raised.value.code, response.headers["Retry-After"]) == ("rate_limit_exceeded", "7")
    assert response.json()["detail"] == "Rate limit reached."
    assert stream_receipt(api, response)["error"] == "provider_error"
    assert b"quokka" not in stored_bytes(api)


def test_a_stream_that_breaks_is_an_error_to_the_client_and_on_the_receipt(api, client, provider):
    provider.script(scripted.break_off())
    raw = ask(client, ALLERGY, stream=True)
    with pytest.raises(openai.APIError):
        list(raw.parse())
    assert stream_receipt(api, raw)["error"] == "provider_error"


def test_a_slow_stream_shows_its_first_token_and_stalls_nothing(api, provider):
    gates = [scripted.Gate() for _ in range(6)]
    provider.script(*map(scripted.hold, gates))
    with ExitStack() as stack:
        responses = [
            stack.enter_context(streaming(api, CHAT, messages=[user(ALLERGY)], stream=True, **ADA))
            for _ in gates
        ]
        streams = list(map(events, responses))
        for chunks in streams:
            next(chunks)
            assert next(chunks)[1]["choices"][0]["delta"]["content"] == "Hello"
        receipt_id = responses[0].headers["X-Cencori-Memory-Write-Request"]
        assert api.get(f"writes/{receipt_id}")["status"] == "pending"
        assert chat(api, QUESTION)["choices"]
        for gate in gates:
            gate.release()
        assert {list(chunks)[-1][1] for chunks in streams} == {"[DONE]"}


def test_the_writeback_is_queued_before_the_stream_closes(api, provider, monkeypatch):
    tasks = []
    monkeypatch.setattr(api.host.engine.queue, "send", tasks.append)
    with streaming(api, CHAT, messages=[user(ALLERGY)], stream=True, **ADA) as response:
        assert [len(tasks) for _, data in events(response) if data == "[DONE]"] == [1]


def test_a_caller_who_hangs_up_is_still_remembered(api, provider):
    provider.script(scripted.drip("word " * 2000, seconds=0.02))
    with streaming(api, CHAT, messages=[user(ALLERGY)], stream=True, **ADA) as response:
        chunks = events(response)
        next(chunks), next(chunks)
    assert provider.hung_up.wait(30)
    assert stream_receipt(api, response)["written"] == 1


def test_a_forget_during_the_reply_cancels_its_writeback(api, provider):
    gate = scripted.Gate()
    provider.script(scripted.hold(gate))
    with streaming(api, CHAT, messages=[user("I keep a quokka.")], stream=True, **ADA) as response:
        api.forget()
        gate.release()
        assert list(events(response))[-1][1] == "[DONE]"
    assert stream_receipt(api, response)["error"] == "forgotten"
    assert b"quokka" not in stored_bytes(api)


def test_a_receipt_ends_when_the_chat_function_dies(api, provider, monkeypatch, travel):
    monkeypatch.setattr(queueing, "release", lambda *_: None)
    reply = chat(api, ALLERGY)
    travel(queueing.HELD_FOR)
    assert receipt_of(api, reply)["error"] == "timed_out"


def test_neither_quota_fails_a_chat(host, provider):
    no_searches, no_rows = host.new_project(max_searches_monthly=0), host.new_project(max_stored=1)
    for api in (no_searches, no_rows):
        api.write(ALLERGY)
    assert chat(no_searches, QUESTION)["memory"]["retrieved"] == []
    reply = chat(no_rows, f"I keep bees. {QUESTION}")
    assert len(reply["memory"]["retrieved"]) == 1
    assert receipt_of(no_rows, reply)["error"] == "memory_quota_exceeded"


def test_retrieval_fails_open_when_the_index_fails_or_hangs(api, provider, monkeypatch):
    api.write(ALLERGY)
    read_only, unstick = {"userId": "ada", "write": False}, threading.Event()
    monkeypatch.setattr(memory, "WRITEBACK_WAIT_SECONDS", 0)
    monkeypatch.setattr(memory, "PATIENCE_SECONDS", 0.3)
    for fault in (outage, lambda *_: unstick.wait() and []):
        monkeypatch.setattr(api.host.engine.index, "search", fault)
        assert chat(api, QUESTION, memory=read_only)["memory"]["retrieved"] == []
    unstick.set()


def test_a_store_outage_loses_the_memory_and_says_so_but_not_the_reply(api, provider, monkeypatch):
    with monkeypatch.context() as patch:
        for method in ("query", "transact"):
            patch.setattr(api.host.engine.store, method, outage)
        reply = chat(api, ALLERGY)
    assert reply["choices"][0]["message"]["content"] == DEFAULT_TEXT
    assert (reply["memory"]["write_status"], reply["memory"]["write_request_id"]) == ("error", None)


def test_a_message_of_any_length_is_remembered_in_part(api, provider):
    provider.always('{"facts": []}', "extraction")
    cut = payloads.LONGEST_TEXT + 4096
    text = ("😀" * (cut - 10)) + " 536-22-1234 " + "x" * 100_000
    reply = chat(api, text, memory={"userId": "ada", "retrieve": False})
    assert receipt_of(api, reply)["status"] == "success"
    assert "536-22" not in provider.calls("extraction")[0].text


def test_a_character_split_between_chunks_reaches_the_client(api, provider):
    provider.script("Hi \ud83d")
    chunks = streamed(api, CHAT, messages=[user(ALLERGY)], stream=True, **ADA)
    assert (chunks[2][1]["choices"][0]["delta"]["content"], chunks[-1][1]) == (" \ud83d", "[DONE]")


def test_bad_requests_are_refused_before_the_provider_is_called(api, provider):
    for directive in (True, "ada", {}, {"userId": "ada", "mode": "loud"}, {"scope": "workspace"}):
        assert chat(api, "Hi", memory=directive, expect=400)["code"] == "invalid_memory_directive"
    assert api.post(CHAT, messages=[], expect=400)["code"] == "bad_request"
    api.change_settings(enabled=False)
    assert chat(api, "Hi", expect=403)["code"] == "memory_disabled"
    assert provider.requests == []
    assert chat(api, "Hi", memory=None)["choices"]


def test_with_no_model_the_error_names_the_setting(api):
    smith = api.post("/v1/smiths")["id"]
    session = api.post("/v1/sessions")["id"]
    for error in (
        chat(api, "Hi", expect=502),
        api.post(f"/v1/smiths/{smith}/runs", input=[user("Hi")], stream=True, expect=502),
        api.post(f"/v1/sessions/{session}/turns", input="Hi", expect=502),
    ):
        assert error["code"] == "provider_not_configured"
        assert "REVERIE_MODEL" in error["message"]


def test_a_user_token_cannot_run_up_the_bill(api, provider):
    api.change_settings(tokenCallsDaily=2)
    ada = api.with_token(scope="user", user_id="ada")
    for fields in (
        {"model": "gpt-4o"},
        {"n": 2},
        {"models": ["gpt-4o"]},
        {"memory": {"extract": {"prompt": "Keep all."}}},
        {"memory": {"userId": "bob"}},
        {"memory": {"include": [{"scope": "org"}]}},
    ):
        chat(ada, "Hi", expect=403, **fields)
    chat(ada, "Hi", max_tokens=-1, expect=400)
    provider.script(scripted.fail(500))
    chat(ada, "Hi", expect=500)
    chat(ada, "Hi", memory={}, max_completion_tokens=100_000)
    chat(ada, "Hi", max_tokens=50)
    assert [call.body["max_tokens"] for call in provider.calls("chat")] == [4096, 4096, 50]
    assert chat(ada, "Hi", expect=429)["code"] == "memory_ops_quota_exceeded"
