"""What a project has used, and who changed what."""

from reverie.api.addressing import Addressed
from reverie.api.paging import Paged
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Timestamp
from reverie.tenancy import audit, quotas

route = Router("key")


class AuditRequest(Addressed, Paged):
    pass


class AuditEntry(CamelReply):
    id: str
    action: str
    actor: str
    scope: str | None
    subject: str | None
    count: int
    request_id: str
    created_at: Timestamp


class AuditReply(CamelReply):
    data: list[AuditEntry]
    next_cursor: str | None


class Counter(CamelReply):
    used: int
    limit: int | None


class UsageReply(CamelReply):
    tier: str
    stored: Counter
    searches: Counter
    writes: Counter


@route("GET", "/v1/memory/audit")
def read_audit_log(call: Call, request: AuditRequest) -> AuditReply:
    """List writes, forgets, exports and settings changes, newest first. An address picks one scope."""
    is_narrowed = request.model_fields_set & Addressed.model_fields.keys()
    locator = request.address(call.tenant).locator if is_narrowed else None
    entries = audit.newest(call.tenant, locator, request.after_id, request.limit + 1)
    page, next_cursor = request.page(entries, lambda entry: entry.id)
    data = [AuditEntry.model_validate(entry, from_attributes=True) for entry in page]
    return AuditReply(data=data, next_cursor=next_cursor)


@route("GET", "/v1/memory/usage")
def read_usage(call: Call) -> UsageReply:
    """See stored memories, and this month's operations, against their limits."""
    tenant = call.tenant
    charges = [
        *quotas.stored_charges(tenant, 1),
        *(quotas.monthly_charge(tenant, op) for op in ("search", "write")),
    ]
    stored, searches, writes = (
        Counter(used=used, limit=charge.limit)
        for charge, used in zip(charges, quotas.used(tenant, charges), strict=True)
    )
    return UsageReply(tier=tenant.project.terms.tier, stored=stored, searches=searches, writes=writes)
