"""`reverie export`."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TYPE_CHECKING

import click

from reverie.cli.address import address_options
from reverie.cli.connection import client_command
from reverie.cli.options import json_option, printable, show
from reverie.cli.progress import progress_bar

if TYPE_CHECKING:
    from reverie_client import Reverie
    from reverie_client.options import Address
    from reverie_client.replies import Job

_LONGEST_PAUSE = 1.0


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The file to write. Otherwise the lines are printed.",
)
@click.option("--everywhere", is_flag=True, help="All that --user wrote, in every scope and smith.")
@json_option
@address_options(required=False)
@client_command()
def export(client: Reverie, address: Address, output: Path | None, everywhere: bool, as_json: bool) -> None:
    """Write the project, one scope or one person as JSON Lines, which `reverie import` reads.

    \b
      reverie export -o backup.jsonl
      reverie export --workspace acme -o acme.jsonl
      reverie export -u ada --everywhere -o ada.jsonl
    """
    if everywhere and address.keys() != {"scope", "user_id"}:
        raise click.UsageError("--everywhere takes --user and no other filter.")
    if address.get("scope", "user") != "user" and "user_id" in address:
        raise click.UsageError("A shared scope is exported whole. For one author, use --user --everywhere.")
    with _opened(output) as file:
        if everywhere:
            started = client.memory.export_person(address["user_id"] or "")
        else:
            started = (
                client.memory.start_export(**address) if address else client.memory.start_export(all=True)
            )
        job = _awaited(client, started.job_id)
        with progress_bar("Downloading", job.count) as bar:
            for chunk in client.jobs.download(job.job_id):
                file.write(chunk)
                bar.update(min(chunk.count(b"\n"), job.count - bar.pos))
    if output and as_json:
        show({"file": str(output), "count": job.count, "counts": job.counts}, as_json)
    elif output:
        click.echo(
            printable(f"Exported {job.count:,} {'record' if job.count == 1 else 'records'} to {output}.")
        )


def _awaited(client: Reverie, job_id: str) -> Job:
    pause = 0.01
    with progress_bar("Exporting") as bar:
        while (job := client.jobs.get(job_id)).status == "pending":
            bar.update(job.count - bar.pos)
            time.sleep(pause)
            pause = min(pause * 1.2, _LONGEST_PAUSE)
        bar.update(job.count - bar.pos)
    return job


@contextmanager
def _opened(path: Path | None) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all, and only its owner can read it."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    elif not path.parent.is_dir():
        raise click.ClickException(printable(f"There is no folder {path.parent}."))
    else:
        with NamedTemporaryFile(dir=path.resolve().parent, prefix=f".{path.name}.", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path.resolve())
            finally:
                Path(draft.name).unlink(missing_ok=True)
