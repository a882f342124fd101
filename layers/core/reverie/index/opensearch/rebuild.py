"""Indexing every scope afresh. Searches go on meanwhile, from the old documents or from the table."""

from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from reverie.engine import Engine
from reverie.index.opensearch.indexer import overdue_markers
from reverie.index.opensearch.markers import reindex_row
from reverie.tenancy.projects import list_projects
from reverie.tenancy.scopes import scope_locators, scope_partition
from reverie.tenancy.tenant import act_for

SCOPES_PER_STEP = 100


class Rebuild(Struct, frozen=True):
    """How far a rebuild has come. It holds only ids, so a workflow can carry it."""

    project: str = ""
    after_scope: str | None = None
    scopes: int = 0
    done: bool = False
    """Every scope has been handed to the indexer, which may have up to two steps' worth still to do."""


def rebuild_step(engine: Engine, progress: Rebuild) -> Rebuild:
    """Hands the next scopes to the indexer. While that is behind, returns `progress` unchanged."""
    if overdue_markers(engine.store, 0, limit=SCOPES_PER_STEP) == SCOPES_PER_STEP:
        return progress
    for project_id in sorted(each.id for each in list_projects(engine.store) if each.id >= progress.project):
        tenant = act_for(engine, project_id)
        after = progress.after_scope if project_id == progress.project else None
        if locators := list(
            islice(scope_locators(tenant, after, page_size=SCOPES_PER_STEP), SCOPES_PER_STEP)
        ):
            tenant.store.write_each([reindex_row(scope_partition(tenant.store, each)) for each in locators])
            return Rebuild(project_id, locators[-1], progress.scopes + len(locators))
    return replace(progress, done=True)
