"""Accepting writebacks, ending those that cannot go on, and replaying them."""

import logging
from contextlib import suppress
from typing import NamedTuple

from reverie import clock
from reverie.errors import Unavailable
from reverie.jobs.protocol import Task
from reverie.memory.requests import Turn
from reverie.scope.change import Change
from reverie.store.protocol import ConditionFailed, Delete, Write
from reverie.tenancy import audit, models, quotas
from reverie.tenancy.address import Address
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import change_scope
from reverie.tenancy.tenant import Tenant
from reverie.writeback import payloads
from reverie.writeback.payloads import Payload, Stage, payload_key, payload_row
from reverie.writeback.receipts import Failure, Receipt, receipt_writes, stored_receipt

TASK_KIND = "writeback"
# A minute more than the longest stream that the gateway allows.
HELD_FOR = 16 * clock.MINUTE
QUEUED_FOR = 2 * clock.HOUR

FORGOTTEN = Failure("forgotten", "A forget covered this exchange before it was stored.")
NOT_QUEUED = Failure("not_queued", "The writeback could not be queued.")

_log = logging.getLogger(__name__)


class Held(NamedTuple):
    """A writeback whose reply is still being written. Its receipt exists, and a forget can cancel it."""

    receipt: Receipt
    payload: Payload


def submit(tenant: Tenant, address: Address, turn: Turn, once: Once) -> str:
    """Returns the receipt's id."""
    tenant.require_enabled()
    if earlier := once.earlier(str):
        # The first request may have died between storing and queueing.
        if (receipt := stored_receipt(tenant, earlier)) and receipt.status == "pending":
            _send(tenant, receipt)
        return earlier
    receipt = new_receipt(tenant, address, QUEUED_FOR)
    # The worker does not act as the token, so the token pays for its model call now.
    charges = quotas.token_call_charges(tenant) if models.extraction_model_name(tenant) else []
    try:
        with quotas.charged(tenant, charges):
            payload = payloads.redacted(tenant, address, turn)
            store_new(tenant, receipt, payload, Stage.QUEUED, once.record(receipt.id))
    except ConditionFailed:
        if earlier := once.earlier(str):
            return earlier
        raise
    _send(tenant, receipt)
    return receipt.id


def hold(tenant: Tenant, address: Address, turn: Turn) -> Held:
    held = Held(new_receipt(tenant, address, HELD_FOR), payloads.redacted(tenant, address, turn))
    store_new(tenant, held.receipt, held.payload, Stage.HELD, [])
    return held


def release(tenant: Tenant, held: Held, reply: str) -> None:
    """Queues a held writeback. If the table is out of reach, the receipt's deadline ends it."""
    receipt, payload = held
    payload = payloads.with_reply(tenant, payload, reply)
    queued = receipt.reopened(clock.now() + QUEUED_FOR)
    row = payload_row(tenant, receipt, payload, Stage.QUEUED, int(Stage.HELD))
    try:
        tenant.store.transact([*receipt_writes(tenant, queued), row])
    except ConditionFailed:
        _fail_if_possible(tenant, receipt, FORGOTTEN)
    except Unavailable:
        _fail_if_possible(tenant, receipt, NOT_QUEUED)
    else:
        _send(tenant, queued)


def drop(tenant: Tenant, held: Held, failure: Failure | None) -> None:
    """Ends a held writeback that has nothing to remember."""
    receipt = held.receipt
    ended = receipt.failed(failure) if failure else receipt.succeeded()
    with suppress(ConditionFailed, Unavailable):
        tenant.store.transact([*receipt_writes(tenant, ended), Delete(payload_key(tenant, receipt))])


def fail(tenant: Tenant, receipt: Receipt, failure: Failure) -> None:
    """Ends the receipt, unless it has moved on. Its payload stays, for a replay."""
    while True:
        row = tenant.store.get([payload_key(tenant, receipt)])[0]
        writes = receipt_writes(tenant, receipt.failed(failure if row else FORGOTTEN))
        try:
            return tenant.store.transact([*writes, *([payloads.moved_to(row, Stage.FAILED)] if row else [])])
        except ConditionFailed as conflict:
            if writes[0].key in conflict.keys:
                return None


def replay(tenant: Tenant, receipt: Receipt) -> bool:
    """Queues a failed writeback again. False if there is nothing left to remember."""
    row = tenant.store.get([payload_key(tenant, receipt)])[0]
    if row is None or receipt.status != "error":
        return False
    reopened = receipt.reopened(clock.now() + QUEUED_FOR)
    entry = audit.entry(tenant, "write.replay", scope=receipt.scope, locator=receipt.locator)
    try:
        tenant.store.transact(
            [*receipt_writes(tenant, reopened), payloads.moved_to(row, Stage.QUEUED), *entry]
        )
    except ConditionFailed:
        return False
    if not _send(tenant, reopened):
        raise Unavailable("The queue cannot be reached. Try again.")
    return True


def new_receipt(tenant: Tenant, address: Address, time_allowed: int) -> Receipt:
    now = clock.now()
    return Receipt(
        id=tenant.request_id,
        locator=address.locator,
        scope=address.kind,
        actor=tenant.credential.id,
        created_at=now,
        deadline=now + time_allowed,
    )


def store_new(tenant: Tenant, receipt: Receipt, payload: Payload, stage: Stage, also: list[Write]) -> None:
    """It commits with the scope's head, so that a forget comes wholly before it or wholly after."""

    def plan(change: Change) -> None:
        row = payload_row(tenant, receipt, payload, stage, None)
        change.alongside += [*receipt_writes(tenant, receipt), row, *also]

    change_scope(tenant, payload.address, plan)


def receipt_id_of(task: Task) -> str:
    return task.id.partition(":")[0]


def _send(tenant: Tenant, receipt: Receipt) -> bool:
    # With the version in its id, a queue that drops repeats still takes a replay.
    task = Task(TASK_KIND, tenant.project.id, receipt.locator, f"{receipt.id}:{receipt.version}")
    try:
        tenant.engine.queue.send(task)
    except Unavailable:
        _fail_if_possible(tenant, receipt, NOT_QUEUED)
        return False
    return True


def _fail_if_possible(tenant: Tenant, receipt: Receipt, failure: Failure) -> None:
    _log.warning("Writeback %s was not queued: %s", receipt.id, failure.code)
    with suppress(Unavailable):
        fail(tenant, receipt, failure)
