"""The `memory` field of chat and of session turns, and what a reply says about it."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from reverie.api.directives import Extract, Searching, extraction
from reverie.api.failures import invalid
from reverie.api.wire import OptionalLabel, SnakeReply
from reverie.chat.memory import Directive, ReplyMemory
from reverie.errors import BadRequest, InvalidMemoryDirective
from reverie.memory.block import Mode
from reverie.tenancy.tenant import Tenant


class MemoryRequest(Searching):
    retrieve: bool = True
    write: bool = True
    mode: Mode = "inject"
    keep_messages: bool = Field(False, description="Also keep the two messages, to be searched beside facts.")
    thread_id: OptionalLabel = None
    extract: Extract | None = None

    def directive(self, tenant: Tenant) -> Directive:
        try:
            addresses = self.addresses(tenant)
        except BadRequest as error:
            raise InvalidMemoryDirective(error.message, param=f"memory.{error.param}") from None
        return Directive(
            addresses=addresses,
            search=self.search("", self.mode) if self.retrieve else None,
            writes=self.write,
            keep_messages=self.keep_messages,
            thread=self.thread_id,
            extraction=extraction(tenant, self.extract),
        )


def _with_its_own_code(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    if not isinstance(value, dict):
        raise InvalidMemoryDirective('`memory` must be an object, such as {"userId": "ada"}.', param="memory")
    try:
        return validate(value)
    except ValidationError as failure:
        error = invalid(failure)
        raise InvalidMemoryDirective(f"In `memory`, {error.message}", param=f"memory.{error.param}") from None


MemoryField = Annotated[MemoryRequest | None, WrapValidator(_with_its_own_code)]


class Retrieved(SnakeReply):
    id: str
    score: float
    content: str


class MemoryReport(SnakeReply):
    retrieved: list[Retrieved]
    written: list[str] = Field(description="Always empty: the receipt gives the counts.")
    write_status: Literal["pending", "disabled", "error"] = Field(
        description="`error` means that the store was out of reach, so this exchange is not remembered."
    )
    write_request_id: str | None


def report(memory: ReplyMemory) -> MemoryReport:
    return MemoryReport(
        retrieved=[Retrieved(id=f.id, score=round(f.score, 4), content=f.content) for f in memory.found],
        written=[],
        write_status="pending" if memory.receipt_id else "error" if memory.writes else "disabled",
        write_request_id=memory.receipt_id,
    )


def headers(memory: ReplyMemory | None) -> dict[str, str]:
    if memory is None:
        return {}
    receipt_id = memory.receipt_id
    return {
        "Cache-Control": "no-store",
        "X-Cencori-Memory-Retrieved": str(len(memory.found)),
        "X-Cencori-Memory-Write": "async" if receipt_id else "error" if memory.writes else "disabled",
        **({"X-Cencori-Memory-Write-Request": receipt_id} if receipt_id else {}),
    }
