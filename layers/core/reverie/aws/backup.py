"""Copying a table that is in use.

A scan is no snapshot, so each scope is read until its head shows that it stood still meanwhile. All else is
read afterwards, so that no scope lacks its project, or the link by which a person's erasure finds it.
"""

import dataclasses
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from reverie import clock
from reverie.aws.clients import reporting_outages
from reverie.aws.engine import AwsEngine
from reverie.aws.environment import Variable
from reverie.engine import Engine
from reverie.errors import BadRequest
from reverie.jobs.job import JOB_LANE, job_key
from reverie.scope import keys
from reverie.scope.commit import head_row, settled_head
from reverie.scope.records import Head
from reverie.scope.snapshot import decode_memory
from reverie.store.dynamodb_scan import TableReader
from reverie.store.protocol import Delete, Due, Put, Store, scan
from reverie.tenancy import quotas
from reverie.tenancy.project_store import project_of
from reverie.tenancy.projects import list_projects
from reverie.tenancy.scopes import SCOPE_MARK, listing_key, scope_locators
from reverie.tenancy.tenant import Tenant, act_for

Progress = Callable[[int], None]
"""Is told of each further number of rows."""

_PAUSES = (0, 0.1, 0.4, 1, 3)
"""Seconds before each try to read a scope."""


def copy_table(source: AwsEngine, copy: Engine, progress: Progress) -> int:
    """Fills `copy`, which is new. Returns how many scopes changed during every try to read them."""
    reader = TableReader(source.dynamodb, source.setting(Variable.TABLE))
    scopes: dict[str, list[str]] = defaultdict(list)
    busy = 0
    for page in reader.every_key():
        found = [key.partition for key in page if key.sort == keys.HEAD and SCOPE_MARK in key.partition]
        copies = [partial(_copy_scope, source, reader, copy.store, each) for each in found]
        for partition, (rows, stood_still) in zip(found, source.store.gather(copies), strict=True):
            progress(rows)
            busy += not stood_still
            scopes[project_of(partition)].append(partition)
    for puts in reader.partitions_without(SCOPE_MARK):
        copied = copy.store.get([put.key for put in puts])
        copy.store.write_each([put for put, row in zip(puts, copied, strict=True) if row is None])
        progress(len(puts))
    for project in list_projects(copy.store):
        _reconcile(act_for(copy, project.id), scopes[project.id])
    return busy


@contextmanager
def as_of(engine: AwsEngine, moment: datetime) -> Iterator[AwsEngine]:
    """DynamoDB recovers only to a new table, which the stack could not use. This one lasts for the block."""
    client, table = engine.dynamodb, engine.setting(Variable.TABLE)
    name = f"{table}-backup-{secrets.token_hex(4)}"
    with reporting_outages("Point-in-time recovery"):
        try:
            client.restore_table_to_point_in_time(
                SourceTableName=table,
                TargetTableName=name,
                RestoreDateTime=moment,
                GlobalSecondaryIndexOverride=[],
            )
        except client.exceptions.InvalidRestoreTimeException:
            raise BadRequest("That time is before the days that the table keeps, or too recent.") from None
    try:
        with reporting_outages("The recovered table"):
            client.get_waiter("table_exists").wait(
                TableName=name, WaiterConfig={"Delay": 10, "MaxAttempts": 24 * 360}
            )
        yield engine.on_table(name)
    finally:
        with reporting_outages(f"Delete the temporary table {name} yourself. DynamoDB"):
            client.delete_table(TableName=name)


def _copy_scope(source: AwsEngine, reader: TableReader, copy: Store, partition: str) -> tuple[int, bool]:
    """How many rows it has, and whether they are those of one moment."""
    for pause in _PAUSES:
        if pause:
            time.sleep(pause)
            copy.write_each([Delete(row.key) for row in scan(copy, partition)])
        head, rows = settled_head(source.store, partition), 0
        copy.write_each(_sweeps(source, partition, head))
        for puts in reader.partition(partition):
            copy.write_each(puts)
            rows += len(puts)
        if stood_still := settled_head(source.store, partition) == head:
            break
    return rows, stood_still


def _sweeps(source: Engine, partition: str, head: Head) -> list[Put]:
    """Read later than its scope, a forget's job would skip rows that the copy still has."""
    job_ids = [fence.job for fence in head.fences] + ([head.sweep_job] if head.sweep_job else [])
    if not job_ids:
        return []
    tenant = act_for(source, project_of(partition))
    rows = tenant.store.get([job_key(tenant, job_id) for job_id in job_ids])
    return [Put(*row, due=Due(JOB_LANE, clock.now())) for row in rows if row]


def _reconcile(tenant: Tenant, partitions: list[str]) -> None:
    """Makes the project's directory and its count of memories agree with the scopes as they were copied."""
    store = tenant.store
    heads = {partition[-keys.LOCATOR_DIGITS :]: _recounted(store, partition) for partition in partitions}
    listed, held = set(scope_locators(tenant)), {locator for locator, head in heads.items() if head.rows}
    store.write_each([Delete(listing_key(tenant, locator)) for locator in listed - held])
    store.write_each([Put(listing_key(tenant, locator)) for locator in held - listed])
    (used,) = quotas.used(tenant, quotas.stored_charges(tenant, 1))
    corrections = quotas.stored_charges(tenant, sum(head.counted for head in heads.values()) - used)
    quotas.count_uncapped(tenant, [dataclasses.replace(each, limit=None) for each in corrections])


def _recounted(store: Store, partition: str) -> Head:
    """A busy scope, or a recovery to the instant of a commit, can leave rows that the head does not know."""
    head = settled_head(store, partition)
    version, next_seq, rows, counted = head.version, head.next_seq, 0, 0
    for row in scan(store, partition, keys.MEMORIES):
        memory = decode_memory(row.body)
        version, next_seq, rows = max(version, row.number), max(next_seq, memory.seq + 1), rows + 1
        counted += memory.is_current and memory.kind != "graph" and head.kind != "smith"
    true = replace(head, version=version, next_seq=next_seq, rows=rows, counted=counted)
    # Markers concern one index, and a restore builds another.
    markers = [Delete(row.key) for row in scan(store, partition, keys.UNINDEXED)]
    if markers or true != head:
        store.write_each([*markers, head_row(partition, true)])
    return true
