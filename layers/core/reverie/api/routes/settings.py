"""A project's settings, and its own model keys."""

from dataclasses import replace
from typing import Annotated, Any

from msgspec.structs import asdict
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel

from reverie.api.directives import Prompt
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Fraction, Label, OptionalLabel, SnakeReply, SnakeRequest, clamped
from reverie.errors import BadRequest, NotFound
from reverie.models.spend import BUILTIN
from reverie.safety.categories import Category
from reverie.tenancy import models, settings
from reverie.tenancy.records import LONGEST_SESSION_SECONDS, Settings
from reverie.tenancy.tenant import Tenant

route = Router("key")

_DEFAULTS = Settings()
_Cap = Annotated[int, Field(ge=0, le=10**15)]


class ProjectSettings(BaseModel):
    """In a change, a setting that is left out stays as it is, and null restores a default."""

    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False, defer_build=True)

    enabled: bool | None = None
    graph_enabled: bool | None = None
    extraction_model: OptionalLabel = None
    extraction_prompt: Prompt | None = None
    min_importance: Fraction | None = None
    max_memories_per_exchange: Annotated[int, clamped(1, 50)] | None = None
    chat_models: Annotated[tuple[Label, ...], Field(max_length=100)] | None = None
    token_calls_daily: Annotated[int, clamped(0, 10**9)] | None = None
    embedding_model: Label | None = None
    session_ttl_seconds: Annotated[int, clamped(300, LONGEST_SESSION_SECONDS)] | None = None
    max_searches_monthly: _Cap | None = None
    max_writes_monthly: _Cap | None = None
    redact: Annotated[tuple[Category, ...], Field(max_length=100)] | None = None


class ModelChoice(CamelReply):
    value: str
    label: str
    hint: str


class SettingsReply(CamelReply):
    settings: ProjectSettings
    model_choices: list[ModelChoice]
    embedding_choices: list[str]
    model_keys: dict[str, bool] = Field(description="For each provider, whether the project has its own key.")


class ModelKeyRequest(SnakeRequest):
    api_key: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]+$", max_length=4000)]


class ModelKeyReply(SnakeReply):
    provider: str
    configured: bool


@route("GET", "/api/projects/{projectId}/memory/settings")
@route("GET", "/v1/memory/settings")
def get_settings(call: Call) -> SettingsReply:
    """Read the project's settings."""
    return _reply(_own_project(call))


@route("PATCH", "/api/projects/{projectId}/memory/settings")
@route("PATCH", "/v1/memory/settings")
def change_settings(call: Call, request: ProjectSettings) -> SettingsReply:
    """Change some of the project's settings. They apply at once."""
    tenant = _own_project(call)
    sent = request.model_dump(exclude_unset=True)
    if not sent:
        raise BadRequest("The body names no known setting.")
    fields = {name: getattr(_DEFAULTS, name) if value is None else value for name, value in sent.items()}
    return _reply(replace(tenant, project=settings.update_settings(tenant, fields)))


@route("PUT", "/v1/tenant/model_keys/{provider}")
def store_model_key(call: Call, request: ModelKeyRequest) -> ModelKeyReply:
    """Store the project's own key for a model provider. It is encrypted, and never read back."""
    settings.set_model_key(call.tenant, call.param("provider"), request.api_key)
    return ModelKeyReply(provider=call.param("provider"), configured=True)


@route("DELETE", "/v1/tenant/model_keys/{provider}")
def delete_model_key(call: Call) -> ModelKeyReply:
    """Delete the project's own key for a model provider."""
    settings.set_model_key(call.tenant, call.param("provider"), None)
    return ModelKeyReply(provider=call.param("provider"), configured=False)


def _own_project(call: Call) -> Tenant:
    if call.request.path_params.get("projectId", call.tenant.project.id) != call.tenant.project.id:
        raise NotFound("There is no project with that id.")
    return call.tenant


def _reply(tenant: Tenant) -> SettingsReply:
    catalog = tenant.engine.catalog
    effective: dict[str, Any] = {
        **asdict(tenant.settings),
        "extraction_model": models.extraction_model_name(tenant) or BUILTIN,
        "chat_models": models.chat_models(tenant),
    }
    choices = [
        ModelChoice(value=name, label=name, hint="The default" if name == catalog.default_model else "")
        for name in catalog.models
    ]
    builtin = ModelChoice(value=BUILTIN, label="Built-in extractor", hint="No text leaves this service")
    return SettingsReply(
        settings=ProjectSettings.model_construct(**effective),
        model_choices=choices or [builtin],
        embedding_choices=list(catalog.embedding_models),
        model_keys={provider: provider in tenant.project.model_keys for provider in catalog.providers},
    )
