"""Searching and reading with Mem0's client."""

from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, model_validator

from reverie.api.failures import invalid
from reverie.api.mem0_wire import Mem0Memory, fields_of
from reverie.api.routing import Call, Router
from reverie.api.wire import Fraction, LongText, SnakeReply, SnakeRequest, Timestamp, clamped
from reverie.mem0 import owners, reading
from reverie.mem0.filters import Filter, parse
from reverie.memory import browse, recall
from reverie.memory.requests import Search

route = Router("key")

# Mem0's `reset` deletes the entities of one reply and never turns the page, so a page is as long as fits.
_ENTITIES_PER_PAGE = 4000


class Mem0Filtered(SnakeRequest):
    filters: dict[str, Any] = Field(description="They must come down to one user, agent, app or run.")
    metadata: dict[str, Any] | None = Field(None, description="The same as `metadata` in `filters`.")

    @model_validator(mode="before")
    @classmethod
    def refuse_what_would_narrow(cls, sent: Any) -> Any:
        for name in owners.ID_FIELDS:
            if sent.get(name) is not None:
                raise ValueError(f"`{name}` belongs inside `filters`")
        if sent.get("categories"):
            raise ValueError("Memories have no `categories` here. Filter on `metadata`")
        return sent

    def filter(self, call: Call, *more: Any) -> Filter:
        return parse(call.tenant, self.filters, self.metadata and {"metadata": self.metadata}, *more)


class Mem0SearchRequest(Mem0Filtered):
    query: Annotated[LongText, Field(min_length=1)]
    top_k: Annotated[int, clamped(1, 1000)] = 10
    threshold: Fraction = 0.1


class Mem0ListRequest(Mem0Filtered):
    start_date: str | None = None
    end_date: str | None = None


class Mem0Paging(SnakeRequest):
    page: Annotated[int, clamped(1, 1_000_000)] = 1
    page_size: Annotated[int, clamped(1, 200)] = 100

    def reply_fields(self, call: Call, count: int) -> dict[str, Any]:
        def link(page: int) -> str:
            return f"{call.request.base_url}{call.request.path}/?page={page}&page_size={self.page_size}"

        return {
            "count": count,
            "next": link(self.page + 1) if self.page * self.page_size < count else None,
            "previous": link(self.page - 1) if self.page > 1 else None,
        }

    @property
    def skip(self) -> int:
        return (self.page - 1) * self.page_size


class Mem0EntityPaging(Mem0Paging):
    page_size: Annotated[int, clamped(1, _ENTITIES_PER_PAGE)] = _ENTITIES_PER_PAGE


class Mem0Ping(SnakeReply):
    status: Literal["ok"]
    org_id: str
    project_id: str
    user_email: None


class Mem0Hit(Mem0Memory):
    score: float


class Mem0SearchReply(SnakeReply):
    results: list[Mem0Hit]


class Mem0Page(SnakeReply):
    count: int
    next: str | None
    previous: str | None


class Mem0ListReply(Mem0Page):
    results: list[Mem0Memory]


class Mem0Change(SnakeReply):
    id: str
    memory_id: str
    input: list[Any]
    old_memory: str | None
    new_memory: str
    event: Literal["ADD", "UPDATE"]
    user_id: str | None
    metadata: dict[str, Any]
    created_at: Timestamp
    updated_at: Timestamp


class Mem0Entity(SnakeReply):
    id: str
    type: str
    name: str
    total_memories: int
    updated_at: Timestamp


class Mem0EntitiesReply(Mem0Page):
    results: list[Mem0Entity]


@route("GET", "/v1/ping")
def ping(call: Call) -> Mem0Ping:
    """Check a key, as the client does when it is made."""
    project = call.tenant.project
    return Mem0Ping(status="ok", org_id=project.org, project_id=project.id, user_email=None)


@route("POST", "/v3/memories/search")
def search(call: Call, request: Mem0SearchRequest) -> Mem0SearchReply:
    """Search the memories that match the filters, best first."""
    wanted = request.filter(call)
    address = owners.whole_address(call.tenant, *wanted.owner)
    accept = None if wanted.takes_whole_scope else wanted.accepts()
    asked = Search(
        text=request.query, top_k=request.top_k, threshold=request.threshold, graph=False, accept=accept
    )
    found, _ = recall.search(call.tenant, [address], asked)
    return Mem0SearchReply(
        results=[
            Mem0Hit(**fields_of(address.locator, wanted.owner, hit.memory), score=hit.score) for hit in found
        ]
    )


@route("POST", "/v3/memories")
def get_all(call: Call, request: Mem0ListRequest) -> Mem0ListReply:
    """List the current facts that match the filters, newest first. `page` and `page_size` go in the query."""
    try:
        paging = Mem0Paging.model_validate({**call.sent, **call.request.query})
    except ValidationError as failure:
        raise invalid(failure) from None
    dates = {bound: day for bound, day in (("gte", request.start_date), ("lte", request.end_date)) if day}
    wanted = request.filter(call, dates and {"created_at": dates})
    scope, page, count = reading.numbered_page(call.tenant, wanted, paging.skip, paging.page_size)
    results = [Mem0Memory(**fields_of(scope.locator, wanted.owner, memory)) for memory in page]
    return Mem0ListReply(results=results, **paging.reply_fields(call, count))


@route("GET", "/v1/memories/{id}")
def get(call: Call) -> Mem0Memory:
    """Fetch one memory."""
    scope, memory = browse.fetch(call.tenant, call.param("id"))
    return Mem0Memory(**fields_of(scope.locator, owners.owner_of(scope.head), memory))


@route("GET", "/v1/memories/{id}/history")
def history(call: Call) -> list[Mem0Change]:
    """List a memory's versions, oldest first."""
    scope, memory = browse.fetch(call.tenant, call.param("id"))
    versions, owner = browse.history(scope, memory), owners.owner_of(scope.head)
    return [
        Mem0Change(
            id=owners.public_id(scope.locator, version),
            memory_id=owners.public_id(scope.locator, memory),
            input=[],
            old_memory=before.content if before else None,
            new_memory=version.content,
            event="UPDATE" if before else "ADD",
            user_id=owners.ids_of(owner, version)["user_id"],
            metadata=version.metadata or {},
            created_at=owners.created_at(versions[0]),
            updated_at=version.occurred_at,
        )
        for before, version in zip([None, *versions], versions, strict=False)
    ]


@route("GET", "/v1/entities")
def users(call: Call, request: Mem0EntityPaging) -> Mem0EntitiesReply:
    """List the users, and the agents, apps and runs that have memories without a user."""
    owned = owners.owned_scopes(call.tenant)
    skipped = sum(1 for _ in islice(owned, request.skip))
    results = [
        Mem0Entity(
            id=scope.locator,
            type=field.removesuffix("_id"),
            name=name,
            total_memories=scope.head.counted,
            updated_at=scope.head.updated_at,
        )
        for (field, name), scope in islice(owned, request.page_size)
    ]
    count = skipped + len(results) + sum(1 for _ in owned)
    return Mem0EntitiesReply(results=results, **request.reply_fields(call, count))
