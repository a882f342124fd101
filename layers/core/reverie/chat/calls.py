"""Choosing a chat model, holding a token's call to its limits, and reading OpenAI's messages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from reverie.errors import BadRequest, Forbidden
from reverie.tenancy import models
from reverie.tenancy.tenant import Tenant

if TYPE_CHECKING:
    from reverie.models.chat import Chat

Json = dict[str, Any]

TOKEN_OUTPUT_LIMIT = 4096
_OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens")
# Providers have many ways to ask for a dearer model or more output, so a token may send only these.
_TOKEN_FIELDS = frozenset(
    {
        *("model", "messages", "stream", "stream_options", *_OUTPUT_LIMITS),
        *("temperature", "top_p", "top_k", "stop", "seed", "presence_penalty", "frequency_penalty"),
        *("tools", "tool_choice", "parallel_tool_calls", "response_format", "reasoning_effort", "verbosity"),
        *("logit_bias", "logprobs", "top_logprobs", "user", "metadata"),
    }
)


def chat_model(tenant: Tenant, name: str | None) -> Chat:
    chat = tenant.engine.catalog.chat(name, partial(models.own_key, tenant))
    if tenant.credential.kind == "user" and chat.meter.name not in models.chat_models(tenant):
        raise Forbidden("A user token may chat only with the project's `chatModels`.", param="model")
    return chat


def within_limits(tenant: Tenant, chat: Chat, body: Json) -> Json:
    """A project key's request is left as it is."""
    if not tenant.credential.is_restricted:
        return body
    body = {name: value for name, value in body.items() if value is not None and (name, value) != ("n", 1)}
    if refused := next((name[:64] for name in body if name not in _TOKEN_FIELDS), None):
        raise Forbidden(f"A token cannot use `{refused}`.", param=refused)
    limits = [body.pop(name) for name in _OUTPUT_LIMITS if name in body]
    if not all(type(limit) is int and limit > 0 for limit in limits):
        raise BadRequest("`max_tokens` must be a whole number above 0.", param="max_tokens")
    # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
    field = "max_completion_tokens" if chat.endpoint.provider == "openai" else "max_tokens"
    return {**body, field: min([TOKEN_OUTPUT_LIMIT, *limits])}


def text_of(content: object) -> str:
    """A message's words, whether its content is a string or a list of parts."""
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def last_user_text(messages: Sequence[Mapping[str, Any]]) -> str:
    return next((text_of(m.get("content")) for m in reversed(messages) if m.get("role") == "user"), "")


def with_system_message(messages: Sequence[Json], text: str) -> list[Json]:
    """Puts `text` after the leading system messages."""
    others = (at for at, each in enumerate(messages) if each.get("role") not in ("system", "developer"))
    place = next(others, len(messages))
    return [*messages[:place], *([{"role": "system", "content": text}] if text else []), *messages[place:]]


def first_choice(reply: Mapping[str, Any]) -> tuple[str, str | None]:
    """The text and the finish reason in a whole reply, or in one chunk of a stream."""
    choices = reply.get("choices")
    for choice in choices if isinstance(choices, list) else ():
        if isinstance(choice, dict) and not choice.get("index"):
            message, reason = choice.get("delta") or choice.get("message"), choice.get("finish_reason")
            text = text_of(message.get("content")) if isinstance(message, dict) else ""
            return text, reason if isinstance(reason, str) else None
    return "", None
