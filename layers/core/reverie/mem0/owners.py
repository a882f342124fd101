"""Mem0's four ids. The first that is given names the scope, and the others are tags on the memory."""

import re
from collections.abc import Iterator, Mapping

from reverie.errors import BadRequest
from reverie.scope import keys
from reverie.scope.records import Head, Memory
from reverie.scope.snapshot import Snapshot
from reverie.tenancy.address import Address, resolve
from reverie.tenancy.scopes import linked_locators, open_scopes, scope_locators, tag_links
from reverie.tenancy.tenant import Tenant
from reverie.transfer.pages import batched

ID_FIELDS = ("user_id", "agent_id", "app_id", "run_id")
NO_ID = "Give at least one of `user_id`, `agent_id`, `app_id` and `run_id`."

_MEM0_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def scope_of(field: str, value: str) -> tuple[str, str]:
    """The scope's kind and key."""
    return ("user", value) if field == "user_id" else ("workspace", f"{field.removesuffix('_id')}:{value}")


def split(ids: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The field that names the scope, and the tags."""
    given = [field for field in ID_FIELDS if field in ids]
    if not given:
        raise BadRequest(NO_ID)
    return given[0], {field: ids[field] for field in given[1:]}


def address_of(tenant: Tenant, field: str, value: str) -> Address:
    kind, key = scope_of(field, value)
    return resolve(tenant, user_id=key) if kind == "user" else resolve(tenant, "workspace", workspace_id=key)


def whole_address(tenant: Tenant, field: str, value: str) -> Address:
    """For a read or a delete, which must not cover only some of what goes by the id."""
    if field != "user_id" and any(linked_locators(tenant, tag_links(tenant, field, value), page_size=1)):
        others = " or ".join(f"`{each}`" for each in ID_FIELDS[: ID_FIELDS.index(field)])
        raise BadRequest(
            f"This `{field}` has been used with {others}, so it does not name one scope. Add that id.",
            param=field,
        )
    return address_of(tenant, field, value)


def owner_of(head: Head) -> tuple[str, str] | None:
    """The id that names a scope, if Mem0 has one for it."""
    prefix, _, value = (head.key or "").partition(":")
    if head.kind == "user" and head.key:
        return "user_id", head.key
    if head.kind == "workspace" and value and f"{prefix}_id" in ID_FIELDS[1:]:
        return f"{prefix}_id", value
    return None


def ids_of(owner: tuple[str, str] | None, memory: Memory) -> dict[str, str | None]:
    return {
        **dict.fromkeys(ID_FIELDS),
        "user_id": memory.author,
        **(memory.tags or {}),
        **dict([owner] if owner else []),
    }


def public_id(locator: str, memory: Memory) -> str:
    """A memory that came from Mem0 keeps the id that it had there."""
    if memory.former_ids and _MEM0_ID.fullmatch(memory.former_ids[0]):
        return memory.former_ids[0]
    return keys.memory_id(locator, memory.seq).removeprefix("mem_")


def created_at(memory: Memory) -> int:
    """In Mem0, a `timestamp` backdates the making of a memory."""
    return min(memory.created_at, memory.occurred_at)


def owned_scopes(tenant: Tenant) -> Iterator[tuple[tuple[str, str], Snapshot]]:
    for locators in batched(scope_locators(tenant), 1000):
        for scope in open_scopes(tenant, locators):
            if owner := owner_of(scope.head):
                yield owner, scope
