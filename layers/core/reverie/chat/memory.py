"""What the `memory` field does around a reply. Nothing here can make the reply fail."""

import contextvars
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import TypeVar

from reverie import clock
from reverie.errors import ReverieError
from reverie.memory import block, recall
from reverie.memory.block import Found
from reverie.memory.requests import Extraction, Search, Turn
from reverie.tenancy.address import Address
from reverie.tenancy.tenant import Tenant
from reverie.writeback import payloads, queueing
from reverie.writeback.receipts import Failure

T = TypeVar("T")

WRITEBACK_WAIT_SECONDS = 1.0
PATIENCE_SECONDS = 4.0
"""How long a reply waits for a search, or for its receipt to be stored."""

INTERRUPTED = Failure("interrupted", "The caller hung up before the reply began.")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    addresses: list[Address]
    """All are searched, and the first is written to."""
    search: Search | None
    writes: bool
    keep_messages: bool
    thread: str | None
    extraction: Extraction


class ReplyMemory:
    """Retrieves at once. Its receipt is stored while the provider is being asked."""

    def __init__(self, tenant: Tenant, directive: Directive, said: str) -> None:
        self._tenant = tenant
        self.writes = directive.writes
        turn = Turn(
            user=said,
            occurred_at=clock.now(),
            keep_messages=directive.keep_messages,
            thread=directive.thread,
            extraction=directive.extraction,
        )
        self.found = _retrieve(tenant, directive, said)
        self.block = block.render(self.found, directive.search.mode) if directive.search else ""
        self._holding = (
            started(lambda: queueing.hold(tenant, directive.addresses[0], turn)) if self.writes else None
        )
        self._held: queueing.Held | None = None

    @property
    def receipt_id(self) -> str | None:
        """None if nothing is to be written, or if the table could not take the receipt."""
        if self._holding:
            self._held, self._holding = result_or_none(self._holding, PATIENCE_SECONDS, "A receipt"), None
        return self._held.receipt.id if self._held else None

    def finish(self, reply: str, *, is_whole: bool = True, error: ReverieError | None = None) -> None:
        """A caller who hangs up has still said what they said, so a partial reply is written back."""
        if not self.receipt_id or self._held is None:
            return
        if error:
            queueing.drop(self._tenant, self._held, Failure(error.code, error.message))
        elif reply.strip():
            queueing.release(self._tenant, self._held, reply)
        else:
            queueing.drop(self._tenant, self._held, None if is_whole else INTERRUPTED)


def started(work: Callable[[], T]) -> Future[T]:
    """Runs on a thread of its own, so that work which hangs takes nothing from other requests."""
    outcome: Future[T] = Future()

    def settle() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(settle,), daemon=True).start()
    return outcome


def result_or_none(outcome: Future[T], seconds: float, name: str) -> T | None:
    try:
        return outcome.result(seconds)
    except Exception as error:
        _log.warning("%s was skipped after %s", name, type(error).__name__)
        return None


def _retrieve(tenant: Tenant, directive: Directive, said: str) -> list[Found]:
    search, text = directive.search, said.strip()[: payloads.LONGEST_TEXT]
    if search is None or not text:
        return []

    def find() -> list[Found]:
        payloads.wait_for_queued(tenant, directive.addresses[0].locator, WRITEBACK_WAIT_SECONDS)
        return recall.search(tenant, directive.addresses, replace(search, text=text))[0]

    return result_or_none(started(find), WRITEBACK_WAIT_SECONDS + PATIENCE_SECONDS, "Retrieval") or []
