"""`reverie remember`, `recall`, `list` and `graph`."""

from __future__ import annotations

import sys
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, cast

import click

from reverie.cli.address import address_options, described
from reverie.cli.connection import client_command
from reverie.cli.options import json_option, printable, show, show_reply

if TYPE_CHECKING:
    from reverie_client import Reverie
    from reverie_client.options import Address, Where


def _text_or_stdin(_: click.Context, __: click.Parameter, text: str) -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if text == "-" else text
    except UnicodeDecodeError:
        raise click.BadParameter("Standard input is not UTF-8 text.") from None


@click.command()
@click.argument("text", callback=_text_or_stdin)
@click.option("--assistant", metavar="TEXT", help="The reply that TEXT got.")
@click.option("--verbatim", is_flag=True, help="Store TEXT as one fact, with no extraction.")
@click.option("--keep-messages", is_flag=True, help="Also keep the messages, to be searched beside facts.")
@click.option("--at", metavar="DATE", help="When it was said, in ISO 8601. Now if left out.")
@json_option
@address_options()
@client_command(creates=True)
def remember(
    client: Reverie,
    address: Address,
    text: str,
    assistant: str | None,
    verbatim: bool,
    keep_messages: bool,
    at: str | None,
    as_json: bool,
) -> None:
    """Store the lasting facts in something that a user said.

    A TEXT of - reads standard input.

    \b
      reverie remember -u ada "I moved to Porto last week."
      reverie remember --workspace ops --verbatim "Deploys freeze on Fridays."
    """
    if verbatim and (assistant or keep_messages):
        raise click.UsageError("--verbatim stores one fact, so it takes no --assistant or --keep-messages.")
    reply: Any
    if verbatim:
        reply = client.memory.write(content=text, occurred_at=at, **address)
        facts = [reply]
    else:
        where = cast("Where", {field: value for field, value in address.items() if field != "user_id"})
        reply = client.memory.remember(
            address.get("user_id"),
            user=text,
            assistant=assistant,
            keep_messages=keep_messages,
            occurred_at=at,
            **where,
        )
        facts = reply.written
    rows = [{"id": fact.id, "remembered": fact.content} for fact in facts]
    _report(reply, as_json, rows, "No new lasting fact was found. --verbatim stores the text as it is.")


@click.command()
@click.argument("query", callback=_text_or_stdin)
@click.option("-k", "--top-k", type=click.IntRange(1, 100), default=5, help="The most hits to show.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The lowest score to show. 0 filters nothing.")
@click.option("--as-of", metavar="DATE", help="Search what was true then.")
@click.option("--block", is_flag=True, help="Print the block that would go in a prompt.")
@json_option
@address_options()
@client_command()
def recall(client: Reverie, address: Address, block: bool, as_json: bool, **search: Any) -> None:
    """Find the memories that bear on a question.

    A QUERY of - reads standard input.

    \b
      reverie recall -u ada "Where do I live?"
      reverie recall -u ada "Where do I live?" --as-of 2025-06-01
    """
    found = client.memory.search(**search, **address)
    if block and not as_json:
        for line in filter(None, found.context.split("\n")):
            click.echo(printable(line))
        return
    rows = [
        {"id": hit.id, "score": f"{hit.score:.2f}", "date": hit.occurred_at.date(), "content": hit.content}
        for hit in found.results
    ]
    _report(found, as_json, rows, f"Nothing in the memory of {described(address)} bears on that.")


@click.command("list")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=50, help="The most to show.")
@click.option("--all", "everything", is_flag=True, help="Show every one.")
@click.option("--kind", type=click.Choice(["fact", "message", "all"]), default="fact", help="What to list.")
@json_option
@address_options()
@client_command()
def list_(
    client: Reverie,
    address: Address,
    limit: int,
    everything: bool,
    kind: Literal["fact", "message", "all"],
    as_json: bool,
) -> None:
    """List current memories, newest first.

    \b
      reverie list -u ada
      reverie list -u ada --all --json
    """
    found = list(islice(client.memory.list_all(kind=kind, **address), None if everything else limit + 1))
    memories = found if everything else found[:limit]
    rows = [{"id": each.id, "date": each.occurred_at.date(), "content": each.content} for each in memories]
    _report(memories, as_json, rows, f"There are no memories of {described(address)}.")
    if len(found) > len(memories):
        click.echo(f"These are the newest {limit}. --all shows the rest.", err=True)


@click.command()
@click.argument("entity", required=False)
@click.option("--hops", type=click.IntRange(1, 4), default=2, help="How far to walk from ENTITY.")
@json_option
@address_options()
@client_command()
def graph(client: Reverie, address: Address, entity: str | None, hops: int, as_json: bool) -> None:
    """Show how an entity is related to others.

    With no ENTITY, list the 200 most mentioned.

    \b
      reverie graph -u ada
      reverie graph -u ada Sarah --hops 3
    """
    if entity is None:
        listed = client.memory.entities(limit=200, **address)
        rows = [
            {
                "name": e.name,
                "type": e.type,
                "mentions": e.mention_count,
                "aliases": ", ".join(e.aliases) or None,
            }
            for e in listed.entities
        ]
        _report(listed, as_json, rows, f"There are no entities in the memory of {described(address)}.")
        return
    walk = client.memory.graph(entity=entity, hops=hops, **address)
    rows = [{"source": edge.source, "relation": edge.relation, "target": edge.target} for edge in walk.edges]
    _report(walk, as_json, rows, printable(walk.message or f"{entity} has no known relations."))


def _report(reply: object, as_json: bool, rows: list[dict[str, Any]], if_empty: str) -> None:
    if as_json:
        show_reply(reply)
    elif rows:
        show(rows, as_json=False)
    else:
        click.echo(if_empty, err=True)
