"""What a writeback is to remember: an attachment of its scope, which a forget that covers it deletes."""

import time
from dataclasses import replace
from enum import IntEnum

from msgspec import Struct, msgpack

from reverie import clock
from reverie.memory.requests import Turn
from reverie.scope import keys
from reverie.scope.records import Attachment
from reverie.store.protocol import Key, Put, Row, prefix_end
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import scope_partition
from reverie.tenancy.tenant import Tenant
from reverie.writeback.receipts import KEPT_FOR, Receipt

PREFIX = keys.ATTACHMENTS + "w#"
LONGEST_TEXT = 40_960

# Two such texts fit in one row.
_MOST_BYTES = 165_000
# Longer than any value that redaction could fail to recognise because a cut fell inside it.
_CUT_MARGIN = 4096
_AWAITED_FOR = 20 * clock.MINUTE
_AWAITED_ROWS = 8


class Stage(IntEnum):
    """The number of a payload's row."""

    HELD = 1
    QUEUED = 2
    FAILED = 3


class Payload(Struct, frozen=True):
    address: Address
    turn: Turn


def storable(tenant: Tenant, text: str) -> str:
    """Redacted, and cut to what one message may hold."""
    redacted = tenant.redactor.text(text[: LONGEST_TEXT + _CUT_MARGIN].encode(errors="replace").decode())
    if len(text) > LONGEST_TEXT + _CUT_MARGIN:
        redacted = redacted[:-_CUT_MARGIN]
    return within_bytes(redacted, _MOST_BYTES).strip()


def within_bytes(text: str, size: int) -> str:
    return text.encode()[: max(size, 0)].decode(errors="ignore")


def redacted(tenant: Tenant, address: Address, turn: Turn) -> Payload:
    prompt = turn.extraction.prompt
    return Payload(
        address,
        replace(
            turn,
            user=storable(tenant, turn.user),
            assistant=storable(tenant, turn.assistant),
            metadata=tenant.redactor.json(turn.metadata),
            extraction=replace(turn.extraction, prompt=prompt and tenant.redactor.text(prompt)),
        ),
    )


def with_reply(tenant: Tenant, payload: Payload, reply: str) -> Payload:
    return Payload(payload.address, replace(payload.turn, assistant=storable(tenant, reply)))


def payload_key(tenant: Tenant, receipt: Receipt) -> Key:
    return Key(scope_partition(tenant.store, receipt.locator), PREFIX + receipt.position)


def payload_row(tenant: Tenant, receipt: Receipt, payload: Payload, stage: Stage, expect: int | None) -> Put:
    attachment = Attachment(
        payload=msgpack.encode(payload),
        occurred_at=payload.turn.occurred_at,
        namespace=payload.address.namespace,
        author=payload.address.author,
        tags=payload.turn.tags,
    )
    key = payload_key(tenant, receipt)
    return Put(key, msgpack.encode(attachment), int(stage), expect, clock.now() + KEPT_FOR)


def moved_to(row: Row, stage: Stage) -> Put:
    """Fails if a forget has taken the row meanwhile."""
    return Put(row.key, row.body, int(stage), row.number, clock.now() + KEPT_FOR)


def read(row: Row) -> Payload:
    return msgpack.decode(msgpack.decode(row.body, type=Attachment).payload, type=Payload)


def wait_for_queued(tenant: Tenant, locator: str, seconds: float) -> None:
    """Returns when the writebacks now queued for the scope have ended, or the time is up."""
    give_up_at, pause, store = time.monotonic() + seconds, 0.002, tenant.store
    recent = PREFIX + keys.ordered_instant(clock.now() - _AWAITED_FOR), prefix_end(PREFIX)
    rows: list[Row | None] = [
        *store.query(scope_partition(store, locator), *recent, limit=_AWAITED_ROWS, reverse=True).rows
    ]
    while queued := [row.key for row in rows if row and row.number == Stage.QUEUED]:
        if (left := give_up_at - time.monotonic()) <= 0:
            return
        time.sleep(min(pause, left))
        pause = min(pause * 1.3, 0.05)
        rows = store.get(queued)
