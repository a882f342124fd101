"""The caller's project, and its keys."""

from pydantic import Field

from reverie.api.routing import Call, Response, Router
from reverie.api.wire import OptionalLabel, SnakeReply, SnakeRequest, Timestamp
from reverie.errors import BadRequest, Forbidden
from reverie.tenancy import credentials, project_keys
from reverie.tenancy.records import Credential
from reverie.tenancy.tenant import Tenant

route = Router("key")


class ProjectReply(SnakeReply):
    id: str
    name: str
    org: str
    tier: str
    credential_id: str = Field(description="The key or admin token that made this call.")


class NewKeyRequest(SnakeRequest):
    name: OptionalLabel = Field(None, description="What the key is for.")


class ProjectKey(SnakeReply):
    id: str
    name: str | None
    created_at: Timestamp


class NewKeyReply(ProjectKey):
    api_key: str = Field(description="Shown once. Only its hash is stored.")


class KeysReply(SnakeReply):
    data: list[ProjectKey]


@route("GET", "/v1/tenant/project")
def read_project(call: Call) -> ProjectReply:
    """See which project a key belongs to."""
    project = call.tenant.project
    return ProjectReply(
        id=project.id,
        name=project.name,
        org=project.org,
        tier=project.terms.tier,
        credential_id=call.tenant.credential.id,
    )


@route("GET", "/v1/tenant/keys")
def list_keys(call: Call) -> KeysReply:
    """List the project's keys, oldest first. Their secrets are not stored."""
    return KeysReply(
        data=list(map(_described, credentials.list_keys(call.tenant.store, call.tenant.project.id)))
    )


@route("POST", "/v1/tenant/keys", status=201)
def add_key(call: Call, request: NewKeyRequest) -> NewKeyReply:
    """Add a project key. An admin token cannot."""
    issued = project_keys.add_key(_key_holder(call), request.name)
    return NewKeyReply(**dict(_described(issued.credential)), api_key=issued.secret)


@route("DELETE", "/v1/tenant/keys/{id}", status=204)
def revoke_key(call: Call) -> Response:
    """Revoke another of the project's keys at once. An admin token cannot."""
    tenant = _key_holder(call)
    if call.param("id") == tenant.credential.id:
        raise BadRequest("A key cannot revoke itself, which could lock the project out. Use another key.")
    project_keys.revoke_key(tenant, call.param("id"))
    return Response(204, headers={})


def _key_holder(call: Call) -> Tenant:
    """A token that could make a key would outlive its day."""
    if call.tenant.credential.kind != "key":
        raise Forbidden("Only a project key can add or revoke keys.")
    return call.tenant


def _described(key: Credential) -> ProjectKey:
    return ProjectKey(id=key.id, name=key.name, created_at=key.created_at)
