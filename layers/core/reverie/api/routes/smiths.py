"""Making, finding, editing and deleting smiths."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import asdict
from pydantic import ConfigDict, Field
from pydantic_core import to_json

from reverie import clock
from reverie.api.paging import Paged
from reverie.api.routing import Call, Reply, Response, Router
from reverie.api.smith_wire import ConfigReply, ConfigRequest, Listing, home_of, listing, tenant_of
from reverie.api.wire import Label, Metadata, OptionalLabel, Timestamp
from reverie.scope import keys
from reverie.smiths import agents, directory, erasure
from reverie.smiths.records import Config, Smith

route = Router("key")


class SmithEdit(ConfigRequest):
    display_name: OptionalLabel = None
    metadata: Metadata = Field(default_factory=dict)
    agent_id: Label | None = Field(None, description="The default is the project's default agent.")


class SmithRequest(SmithEdit):
    external_id: Label | None = Field(None, description="Your id for the person: their `userId` elsewhere.")


class SmithsRequest(Paged):
    model_config = ConfigDict(alias_generator=None)

    external_id: Label | None = None
    agent_id: Label | None = None


class SmithReply(ConfigReply):
    id: str
    external_id: str | None
    display_name: str | None
    metadata: dict[str, Any]
    agent_id: str
    created_at: Timestamp


class SmithsReply(Listing[SmithReply]):
    pass


@route("POST", "/v1/smiths", status=201, reply=SmithReply, also=(Reply(200, SmithReply),))
def create_smith(call: Call, request: SmithRequest) -> Response:
    """Create a smith. If this `external_id` already has one with this agent, answer 200 with that one."""
    tenant = tenant_of(call)
    wanted = Smith(
        id=keys.sortable_id("smt"),
        external_id=request.external_id,
        config=Config(**request.config_sent(call)),
        created_at=clock.now(),
        **_fields(call, request),
    )
    smith, is_new = directory.create_smith(tenant, wanted, call.once)
    return Response(201 if is_new else 200, to_json(_described(call, [smith])[0]))


@route("GET", "/v1/smiths")
def list_smiths(call: Call, request: SmithsRequest) -> SmithsReply:
    """List the smiths, newest first."""
    found = directory.newest_smiths(
        tenant_of(call), request.after_id, external_id=request.external_id, agent_id=request.agent_id
    )
    return SmithsReply(**listing(request, found, partial(_described, call)))


@route("GET", "/v1/smiths/{id}")
def fetch_smith(call: Call) -> SmithReply:
    """Read a smith, with the configuration that it really runs with."""
    return _described(call, [directory.get_smith(home_of(call))])[0]


@route("PATCH", "/v1/smiths/{id}")
def update_smith(call: Call, request: SmithEdit) -> SmithReply:
    """Edit a smith. Null clears a field."""
    fields = {name: value for name, value in _fields(call, request).items() if name in call.sent}
    smith = directory.update_smith(home_of(call), fields, request.config_sent(call), call.once)
    return _described(call, [smith])[0]


@route("DELETE", "/v1/smiths/{id}", status=204)
def delete_smith(call: Call) -> Response:
    """Erase a smith with its document, messages, observations, runs, usage lines and tokens."""
    erasure.delete_smith(home_of(call))
    return Response(204, headers={})


def _fields(call: Call, request: SmithEdit) -> dict[str, Any]:
    agent_id = request.agent_id or agents.default_agent(call.tenant).id
    return {"display_name": request.display_name, "metadata": request.metadata, "agent_id": agent_id}


def _described(call: Call, smiths: Sequence[Smith]) -> list[SmithReply]:
    configs = directory.configs_of(call.tenant, smiths)
    return [
        SmithReply.model_validate(asdict(smith) | asdict(config))
        for smith, config in zip(smiths, configs, strict=True)
    ]
