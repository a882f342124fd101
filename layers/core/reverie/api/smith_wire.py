"""What the smith dialect's routes share: its version header, its lists and its configuration fields."""

from collections.abc import Callable, Iterable
from itertools import islice
from operator import attrgetter
from typing import Annotated, Any, Generic, TypeVar

from msgspec.structs import asdict
from pydantic import Field

from reverie.api.paging import Paged
from reverie.api.routing import Call
from reverie.api.wire import OptionalLabel, SnakeReply, SnakeRequest
from reverie.errors import BadRequest
from reverie.smiths.home import Home
from reverie.smiths.records import Config, RecallScope
from reverie.tenancy.tenant import Tenant

T = TypeVar("T")
R = TypeVar("R")

API_VERSION = "2026-05-01"


def tenant_of(call: Call) -> Tenant:
    if call.request.headers.get("ic-api-version", API_VERSION) != API_VERSION:
        raise BadRequest(f"`IC-Api-Version` must be {API_VERSION}, or left out.", param="IC-Api-Version")
    return call.tenant


def home_of(call: Call) -> Home:
    return Home(tenant_of(call), call.param("id"))


class Listing(SnakeReply, Generic[T]):
    data: list[T]
    next_cursor: str | None
    has_more: bool


def listing(request: Paged, records: Iterable[R], describe: Callable[[list[R]], list[Any]]) -> dict[str, Any]:
    """The fields of a `Listing`. Each record has an `id` that orders it."""
    page, cursor = request.page(list(islice(records, request.limit + 1)), attrgetter("id"))
    return {"data": describe(page), "next_cursor": cursor, "has_more": cursor is not None}


class ConfigRequest(SnakeRequest):
    """In a PATCH, null clears a value so that it is inherited again."""

    model: OptionalLabel = None
    instructions: Annotated[str, Field(max_length=40_960)] | None = None
    auto_memory: bool | None = None
    memory_consolidation: bool | None = None
    recall_scope: RecallScope | None = None

    def config_sent(self, call: Call) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Config.__struct_fields__ if name in call.sent}


class ConfigReply(SnakeReply):
    model: str | None
    instructions: str | None
    auto_memory: bool
    memory_consolidation: bool
    recall_scope: RecallScope


def config_reply(config: Config) -> ConfigReply:
    return ConfigReply(**asdict(config))
