"""List prices, from the tables that ship inside genai-prices. Nothing is fetched."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot

from reverie.models.spend import Spend

UNKNOWN_HOST = "openai-compatible"
# Nobody can host these themselves, so an unknown URL that serves one is a proxy to its maker.
_CLOSED_MODELS = {
    "openai": re.compile(r"gpt-(?!oss)|o\d|chatgpt-|text-embedding-(3|ada)"),
    "anthropic": re.compile("claude-"),
    "google": re.compile("gemini-"),
}
_PRICE_LISTS = {"bedrock": "aws"}


@cache
def host_of(base_url: str) -> str:
    """Who runs an OpenAI-compatible URL."""
    try:
        return get_snapshot().find_provider(None, None, base_url).id
    except LookupError:
        return UNKNOWN_HOST


@dataclass(frozen=True, slots=True)
class Meter:
    """Prices the calls to one model."""

    name: str
    """As it is configured, with any provider prefix."""
    model: str
    """As the provider knows it."""
    provider: str

    def spend(self, usage: object, served: object = None) -> Spend:
        """`usage` and `served` are a reply's `usage` and `model` fields, whatever they hold."""
        read = _count(usage, "prompt_tokens")
        written = _count(usage, "completion_tokens")
        cached = min(read, _count(usage, "prompt_tokens_details", "cached_tokens"))
        tokens = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=cached)
        served = served if isinstance(served, str) and served else self.model
        cost = self._price(served, tokens)
        if cost is None:
            cost = self._price(self.model, tokens) or 0.0
        # A dated snapshot is the model that was asked for; a router's other choice is not.
        name = self.name if served.startswith(self.model) else served
        return Spend(name, self.provider, cost, read, written)

    def _price(self, model: str, tokens: Usage) -> float | None:
        seller: str | None = _PRICE_LISTS.get(self.provider, self.provider)
        if seller == UNKNOWN_HOST:
            model = model.rpartition("/")[2]
            seller = next((maker for maker, names in _CLOSED_MODELS.items() if names.match(model)), None)
        if seller is None:
            return None
        try:
            return float(calc_price(tokens, model, provider_id=seller).total_price)
        except LookupError:
            return None


def _count(value: Any, *path: str) -> int:
    for field in path:
        value = value.get(field) if isinstance(value, Mapping) else None
    return max(value, 0) if isinstance(value, int) else 0
