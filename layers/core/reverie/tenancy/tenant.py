"""The caller's project and rights. Use cases reach storage only through a `Tenant`, made only here."""

import hmac
import uuid
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import json

from reverie.engine import Engine
from reverie.errors import MemoryDisabled, Unauthenticated
from reverie.tenancy import credentials, projects
from reverie.tenancy.project_store import ProjectStore
from reverie.tenancy.records import Credential, Project, Settings

if TYPE_CHECKING:
    from reverie.safety.redaction import Redactor


@dataclass(frozen=True)
class Tenant:
    engine: Engine
    project: Project
    credential: Credential
    request_id: str

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @cached_property
    def store(self) -> ProjectStore:
        return ProjectStore(self.engine.store, self.project.id)

    @cached_property
    def redactor(self) -> "Redactor":
        # Its patterns are slow to compile, and many functions never redact.
        from reverie.safety.redaction import Redactor

        return Redactor(self.project.secret, self.settings.redact)

    def keyed_hash(self, *parts: object) -> str:
        """Identifies the parts without letting anyone who lacks the project's secret test a guess."""
        return hmac.digest(self.project.secret, json.encode(parts, order="sorted"), "sha256").hex()[:32]

    def require_enabled(self) -> None:
        if not self.settings.enabled:
            raise MemoryDisabled("Memory is switched off for this project. Set `enabled` in its settings.")


def authenticate(engine: Engine, secret: str, request_id: str) -> Tenant:
    named = credentials.project_named_by(secret)
    wanted = [credentials.lookup_key(secret), *([projects.project_key(named)] if named else [])]
    credential_row, *project_rows = engine.store.get(wanted)
    if credential_row is None:
        raise Unauthenticated("The API key is unknown, expired or revoked.")
    credential = credentials.decode_credential(credential_row.body)
    if credential.project == named and project_rows[0]:
        project = projects.decode_project(project_rows[0].body)
    else:
        project = projects.get_project(engine.store, credential.project)
    return Tenant(engine, project, credential, request_id)


def act_for(engine: Engine, project_id: str, actor: str = "system", request_id: str | None = None) -> Tenant:
    """For workers and the operator's commands, which already hold the whole store."""
    credential = Credential(id=actor, project=project_id, kind="system")
    project = projects.get_project(engine.store, project_id)
    return Tenant(engine, project, credential, request_id or str(uuid.uuid4()))
