import json

import pytest

from reverie_client import MEMORY_FETCH_TOOL, NotFoundError, StreamError
from reverie_client._chat import _read_chunk
from reverie_client._iterables import ServerSentEvents
from tests.support.scripted_model import MODEL, Gate, break_off, call_tool, hold

ADA = {"user_id": "ada"}


def asking(text, **fields):
    return {"model": MODEL, "messages": [{"role": "user", "content": text}], **fields}


def test_a_chat_is_remembered_in_the_next(client, model):
    model.script("Noted.", "Porto.")
    first = client.chat.completions.create(**asking("I live in Porto.", memory=ADA, temperature=0.2))
    assert (first.content, first.raw["object"]) == ("Noted.", "chat.completion")
    assert model.calls("chat")[0].body["temperature"] == 0.2
    client.receipts.wait(first.memory.write_request_id)

    stream = client.chat.completions.stream(**asking("Where do I live?", memory={**ADA, "top_k": 1}))
    assert (stream.memories_retrieved, "".join(chunk.delta for chunk in stream)) == (1, "Porto.")
    assert client.receipts.wait(stream.write_request_id).status == "success"


def test_a_tool_call_goes_back_as_it_came(client, model):
    model.script(call_tool("memory_fetch", id="mem_1"))
    message = client.chat.completions.create(**asking("Hi", tools=[MEMORY_FETCH_TOOL])).choices[0].message
    assert json.loads(message.tool_calls[0].function.arguments) == {"id": "mem_1"}
    assert client.chat.completions.create(model=MODEL, messages=[message]).memory is None
    assert model.calls("chat")[1].messages[0]["tool_calls"][0]["function"]["name"] == "memory_fetch"


def test_a_stream_arrives_as_it_is_made_and_can_be_left(client, model):
    gate = Gate()
    model.script(hold(gate, "One two three"))
    with client.chat.completions.stream(**asking("Count")) as stream:
        assert next(chunk.delta for chunk in stream if chunk.delta) == "One"
    gate.release()
    assert client.memory.usage().tier == "enterprise"


def test_a_stream_that_breaks_off_is_an_error(client, model):
    model.script(break_off("One two three"))
    with pytest.raises(StreamError):
        list(client.chat.completions.stream(**asking("Count")))


def test_events_survive_any_split_and_a_missing_end_is_noticed():
    text = "é\u2028😀\x85 data: x"
    chunk = json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False)
    frame = f": hello\r\ndata: {chunk}\r\n\r\n"
    events = ServerSentEvents(_read_chunk)
    assert [chunk.delta for byte in frame.encode() for chunk in events.feed(bytes([byte]))] == [text]
    with pytest.raises(StreamError):
        events.finish()


def test_a_session_keeps_its_transcript(client, model):
    session = client.sessions.create(metadata={"topic": "bees"})
    model.script("Lovely bees.")
    events = list(client.sessions.turn(session.id, "I keep bees.", memory=ADA))
    assert (events[-1].name, "".join(event.delta for event in events)) == ("turn.completed", "Lovely bees.")
    model.script(break_off())
    with pytest.raises(StreamError):
        list(client.sessions.turn(session.id, "And you?", memory=ADA))
    assert "Lovely bees." in model.calls("chat")[-1].text
    client.sessions.delete(session.id)
    with pytest.raises(NotFoundError):
        client.sessions.turn(session.id, "Hello?")
