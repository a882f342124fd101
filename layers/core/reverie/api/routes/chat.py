"""OpenAI's chat route, with one more field."""

from typing import Any

from pydantic import ConfigDict, Field, StrictBool

from reverie.api import memory_field, streams
from reverie.api.memory_field import MemoryField, MemoryReport
from reverie.api.routing import EVENT_STREAM, Call, Response, Router
from reverie.api.wire import SnakeReply, SnakeRequest
from reverie.chat.completions import Completion
from reverie.models.failures import ProviderRefused

route = Router("user")


class ChatRequest(SnakeRequest):
    """Every other field reaches the provider as it is."""

    model: str | None = Field(None, max_length=256, description="The default is the operator's model.")
    messages: list[dict[str, Any]] = Field(min_length=1)
    stream: StrictBool = False
    memory: MemoryField = Field(None, description="Without it, nothing is recalled or stored.")


class ChatReply(SnakeReply):
    """The provider's reply."""

    model_config = ConfigDict(extra="allow", json_schema_serialization_defaults_required=False)

    choices: list[dict[str, Any]]
    memory: MemoryReport | None = None


@route("POST", "/v1/chat/completions", reply=ChatReply, also=(EVENT_STREAM,))
def complete_chat(call: Call, request: ChatRequest) -> Response:
    """Chat in OpenAI's format. With `memory`, recall before the reply and remember after it."""
    tenant = call.tenant
    body = {name: value for name, value in call.sent.items() if name != "memory"}
    completion = Completion(tenant, body, request.memory.directive(tenant) if request.memory else None)
    try:
        if request.stream:
            response = streams.chunk_stream(completion.stream(), tenant.request_id)
        else:
            reply = completion.send()
            if completion.memory:
                reply["memory"] = memory_field.report(completion.memory).model_dump()
            response = Response(200, streams.encoded(reply))
    except ProviderRefused as refusal:
        response = streams.forwarded(refusal)
    response.headers |= memory_field.headers(completion.memory)
    return response
