"""`reverie writebacks`: seeing which writebacks failed, and queueing them again."""

from itertools import islice
from typing import Any, get_args

import click

from reverie import clock
from reverie.cli.options import json_option, operator_command, show
from reverie.cli.projects import operating_on
from reverie.engine import Engine
from reverie.writeback import queueing, receipts
from reverie.writeback.receipts import Receipt, Status


@click.group()
def writebacks() -> None:
    """List and replay a project's failed writebacks. PROJECT is an id or a name."""


@writebacks.command("list")
@click.argument("project")
@click.option("--status", type=click.Choice(get_args(Status)), default="error")
@click.option("--limit", type=click.IntRange(1), default=100)
@json_option
@operator_command()
def list_(engine: Engine, project: str, status: Status, limit: int, as_json: bool) -> None:
    """List the last seven days' writebacks, newest first."""
    found = list(islice(receipts.listed(operating_on(engine, project), status), limit))
    if found or as_json:
        show([_described(receipt) for receipt in found], as_json)
    else:
        click.echo(f"No writeback has the status `{status}`.", err=True)


@writebacks.command()
@click.argument("project")
@click.argument("request_ids", nargs=-1)
@json_option
@operator_command()
def replay(engine: Engine, project: str, request_ids: tuple[str, ...], as_json: bool) -> None:
    """Queue the named writebacks again, or every failed one, oldest first.

    Those that were forgotten, or whose chat got no reply, have nothing to remember and are skipped.
    """
    tenant = operating_on(engine, project)
    named = [receipts.get_receipt(tenant, each) for each in request_ids]
    failed = named or receipts.listed(tenant, "error", reverse=False)
    outcomes = [queueing.replay(tenant, receipt) for receipt in failed]
    show({"replayed": outcomes.count(True), "skipped": outcomes.count(False)}, as_json)


def _described(receipt: Receipt) -> dict[str, Any]:
    return {
        "request_id": receipt.id,
        "created_at": clock.to_iso(receipt.created_at),
        "scope": receipt.scope,
        "status": receipt.status,
        "error": receipt.failure and receipt.failure.code,
        "message": receipt.failure and receipt.failure.message,
    }
