"""`reverie serve`."""

import json
import logging
import os
import shlex
from contextlib import suppress
from pathlib import Path

import click

from reverie.cli.options import data_option


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8787, help="0 picks a free port.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@data_option
def serve(port: int, host: str, data: Path) -> None:
    """Run the whole service in this process.

    REVERIE_API_KEY, if set, is the first project's key. No text leaves this machine unless REVERIE_MODEL
    names a model.
    """
    from reverie.local.announcement import announced
    from reverie.local.engine import LocalEngine
    from reverie.local.first_project import first_project_key
    from reverie.local.process import tune_process
    from reverie.local.server import http_server, listen, ready_app

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    listener, url = listen(host, port)
    engine = LocalEngine(data)
    key = first_project_key(engine.store, data, os.environ.get("REVERIE_API_KEY", "").strip())
    server = http_server(ready_app(engine))
    tune_process()
    with suppress(KeyboardInterrupt), engine.running(), announced(data, url):
        click.echo(_welcome(url, key, data, engine.catalog.default_model))
        server.run([listener])


def _welcome(url: str, key: str, data: Path, model: str | None) -> str:
    def curl(route: str, **body: str) -> str:
        header = shlex.quote(f"Authorization: Bearer {key}")
        return f"curl {url}/v1/memory/{route} -H {header} \\\n  -d {shlex.quote(json.dumps(body))}"

    return f"""Reverie is ready.

  URL        {url}
  Key        {key}
  Console    {url}/console
  Data       {data.resolve()}
  Extractor  {model or "built-in (set REVERIE_MODEL to use a model)"}

Remember something, then recall it:

{curl("remember", userId="ada", user="I live in Porto and I am allergic to peanuts.")}

{curl("recall", userId="ada", query="Any food allergies?")}
"""
