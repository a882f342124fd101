"""How writebacks ended."""

from itertools import islice
from typing import Any

from pydantic import Field

from reverie.api.paging import Paged
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelReply, Timestamp
from reverie.writeback import receipts
from reverie.writeback.receipts import Receipt, Status

route = Router("user")


class ReceiptsRequest(Paged):
    status: Status | None = None


class ReceiptReply(CamelReply):
    request_id: str
    status: Status
    extracted: int | None
    written: int | None
    scope: str | None
    error: str | None = Field(description="Why it failed, as a code such as `memory_quota_exceeded`.")
    message: str | None = Field(description="The same in words.")
    finished_at: Timestamp | None


class ListedReceipt(ReceiptReply):
    created_at: Timestamp


class ReceiptsReply(CamelReply):
    data: list[ListedReceipt]
    next_cursor: str | None


@route("GET", "/v1/memory/writes/{requestId}")
def fetch_receipt(call: Call) -> ReceiptReply:
    """See how a writeback ended. While it is pending, the other fields are null."""
    receipt = receipts.get_receipt(call.tenant, call.param("requestId"))
    return ReceiptReply(scope=None if receipt.status == "pending" else receipt.scope, **_described(receipt))


@route("GET", "/v1/memory/writes", access=("key",))
def list_receipts(call: Call, request: ReceiptsRequest) -> ReceiptsReply:
    """List the last seven days' writebacks, newest first."""
    found = islice(receipts.listed(call.tenant, request.status, request.after_id), request.limit + 1)
    page, next_cursor = request.page(list(found), lambda receipt: receipt.position)
    data = [ListedReceipt(scope=each.scope, created_at=each.created_at, **_described(each)) for each in page]
    return ReceiptsReply(data=data, next_cursor=next_cursor)


def _described(receipt: Receipt) -> dict[str, Any]:
    succeeded = receipt.status == "success"
    failure = receipt.failure if receipt.status == "error" else None
    return {
        "request_id": receipt.id,
        "status": receipt.status,
        "extracted": receipt.extracted if succeeded else None,
        "written": receipt.written if succeeded else None,
        "error": failure and failure.code,
        "message": failure and failure.message,
        "finished_at": receipt.finished_at,
    }
