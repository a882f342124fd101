"""What differs between deployments: one `Settings` for each environment, and the operator's changes to it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from reverie.aws.environment import IndexKind, stack_name
from reverie.models.catalog import BEDROCK, OPENAI, Catalog, builtin_embedder
from reverie.models.spend import BUILTIN

ModelName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/@-]+$", max_length=128)]
ModelNames = Annotated[tuple[ModelName, ...], Field(max_length=8)]
"""With the other variables, they must fit the 4 KB of a function's environment."""


class BadSettings(Exception):
    pass


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    env: Literal["dev", "staging", "prod"]
    retain_data: bool = False
    backup_days: int = Field(1, ge=0, le=35)
    """A forgotten memory can be restored for this long. 0 turns backups off."""
    log_days: Literal[1, 3, 7, 14, 30, 90, 365] = 14

    index: IndexKind = IndexKind.OPENSEARCH
    search_instance: str = Field("t3.small.search", pattern=r"^[a-z0-9]+\.[a-z0-9]+\.search$")
    search_nodes: int = Field(1, ge=1, le=80)
    search_zones: int = Field(1, ge=1, le=3)
    search_disk_gb: int = Field(10, ge=10)
    search_shards: int = Field(1, ge=1, le=256)

    requests_per_second: int = Field(50, ge=1)
    background_concurrency: int = Field(2, ge=2, le=1000)
    """For each queue. A new account may run only ten functions at once, and the API needs its share."""
    waf: bool = False
    waf_requests_per_address: int = Field(30_000, ge=10, le=2_000_000_000)
    """In five minutes."""
    domain_name: str | None = Field(None, pattern=r"^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,}$")
    hosted_zone_id: str | None = Field(None, pattern=r"^Z[A-Z0-9]+$")
    certificate_arn: str | None = Field(None, pattern=r"^arn:[\w-]+:acm:[\w-]+:\d{12}:certificate/[\w-]+$")
    web_adapter_layer: str | None = Field(None, pattern=r"^arn:[\w-]+:lambda:[\w-]+:\d{12}:layer:[\w-]+:\d+$")
    alarm_email: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")

    model: ModelName | None = None
    models: ModelNames = ()
    embedding_models: ModelNames = ()
    openai_base_url: str | None = Field(None, pattern=r"^https?://[^\s@?]+$", max_length=256)
    """It may hold no password or query, where a key could hide."""
    model_secret: str | None = Field(None, pattern=r"^[A-Za-z0-9_/+=.@-]+$", max_length=256)
    """The name of a secret in Secrets Manager."""

    @field_validator("models", "embedding_models", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("log_days", mode="before")
    @classmethod
    def _as_number(cls, value: Any) -> Any:
        return int(value) if isinstance(value, str) and value.isdecimal() else value

    @field_validator("model_secret")
    @classmethod
    def _is_no_key(cls, value: str | None) -> str | None:
        if value and value.startswith("sk-"):
            raise ValueError("give the name of a secret in Secrets Manager, never the key itself")
        return value

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.search_nodes < self.search_zones or (self.search_zones == 2 and self.search_nodes % 2):
            raise ValueError("`search_nodes` must be at least `search_zones`, and even for two zones")
        if bool(self.domain_name) != bool(self.hosted_zone_id or self.certificate_arn):
            raise ValueError("`domain_name` goes with `hosted_zone_id`, `certificate_arn` or both")
        if self.models and not self.model:
            raise ValueError("`models` adds to `model`, which is not set")
        keyless = {BEDROCK, OPENAI} if self.openai_base_url else {BEDROCK}
        if (keyed := self.providers - keyless) and not self.model_secret:
            raise ValueError(f"models of {min(keyed)} need `model_secret`, the secret that holds the key")
        return self

    @property
    def stack_name(self) -> str:
        return stack_name(self.env)

    @property
    def uses_opensearch(self) -> bool:
        return self.index is IndexKind.OPENSEARCH

    @property
    def is_trial(self) -> bool:
        """A trial leaves out what is billed by the month: the domain, the dashboard and the alarms."""
        return not self.uses_opensearch and self.env != "prod"

    @property
    def model_variables(self) -> dict[str, str]:
        variables = {
            "REVERIE_MODEL": self.model,
            "REVERIE_MODELS": ",".join(self.models),
            "REVERIE_EMBEDDING_MODELS": ",".join(self.embedding_models),
            "OPENAI_BASE_URL": self.openai_base_url,
        }
        return {name: value for name, value in variables.items() if value}

    @property
    def providers(self) -> set[str]:
        catalog = Catalog.from_env(self.model_variables, builtin_embedder)
        return set(map(catalog.provider_of, catalog.models + catalog.embedding_models)) - {BUILTIN}


ENVIRONMENTS = {
    "dev": Settings(env="dev"),
    "staging": Settings(env="staging", search_instance="t3.medium.search", requests_per_second=200),
    "prod": Settings(
        env="prod",
        retain_data=True,
        backup_days=7,
        log_days=30,
        search_instance="r6g.large.search",
        search_nodes=3,
        search_zones=3,
        search_disk_gb=100,
        search_shards=6,
        requests_per_second=500,
        background_concurrency=100,
    ),
}


def settings_from(context: Mapping[str, Any]) -> Settings:
    """An environment's defaults, then the context's entry of that name, then `-c name=value`."""
    env = context.get("env", "dev")
    if env not in ENVIRONMENTS:
        raise BadSettings(f"`env` must be one of {', '.join(ENVIRONMENTS)}.")
    # The toolkit's own keys all have a colon or a hyphen, so any other that we do not know is a slip.
    given = {name: value for name, value in context.items() if not re.search("[:-]", name)}
    given |= {
        name: value for name, value in context.items() if name.replace("-", "_") in Settings.model_fields
    }
    changes = {name: value for name, value in given.items() if name not in ENVIRONMENTS}
    defaults = ENVIRONMENTS[env].model_dump(exclude_unset=True)
    try:
        return Settings.model_validate(defaults | context.get(env, {}) | changes)
    except ValidationError as failure:
        first = failure.errors(include_input=False)[0]
        reason = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            reason = f"there is no such setting. Choose from {', '.join(Settings.model_fields)}"
        raise BadSettings(f"`{first['loc'][0]}`: {reason}." if first["loc"] else f"{reason}.") from None
