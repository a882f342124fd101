"""The stored form of projects and credentials."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from reverie import clock
from reverie.safety.categories import DEFAULT_CATEGORIES, Category
from reverie.scope.records import ScopeKind
from reverie.scope.snapshot import Retention

Tier = Literal["free", "pro", "team", "enterprise"]
CredentialKind = Literal["key", "admin", "user", "smith", "system"]

BUILTIN_EMBEDDER = "builtin"
LONGEST_SESSION_SECONDS = 2_592_000


class Limits(NamedTuple):
    """None is unlimited."""

    stored: int | None = None
    searches_monthly: int | None = None
    writes_monthly: int | None = None
    user_searches_daily: int | None = None
    user_writes_daily: int | None = None
    idle_days: int | None = None


TIERS: dict[Tier, Limits] = {
    "free": Limits(1_000, 10_000, 2_000, 200, 100, idle_days=90),
    "pro": Limits(100_000, 500_000, 100_000, 2_000, 1_000),
    "team": Limits(500_000, 2_500_000, 500_000, 10_000, 5_000),
    "enterprise": Limits(),
}


class Settings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a project's own key may change."""

    enabled: bool = True
    graph_enabled: bool = True
    extraction_model: str | None = None
    extraction_prompt: str | None = None
    min_importance: float = 0.5
    max_memories_per_exchange: int = 20
    chat_models: tuple[str, ...] | None = None
    token_calls_daily: int = 200
    embedding_model: str = BUILTIN_EMBEDDER
    session_ttl_seconds: int = LONGEST_SESSION_SECONDS
    max_searches_monthly: int | None = None
    max_writes_monthly: int | None = None
    redact: tuple[Category, ...] = DEFAULT_CATEGORIES


class Terms(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What only the operator may change. A cap replaces the tier's figure, up or down."""

    tier: Tier = "enterprise"
    max_stored: int | None = None
    max_searches_monthly: int | None = None
    max_writes_monthly: int | None = None
    upgrade_url: str | None = None
    margin: float = 0.0

    @property
    def limits(self) -> Limits:
        return _capped(
            TIERS[self.tier],
            stored=self.max_stored,
            searches_monthly=self.max_searches_monthly,
            writes_monthly=self.max_writes_monthly,
        )


class Project(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    name: str
    org: str
    secret: bytes
    """Keys the project's redaction tokens and audit subjects."""
    created_at: int
    version: int = 1
    terms: Terms = field(default_factory=Terms)
    settings: Settings = field(default_factory=Settings)
    model_keys: dict[str, bytes] = {}
    """Sealed, by provider."""
    session_retention_since: int = 0
    retention_since: int = 0

    @property
    def limits(self) -> Limits:
        granted, chosen = self.terms.limits, self.settings
        return _capped(
            granted,
            searches_monthly=_lowest(granted.searches_monthly, chosen.max_searches_monthly),
            writes_monthly=_lowest(granted.writes_monthly, chosen.max_writes_monthly),
        )

    def retention(self, kind: ScopeKind) -> Retention | None:
        if kind == "session":
            return Retention(self.settings.session_ttl_seconds * clock.SECOND, self.session_retention_since)
        days = TIERS[self.terms.tier].idle_days
        return None if days is None else Retention(days * clock.DAY, self.retention_since)


class Credential(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored under the hash of its secret. The secret itself is never stored."""

    id: str
    project: str
    kind: CredentialKind
    created_at: int = 0
    expires_at: int | None = None
    name: str | None = None
    subject: str | None = None
    """A user token's `userId`, or a smith token's smith."""
    permissions: tuple[str, ...] = ()

    @property
    def is_restricted(self) -> bool:
        return self.kind in ("user", "smith")


def _capped(limits: Limits, **caps: int | None) -> Limits:
    return limits._replace(**{name: cap for name, cap in caps.items() if cap is not None})


def _lowest(*caps: int | None) -> int | None:
    return min((cap for cap in caps if cap is not None), default=None)
