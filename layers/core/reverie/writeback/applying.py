"""The worker's side: a receipt succeeds in the same commit as its facts, so a repeat has no effect."""

import dataclasses
from contextlib import suppress

from msgspec.structs import replace

from reverie import clock
from reverie.errors import ProviderError, ProviderNotConfigured, ReverieError, Unavailable
from reverie.jobs.protocol import Task
from reverie.memory import remember
from reverie.memory.writer import Writer, Written
from reverie.models.failures import ProviderRefused
from reverie.scope.change import Change
from reverie.store.protocol import ConditionFailed, Delete, Row, Write
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant
from reverie.writeback import payloads
from reverie.writeback.queueing import FORGOTTEN, QUEUED_FOR, fail, receipt_id_of
from reverie.writeback.receipts import OVERDUE, Failure, Receipt, receipt_row, receipt_writes, stored_receipt

# A commit begun this long before the deadline is decided before any reader sees the receipt as failed.
_COMMIT_TIME = 30 * clock.SECOND
_PASSING_REFUSALS = frozenset({408, 409, 429})
_UNDELIVERED = Failure("undelivered", "Every delivery of the writeback failed.")


class _Overdue(Exception):
    pass


def run(tenant: Tenant, task: Task) -> None:
    receipt = _pending(tenant, task)
    if receipt is None:
        return
    row = tenant.store.get([payloads.payload_key(tenant, receipt)])[0]
    if row is None:
        fail(tenant, receipt, FORGOTTEN)
        return
    try:
        _apply(_acting_as_sender(tenant, receipt), receipt, row)
    except _Overdue:
        fail(tenant, receipt, receipt.failure or OVERDUE)
    except ConditionFailed:
        # Either another delivery ended the receipt, and this does nothing, or a forget took the payload.
        fail(tenant, receipt, FORGOTTEN)
    except ReverieError as error:
        failure = Failure(error.code, error.message)
        if not _may_pass(error):
            fail(tenant, receipt, failure)
            return
        with suppress(ConditionFailed, Unavailable):
            tenant.store.transact([receipt_row(tenant, replace(receipt, failure=failure), receipt.version)])
        raise


def give_up(tenant: Tenant, task: Task) -> None:
    receipt = _pending(tenant, task)
    # A receipt that was replayed since has a task of its own.
    if receipt and task.id.endswith(f":{receipt.version}"):
        fail(tenant, receipt, receipt.failure or _UNDELIVERED)


def resume(tenant: Tenant, task: Task) -> None:
    """The time that the host was stopped does not count against a writeback."""
    receipt = _pending(tenant, task)
    renewed = clock.now() + QUEUED_FOR
    if receipt and receipt.deadline < renewed - QUEUED_FOR // 2:
        with suppress(ConditionFailed):
            tenant.store.transact([receipt_row(tenant, replace(receipt, deadline=renewed), receipt.version)])


def _pending(tenant: Tenant, task: Task) -> Receipt | None:
    receipt = stored_receipt(tenant, receipt_id_of(task))
    return receipt if receipt and receipt.status == "pending" else None


def _apply(tenant: Tenant, receipt: Receipt, row: Row) -> None:
    payload = payloads.read(row)

    def succeed(change: Change, written: Written) -> list[Write]:
        _require_time(receipt)
        counts = remember.extracted_count(payload.turn, written), len(written.of_kind("fact"))
        return [*receipt_writes(tenant, receipt.succeeded(*counts)), Delete(row.key, expect=row.number)]

    _require_time(receipt)
    remember.remember(Writer(tenant, payload.address, Once(tenant), succeed), payload.turn)


def _require_time(receipt: Receipt) -> None:
    if clock.now() + _COMMIT_TIME >= receipt.deadline:
        raise _Overdue


def _acting_as_sender(tenant: Tenant, receipt: Receipt) -> Tenant:
    """So that the audit log names the credential and the request that asked for the write."""
    credential = replace(tenant.credential, id=receipt.actor)
    return dataclasses.replace(tenant, credential=credential, request_id=receipt.id)


def _may_pass(error: ReverieError) -> bool:
    if isinstance(error, ProviderRefused):
        return error.status >= 500 or error.status in _PASSING_REFUSALS
    return isinstance(error, ProviderError | Unavailable) and not isinstance(error, ProviderNotConfigured)
