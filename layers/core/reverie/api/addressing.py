"""The fields that say which scope a request means."""

from typing import Literal

from pydantic import Field

from reverie.api.wire import CamelRequest, OptionalLabel
from reverie.tenancy.address import Address, resolve
from reverie.tenancy.tenant import Tenant


class Addressed(CamelRequest):
    scope: Literal["user", "session", "workspace", "org"] = "user"
    user_id: OptionalLabel = Field(
        None, description="The key of the `user` scope; in other scopes, the author."
    )
    session_id: OptionalLabel = None
    workspace_id: OptionalLabel = None
    org_id: OptionalLabel = None
    namespace: OptionalLabel = Field(None, description="An optional partition inside the scope.")

    def address(self, tenant: Tenant) -> Address:
        return resolve(
            tenant,
            self.scope,
            user_id=self.user_id,
            session_id=self.session_id,
            workspace_id=self.workspace_id,
            org_id=self.org_id,
            namespace=self.namespace,
        )
