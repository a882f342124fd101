"""Which scope a request means, and whether its credential may go there."""

from dataclasses import dataclass

from reverie.errors import BadRequest, Forbidden, SmithMismatch
from reverie.scope import keys
from reverie.scope.records import Memory, ScopeKind
from reverie.tenancy.tenant import Tenant


@dataclass(frozen=True, slots=True)
class Address:
    kind: ScopeKind
    key: str
    locator: str
    namespace: str | None = None
    author: str | None = None

    @property
    def user_id(self) -> str | None:
        return self.key if self.kind == "user" else self.author

    def memory_id(self, seq: int) -> str:
        return keys.memory_id(self.locator, seq)

    def lists(self, memory: Memory) -> bool:
        """Listing matches a namespace exactly, unlike search."""
        return self.namespace in (None, memory.namespace)


def resolve(
    tenant: Tenant,
    kind: ScopeKind = "user",
    *,
    user_id: str | None = None,
    session_id: str | None = None,
    workspace_id: str | None = None,
    org_id: str | None = None,
    smith_id: str | None = None,
    namespace: str | None = None,
) -> Address:
    credential = tenant.credential
    if credential.kind == "user":
        if kind != "user" or user_id not in (None, credential.subject):
            raise Forbidden("This token reaches only its own user's `user` scope.")
        user_id = credential.subject
    if credential.kind == "smith" and (kind, smith_id) != ("smith", credential.subject):
        raise SmithMismatch("This token belongs to another smith.")

    key, field = {
        "user": (user_id, "userId"),
        "session": (session_id or user_id, "sessionId"),
        "workspace": (workspace_id, "workspaceId"),
        "org": (org_id or tenant.project.org, "orgId"),
        "smith": (smith_id, "smith_id"),
    }[kind]
    if not key:
        raise BadRequest(f"The `{kind}` scope needs `{field}`.", param=field)
    author = None if kind == "user" else user_id
    return Address(kind, key, keys.locator(tenant.project.id, kind, key), namespace, author)


def may_reach(tenant: Tenant, locator: str | None) -> bool:
    """Whether the credential may see something that belongs to this scope, or (None) to the whole project."""
    credential = tenant.credential
    if not credential.is_restricted:
        return True
    return locator == keys.locator(tenant.project.id, credential.kind, credential.subject or "")
