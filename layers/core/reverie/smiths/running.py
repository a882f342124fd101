"""One run: take the lease, gather the context, answer, then commit all that was learned in one go."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reverie import clock
from reverie.chat import calls, turns
from reverie.chat.turns import Answer, Event, Message
from reverie.errors import ProviderError, ReverieError, SmithBusy
from reverie.memory.writer import Written
from reverie.models.spend import Spend
from reverie.safety.screen import is_override
from reverie.scope import keys
from reverie.smiths import consolidation, document, messages, rewriting, runs, usage
from reverie.smiths.context import Context, gather_context
from reverie.smiths.directory import config_of
from reverie.smiths.home import ALIVE, DOCUMENT, LEASE, Home
from reverie.smiths.lease import Lease, leased
from reverie.smiths.messages import Said
from reverie.smiths.records import Config, Run, Usage, UsageKind, UsageLine
from reverie.store.protocol import ConditionFailed, Write
from reverie.tenancy import models, quotas
from reverie.tenancy.idempotency import Once
from reverie.writeback.payloads import storable

if TYPE_CHECKING:
    from reverie.models.chat import Chat


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    input: list[Message]
    thread_id: str | None
    metadata: dict[str, Any]
    response_format: dict[str, Any] | None
    streams: bool
    once: Once


def run_smith(home: Home, request: RunRequest) -> Generator[Event, None, None]:
    """The last event's data has the run, with its text as it was said and not as it is stored."""
    tenant, config = home.tenant, config_of(home)
    if config.auto_memory:
        tenant.require_enabled()
    chat = calls.chat_model(tenant, config.model)
    with leased(home) as lease:
        # Looked up under the lease, so that a repeat waits for the request that it repeats.
        if not (earlier := request.once.earlier(str)):
            with quotas.charged(tenant, quotas.token_call_charges(tenant)):
                run = yield from _Turn(lease, config, request).events(chat)
    if earlier:
        run = runs.get_run(home, earlier)
        yield Event("run.started", {"run": run})
        yield Event("message.delta", {"delta": run.output})
    yield Event("run.completed", {"run": run})


