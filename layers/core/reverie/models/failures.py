"""How a provider's refusal is reported."""

from typing import Any

from reverie.errors import ProviderError

_HINTS = {
    401: "the key was not accepted",
    403: "the key or role may not use this model",
    404: "the model or the base URL is unknown",
    429: "a rate limit or spending limit was reached",
}


class ProviderRefused(ProviderError):
    """An HTTP error from the provider.

    `body` is for the chat caller who sent the request. It may quote that request, so it is in
    neither the message nor any log. Keys are masked in it.
    """

    def __init__(
        self, provider: str, status: int, body: dict[str, Any], retry_after_ms: int | None = None
    ) -> None:
        hint = f": {_HINTS[status]}" if status in _HINTS else ""
        super().__init__(
            f"The model provider ({provider}) answered HTTP {status}{hint}.", retry_after_ms=retry_after_ms
        )
        self.status = status
        self.body = body


def unreadable(provider: str) -> ProviderError:
    return ProviderError(f"The model provider ({provider}) sent a reply that is not in its API's format.")
