"""`reverie forget`."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, cast

import click

from reverie.cli.address import address_options, described, not_blank
from reverie.cli.connection import client_command
from reverie.cli.options import json_option, printable, show

if TYPE_CHECKING:
    from reverie_client import Reverie
    from reverie_client.options import Address, Forget


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--before", metavar="DATE", callback=not_blank, help="Only what occurred before this.")
@click.option("--everywhere", is_flag=True, help="All that --user wrote, in every scope and smith.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@json_option
@address_options(required=False)
@client_command()
def forget(
    client: Reverie,
    address: Address,
    ids: tuple[str, ...],
    before: str | None,
    everywhere: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase memories for good: by id, by filter, or a whole scope.

    Anything wider than a list of ids asks first. The command returns when the erasure is complete.

    \b
      reverie forget mem_0b1c...
      reverie forget -u ada --before 2025-01-01
      reverie forget -u ada --everywhere --yes
    """
    if everywhere:
        if ids or before or address.keys() != {"scope", "user_id"}:
            raise click.UsageError("--everywhere takes --user and no other filter.")
        _confirm(f"everything that {described(address)} wrote, in every scope and smith", yes)
        count = client.jobs.wait(client.memory.forget_person(address["user_id"] or "").job_id).count
    elif address:
        if not ids:
            _confirm(
                f"every memory of {described(address)}" + (f" from before {before}" if before else ""), yes
            )
        count = _forget_matching(client, address, ids, before)
    elif ids and not before:
        count = _forget_each(client, ids)
    else:
        raise click.UsageError("Give memory ids alone, or say whose memories with --user or another scope.")
    if as_json:
        show({"forgotten": count}, as_json)
    else:
        click.echo(f"Forgot {count} {'memory' if count == 1 else 'memories'}.")


def _confirm(what: str, yes: bool) -> None:
    if yes:
        return
    try:
        agreed = click.confirm(f"Erase {printable(what)}? This cannot be undone.", err=True)
    except click.Abort:
        agreed = False
    if not agreed:
        raise click.ClickException("Nothing was erased. --yes skips the question.")


def _forget_matching(client: Reverie, address: Address, ids: tuple[str, ...], before: str | None) -> int:
    filters = cast("Forget", dict(address))
    if ids:
        filters["ids"] = ids
    if before:
        filters["before"] = before
    reply = client.memory.forget_by_filter(**filters)
    return client.jobs.wait(reply.job_id).count if reply.job_id else reply.forgotten


def _forget_each(client: Reverie, ids: tuple[str, ...]) -> int:
    """Every id is looked up first, so that a mistyped one erases nothing."""
    from reverie_client import NotFoundError

    found = set()
    for memory_id in ids:
        try:
            found.add(client.memory.fetch(memory_id).id)
        except NotFoundError:
            raise click.ClickException(
                f"There is no memory with the id {printable(memory_id)}. Nothing was erased."
            ) from None
    for memory_id in found:
        # Erasing a fact also erases its earlier versions, which may be among the others.
        with suppress(NotFoundError):
            client.memory.forget(memory_id)
    return len(found)
