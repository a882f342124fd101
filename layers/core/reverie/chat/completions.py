"""One chat completion. The request and the reply pass through as they are, but for the memory block."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

from reverie.chat import calls
from reverie.chat.calls import Json
from reverie.chat.memory import Directive, ReplyMemory
from reverie.errors import ReverieError
from reverie.tenancy import quotas
from reverie.tenancy.tenant import Tenant

T = TypeVar("T")


class Completion:
    def __init__(self, tenant: Tenant, body: Json, directive: Directive | None) -> None:
        if directive:
            tenant.require_enabled()
        self._tenant = tenant
        self._chat = calls.chat_model(tenant, body.get("model"))
        self._body = calls.within_limits(tenant, self._chat, body)
        self._directive = directive
        self.memory: ReplyMemory | None = None

    def send(self) -> Json:
        reply = self._ask(self._chat.send)
        if self.memory:
            self.memory.finish(calls.first_choice(reply)[0])
        return reply

    def stream(self) -> Generator[Json, None, None]:
        """A refusal is raised by this call. The writeback is queued before the chunks end."""
        chunks = self._ask(self._chat.stream)
        return _remembered(chunks, self.memory) if self.memory else chunks

    def _ask(self, call: Callable[[Json], T]) -> T:
        with quotas.charged(self._tenant, quotas.token_call_charges(self._tenant)):
            if self._directive is None:
                return call(self._body)
            messages = self._body["messages"]
            memory = self.memory = ReplyMemory(self._tenant, self._directive, calls.last_user_text(messages))
            try:
                return call({**self._body, "messages": calls.with_system_message(messages, memory.block)})
            except ReverieError as error:
                memory.finish("", error=error)
                raise


def _remembered(chunks: Generator[Json, None, None], memory: ReplyMemory) -> Generator[Json, None, None]:
    pieces, is_whole, failure = [], False, None
    try:
        with closing(chunks):
            for chunk in chunks:
                pieces.append(calls.first_choice(chunk)[0])
                yield chunk
        is_whole = True
    except ReverieError as error:
        failure = error
        raise
    finally:
        memory.finish("".join(pieces), is_whole=is_whole, error=failure)