@dataclass
class _Turn:
    lease: Lease
    config: Config
    request: RunRequest
    run: Run = field(init=False)
    """As it is stored."""
    context: Context | None = None
    lines: list[UsageLine] = field(default_factory=list)

    @property
    def home(self) -> Home:
        return self.lease.home

    def events(self, chat: Chat) -> Generator[Event, None, Run]:
        tenant, answer = self.home.tenant, Answer()
        self._begin()
        try:
            body = self._body()
            yield Event("run.started", {"run": self.run})
            with closing(turns.speak(tenant, chat, body, answer, streams=self.request.streams)) as pieces:
                yield from (Event("message.delta", {"delta": piece}) for piece in pieces)
        finally:
            self._conclude(answer)
        return replace(self.run, input=self.request.input, output=answer.text)

    def _begin(self) -> None:
        tenant, request, now = self.home.tenant, self.request, clock.now()
        self.run = Run(
            id=keys.sortable_id("run"),
            thread_id=request.thread_id or keys.sortable_id("thr"),
            status="running",
            input=runs.storable_input(tenant, request.input) if self.config.auto_memory else [],
            metadata=tenant.redactor.json(request.metadata),
            created_at=now,
            updated_at=now,
        )
        try:
            tenant.store.transact([self.lease.is_held, runs.run_row(self.home, self.run, self.lease.token)])
        except ConditionFailed:
            raise self._overtaken() from None

    def _body(self) -> dict[str, Any]:
        notes, history, request = [], [], self.request
        if self.config.auto_memory:
            said = next((each.content for each in reversed(self.run.input) if each.role == "user"), "")
            context = self.context = gather_context(self.home, self.config, self.run.thread_id, said)
            notes, history = context.notes, context.history.messages
            self._bill("memory_embedding", context.recall_spend)
            if context.recall_failed:
                self._warn("Recall was skipped: the search quota is used up, or the index did not answer.")
        prompt = turns.prompt(self.config.instructions, notes, [*history, *request.input])
        formatted = {"response_format": request.response_format} if request.response_format else {}
        return {"messages": prompt, **formatted}

    def _conclude(self, answer: Answer) -> None:
        tenant = self.home.tenant
        if line := self._bill("run", answer.spend):
            used = Usage(input_tokens=line.input_tokens, output_tokens=line.output_tokens, cost=line.cost)
            self.run = replace(self.run, usage=used)
        if answer.stands:
            output = storable(tenant, answer.text) if self.config.auto_memory else ""
            reason = (answer.stop_reason or "cancelled")[:64]
            self.run = replace(self.run, status="completed", output=output, stop_reason=reason)
        else:
            self.run = replace(
                self.run, status="failed", error=answer.error.message if answer.error else runs.STOPPED
            )
        try:
            if not (answer.stands and self.context and self._remember(self.context)):
                tenant.store.transact(self._closing_writes())
        except ConditionFailed:
            self._concede()
        self.lease.is_released = True

    def _concede(self) -> None:
        """The lease has moved on. That is no failure if it was this run's commit, whose answer got lost."""
        stored = runs.get_run(self.home, self.run.id)
        if stored.status == "completed":
            self.run = stored
            return
        error = self._overtaken()
        self.run = replace(self.run, status="failed", error=error.message, output="", stop_reason=None)
        with suppress(ConditionFailed):
            self.home.tenant.store.transact([self.home.is_alive, *self._records()])
        raise error from None

    def _remember(self, context: Context) -> bool:
        """Commits the messages and the document with the run. False leaves the run to be committed alone."""
        turn = [each for each in (*self.run.input, Message("assistant", self.run.output)) if each.content]
        first_at = max(self.run.created_at, context.history.last_at + 1)
        said = [
            Said(
                thread_id=self.run.thread_id,
                role=each.role,
                content=each.content,
                created_at=first_at + place,
            )
            for place, each in enumerate(turn)
        ]
        try:
            quotas.require_room_to_write(self.home.tenant, self.home.address)
            written = self._store(said, context.document, self._rewritten(context.document.content, turn))
        except ReverieError as error:
            self._warn(f"This turn was not remembered. {error.message}")
            return False
        if self.config.memory_consolidation:
            consolidation.queue_if_due(
                self.home, written.scope.head.next_seq + len(written.of_kind("message"))
            )
        return True

    def _store(self, said: list[Said], old: document.Document, content: str) -> Written:
        home = self.home
        rewrite = [document.replacing(home, old, content)] if content != old.content else []

        def alongside(written: Written) -> list[Write]:
            embedding = usage.usage_line(home, "memory_embedding", written.spend, self.run.id)
            return [*self._closing_writes(), usage.usage_row(home, embedding), *rewrite]

        try:
            return messages.store_messages(home, said, alongside, charges_write=True)
        except ConditionFailed as conflict:
            if home.key(DOCUMENT) not in conflict.keys or home.key(LEASE) in conflict.keys:
                raise
        self._warn(
            "The working-memory document was replaced during the run, so the run's rewrite was dropped."
        )
        return self._store(said, old, old.content)

    def _rewritten(self, old: str, turn: list[Message]) -> str:
        tenant = self.home.tenant
        screened = [each for each in turn if not is_override(each.content)]
        if not any(each.role == "user" for each in screened):
            return old
        try:
            model = tenant.engine.catalog.language_model(self.config.model, partial(models.own_key, tenant))
            content, spend = rewriting.rewrite(model, tenant.redactor, old, screened)
        except ProviderError as error:
            self._warn(f"The working-memory document was not updated. {error.message}")
            return old
        self._bill("memory_update", spend)
        if content is None:
            self._warn(
                "The working-memory document was not updated: the rewrite was cut off, malformed or too long."
            )
        return old if content is None else content

    def _closing_writes(self) -> list[Write]:
        """A failed run records no idempotency key, so that a repeat tries again."""
        once = self.request.once.record(self.run.id) if self.run.status == "completed" else []
        return [self.lease.release, *once, *self._records()]

    def _records(self) -> list[Write]:
        self.run = replace(self.run, updated_at=clock.now())
        return [runs.run_row(self.home, self.run), *(usage.usage_row(self.home, line) for line in self.lines)]

    def _bill(self, kind: UsageKind, spend: Spend | None) -> UsageLine | None:
        if spend is None:
            return None
        self.lines.append(usage.usage_line(self.home, kind, spend, self.run.id))
        return self.lines[-1]

    def _warn(self, warning: str) -> None:
        self.run = replace(self.run, warnings=[*self.run.warnings, warning])

    def _overtaken(self) -> ReverieError:
        self.home.row(ALIVE)  # Raises if it is a deletion that took the lease.
        return SmithBusy(
            "This run stalled and a later one took its place, so nothing of it was remembered.",
            retry_after_ms=clock.SECOND,
        )
