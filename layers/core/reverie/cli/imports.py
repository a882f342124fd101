"""`reverie import`."""

from __future__ import annotations

from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING

import click

from reverie.cli.address import address_options
from reverie.cli.connection import client_command
from reverie.cli.options import json_option, printable, show
from reverie.cli.progress import progress_bar

if TYPE_CHECKING:
    from reverie.cli.import_files.checking import Checked
    from reverie.cli.import_files.rows import DateOrder
    from reverie_client import Reverie
    from reverie_client.options import Address

_KEPT_IN_MEMORY = 32_000_000
_PROBLEMS_SHOWN = 20


def _known_encoding(_: click.Context, __: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter("There is no such encoding.") from None
    return name


@click.command("import")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
@click.option("--skip-bad-rows", is_flag=True, help="Import the good rows of a file that has bad ones.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="How a CSV writes dates such as 01/02/2026.")
@click.option("--encoding", default="utf-8", callback=_known_encoding, help="Of the files.")
@json_option
@address_options(required=False)
@client_command(creates=True)
def import_(
    client: Reverie,
    address: Address,
    files: tuple[str, ...],
    skip_bad_rows: bool,
    dates: DateOrder | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Import an export file, saved pages of Mem0's get_all, or a CSV of facts.

    Every row is checked before any is sent. Importing a file again adds nothing, so after a failure just
    repeat the command. --user and the like say whose the rows are, in a file that does not.

    \b
      reverie import backup.jsonl
      reverie import mem0/page-*.json
      reverie import facts.csv --user ada
    """
    from pydantic.alias_generators import to_camel

    from reverie.cli.import_files.checking import Checked

    with SpooledTemporaryFile(_KEPT_IN_MEMORY) as spool:
        checked = Checked(spool, {to_camel(name): value for name, value in address.items()})
        for name in files:
            checked.read(name, encoding, dates)
        if address and checked.places and not checked.used_address:
            raise click.UsageError("Every row says whose it is already. Leave out --user and the like.")
        _report(checked.problems, as_json)
        is_refused = bool(checked.problems) and not skip_bad_rows
        tally = _Tally() if is_refused else _send(client, checked)

    if as_json:
        bad = [{"at": where, "problem": problem} for where, problem in checked.problems]
        counts = {"imported": tally.imported, "skipped": tally.skipped, "expired": tally.expired}
        show({**counts, "screened": tally.screened, "bad": bad}, as_json)
    if is_refused:
        raise click.ClickException(
            f"Nothing was imported. Fix {'that' if len(checked.problems) == 1 else 'those'}, "
            "or import the rest with --skip-bad-rows."
        )
    if not as_json:
        _report(
            [(where, "It reads as an attempt to override instructions.") for where in tally.screened], False
        )
        click.echo(_summary(tally, checked))


@dataclass
class _Tally:
    imported: int = 0
    skipped: int = 0
    expired: int = 0
    screened: list[str] = field(default_factory=list)


def _send(client: Reverie, checked: Checked) -> _Tally:
    from reverie_client import ReverieError

    tally = _Tally()
    with progress_bar("Importing", len(checked.places)) as bar:
        for batch in checked.batches():
            try:
                reply = client.request("POST", "/v1/memory/import", {"records": [each for _, each in batch]})
            except ReverieError as error:
                raise click.ClickException(
                    printable(f"{error.message} The import stopped near {batch[0][0]}. Repeat it to go on.")
                ) from None
            tally.imported += reply["imported"]
            tally.skipped += reply["skipped"]
            tally.expired += len(reply["expired"])
            tally.screened += [batch[place][0] for place in reply["screened"]]
            bar.update(len(batch))
    return tally


def _report(problems: list[tuple[str, str]], as_json: bool) -> None:
    if as_json:
        return
    for where, problem in problems[:_PROBLEMS_SHOWN]:
        click.echo(printable(f"{where}: {problem}"), err=True)
    if len(problems) > _PROBLEMS_SHOWN:
        click.echo(f"There are {len(problems) - _PROBLEMS_SHOWN:,} more. --json lists them all.", err=True)


def _summary(tally: _Tally, checked: Checked) -> str:
    left_out = {
        "already here": tally.skipped - tally.expired - len(tally.screened),
        "expired": tally.expired,
        "screened out": len(tally.screened),
        "bad": len(checked.problems),
    }
    skipped = ", ".join(f"{count:,} {why}" for why, count in left_out.items() if count)
    imported = f"Imported {tally.imported:,} {'record' if tally.imported == 1 else 'records'}."
    return f"{imported} Skipped {skipped}." if skipped else imported
