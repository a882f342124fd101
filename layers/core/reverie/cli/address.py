"""The options that say whose memories a command means."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import click

from reverie.cli.options import printable

if TYPE_CHECKING:
    from reverie_client.options import Address

Command = Callable[..., None]

_OPTIONS = {
    "user_id": (["-u", "--user"], "Whose memories. In another scope, their author."),
    "session_id": (["--session"], "Use this session's scope."),
    "workspace_id": (["--workspace"], "Use this workspace's scope."),
    "org_id": (["--org"], "Use this organization's scope."),
    "namespace": (["--namespace"], "A partition inside the scope."),
}


def not_blank(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    """An unset shell variable must not be taken as no filter."""
    if value is not None and not value.strip():
        raise click.BadParameter("It is blank.")
    return value and value.strip()


def address_options(*, required: bool = True) -> Callable[[Command], Command]:
    """Passes `address`, which is empty if it is not `required` and none was given."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_address(**options: Any) -> None:
            given = {field: value for field in _OPTIONS if (value := options.pop(field)) is not None}
            command(address=_address(given) if given or required else {}, **options)

        decorated: Command = with_address
        for field, (flags, purpose) in reversed(_OPTIONS.items()):
            metavar = "NAME" if field == "namespace" else "ID"
            decorated = click.option(*flags, field, metavar=metavar, callback=not_blank, help=purpose)(
                decorated
            )
        return decorated

    return decorate


def _address(given: dict[str, str]) -> Address:
    shared = [scope for scope in ("session", "workspace", "org") if f"{scope}_id" in given]
    if len(shared) > 1:
        raise click.UsageError("Give only one of --session, --workspace and --org.")
    if not shared and "user_id" not in given:
        raise click.UsageError("Say whose memories with --user, --session, --workspace or --org.")
    return cast("Address", {**given, "scope": shared[0] if shared else "user"})


def described(address: Address) -> str:
    fields, scope = cast("dict[str, str]", address), address["scope"]
    words = f'{scope} "{fields[f"{scope}_id"]}"'
    if scope != "user" and "user_id" in fields:
        words += f' written by "{fields["user_id"]}"'
    if "namespace" in fields:
        words += f' in namespace "{fields["namespace"]}"'
    return printable(words)
