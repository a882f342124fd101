"""Adding and revoking a project's keys, each with its entry in the audit log."""

from reverie.tenancy import audit, credentials
from reverie.tenancy.tenant import Tenant


def add_key(tenant: Tenant, name: str | None) -> credentials.Issued:
    issued = credentials.issue(tenant.project.id, "key", name=name)
    tenant.engine.store.transact([*issued.writes, *audit.entry(tenant, "key.add")])
    return issued


def revoke_key(tenant: Tenant, key_id: str) -> None:
    writes = credentials.revocation(tenant.store, tenant.project.id, key_id)
    tenant.engine.store.transact([*writes, *audit.entry(tenant, "key.revoke")])
