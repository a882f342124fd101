"""Chat requests passed through to a provider."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

from reverie.models.deadline import Deadline
from reverie.models.endpoint import Endpoint, Json
from reverie.models.failures import ProviderRefused
from reverie.models.prices import Meter
from reverie.models.spend import Spend

PATH = "/chat/completions"


@dataclass(frozen=True, slots=True)
class Chat:
    """Nothing is retried: the caller sees `ProviderRefused` with the provider's status, and decides."""

    endpoint: Endpoint
    meter: Meter
    seconds: float

    def send(self, body: Mapping[str, Any]) -> Json:
        """The provider's reply to `body`, in which only `model` is changed."""
        request = {**body, "model": self.meter.model}
        return self.endpoint.post(PATH, request, Deadline(self.seconds), attempts=1)

    def stream(self, body: Mapping[str, Any], *, usage: bool = False) -> Generator[Json, None, None]:
        """The reply's chunks as they arrive, without `[DONE]`. Close it to hang up.

        A refusal is raised by this call, and a later failure by the iterator. `usage` asks for a last
        chunk that counts the tokens, where the server can send one.
        """
        request = {**body, "model": self.meter.model, "stream": True}
        if usage:
            options = {**(body.get("stream_options") or {}), "include_usage": True}
            try:
                return self._chunks({**request, "stream_options": options})
            except ProviderRefused as refusal:
                if "stream_options" not in str(refusal.body):
                    raise
        return self._chunks(request)

    def spend(self, reply: Mapping[str, Any] | None) -> Spend:
        """The cost of a plain reply, or of a stream given the chunk that has its `usage`."""
        reply = reply or {}
        return self.meter.spend(reply.get("usage"), reply.get("model"))

    def _chunks(self, request: Json) -> Generator[Json, None, None]:
        return self.endpoint.events(PATH, request, self.seconds)
