"""The users, sessions, workspaces and organizations that hold memories."""

from typing import Literal

from pydantic import Field

from reverie.api.addressing import Addressed
from reverie.api.paging import Paged, to_cursor
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, OptionalLabel, Timestamp
from reverie.memory import directory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy.scopes import open_scope

route = Router("key")


class ScopesRequest(Paged):
    scope: Literal["user", "session", "workspace", "org"] | None = Field(None, description="Only this kind.")
    contains: OptionalLabel = Field(None, description="Only scope keys with this text in them, in any case.")


class ScopeSummary(CamelReply):
    scope: str
    scope_key: str
    memories: int = Field(description="Current facts and kept messages, as the stored quota counts them.")
    entities: int
    erasing: bool = Field(
        description="Forgotten or expired memories await deletion, so the counts may be high."
    )
    updated_at: Timestamp | None


class ScopesReply(CamelReply):
    data: list[ScopeSummary]
    next_cursor: str | None


@route("GET", "/v1/memory/scopes")
def list_scopes(call: Call, request: ScopesRequest) -> ScopesReply:
    """List the scopes that hold memories, with their counts.

    The order is stable but means nothing. A call looks through at most 2,000 scopes, so a filtered page
    can be short or empty and still have a `nextCursor`.
    """
    text = (request.contains or "").casefold()

    def is_wanted(scope: Snapshot) -> bool:
        return request.scope in (None, scope.head.kind) and text in (scope.head.key or "").casefold()

    scopes, last = directory.list_scopes(call.tenant, is_wanted, request.after_id, request.limit)
    return ScopesReply(data=list(map(_summary, scopes)), next_cursor=last and to_cursor([last]))


@route("GET", "/v1/memory/scopes/summary")
def summarise_scope(call: Call, request: Addressed) -> ScopeSummary:
    """Count one scope's memories and entities, in all its namespaces."""
    address = request.address(call.tenant)
    scope = open_scope(call.tenant, address.locator)
    if directory.is_listed(scope):
        return _summary(scope)
    return ScopeSummary(
        scope=address.kind, scope_key=address.key, memories=0, entities=0, erasing=False, updated_at=None
    )


def _summary(scope: Snapshot) -> ScopeSummary:
    head = scope.head
    return ScopeSummary(
        scope=head.kind,
        scope_key=head.key or "",
        memories=head.counted,
        entities=head.entities,
        erasing=scope.may_hide_rows,
        updated_at=head.updated_at,
    )
