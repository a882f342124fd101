"""`reverie projects` and `reverie keys`: the operator's commands, which also work while the server runs."""

from typing import Any, get_args

import click
from msgspec.structs import asdict

from reverie import clock
from reverie.cli.options import json_option, operator_command, show
from reverie.engine import Engine
from reverie.tenancy import credentials, project_keys
from reverie.tenancy.projects import create_project, list_projects
from reverie.tenancy.records import Project, Terms, Tier
from reverie.tenancy.settings import update_terms
from reverie.tenancy.tenant import Tenant, act_for

_TIERS = click.Choice(get_args(Tier))
_CAP = click.IntRange(0, 10**15)
_RESETTABLE = ["max-stored", "max-searches-monthly", "max-writes-monthly", "upgrade-url"]


@click.group()
def projects() -> None:
    """Create and list projects, and set their tiers and caps."""


@projects.command()
@click.argument("name")
@click.option("--org", default="default", help="The organization that it belongs to.")
@click.option("--tier", type=_TIERS, default="enterprise", help="`enterprise` caps nothing.")
@json_option
@operator_command(creates=True)
def create(engine: Engine, name: str, org: str, tier: Tier, as_json: bool) -> None:
    """Create a project, and print its first key. The key is shown only now."""
    if not all(0 < len(label.strip()) <= 256 for label in (name, org)):
        raise click.UsageError("NAME and --org must each have 1 to 256 characters.")
    project, api_key = create_project(engine.store, name.strip(), org.strip(), tier)
    show({"project_id": project.id, "api_key": api_key}, as_json)


@projects.command("list")
@json_option
@operator_command()
def list_(engine: Engine, as_json: bool) -> None:
    """List the projects."""
    show([_described(project) for project in list_projects(engine.store)], as_json)


@projects.command()
@click.argument("project")
@click.option("--tier", type=_TIERS)
@click.option("--max-stored", type=_CAP, help="Replaces the tier's figure, up or down.")
@click.option("--max-searches-monthly", type=_CAP, help="Likewise.")
@click.option("--max-writes-monthly", type=_CAP, help="Likewise.")
@click.option("--upgrade-url", help="Sent with quota errors.")
@click.option("--margin", type=click.FloatRange(0, 100), help="Added to providers' costs: 0.2 is 20%.")
@click.option("--reset", type=click.Choice(_RESETTABLE), multiple=True, help="Restore a default.")
@json_option
@operator_command()
def update(engine: Engine, project: str, reset: tuple[str, ...], as_json: bool, **terms: Any) -> None:
    """Change what only the operator may. PROJECT is an id or a name."""
    fields = {name.replace("-", "_"): getattr(Terms(), name.replace("-", "_")) for name in reset}
    fields |= {name: value for name, value in terms.items() if value is not None}
    if not fields:
        raise click.UsageError("Give at least one thing to change.")
    show(_described(update_terms(operating_on(engine, project), fields)), as_json)


@click.group()
def keys() -> None:
    """List, add and revoke a project's keys. PROJECT is an id or a name."""


@keys.command("list")
@click.argument("project")
@json_option
@operator_command()
def list_keys(engine: Engine, project: str, as_json: bool) -> None:
    """List a project's keys. Their secrets are not stored."""
    found = credentials.list_keys(engine.store, operating_on(engine, project).project.id)
    show(
        [{"key_id": key.id, "name": key.name, "created_at": clock.to_iso(key.created_at)} for key in found],
        as_json,
    )


@keys.command()
@click.argument("project")
@click.option("--name", help="What the key is for.")
@json_option
@operator_command()
def add(engine: Engine, project: str, name: str | None, as_json: bool) -> None:
    """Add a key. It is shown only now."""
    issued = project_keys.add_key(operating_on(engine, project), name)
    show({"key_id": issued.credential.id, "api_key": issued.secret}, as_json)


@keys.command()
@click.argument("project")
@click.argument("key_id")
@json_option
@operator_command()
def revoke(engine: Engine, project: str, key_id: str, as_json: bool) -> None:
    """Revoke a key at once."""
    project_keys.revoke_key(operating_on(engine, project), key_id)
    show({"key_id": key_id, "revoked": True}, as_json)


def operating_on(engine: Engine, id_or_name: str) -> Tenant:
    matches = [each.id for each in list_projects(engine.store) if id_or_name in (each.id, each.name)]
    if len(matches) != 1:
        problem = (
            "Several projects have that name; use an id" if matches else "No project has that id or name"
        )
        raise click.ClickException(f"{problem}. See `reverie projects list`.")
    return act_for(engine, matches[0], "operator")


def _described(project: Project) -> dict[str, Any]:
    return {"project_id": project.id, "name": project.name, "org": project.org, **asdict(project.terms)}
