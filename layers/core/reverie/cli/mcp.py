"""`reverie mcp`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from reverie.cli.address import not_blank
from reverie.cli.connection import client_command

if TYPE_CHECKING:
    from reverie_client import Reverie


@click.command()
@click.option("-u", "--user", metavar="ID", required=True, callback=not_blank, help="Whose memories.")
@client_command(creates=True)
def mcp(client: Reverie, user: str) -> None:
    """Serve one user's memory to an MCP host, over stdio.

    The tools are recall, remember, fetch and forget. None can reach another user's memories.

    \b
      reverie mcp --user ada --data ~/.reverie
    """
    from reverie.cli.mcp_tools import memory_server

    # A wrong key or URL ends the command now, where the host shows it.
    client.memory.list(user_id=user, limit=1)
    memory_server(client, user).run()
