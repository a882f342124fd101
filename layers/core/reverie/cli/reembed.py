"""`reverie reembed`. It goes through the service, which alone knows the models that it can call."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import click

from reverie.cli.connection import client_command
from reverie.cli.options import json_option, show
from reverie.cli.progress import progress_bar

if TYPE_CHECKING:
    from reverie_client import Reverie

POLL_SECONDS = 0.5
_QUIET_SECONDS = 120
_STALLED = (
    "Nothing has moved for two minutes. The service's log says why, and it keeps trying. "
    "To give up, run this command with the former model."
)


@click.command()
@click.argument("model")
@json_option
@client_command()
def reembed(client: Reverie, model: str, as_json: bool) -> None:
    """Move the key's project to another embedding model, and wait. Recall stays right meanwhile.

    MODEL is `builtin`, or one of the service's REVERIE_EMBEDDING_MODELS. If this is cut short the job goes
    on, and the same command waits for it again.
    """
    before = client.request("GET", "/v1/memory/settings")["settings"]["embeddingModel"]
    client.request("PATCH", "/v1/memory/settings", {"embeddingModel": model})
    jobs = client.request("GET", "/v1/memory/jobs", {"limit": 100})["data"]
    job = next((each for each in jobs if each["kind"] == "reembed"), None)
    is_moving = job is not None and (before != model or job["status"] == "pending")
    show({"embedding_model": model, "embedded": _follow(client, job) if is_moving else 0}, as_json)


def _follow(client: Reverie, job: Any) -> int:
    done, warn_at = 0, time.monotonic() + _QUIET_SECONDS
    with progress_bar("Memories embedded") as bar:
        while (state := client.jobs.get(job["jobId"])).status == "pending":
            if state.count > done:
                bar.update(state.count - done)
                done, warn_at = state.count, time.monotonic() + _QUIET_SECONDS
            elif time.monotonic() > warn_at:
                click.echo(_STALLED, err=True)
                warn_at = float("inf")
            time.sleep(POLL_SECONDS)
        bar.update(state.count - done)
    if state.error:
        raise click.ClickException(state.error)
    return state.count
