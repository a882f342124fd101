"""Options and output that several commands share."""

import functools
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from reverie.errors import NotFound

# Control codes, line separators, and the marks that reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=".reverie",
    envvar="REVERIE_DATA",
    show_envvar=True,
    help="The local data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def operator_command(*, creates: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command `engine`, with the operator's direct access to a deployment's store."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @data_option
        @functools.wraps(command)
        def with_engine(data: Path, **options: Any) -> None:
            from reverie.local.engine import DATABASE, LocalEngine

            if not creates and not (data / DATABASE).exists():
                raise NotFound(f"There is no Reverie data in {data}. Name the folder with --data.")
            command(engine=LocalEngine(data), **options)

        return with_engine

    return decorate


def printable(text: str) -> str:
    """On one line, with every character that a terminal would act on spelled out as JSON would spell it."""
    return _UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def show(value: dict[str, Any] | list[dict[str, Any]], as_json: bool) -> None:
    """Prints one record as lines, or several as a table."""
    if as_json:
        click.echo(printable(json.dumps(value, ensure_ascii=False)))
        return
    rows = list(value.items()) if isinstance(value, dict) else [*value[:1], *(row.values() for row in value)]
    cells = [["-" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def show_reply(reply: object) -> None:
    """Prints one of the client's replies as the API's JSON."""
    show(msgspec.to_builtins(reply), as_json=True)
