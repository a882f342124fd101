"""Agents: configuration that smiths share."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.errors import BadRequest, NotFound
from reverie.scope import keys
from reverie.smiths.records import Agent, Config
from reverie.store.protocol import ABSENT, ConditionFailed, Delete, Key, Put, scan
from reverie.tenancy import audit
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant

_PARTITION = "agents"


def default_agent(tenant: Tenant) -> Agent:
    """As it is until it is first edited, which is when it gains a row. Its id sorts before all others."""
    made = tenant.project.created_at
    agent_id = "agt_" + keys.digest(tenant.project.id, digits=18).zfill(32)
    return Agent(id=agent_id, name="Default", is_default=True, created_at=made, updated_at=made)


def create_agent(tenant: Tenant, name: str, config: Config, once: Once) -> Agent:
    if earlier := once.earlier(str):
        return get_agent(tenant, earlier)
    now = clock.now()
    agent = Agent(id=keys.sortable_id("agt"), name=name, config=config, created_at=now, updated_at=now)
    try:
        tenant.store.transact(
            [agent_row(tenant, agent), *once.record(agent.id), *audit.entry(tenant, "agent.create")]
        )
    except ConditionFailed:
        return get_agent(tenant, once.earlier(str) or "")
    return agent


def find_agent(tenant: Tenant, agent_id: str) -> tuple[Agent | None, int]:
    """The agent and its row's version."""
    row = tenant.store.get([_key(tenant, agent_id)])[0] if keys.is_sortable_id("agt", agent_id) else None
    if row:
        return msgpack.decode(row.body, type=Agent), row.number
    default = default_agent(tenant)
    return default if agent_id == default.id else None, ABSENT


def get_agent(tenant: Tenant, agent_id: str) -> Agent:
    return _existing(tenant, agent_id)[0]


def newest_agents(tenant: Tenant, after: str | None = None) -> Iterator[Agent]:
    default = default_agent(tenant)
    for row in scan(
        tenant.store, tenant.store.partition(_PARTITION), after=after, reverse=True, page_size=101
    ):
        yield msgpack.decode(row.body, type=Agent)
        if row.key.sort == default.id:
            return
    if after is None or after > default.id:
        yield default


def update_agent(tenant: Tenant, agent_id: str, name: str | None, config: Mapping[str, Any]) -> Agent:
    while True:
        old, version = _existing(tenant, agent_id)
        new = replace(
            old, name=name or old.name, config=replace(old.config, **config), updated_at=clock.now()
        )
        try:
            tenant.store.transact([agent_row(tenant, new, version), *audit.entry(tenant, "agent.update")])
        except ConditionFailed:
            continue
        return new


def delete_agent(tenant: Tenant, agent_id: str) -> None:
    if get_agent(tenant, agent_id).is_default:
        raise BadRequest("The default agent cannot be deleted.")
    if next(scan(tenant.store, smiths_with(tenant, agent_id), page_size=1), None):
        raise BadRequest("This agent still has smiths. Move them to another agent or delete them first.")
    tenant.store.transact([Delete(_key(tenant, agent_id)), *audit.entry(tenant, "agent.delete")])


def effective(tenant: Tenant, *configs: Config) -> Config:
    """The first value given for each field, or else its default."""
    merged = Config(
        model=tenant.engine.catalog.default_model,
        auto_memory=True,
        memory_consolidation=False,
        recall_scope="smith",
    )
    for config in reversed(configs):
        merged = config.over(merged)
    return merged


def agent_row(tenant: Tenant, agent: Agent, replaces: int = ABSENT) -> Put:
    return Put(_key(tenant, agent.id), msgpack.encode(agent), replaces + 1, replaces)


def smiths_with(tenant: Tenant, agent_id: str) -> str:
    """The partition whose sort keys are the ids of an agent's smiths."""
    return tenant.store.partition(f"smiths-with#{keys.digest(agent_id)}")


def _existing(tenant: Tenant, agent_id: str) -> tuple[Agent, int]:
    agent, version = find_agent(tenant, agent_id)
    if agent is None:
        raise NotFound("There is no agent with that id.")
    return agent, version


def _key(tenant: Tenant, agent_id: str) -> Key:
    return tenant.store.key(_PARTITION, agent_id)
