"""The `reverie` command."""

from pkgutil import resolve_name
from typing import Any

import click

from reverie.errors import ReverieError

# Named as text, so that each command loads only what it needs.
COMMANDS = {
    "serve": "reverie.cli.serve:serve",
    "demo": "reverie.cli.demo:demo",
    "remember": "reverie.cli.memories:remember",
    "recall": "reverie.cli.memories:recall",
    "list": "reverie.cli.memories:list_",
    "forget": "reverie.cli.forget:forget",
    "export": "reverie.cli.export:export",
    "import": "reverie.cli.imports:import_",
    "graph": "reverie.cli.memories:graph",
    "mcp": "reverie.cli.mcp:mcp",
    "doctor": "reverie.cli.doctor:doctor",
    "projects": "reverie.cli.projects:projects",
    "keys": "reverie.cli.projects:keys",
    "backup": "reverie.cli.backup:backup",
    "restore": "reverie.cli.backup:restore",
    "reembed": "reverie.cli.reembed:reembed",
    "index": "reverie.cli.index:index",
    "writebacks": "reverie.cli.writebacks:writebacks",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ReverieError as error:
            raise click.ClickException(error.message) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="reverie")
def main() -> None:
    """Long-term memory for LLM applications."""
