"""One completion, from a server that may not know every parameter."""

import json
import re
from dataclasses import dataclass, replace

import msgspec

from reverie.models.chat import PATH
from reverie.models.deadline import completion_deadline
from reverie.models.endpoint import Endpoint, Json
from reverie.models.failures import ProviderRefused, unreadable
from reverie.models.prices import Meter
from reverie.models.protocol import Completion

MAX_OUTPUT_TOKENS = 8192
_INVALID_REQUEST = frozenset({400, 422})
_FORMAT_WORDS = re.compile(r"response.format|json.schema|json.object|json mode|structured.output|grammar")
_THOUGHTS = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(</\1>|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Dialect:
    """The optional parameters that a server takes, each with its choices from best to worst."""

    formats: tuple[str, ...] = ("json_schema", "json_object")
    limits: tuple[str, ...] = ("max_tokens", "max_completion_tokens")
    temperature: bool = True

    def without(self, complaint: str) -> "Dialect":
        """Gives up the parameter that an error names, if it names one."""
        if self.formats and _FORMAT_WORDS.search(complaint):
            return replace(self, formats=self.formats[1:])
        if self.limits and self.limits[0] in complaint:
            return replace(self, limits=self.limits[1:])
        if self.temperature and "temperature" in complaint:
            return replace(self, temperature=False)
        return self


_PLAINEST = Dialect(formats=(), limits=(), temperature=False)
# Anthropic's endpoint does not enforce `response_format`, so the schema has to be in the prompt.
_KNOWN = {"anthropic": Dialect(formats=())}
_learned: dict[tuple[str, str], Dialect] = {}


class _Part(msgspec.Struct):
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


@dataclass(frozen=True, slots=True)
class RemoteModel:
    endpoint: Endpoint
    meter: Meter
    seconds: float

    def complete(self, system: str, user: str, *, schema: dict[str, object] | None = None) -> Completion:
        reply = self._negotiate(system, user, schema)
        try:
            choices = msgspec.convert(reply.get("choices"), list[_Choice])
        except msgspec.ValidationError:
            raise unreadable(self.endpoint.provider) from None
        choice = choices[0] if choices else _Choice()
        content = choice.message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        return Completion(
            _THOUGHTS.sub("", text).strip(),
            truncated=choice.finish_reason in ("length", "content_filter"),
            spend=self.meter.spend(reply.get("usage"), reply.get("model")),
        )

    def _negotiate(self, system: str, user: str, schema: dict[str, object] | None) -> Json:
        deadline = completion_deadline(self.seconds)
        server = (self.endpoint.base_url, self.meter.model)
        dialect = _learned.get(server) or _KNOWN.get(self.endpoint.provider, Dialect())
        guessed = False
        while True:
            try:
                reply = self.endpoint.post(PATH, self._request(dialect, system, user, schema), deadline)
            except ProviderRefused as refusal:
                if dialect == _PLAINEST or refusal.status not in {*_INVALID_REQUEST, 500, 501}:
                    raise
                simpler = dialect.without(str(refusal.body).lower())
                guessed = simpler == dialect
                if guessed and refusal.status not in _INVALID_REQUEST:
                    raise
                dialect = _PLAINEST if guessed else simpler
            else:
                # An unexplained refusal may have been about that one request.
                if not guessed:
                    _learned[server] = dialect
                return reply

    def _request(self, dialect: Dialect, system: str, user: str, schema: dict[str, object] | None) -> Json:
        request: Json = {"model": self.meter.model}
        if dialect.temperature:
            request["temperature"] = 0
        if dialect.limits:
            request[dialect.limits[0]] = MAX_OUTPUT_TOKENS
        if schema is not None and "json_schema" in dialect.formats:
            described = {"name": "reply", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": described}
        elif schema is not None:
            system += f"\n\nReply with one JSON object that fits this schema:\n{json.dumps(schema)}"
            if dialect.formats:
                request["response_format"] = {"type": "json_object"}
        request["messages"] = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        return request
