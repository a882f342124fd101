"""Options and output that several commands share."""

import functools
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec
from click.core import ParameterSource

from reverie.errors import NotFound

if TYPE_CHECKING:
    from reverie.aws.engine import AwsEngine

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
env_option = click.option(
    "--env", metavar="NAME", help="An AWS environment, such as prod, reached with your AWS credentials."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def operator_command(*, creates: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command `engine`, with the operator's direct access to a deployment's store."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @data_option
        @env_option
        @functools.wraps(command)
        def with_engine(data: Path, env: str | None, **options: Any) -> None:
            if env is not None:
                command(engine=open_deployment(env), **options)
                return
            from reverie.local.engine import DATABASE, LocalEngine

            if not creates and not (data / DATABASE).exists():
                raise NotFound(
                    f"There is no Reverie data in {data}. Name the folder with --data, or a stack with --env."
                )
            command(engine=LocalEngine(data), **options)

        return with_engine

    return decorate


def open_deployment(env: str) -> "AwsEngine":
    from reverie.aws.deployment import deployed_engine

    if click.get_current_context().get_parameter_source("data") is ParameterSource.COMMANDLINE:
        raise click.UsageError("Give --env or --data, not both.")
    return deployed_engine(env)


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
