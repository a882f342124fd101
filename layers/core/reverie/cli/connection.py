"""Gives a command a client, for a deployed service or for a local data folder."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from reverie.cli.options import data_option, printable

if TYPE_CHECKING:
    from reverie_client import Reverie

Command = Callable[..., None]


def client_command(*, creates: bool = False) -> Callable[[Command], Command]:
    """Adds --url, --api-key and --data, and passes `client`. The client's errors end the command cleanly.

    Only a command that `creates` may start a new data folder. Put this decorator nearest the function.
    """

    def decorate(command: Command) -> Command:
        @click.option(
            "--url",
            envvar="REVERIE_URL",
            show_envvar=True,
            help="A running service. Otherwise --data is used.",
        )
        @click.option(
            "--api-key",
            envvar="REVERIE_API_KEY",
            show_envvar=True,
            help="Needed with --url. With --data, it picks a project other than the first.",
        )
        @data_option
        @functools.wraps(command)
        def with_client(url: str | None, api_key: str | None, data: Path, **options: Any) -> None:
            from reverie_client import ReverieError

            try:
                with _connect(url, api_key, data, creates) as client:
                    command(client=client, **options)
            except ReverieError as error:
                raise click.ClickException(printable(error.message)) from None

        return with_client

    return decorate


@contextmanager
def _connect(url: str | None, api_key: str | None, data: Path, creates: bool) -> Iterator[Reverie]:
    import httpx2

    from reverie_client import Reverie

    if url is not None and _is_typed("data"):
        if _is_typed("url"):
            raise click.UsageError("Give --url or --data, not both.")
        # The environment's key belongs with the environment's URL.
        url, api_key = None, api_key if _is_typed("api_key") else None
    with ExitStack() as stack:
        if url is None:
            url, api_key = stack.enter_context(_serving(data, api_key, creates))
            yield stack.enter_context(Reverie(api_key, url, http_client=httpx2.Client(trust_env=False)))
        elif api_key:
            yield stack.enter_context(Reverie(api_key, url))
        else:
            raise click.UsageError("--url needs a key. Set REVERIE_API_KEY, or give --api-key.")


def _is_typed(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


@contextmanager
def _serving(folder: Path, api_key: str | None, creates: bool) -> Iterator[tuple[str, str]]:
    """A URL and a key. A running server is preferred: it has the models loaded, and its own settings."""
    from reverie.local.announcement import announced_url
    from reverie.local.engine import DATABASE, LocalEngine
    from reverie.local.first_project import first_project_key

    is_new = not (folder / DATABASE).exists()
    if is_new and not creates:
        raise click.ClickException(
            f"There is no Reverie data in {folder}. Name the folder with --data, or a service with --url."
        )
    engine = LocalEngine(folder)
    if is_new or not api_key:
        api_key = first_project_key(engine.store, folder, api_key)
    if url := announced_url(folder):
        engine.store.close()
        yield url, api_key
        return

    from reverie.local.server import local_app, serving_in_background

    with engine.running(), serving_in_background(local_app(engine)) as url:
        yield url, api_key
