"""`reverie index`: looking after OpenSearch."""

import time
from importlib.util import find_spec
from typing import Any

import click

from reverie.cli.options import json_option, operator_command, show
from reverie.cli.progress import progress_bar
from reverie.engine import Engine
from reverie.index.opensearch.rebuild import rebuild as rebuild_scopes
from reverie.tenancy.projects import list_projects
from reverie.tenancy.scopes import scope_locators, scope_partition
from reverie.tenancy.tenant import act_for

POLL_SECONDS = 0.5


@click.group()
def index() -> None:
    """Rebuild the search index from the table."""


@index.command()
@click.option("--drop", is_flag=True, help="Delete the indexes first, as for a new number of shards.")
@json_option
@operator_command()
def rebuild(engine: Any, drop: bool, as_json: bool) -> None:
    """Have the indexer go over every memory again, and wait for it. Recall stays right meanwhile.

    After --drop, scopes are searched from the table until their turn, and the very largest answer 503.
    """
    if not engine.marks_unindexed:
        click.echo("This service searches its table directly, so it has no index to rebuild.", err=True)
    elif drop:
        require_opensearch_client()
        engine.indexer.drop()
    show({"scopes": rebuild_index(engine) if engine.marks_unindexed else 0}, as_json)


def rebuild_index(engine: Engine) -> int:
    tenants = (act_for(engine, project.id) for project in list_projects(engine.store))
    partitions = (
        scope_partition(each.store, locator) for each in tenants for locator in scope_locators(each)
    )
    scopes = 0
    with progress_bar("Scopes indexed") as bar:
        for finished in rebuild_scopes(engine.store, partitions):
            scopes += finished
            bar.update(finished)
            time.sleep(POLL_SECONDS)
    return scopes


def require_opensearch_client() -> None:
    if find_spec("opensearchpy") is None:
        raise click.ClickException("This needs OpenSearch's client. Install Reverie with its `aws` extra.")
