"""Agents: configuration that smiths share."""

from reverie.api.paging import Paged
from reverie.api.routing import Call, Response, Router
from reverie.api.smith_wire import ConfigReply, ConfigRequest, Listing, config_reply, listing, tenant_of
from reverie.api.wire import Label, SnakeReply, Timestamp
from reverie.smiths import agents
from reverie.smiths.records import Agent, Config

route = Router("key")


class AgentRequest(ConfigRequest):
    name: Label


class AgentEdit(ConfigRequest):
    name: Label | None = None


class AgentReply(SnakeReply):
    id: str
    name: str
    is_default: bool
    draft: ConfigReply
    created_at: Timestamp
    updated_at: Timestamp


class AgentsReply(Listing[AgentReply]):
    pass


@route("POST", "/v1/agents", status=201)
def create_agent(call: Call, request: AgentRequest) -> AgentReply:
    """Create an agent."""
    config = Config(**request.config_sent(call))
    return _described(call, agents.create_agent(tenant_of(call), request.name, config, call.once))


@route("GET", "/v1/agents")
def list_agents(call: Call, request: Paged) -> AgentsReply:
    """List the agents, newest first. The default agent is the last."""
    found = agents.newest_agents(tenant_of(call), request.after_id)
    return AgentsReply(**listing(request, found, lambda page: [_described(call, each) for each in page]))


@route("GET", "/v1/agents/{id}")
def fetch_agent(call: Call) -> AgentReply:
    """Read an agent."""
    return _described(call, agents.get_agent(tenant_of(call), call.param("id")))


@route("PATCH", "/v1/agents/{id}")
def update_agent(call: Call, request: AgentEdit) -> AgentReply:
    """Edit an agent. Its smiths follow from their next run."""
    agent = agents.update_agent(tenant_of(call), call.param("id"), request.name, request.config_sent(call))
    return _described(call, agent)


@route("DELETE", "/v1/agents/{id}", status=204)
def delete_agent(call: Call) -> Response:
    """Delete an agent that has no smiths."""
    agents.delete_agent(tenant_of(call), call.param("id"))
    return Response(204, headers={})


def _described(call: Call, agent: Agent) -> AgentReply:
    return AgentReply(
        id=agent.id,
        name=agent.name,
        is_default=agent.is_default,
        draft=config_reply(agents.effective(call.tenant, agent.config)),
        created_at=agent.created_at,
        updated_at=agent.updated_at,
    )
