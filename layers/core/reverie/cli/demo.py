"""`reverie demo`."""

import tempfile
import textwrap
from pathlib import Path
from typing import Any

import click

_FIRST_CHAT = [
    "Hi! I rent a flat in Leeds and I'm allergic to peanuts.",
    "My email is ada@example.com. Can you recommend a good book?",
    "Big news: I moved to Porto last week.",
]
_NEW_CHAT = ["Which city do I live in?", "Do I have any food allergies?", "How tall is Everest?"]


@click.command()
def demo() -> None:
    """Watch a conversation being remembered, then recalled in a new chat. Nothing is kept."""
    import httpx

    from reverie.local.engine import LocalEngine
    from reverie.local.server import ready_app, serving_in_background
    from reverie.tenancy.projects import create_project

    with tempfile.TemporaryDirectory() as folder:
        engine = LocalEngine(Path(folder), env={})
        headers = {"Authorization": f"Bearer {create_project(engine.store, 'demo', 'demo').api_key}"}
        with (
            engine.running(),
            serving_in_background(ready_app(engine)) as url,
            httpx.Client(base_url=f"{url}/v1/memory/", headers=headers, trust_env=False) as http,
        ):

            def call(route: str, **body: str) -> Any:
                return http.post(route, json={"userId": "ada", **body}).raise_for_status().json()

            click.secho("A first chat", bold=True)
            for said in _FIRST_CHAT:
                facts = [f"remembered: {fact['content']}" for fact in call("remember", user=said)["written"]]
                _show_turn(said, "\n".join(facts) or "nothing to remember")
            click.secho("\nA new chat, with what recall adds to the prompt", bold=True)
            for asked in _NEW_CHAT:
                _show_turn(
                    asked, call("recall", query=asked)["context"] or "nothing relevant, so nothing is added"
                )


def _show_turn(said: str, outcome: str) -> None:
    click.echo(f"\n  > {said}")
    for line in outcome.splitlines():
        click.secho(textwrap.fill(line, 96, initial_indent="    ", subsequent_indent="    "), fg="green")
