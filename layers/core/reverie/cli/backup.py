"""`reverie backup` and `reverie restore`. The file is the same on both hosts, so it also moves a service."""

from __future__ import annotations

from contextlib import closing, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reverie import clock
from reverie.cli.index import rebuild_index, require_opensearch_client
from reverie.cli.options import data_option, env_option, json_option, open_deployment, operator_command, show
from reverie.cli.progress import progress_bar
from reverie.engine import Engine
from reverie.errors import BadRequest
from reverie.local import backup as archive
from reverie.local.engine import DATABASE, LocalEngine
from reverie.tenancy.cipher import CannotOpen
from reverie.tenancy.models import own_key
from reverie.tenancy.projects import list_projects
from reverie.tenancy.tenant import act_for

if TYPE_CHECKING:
    from reverie.aws.engine import AwsEngine


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--at",
    type=click.DateTime(["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M%z"]),
    metavar="TIME",
    help="On AWS, take the table as it was at a time such as 2027-01-31T09:30Z.",
)
@json_option
@operator_command()
def backup(engine: Any, file: Path, at: datetime | None, as_json: bool) -> None:
    """Write every project to FILE, while the service runs. Guard it as you would the service's data."""
    if file.exists() or not file.parent.is_dir():
        raise BadRequest(f"{file} must be a new file, in a folder that exists.")
    if at and isinstance(engine, LocalEngine):
        raise click.UsageError("--at needs --env: a data folder keeps no past states.")
    created_at = clock.from_datetime(at) if at else clock.now()
    with archive.scratch_folder(beside=file) as folder:
        if isinstance(engine, LocalEngine):
            archive.snapshot(engine, folder)
        else:
            _copy_from_aws(engine, folder, at)
        archive.pack(folder, file, created_at)
    show({"file": str(file), "bytes": file.stat().st_size, "as_of": clock.to_iso(created_at)}, as_json)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="On AWS, first delete all that the deployment holds.")
@json_option
@data_option
@env_option
def restore(file: Path, replace: bool, data: Path, env: str | None, as_json: bool) -> None:
    """Load a backup into a data folder or a deployment that holds no data. Its API keys work again."""
    if env is not None:
        summary = _restore_on_aws(open_deployment(env), file, replace)
    elif replace:
        raise click.UsageError("--replace needs --env. Move the data folder away instead.")
    else:
        summary = _restore_locally(file, data)
    show(summary, as_json)


def _copy_from_aws(engine: AwsEngine, folder: Path, at: datetime | None) -> None:
    from reverie.aws.backup import as_of, copy_table

    if at:
        click.echo("DynamoDB is recovering the table to a temporary one. That can take hours.", err=True)
    copy = LocalEngine(folder, env={})
    with (
        closing(copy.store),
        as_of(engine, at) if at else nullcontext(engine) as source,
        progress_bar("Rows read") as bar,
    ):
        busy = copy_table(source, copy, bar.update)
    if busy:
        _warn(f"{busy} scopes never stopped changing, so their last writes may be in the backup in part.")


def _restore_locally(file: Path, data: Path) -> dict[str, Any]:
    archive.require_no_data(data)
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with archive.scratch_folder(beside=data / DATABASE) as folder:
        manifest = archive.unpack(file, folder)
        unpacked = LocalEngine(folder, env={})
        with closing(unpacked.store):
            summary = _summary(unpacked, manifest)
        archive.install(folder, data)
    return summary


def _restore_on_aws(engine: AwsEngine, file: Path, replace: bool) -> dict[str, Any]:
    from reverie.aws.restore import load_table

    if not replace and (held := list_projects(engine.store)):
        raise BadRequest(
            f"This deployment already holds {len(held)} project(s). To delete them first, add --replace."
        )
    if engine.marks_unindexed:
        require_opensearch_client()
    with archive.scratch_folder(beside=file) as folder:
        manifest = archive.unpack(file, folder)
        with closing(LocalEngine(folder, env={}).store) as rows, progress_bar("Rows loaded") as bar:
            load_table(engine, rows, bar.update)
    if engine.marks_unindexed:
        click.echo("The service is open again. If this is cut short, run `reverie index rebuild`.", err=True)
        rebuild_index(engine)
    return _summary(engine, manifest)


def _summary(engine: Engine, manifest: archive.Manifest) -> dict[str, Any]:
    projects = list_projects(engine.store)
    for project in projects:
        for provider in project.model_keys:
            try:
                own_key(act_for(engine, project.id), provider)
            except CannotOpen:
                _warn(f"The {provider} key of {project.id} was encrypted elsewhere. Store it again.")
    return {"projects": len(projects), "as_of": manifest.created_at}


def _warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)
