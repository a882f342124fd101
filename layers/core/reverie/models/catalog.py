"""Which models this deployment may call, where they are, and whose key pays.

Every function imports this module, so the libraries behind a model load only when one is used.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

from reverie.errors import ProviderNotConfigured
from reverie.models.spend import BUILTIN

if TYPE_CHECKING:
    from reverie.models.bedrock import RoleTokens
    from reverie.models.chat import Chat
    from reverie.models.endpoint import Endpoint
    from reverie.models.prices import Meter
    from reverie.models.protocol import Embedder, LanguageModel

OwnKey = Callable[[str], str | None]
"""The project's key for a provider, if it has stored one."""

OPENAI, ANTHROPIC, BEDROCK = "openai", "anthropic", "bedrock"
OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?(?:/\S*)?")
_PREFIXES = {ANTHROPIC: ANTHROPIC, BEDROCK: BEDROCK, "openai-compatible": OPENAI}
_KEY_SETTINGS = {
    OPENAI: "OPENAI_API_KEY",
    ANTHROPIC: "ANTHROPIC_API_KEY",
    BEDROCK: "AWS_BEARER_TOKEN_BEDROCK",
}

# `remember` embeds, extracts and embeds again: 4.5 + 18 + 4.5 s, of the gateway's 29.
MODEL_SECONDS = 18.0
EMBEDDING_SHARE = 0.25
# Chat is served as a stream, which the gateway cuts only after five silent minutes.
CHAT_SECONDS = 120.0


