"""Changing a project: its own settings and model keys, and the operator's terms."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from reverie import clock
from reverie.errors import BadRequest, Forbidden, NotFound
from reverie.jobs.job import Job, job_row, launch, new_job
from reverie.scope.records import ScopeKind
from reverie.store.protocol import ConditionFailed
from reverie.tenancy import audit
from reverie.tenancy.models import key_context
from reverie.tenancy.projects import get_project, project_row
from reverie.tenancy.records import Project
from reverie.tenancy.tenant import Tenant

_MONTHLY_CAPS = {"max_searches_monthly": "searches_monthly", "max_writes_monthly": "writes_monthly"}


def update_settings(tenant: Tenant, fields: Mapping[str, Any]) -> Project:
    def edit(project: Project) -> Project:
        for setting, limit in _MONTHLY_CAPS.items():
            granted = getattr(project.terms.limits, limit)
            if granted is not None and (fields.get(setting) or 0) > granted:
                raise Forbidden(f"Only the operator can raise a monthly limit above {granted}.")
        return replace(project, settings=replace(project.settings, **fields))

    if "embedding_model" in fields:
        offered = tenant.engine.catalog.embedding_models
        if fields["embedding_model"] not in offered:
            raise BadRequest(
                f"`embeddingModel` must be one of: {', '.join(offered)}.", param="embeddingModel"
            )
    return _update(tenant, "settings", edit)


def update_terms(tenant: Tenant, fields: Mapping[str, Any]) -> Project:
    return _update(tenant, "terms", lambda project: replace(project, terms=replace(project.terms, **fields)))


def set_model_key(tenant: Tenant, provider: str, api_key: str | None) -> None:
    catalog = tenant.engine.catalog
    if provider not in catalog.providers:
        raise NotFound(f"Keys can be stored for these providers: {', '.join(catalog.providers)}.")
    sealed = api_key and tenant.engine.cipher.seal(api_key, key_context(tenant, provider))

    def edit(project: Project) -> Project:
        model_keys = {name: key for name, key in project.model_keys.items() if name != provider}
        if sealed:
            model_keys[provider] = sealed
        elif provider in project.model_keys and provider == catalog.provider_of(
            project.settings.embedding_model
        ):
            raise BadRequest("This key is in use for embeddings. Change `embeddingModel` first.")
        return replace(project, model_keys=model_keys)

    _update(tenant, "model_key", edit)


def _update(tenant: Tenant, action: str, edit: Callable[[Project], Project]) -> Project:
    old = tenant.project
    while True:
        new = replace(edit(old), version=old.version + 1)
        jobs: list[Job] = []
        if _is_shortened(old, new, "session"):
            new = replace(new, session_retention_since=clock.now())
        if _is_shortened(old, new, "user"):
            new = replace(new, retention_since=clock.now())
        if _is_shortened(old, new, "session") or _is_shortened(old, new, "user"):
            jobs.append(new_job("reschedule", ""))
        if new.settings.embedding_model != old.settings.embedding_model:
            jobs.append(new_job("reembed", {}))
        try:
            tenant.store.transact(
                [project_row(new), *audit.entry(tenant, action), *(job_row(tenant, job) for job in jobs)]
            )
        except ConditionFailed:
            old = get_project(tenant.store, old.id)
            continue
        for job in jobs:
            launch(tenant, job)
        return new


def _is_shortened(old: Project, new: Project, kind: ScopeKind) -> bool:
    before, after = old.retention(kind), new.retention(kind)
    return after is not None and (before is None or after.idle < before.idle)
