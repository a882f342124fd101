"""Taking memories out, as pages or as a file. These routes are never counted, and work with memory off."""

from typing import Annotated

from pydantic import Field

from reverie import clock
from reverie.api.addressing import Addressed
from reverie.api.paging import from_cursor, to_cursor
from reverie.api.routes.jobs import JobStarted
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Timestamp, clamped
from reverie.errors import BadRequest, Forbidden
from reverie.transfer import exports
from reverie.transfer.lines import MemoryLine
from reverie.transfer.pages import EdgeLine, EntityLine, Position, export_page

route = Router("user")


class ExportRequest(Addressed):
    limit: Annotated[int, clamped(1, 1000)] = Field(200, description="Memories, entities and edges together.")
    cursor: str | None = None


class ExportFileRequest(Addressed):
    all: bool = Field(False, description="The whole project. It needs a project key, and takes no address.")


class ExportReply(CamelReply):
    scope: str
    scope_key: str
    exported_at: Timestamp
    memories: list[MemoryLine]
    entities: list[EntityLine]
    edges: list[EdgeLine]
    count: int = Field(description="The memories on this page.")
    next_cursor: str | None
    truncated: bool


@route("POST", "/v1/memory/export")
def export(call: Call, request: ExportRequest) -> ExportReply:
    """Read a page of a scope: its memories oldest first, then its entities, then its edges."""
    address = request.address(call.tenant)
    page = export_page(call.tenant, address, from_cursor(request.cursor, Position), request.limit)
    return ExportReply(
        scope=address.kind,
        scope_key=address.key,
        exported_at=clock.now(),
        memories=page.items["memories"],
        entities=page.items["entities"],
        edges=page.items["edges"],
        count=len(page.items["memories"]),
        next_cursor=to_cursor(page.next) if page.next else None,
        truncated=page.next is not None,
    )


@route("POST", "/v1/memory/exports", status=202)
def start_export(call: Call, request: ExportFileRequest) -> JobStarted:
    """Start writing a scope, or the whole project, to one JSON Lines file. Its job gives the link."""
    tenant = call.tenant
    if not request.all:
        return JobStarted(job_id=exports.export_scope(tenant, request.address(tenant), call.once))
    if tenant.credential.is_restricted:
        raise Forbidden("Only a project key can export the whole project.", param="all")
    if request.model_fields_set & Addressed.model_fields.keys():
        raise BadRequest("Send `all` or an address, not both.", param="all")
    return JobStarted(job_id=exports.export_project(tenant, call.once))