@dataclass(frozen=True)
class Catalog:
    default_model: str | None
    """None keeps all text away from outside language models, whatever keys exist."""
    models: tuple[str, ...]
    embedding_models: tuple[str, ...]
    model_seconds: float
    chat_seconds: float
    _env: Mapping[str, str] = field(repr=False)
    _builtin_embedder: Callable[[], Embedder] = field(repr=False)
    _stored_key: Callable[[str], str | None] = field(repr=False)

    providers = (OPENAI, ANTHROPIC, BEDROCK)

    @classmethod
    def from_env(
        cls,
        env: Mapping[str, str],
        builtin_embedder: Callable[[], Embedder],
        stored_key: Callable[[str], str | None] = lambda setting: None,
    ) -> Catalog:
        """`stored_key` finds an operator's key, by its setting's name, that is kept outside `env`."""
        env = {name: value.strip() for name, value in env.items() if value.strip()}
        default = env.get("REVERIE_MODEL")
        default = None if default == BUILTIN else default
        return cls(
            default,
            _listed(default, env.get("REVERIE_MODELS", "")) if default else (),
            _listed(BUILTIN, env.get("REVERIE_EMBEDDING_MODELS", "")),
            _seconds(env, "REVERIE_MODEL_TIMEOUT", MODEL_SECONDS),
            _seconds(env, "REVERIE_CHAT_TIMEOUT", CHAT_SECONDS),
            env,
            builtin_embedder,
            stored_key,
        )

    def provider_of(self, model: str) -> str:
        """Which of `providers` holds the key for a model, or "builtin"."""
        return BUILTIN if model == BUILTIN else self._split(model)[0]

    def language_model(self, name: str | None, own_key: OwnKey) -> LanguageModel:
        """Any model of a configured provider; None is the default. Allow-lists are the caller's."""
        name = self._language_model_name(name)
        from reverie.models.completion import RemoteModel

        return RemoteModel(*self._reach(name, own_key), self.model_seconds)

    def chat(self, name: str | None, own_key: OwnKey) -> Chat:
        name = self._language_model_name(name)
        from reverie.models.chat import Chat

        return Chat(*self._reach(name, own_key), self.chat_seconds)

    def embedder(self, name: str | None, own_key: OwnKey) -> Embedder:
        if not name or name == BUILTIN:
            return self._builtin_embedder()
        if name not in self.embedding_models:
            raise ProviderNotConfigured("The project's embedding model is not in REVERIE_EMBEDDING_MODELS.")
        from reverie.models.embeddings import RemoteEmbedder, bedrock_wire, openai_wire

        endpoint, meter = self._reach(name, own_key, embedding=True)
        wire = bedrock_wire if endpoint.provider == BEDROCK else openai_wire
        return RemoteEmbedder(endpoint, meter, wire(meter.model), self.model_seconds * EMBEDDING_SHARE)

    def _language_model_name(self, name: str | None) -> str:
        if self.default_model is None:
            raise ProviderNotConfigured("No language model is configured. Set REVERIE_MODEL to name one.")
        return name or self.default_model

    def _split(self, name: str) -> tuple[str, str]:
        prefix, _, rest = name.partition("/")
        if rest and prefix in _PREFIXES:
            return _PREFIXES[prefix], rest
        # On other hosts "openai/" is part of the name, as in "openai/gpt-oss-20b".
        at_openai = self._env.get("OPENAI_BASE_URL", OPENAI_URL).rstrip("/") == OPENAI_URL
        return OPENAI, name.removeprefix("openai/") if at_openai else name

    def _reach(self, name: str, own_key: OwnKey, *, embedding: bool = False) -> tuple[Endpoint, Meter]:
        from reverie.models.endpoint import Endpoint
        from reverie.models.prices import Meter, host_of

        provider, model = self._split(name)
        key = self._key(provider, own_key)
        url = self._url(provider, embedding)
        host = host_of(url) if provider == OPENAI else provider
        return Endpoint(host, url, key), Meter(name, model, host)

    def _key(self, provider: str, own_key: OwnKey) -> Callable[[], str | None]:
        setting = _KEY_SETTINGS[provider]
        key = own_key(provider)
        if not key:
            # Credentials that merely lie in the environment are not the operator's consent to spend them.
            if provider not in map(self.provider_of, self.models + self.embedding_models):
                raise ProviderNotConfigured(
                    f"No {provider} model is configured. Add one to REVERIE_MODELS, "
                    "or store the project's own key for that provider."
                )
            key = self._env.get(setting) or self._stored_key(setting)
        if key and not (key.isascii() and key.isprintable()):
            raise ProviderNotConfigured(f"The key for {provider} has characters that no key has.")
        if key or (provider == OPENAI and "OPENAI_BASE_URL" in self._env):
            return lambda: key
        if provider == BEDROCK:
            return self._role.token
        raise ProviderNotConfigured(
            f"There is no key for {provider}. Set {setting}, or store the project's own key."
        )

    def _url(self, provider: str, embedding: bool) -> str:
        if provider == OPENAI:
            return self._url_setting("OPENAI_BASE_URL", OPENAI_URL)
        if provider == ANTHROPIC:
            return self._url_setting("ANTHROPIC_BASE_URL", ANTHROPIC_URL).removesuffix("/v1") + "/v1"
        runtime = self._url_setting(
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", f"https://bedrock-runtime.{self._region}.amazonaws.com"
        )
        return runtime if embedding else self._url_setting("REVERIE_BEDROCK_URL", f"{runtime}/openai/v1")

    def _url_setting(self, setting: str, default: str) -> str:
        url = self._env.get(setting, default).rstrip("/")
        if not _URL.fullmatch(url):
            raise ProviderNotConfigured(f"{setting} must be a URL that starts with http:// or https://.")
        return url

    @property
    def _region(self) -> str:
        region = self._env.get("AWS_REGION") or self._env.get("AWS_DEFAULT_REGION")
        if not region:
            raise ProviderNotConfigured("Bedrock needs a region. Set AWS_REGION.")
        return region

    @cached_property
    def _role(self) -> RoleTokens:
        from reverie.models.bedrock import RoleTokens

        return RoleTokens(self._region)


@cache
def builtin_embedder() -> Embedder:
    from reverie.models.minilm import MiniLM
    from reverie.models.minilm_files import fetch

    return MiniLM(fetch())


def _listed(first: str, others: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([first, *others.replace(",", " ").split()]))


def _seconds(env: Mapping[str, str], setting: str, default: float) -> float:
    try:
        seconds = float(env.get(setting, default))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise ProviderNotConfigured(f"{setting} must be a number of seconds, above 0 and at most 3600.")
    return seconds
