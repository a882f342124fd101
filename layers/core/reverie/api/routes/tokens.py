"""Short-lived tokens, for browsers and for single smiths."""

from typing import Annotated, Literal

from pydantic import Field

from reverie import clock
from reverie.api.routing import Call, Response, Router
from reverie.api.smith_wire import tenant_of
from reverie.api.wire import OptionalLabel, SnakeReply, SnakeRequest, Timestamp, clamped
from reverie.errors import BadRequest, Forbidden
from reverie.scope import keys
from reverie.smiths.home import Home, no_such_smith
from reverie.store.protocol import ConditionFailed
from reverie.tenancy import audit, credentials

route = Router("key")

Permission = Literal[
    "memories:read", "memories:write", "memories:*", "runs:read", "runs:write", "runs:*", "usage:read"
]


class TokenRequest(SnakeRequest):
    scope: Literal["smith", "admin", "user"] = "smith"
    smith_id: OptionalLabel = None
    user_id: OptionalLabel = None
    permissions: list[Permission] = Field([], max_length=20)
    ttl_seconds: Annotated[int, clamped(1, 86_400)] = 3600
    name: OptionalLabel = None

    def subject(self) -> str | None:
        needed = {"smith": ("smith_id", "permissions"), "user": ("user_id",), "admin": ()}[self.scope]
        for field in needed:
            if not getattr(self, field):
                raise BadRequest(f"A {self.scope} token needs `{field}`.", param=field)
        return getattr(self, needed[0]) if needed else None


class TokenReply(SnakeReply):
    id: str
    token: str = Field(description="Shown once. Only its hash is stored.")
    scope: str
    sub: str | None
    scopes: list[str]
    expires_at: Timestamp


@route("POST", "/v1/tenant/tokens", status=201)
def mint_token(call: Call, request: TokenRequest) -> TokenReply:
    """Mint a token bound to one user or one smith, or an admin token. It lasts a day at most."""
    tenant = tenant_of(call)
    if request.scope == "admin" and tenant.credential.kind != "key":
        raise Forbidden("Only a project key can mint an admin token.")
    expires_at = clock.now() + request.ttl_seconds * clock.SECOND
    credential, secret, writes = credentials.issue(
        tenant.project.id,
        request.scope,
        name=request.name,
        subject=request.subject(),
        permissions=request.permissions if request.scope == "smith" else (),
        expires_at=expires_at,
    )
    # Checked in the commit, so that deleting a smith either finds this token or refuses it.
    exists = [Home(tenant, credential.subject or "").is_alive] if request.scope == "smith" else []
    locator = credential.subject and keys.locator(tenant.project.id, request.scope, credential.subject)
    entry = audit.entry(tenant, "token.mint", scope=request.scope if locator else None, locator=locator)
    try:
        tenant.engine.store.transact([*writes, *exists, *entry])
    except ConditionFailed:
        raise no_such_smith() from None
    return TokenReply(
        id=credential.id,
        token=secret,
        scope=request.scope,
        sub=credential.subject,
        scopes=list(credential.permissions),
        expires_at=expires_at,
    )


@route("DELETE", "/v1/tenant/tokens/{id}", status=204)
def revoke_token(call: Call) -> Response:
    """Revoke a token at once."""
    tenant = tenant_of(call)
    writes = credentials.revocation(tenant.store, tenant.project.id, call.param("id"), label="tok")
    tenant.engine.store.transact([*writes, *audit.entry(tenant, "token.revoke")])
    return Response(204, headers={})
