"""The models that a project may use, called with its own key where it has one."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from reverie.tenancy.tenant import Tenant

if TYPE_CHECKING:
    from reverie.models.protocol import Embedder, LanguageModel


def key_context(tenant: Tenant, provider: str) -> str:
    return f"{tenant.project.id}/{provider}"


def own_key(tenant: Tenant, provider: str) -> str | None:
    sealed = tenant.project.model_keys.get(provider)
    return None if sealed is None else tenant.engine.cipher.open(sealed, key_context(tenant, provider))


def embedder(tenant: Tenant, name: str) -> Embedder:
    return tenant.engine.catalog.embedder(name, partial(own_key, tenant))


def extraction_model_name(tenant: Tenant, requested: str | None = None) -> str | None:
    """A model outside the operator's list falls back to the default. None is the built-in extractor."""
    catalog = tenant.engine.catalog
    allowed = (name for name in (requested, tenant.settings.extraction_model) if name in catalog.models)
    return next(allowed, catalog.default_model)


def extraction_model(tenant: Tenant, requested: str | None = None) -> LanguageModel | None:
    name = extraction_model_name(tenant, requested)
    return None if name is None else tenant.engine.catalog.language_model(name, partial(own_key, tenant))


def chat_models(tenant: Tenant) -> tuple[str, ...]:
    """What a user token may chat with."""
    chosen, default = tenant.settings.chat_models, tenant.engine.catalog.default_model
    return tuple(filter(None, [default])) if chosen is None else chosen
