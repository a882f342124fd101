"""Erasure. A slip here could widen what is erased, so requests are read strictly."""

from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from reverie.api.addressing import Addressed
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, CamelRequest, Instant, Label
from reverie.memory import forget
from reverie.scope.records import Selection

route = Router("user")

_SCOPE_IDS = {"session": "session_id", "workspace": "workspace_id", "org": "org_id"}


class StrictRequest(CamelRequest):
    """An unknown field, a null or a blank is refused."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def drop_nulls(cls, sent: Any) -> Any:
        for name, value in sent.items():
            if value is None or (isinstance(value, str) and not value.strip()):
                raise ValueError(f"`{name[:64]}` is null or blank. Give it a value or leave it out")
        return sent


class ForgetRequest(StrictRequest, Addressed):
    before: Instant | None = Field(None, description="Only what occurred strictly earlier.")
    ids: list[Label] | None = Field(None, min_length=1, max_length=1000)

    @model_validator(mode="after")
    def uses_every_id(self) -> Self:
        for scope, field in _SCOPE_IDS.items():
            if getattr(self, field) and self.scope != scope:
                raise ValueError(
                    f"`{scope}Id` does not apply to the `{self.scope}` scope. Set `scope` to `{scope}`"
                )
        return self


class ForgetReply(CamelReply):
    forgotten: int
    truncated: bool = Field(
        description="A job is still deleting. Nothing that matched is returned meanwhile."
    )
    scope: str
    scope_key: str
    job_id: str | None
    cleared_session: bool = Field(False, exclude_if=lambda cleared: not cleared)


class DeleteReply(CamelReply):
    deleted: bool
    id: str


@route("POST", "/v1/memory/forget")
def forget_matching(call: Call, request: ForgetRequest) -> ForgetReply:
    """Erase a scope, or the part of it that matches every filter."""
    address = request.address(call.tenant)
    keyed_by_user = address.kind == "session" and request.session_id is None
    selection = Selection(
        namespace=address.namespace,
        author=None if keyed_by_user else address.author,
        before=request.before,
        seqs=forget.seqs_of(call.tenant, address.locator, request.ids) if request.ids else None,
    )
    forgotten = forget.forget(call.tenant, address.locator, selection, call.once)
    return ForgetReply(
        forgotten=forgotten.count,
        truncated=forgotten.job_id is not None,
        scope=address.kind,
        scope_key=address.key,
        job_id=forgotten.job_id,
        cleared_session=address.kind == "session" and selection == Selection(),
    )


@route("DELETE", "/v1/memory/{id}")
def delete(call: Call) -> DeleteReply:
    """Erase one memory, with the versions that it superseded and the kept messages that it came from."""
    return DeleteReply(deleted=True, id=forget.forget_one(call.tenant, call.param("id"))[0])
