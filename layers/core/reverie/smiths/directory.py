"""Making, finding and editing smiths."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from reverie.errors import BadRequest
from reverie.smiths import agents
from reverie.smiths.home import ALIVE, CONDENSED, DOCUMENT, LEASE, Home, no_such_smith
from reverie.smiths.records import Config, Smith
from reverie.store.protocol import ABSENT, ConditionFailed, Delete, Key, Put, Write, scan
from reverie.tenancy import audit
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant

_PARTITION = "smiths"
_PAGE = 101


def create_smith(tenant: Tenant, smith: Smith, once: Once) -> tuple[Smith, bool]:
    """The smith, and whether this request made it. A person has one smith for each agent."""
    smith = _redacted(tenant, smith)
    home = Home(tenant, smith.id)
    while True:
        if earlier := once.earlier(str):
            return get_smith(Home(tenant, earlier)), True
        if existing := _same_person_and_agent(tenant, smith):
            return get_smith(Home(tenant, existing)), False
        agents.get_agent(tenant, smith.agent_id)
        writes: list[Write] = [
            Put(smith_key(home), msgpack.encode(smith), expect=ABSENT),
            *_listings(tenant, smith),
            *(Put(home.key(sort)) for sort in (ALIVE, LEASE, DOCUMENT, CONDENSED)),
        ]
        try:
            tenant.store.transact([*writes, *once.record(smith.id), *audited(home, "smith.create")])
        except ConditionFailed as conflict:
            if smith_key(home) in conflict.keys:
                return get_smith(home), False
            continue
        return smith, True


def find_smith(home: Home) -> tuple[Smith | None, int]:
    """The smith and its row's version."""
    row = home.tenant.store.get([smith_key(home)])[0]
    return (msgpack.decode(row.body, type=Smith), row.number) if row else (None, ABSENT)


def get_smith(home: Home) -> Smith:
    smith, _ = find_smith(home)
    if smith is None:
        raise no_such_smith()
    return smith


def configs_of(tenant: Tenant, smiths: Sequence[Smith]) -> list[Config]:
    """What each smith really runs with."""
    theirs = {each: agents.find_agent(tenant, each)[0] for each in {smith.agent_id for smith in smiths}}
    return [
        agents.effective(
            tenant, smith.config, agent.config if (agent := theirs[smith.agent_id]) else Config()
        )
        for smith in smiths
    ]


def config_of(home: Home) -> Config:
    return configs_of(home.tenant, [get_smith(home)])[0]


def newest_smiths(
    tenant: Tenant, after: str | None = None, *, external_id: str | None = None, agent_id: str | None = None
) -> Iterator[Smith]:
    """A filter reads a listing of its own, never the whole project."""
    store, everyone = tenant.store, tenant.store.partition(_PARTITION)
    if not (external_id or agent_id):
        for row in scan(store, everyone, after=after, reverse=True, page_size=_PAGE):
            yield msgpack.decode(row.body, type=Smith)
        return
    listing = _smiths_of(tenant, external_id) if external_id else agents.smiths_with(tenant, agent_id or "")
    listed = scan(store, listing, after=after, reverse=True, page_size=_PAGE)
    while page := list(islice(listed, _PAGE)):
        rows = store.get([Key(everyone, each.key.sort) for each in page])
        smiths = (msgpack.decode(row.body, type=Smith) for row in rows if row)
        yield from (smith for smith in smiths if agent_id in (None, smith.agent_id))


def update_smith(home: Home, fields: Mapping[str, Any], config: Mapping[str, Any], once: Once) -> Smith:
    tenant = home.tenant
    while True:
        old, version = find_smith(home)
        if old is None:
            raise no_such_smith()
        if once.earlier(bool):
            return old
        new = _redacted(tenant, replace(old, **fields, config=replace(old.config, **config)))
        writes: list[Write] = [Put(smith_key(home), msgpack.encode(new), version + 1, version)]
        if new.agent_id != old.agent_id:
            agents.get_agent(tenant, new.agent_id)
            if _same_person_and_agent(tenant, new):
                raise BadRequest("That agent already has a smith with this `external_id`.", param="agent_id")
            writes += {
                each.key: each for each in (*unlistings(tenant, old), *_listings(tenant, new))
            }.values()
        try:
            tenant.store.transact([*writes, *once.record(True), *audited(home, "smith.update")])
        except ConditionFailed:
            continue
        return new


def smith_key(home: Home) -> Key:
    return home.tenant.store.key(_PARTITION, home.smith_id)


def unlistings(tenant: Tenant, smith: Smith) -> list[Write]:
    return [Delete(row.key) for row in _listings(tenant, smith)]


def audited(home: Home, action: str) -> list[Write]:
    return audit.entry(home.tenant, action, scope="smith", locator=home.address.locator)


def _listings(tenant: Tenant, smith: Smith) -> list[Write]:
    rows: list[Write] = [Put(Key(agents.smiths_with(tenant, smith.agent_id), smith.id))]
    if smith.external_id:
        rows.append(Put(Key(_smiths_of(tenant, smith.external_id), smith.id)))
        rows.append(Put(_claim_key(tenant, smith), smith.id.encode(), expect=ABSENT))
    return rows


def _same_person_and_agent(tenant: Tenant, smith: Smith) -> str | None:
    row = tenant.store.get([_claim_key(tenant, smith)])[0] if smith.external_id else None
    return row.body.decode() if row else None


def _claim_key(tenant: Tenant, smith: Smith) -> Key:
    return tenant.store.key("smith-for#" + tenant.keyed_hash("smith", smith.external_id, smith.agent_id))


def _smiths_of(tenant: Tenant, external_id: str) -> str:
    return tenant.store.partition("smiths-of#" + tenant.keyed_hash("person", external_id))


def _redacted(tenant: Tenant, smith: Smith) -> Smith:
    redactor = tenant.redactor
    name = smith.display_name and redactor.text(smith.display_name)
    return replace(smith, display_name=name, metadata=redactor.json(smith.metadata))
