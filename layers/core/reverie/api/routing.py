"""Declaring routes. A handler takes a `Call` and, if it has one, its request model."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, get_type_hints

from pydantic import BaseModel

from reverie.engine import Engine
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant

Handler = TypeVar("Handler", bound=Callable[..., Any])
Access = Literal["key", "user", "smith", "public"]
"""Who may call a route besides the project's key: nobody, user tokens, smith tokens, or anyone."""


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    path_params: Mapping[str, str]
    query: Mapping[str, str]
    headers: Mapping[str, str]
    """Names are lower case."""
    body: bytes
    base_url: str
    """Where callers reach this service, with no slash at the end."""


@dataclass(slots=True)
class Response:
    status: int = 200
    body: bytes | Iterator[bytes] = b""
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})


@dataclass(frozen=True, slots=True)
class Call:
    engine: Engine
    request: Request
    caller: Tenant | None
    """None on a public route."""
    sent: Mapping[str, Any]
    """The body or the query as it arrived, nulls and unknown fields included."""

    @property
    def tenant(self) -> Tenant:
        assert self.caller, "a public route has no tenant"
        return self.caller

    def param(self, name: str) -> str:
        return self.request.path_params[name]

    @property
    def once(self) -> Once:
        key = self.request.headers.get("idempotency-key")
        return Once.for_request(self.tenant, self.request.path, key, self.sent) if key else Once(self.tenant)


@dataclass(frozen=True, slots=True)
class Reply:
    """For the OpenAPI document: a success that a route's status and reply model do not describe."""

    status: int
    model: Any = None
    media_type: str = "application/json"


EVENT_STREAM = Reply(200, media_type="text/event-stream")


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    """Parameters are written `{name}`. It has no slash at the end, but answers with one too."""
    handler: Callable[..., Any]
    status: int
    access: frozenset[Access]
    permission: str | None
    """What a smith token needs."""
    request_model: type[BaseModel] | None
    reply_model: Any
    """A model, a list of models, or None for a handler that only builds its own `Response`."""
    other_replies: tuple[Reply, ...] = ()
    has_body: bool = False
    """For a DELETE that takes one."""

    @property
    def reads_query(self) -> bool:
        return self.method in ("GET", "DELETE") and not self.has_body


class Router:
    def __init__(self, *access: Access) -> None:
        self.routes: list[Route] = []
        self._access = access

    def __call__(
        self,
        method: str,
        path: str,
        *,
        status: int = 200,
        access: tuple[Access, ...] | None = None,
        permission: str | None = None,
        reply: Any = None,
        also: tuple[Reply, ...] = (),
        has_body: bool = False,
    ) -> Callable[[Handler], Handler]:
        """`reply` documents a handler that returns a `Response`. Otherwise its annotation says."""

        def register(handler: Handler) -> Handler:
            hints = get_type_hints(handler)
            _, *model_names = inspect.signature(handler).parameters
            route = Route(
                method,
                path,
                handler,
                status,
                frozenset(access or self._access),
                permission,
                hints[model_names[0]] if model_names else None,
                reply or (None if hints["return"] is Response else hints["return"]),
                also,
                has_body,
            )
            self.routes.append(route)
            return handler

        return register
