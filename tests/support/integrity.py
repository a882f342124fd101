"""Checks that everything derived from a project's memories agrees with them."""

from reverie.scope import keys
from reverie.scope.entities import decode_entity, tally
from reverie.scope.pointers import pointers_to
from reverie.store.protocol import scan
from reverie.tenancy.scopes import open_scope, scope_locators


def assert_consistent(api):
    """Call it when no write or job is under way."""
    tenant = api.tenant
    partitions = {row.key.partition for row in api.host.rows(api.project_id) if "#s#" in row.key.partition}
    scopes = [open_scope(tenant, partition[-keys.LOCATOR_DIGITS :]) for partition in partitions]
    for scope in scopes:
        _assert_scope_consistent(scope)
    assert set(scope_locators(tenant)) == {scope.locator for scope in scopes if scope.head.rows}
    assert api.get("usage")["stored"]["used"] == sum(scope.head.counted for scope in scopes)


def _assert_scope_consistent(scope):
    def rows(prefix):
        return list(scan(scope.store, scope.partition, prefix))

    head, memories = scope.head, list(scope.scan())
    assert len(rows(keys.MEMORIES)) == len(memories) == head.rows
    counted = [each for each in memories if each.is_current and each.kind != "graph" and head.kind != "smith"]
    assert head.counted == len(counted)

    pointers = {row.key.sort for row in rows(keys.TIMELINES) + rows(keys.LINKS)}
    assert pointers == {sort for memory in memories for sort in pointers_to(memory)}
    assert {row.key for row in rows(keys.USES)} <= {scope.use_key(memory.seq) for memory in memories}

    tallied = {}
    for memory in memories:
        tally(tallied, memory, 1)
    entities = [decode_entity(row.body) for row in rows(keys.ENTITIES)]
    assert {each.id: each.names for each in entities} == {each.id: each.names for each in tallied.values()}
    assert head.entities == len(entities)
    assert bool(rows(keys.NAMES)) == bool(entities)
