"""One turn of a session."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

from msgspec.structs import replace

from reverie import clock
from reverie.chat import calls, sessions, turns
from reverie.chat.memory import Directive, ReplyMemory
from reverie.chat.sessions import Session, Spoken
from reverie.chat.turns import Answer, Event, Message
from reverie.errors import Unavailable
from reverie.safety.screen import is_override
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.store.protocol import ConditionFailed, Delete, Key
from reverie.tenancy import quotas
from reverie.tenancy.address import Address, resolve
from reverie.tenancy.scopes import change_scope
from reverie.tenancy.tenant import Tenant
from reverie.writeback.payloads import storable

_log = logging.getLogger(__name__)


@dataclass
class SessionTurn:
    tenant: Tenant
    session_id: str
    said: str
    model: str | None
    instructions: str | None
    directive: Directive | None
    memory: ReplyMemory | None = None
    """Set by the time of the first event."""

    def events(self) -> Generator[Event, None, None]:
        tenant, answer, turn_id = self.tenant, Answer(), keys.sortable_id("turn")
        session = sessions.get_session(tenant, self.session_id)
        if self.directive:
            tenant.require_enabled()
        chat = calls.chat_model(tenant, self.model)
        ids = {"session_id": session.id, "turn_id": turn_id}
        with quotas.charged(tenant, quotas.token_call_charges(tenant)):
            history, spoken = turns.tail(_newest_messages(tenant, session)), self._owned(session)
            key = sessions.turn_key(tenant, session.id, spoken.address.locator, turn_id)
            self._reserve(key, spoken)
            try:
                self.memory = ReplyMemory(tenant, self.directive, self.said) if self.directive else None
                notes = [self.memory.block] if self.memory else []
                messages = turns.prompt(self.instructions, notes, [*history, Message("user", self.said)])
                yield Event("turn.started", ids)
                with closing(turns.speak(tenant, chat, {"messages": messages}, answer)) as pieces:
                    yield from (Event("output_text.delta", {"delta": piece}) for piece in pieces)
            finally:
                if self.memory:
                    self.memory.finish(answer.text, is_whole=answer.is_whole, error=answer.error)
                self._record(key, spoken, answer)
        assert answer.spend
        usage = {"input_tokens": answer.spend.input_tokens, "output_tokens": answer.spend.output_tokens}
        yield Event(
            "turn.completed",
            {**ids, "output_text": answer.text, "stop_reason": answer.stop_reason, "usage": usage},
        )

    def _owned(self, session: Session) -> Spoken:
        """A turn with no `memory` field belongs to whoever the turn before it did."""
        tenant = self.tenant
        address: Address
        if self.directive:
            address = self.directive.addresses[0]
        elif tenant.credential.is_restricted:
            address = resolve(tenant)
        elif last := next(sessions.turn_rows(tenant, session, reverse=True, page_size=1), None):
            address = sessions.read_turn(last).address
        else:
            address = resolve(tenant, "session", session_id=session.id)
        return Spoken(address, clock.now())

    def _reserve(self, key: Key, spoken: Spoken) -> None:
        """A forget or a deletion during the reply takes this row, and the turn is then not recorded."""
        tenant, address = self.tenant, spoken.address

        def plan(change: Change) -> None:
            session = sessions.joined(tenant, sessions.get_session(tenant, self.session_id), address)
            change.alongside += [
                *sessions.session_writes(tenant, replace(session, updated_at=spoken.at), address.user_id),
                sessions.turn_row(tenant, key, spoken, None),
            ]

        while True:
            try:
                return change_scope(tenant, address, plan)
            except ConditionFailed:
                continue

    def _record(self, key: Key, spoken: Spoken, answer: Answer) -> None:
        tenant = self.tenant
        if not answer.stands:
            try:
                tenant.store.write_each([Delete(key)])
            except Unavailable:
                _log.warning("A failed turn's empty row was left to expire")
            return None
        said = [
            Message("user", storable(tenant, self.said)),
            Message("assistant", storable(tenant, answer.text)),
        ]
        row = sessions.turn_row(tenant, key, replace(spoken, messages=said), expect=1)
        while session := sessions.stored_session(tenant, self.session_id):
            counted = replace(
                session,
                version=session.version + 1,
                turn_count=session.turn_count + 1,
                updated_at=clock.now(),
            )
            try:
                return tenant.store.transact([*sessions.session_writes(tenant, counted, None), row])
            except ConditionFailed as conflict:
                if key in conflict.keys:
                    return None
        return None


def _newest_messages(tenant: Tenant, session: Session) -> Iterator[Message]:
    for row in sessions.turn_rows(tenant, session, reverse=True, page_size=turns.HISTORY_MESSAGES):
        messages = reversed(sessions.read_turn(row).messages)
        yield from (each for each in messages if each.content and not is_override(each.content))
