"""`client.chat` and `client.sessions`. These calls reach a model, so a lost reply is not asked for again."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic

import httpx2
import msgspec

from reverie_client._errors import StreamError, reading
from reverie_client._iterables import ServerSentEvents, Stream
from reverie_client._plans import D, Plan, operation
from reverie_client._service import Resource, Service, camel, decoded, segment
from reverie_client.options import ChatMemory
from reverie_client.replies import ChatChunk, ChatCompletion, ChatMessage, Event, Session

MEMORY_FETCH_TOOL: Any = {
    "type": "function",
    "function": {
        "name": "memory_fetch",
        "description": "Read the full text of one memory. Use an id from the memory index, and only when "
        "its summary is not enough.",
        "parameters": {
            "type": "object",
            "properties": {"id": {"type": "string"}},
            "required": ["id"],
            "additionalProperties": False,
        },
    },
}
"""Offer this to a model in `index` mode, and answer its calls with `memory.fetch`."""

Messages = Sequence[Mapping[str, Any] | ChatMessage]


class ChatStream(Stream[ChatChunk]):
    def __init__(self, response: httpx2.Response) -> None:
        super().__init__(response, ServerSentEvents(_read_chunk))
        self.memories_retrieved = int(response.headers.get("x-cencori-memory-retrieved", 0))
        self.write_request_id: str | None = response.headers.get("x-cencori-memory-write-request")


class Completions(Resource[D]):
    """Other keywords, such as `tools` and `temperature`, go to the model as they are."""

    @operation
    def create(
        self, /, *, model: str, messages: Messages, memory: ChatMemory | None = None, **fields: Any
    ) -> Plan[ChatCompletion]:
        if fields.get("stream"):
            raise TypeError("To stream a reply, call chat.completions.stream().")
        response = yield from self._send({**fields, "model": model, "messages": messages}, memory, False)
        raw = decoded(response, dict[str, Any])
        with reading(response):
            return msgspec.convert({**raw, "raw": raw}, ChatCompletion)

    @operation
    def stream(
        self, /, *, model: str, messages: Messages, memory: ChatMemory | None = None, **fields: Any
    ) -> Plan[ChatStream]:
        body = {**fields, "model": model, "messages": messages, "stream": True}
        return ChatStream((yield from self._send(body, memory, True)))

    def _send(self, body: dict[str, Any], memory: ChatMemory | None, stream: bool) -> Plan[httpx2.Response]:
        request = self._service.request("POST", "/v1/chat/completions", _with_memory(body, memory))
        return self._service.send(request, repeatable=False, stream=stream)


class Chat(Generic[D]):
    def __init__(self, service: Service, driver: D) -> None:
        self.completions: Completions[D] = Completions(service, driver)


class Sessions(Resource[D]):
    """Conversations whose transcript the service keeps."""

    @operation
    def create(self, *, metadata: Mapping[str, Any] | None = None) -> Plan[Session]:
        return self._service.call("POST", "/v1/sessions", Session, {"metadata": metadata})

    @operation
    def turn(
        self,
        session_id: str,
        input: str,
        *,
        model: str | None = None,
        instructions: str | None = None,
        memory: ChatMemory | None = None,
    ) -> Plan[Stream[Event]]:
        body = _with_memory({"input": input, "model": model, "instructions": instructions}, memory)
        return events(self._service, f"/v1/sessions/{segment(session_id)}/turns", body)

    @operation
    def delete(self, session_id: str) -> Plan[None]:
        return self._service.delete(f"/v1/sessions/{segment(session_id)}")


def events(service: Service, path: str, body: Mapping[str, Any]) -> Plan[Stream[Event]]:
    response = yield from service.send(service.request("POST", path, body), repeatable=False, stream=True)
    return Stream(response, ServerSentEvents(_read_event))


def _with_memory(body: dict[str, Any], memory: ChatMemory | None) -> dict[str, Any]:
    return body if memory is None else {**body, "memory": camel(memory)}


def _read_chunk(_: str, data: bytes) -> tuple[ChatChunk | None, bool]:
    if data == b"[DONE]":
        return None, True
    raw = msgspec.json.decode(data, type=dict[str, Any])
    if raw.get("error"):
        raise _failure(raw["error"])
    delta = (raw.get("choices") or [{}])[0].get("delta") or {}
    return ChatChunk(delta.get("content") or "", raw), False


def _read_event(name: str, data: bytes) -> tuple[Event, bool]:
    raw = msgspec.json.decode(data, type=dict[str, Any])
    if name.endswith(".failed"):
        raise _failure(raw.get("error"))
    return Event(name, raw.get("delta") or "", raw), name.endswith(".completed")


def _failure(error: Any) -> StreamError:
    return StreamError((error.get("message") if isinstance(error, dict) else error) or "The reply failed.")
