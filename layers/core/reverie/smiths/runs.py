"""Stored runs. A run's row has its lease's token as its number, by which a crashed one is recognised."""

from collections.abc import Iterator

from msgspec import msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.chat.turns import Message
from reverie.errors import NotFound
from reverie.scope import keys
from reverie.smiths.home import LEASE, RUNS, Home
from reverie.smiths.lease import held_until
from reverie.smiths.records import Run
from reverie.store.protocol import Put, Row
from reverie.tenancy.tenant import Tenant
from reverie.writeback.payloads import storable, within_bytes

MOST_INPUT_BYTES = 160_000
STOPPED = "The run stopped before it had finished."


def get_run(home: Home, run_id: str) -> Run:
    lease = home.row(LEASE)
    row = home.tenant.store.get([home.key(RUNS + run_id)])[0] if keys.is_sortable_id("run", run_id) else None
    if row is None:
        raise NotFound("This smith has no run with that id.")
    return _as_seen(row, lease)


def list_runs(home: Home, after: str | None, *, reverse: bool = True) -> Iterator[Run]:
    # The lease is read first: a run that ends meanwhile is then never taken for a crashed one.
    lease = home.row(LEASE)
    return (_as_seen(row, lease) for row in home.rows(RUNS, after, reverse=reverse, page_size=101))


def run_row(home: Home, run: Run, token: int = 1) -> Put:
    return home.history_row(RUNS + run.id, run, token)


def storable_input(tenant: Tenant, messages: list[Message]) -> list[Message]:
    """Redaction can lengthen a text, and a run must still fit its row."""
    kept, room = [], MOST_INPUT_BYTES + 10_000
    for message in messages:
        kept.append(Message(message.role, within_bytes(storable(tenant, message.content), room)))
        room -= len(kept[-1].content.encode())
    return kept


def _as_seen(row: Row, lease: Row) -> Run:
    run = msgpack.decode(row.body, type=Run)
    is_live = row.number > lease.number or (row.number == lease.number and held_until(lease) > clock.now())
    return replace(run, status="failed", error=STOPPED) if run.status == "running" and not is_live else run
