"""Sessions and unfinished writebacks in exports, imports and a person's erasure."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, msgpack
from msgspec.structs import asdict, replace

from reverie import clock
from reverie.chat import exported, sessions
from reverie.chat.exported import Line, line, record_in
from reverie.chat.sessions import Session, Spoken
from reverie.chat.turns import Message
from reverie.errors import NotFound
from reverie.memory.requests import Extraction, Turn
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.store.protocol import ABSENT, ConditionFailed, Delete, Key, Row, Write, scan
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import change_scope, linked_locators, open_scope, person_links
from reverie.tenancy.tenant import Tenant
from reverie.transfer.erasure import Erasing
from reverie.transfer.reading import Piece, Reading
from reverie.writeback import payloads, queueing, receipts
from reverie.writeback.payloads import Stage, storable

Label = Annotated[str, Meta(min_length=1, max_length=256)]
_IMPORTED = receipts.Failure("imported", "It was unfinished when it was exported. Replay it to store it.")


class _SessionData(Struct, kw_only=True):
    id: str
    turn_count: int
    metadata: dict[str, Any]
    created_at: int
    updated_at: int


class _Addressed(Struct, kw_only=True):
    id: str
    scope: Literal["user", "session", "workspace", "org"]
    scope_key: Label
    namespace: Label | None
    author: Label | None
    occurred_at: int

    def address(self, tenant: Tenant) -> Address:
        locator = keys.locator(tenant.project.id, self.scope, self.scope_key)
        return Address(self.scope, self.scope_key, locator, self.namespace, self.author)


class _TurnData(_Addressed, kw_only=True):
    session_id: str
    messages: Annotated[list[Message], Meta(max_length=2)]


class _WritebackData(_Addressed, kw_only=True):
    user: str
    assistant: str
    keep_messages: bool
    thread_id: Label | None
    extraction_model: Label | None
    extraction_prompt: Annotated[str, Meta(max_length=12_000)] | None
    min_importance: float | None


def export_sessions(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    """A person's file has their own turns, and the metadata of the sessions that they began."""
    tenant, user_id = reading.tenant, reading.subject.user_id
    last_id, after = msgpack.decode(position) if position else (None, None)
    for session_id in chain([last_id] if last_id else [], _session_ids(tenant, user_id, last_id)):
        reading.cover(session_id)
        session = sessions.stored_session(tenant, session_id)
        if session is None:
            continue
        for locator in session.locators:
            reading.cover(locator)
        theirs = sessions.person(tenant, user_id) if user_id else None
        if session_id != last_id:
            shown = session if theirs in (None, *session.people[:1]) else replace(session, metadata={})
            data = _SessionData(**{name: getattr(shown, name) for name in _SessionData.__struct_fields__})
            yield Piece([line("session", data)], {"transcripts": 1}, msgpack.encode((session_id, None)))
        for row in sessions.turn_rows(tenant, session, after=after if session_id == last_id else None):
            spoken = sessions.read_turn(row)
            is_wanted = user_id in (None, spoken.address.user_id) or session.people == (theirs,)
            lines = [_turn_line(session, row, spoken)] if is_wanted and spoken.messages else []
            yield Piece(lines, {}, msgpack.encode((session_id, row.key.sort)))


def export_writebacks(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    tenant, user_id = reading.tenant, reading.subject.user_id
    place = msgpack.decode(position) if position else None
    rows = _payloads_of(reading, user_id, place) if user_id else _every_payload(tenant, place)
    for row, reached in rows:
        lines = (
            [_writeback_line(row)] if row and user_id in (None, payloads.read(row).address.user_id) else []
        )
        yield Piece(lines, {"writebacks": 1} if lines else {}, msgpack.encode(reached))


def erase_sessions(erasing: Erasing) -> None:
    """Their turns went with their scopes. A session that others spoke in stays, without them."""
    tenant = erasing.tenant
    theirs = sessions.person(tenant, erasing.user_id)
    session_id = next(_session_ids(tenant, erasing.user_id, None), None)
    if session_id is None:
        erasing.finish_source()
        return
    session = sessions.stored_session(tenant, session_id)
    writes: list[Write] = [Delete(Key(sessions.sessions_of(tenant, theirs), session_id))]
    if session and session.people == (theirs,):
        tenant.store.write_each([Delete(row.key) for row in sessions.turn_rows(tenant, session)])
        writes.append(Delete(sessions.session_key(tenant, session_id), session.version))
    elif session:
        others = replace(
            session,
            version=session.version + 1,
            people=tuple(each for each in session.people if each != theirs),
            metadata={} if session.people[:1] == (theirs,) else session.metadata,
        )
        writes += sessions.session_writes(tenant, others, None)
    erasing.commit(writes, {"transcripts": 1} if session else {}, None)


def restore(tenant: Tenant, lines: list[Mapping[str, Any]]) -> int:
    """How many of the lines were new here."""
    return sum(RESTORERS[each["type"]](tenant, each) for each in lines)


def _restore_session(tenant: Tenant, sent: Mapping[str, Any]) -> bool:
    data = record_in(sent, _SessionData)
    exported.checked_id(sent, "ses", data.id)
    metadata = tenant.redactor.json(exported.checked_metadata(sent, data.metadata))
    if sessions.expiry(tenant, data.updated_at) > clock.now():
        with suppress(ConditionFailed):
            session = Session(**{**asdict(data), "metadata": metadata})
            tenant.store.transact(sessions.session_writes(tenant, session, None))
            return True
    return False


def _restore_turn(tenant: Tenant, sent: Mapping[str, Any]) -> bool:
    data = record_in(sent, _TurnData)
    address, turn_id = data.address(tenant), exported.checked_id(sent, "turn", data.id)
    key = sessions.turn_key(
        tenant, exported.checked_id(sent, "ses", data.session_id), address.locator, turn_id
    )
    said = [Message(each.role, storable(tenant, each.content)) for each in data.messages]

    def plan(change: Change) -> None:
        session = sessions.joined(tenant, sessions.get_session(tenant, data.session_id), address)
        change.alongside += [
            *sessions.session_writes(tenant, session, address.user_id),
            sessions.turn_row(tenant, key, Spoken(address, data.occurred_at, said), ABSENT),
        ]

    with suppress(NotFound):  # Its session has expired.
        while sessions.expiry(tenant, data.occurred_at) > clock.now() and not tenant.store.get([key])[0]:
            with suppress(ConditionFailed):
                change_scope(tenant, address, plan)
                return True
    return False


def _restore_writeback(tenant: Tenant, sent: Mapping[str, Any]) -> bool:
    """It arrives as failed, so that an import calls no model unless its operator replays it."""
    data = record_in(sent, _WritebackData)
    if not receipts.is_receipt_id(data.id):
        raise exported.damaged(sent, "it lacks a valid `id`")
    address = data.address(tenant)
    turn = Turn(
        user=data.user,
        assistant=data.assistant,
        occurred_at=data.occurred_at,
        keep_messages=data.keep_messages,
        thread=data.thread_id,
        extraction=Extraction(
            model=data.extraction_model, prompt=data.extraction_prompt, min_importance=data.min_importance
        ),
    )
    fresh = queueing.new_receipt(dataclasses.replace(tenant, request_id=data.id), address, 0)
    receipt = replace(fresh.failed(_IMPORTED), version=1)
    with suppress(ConditionFailed):
        queueing.store_new(tenant, receipt, payloads.redacted(tenant, address, turn), Stage.FAILED, [])
        return True
    return False


RESTORERS: dict[str, Callable[[Tenant, Mapping[str, Any]], bool]] = {
    "session": _restore_session,
    "session_turn": _restore_turn,
    "writeback": _restore_writeback,
}


def _session_ids(tenant: Tenant, user_id: str | None, after: str | None) -> Iterator[str]:
    if user_id:
        partitions = [(sessions.sessions_of(tenant, sessions.person(tenant, user_id)), after)]
    else:
        first = after[-1] if after else ""
        shards = (shard for shard in sessions.SHARDS if shard >= first)
        partitions = [(sessions.shard_partition(tenant, s), after if s == first else None) for s in shards]
    for partition, start in partitions:
        yield from (row.key.sort for row in scan(tenant.store, partition, after=start, page_size=100))


def _every_payload(tenant: Tenant, after: str | None) -> Iterator[tuple[Row | None, object]]:
    for receipt in receipts.unfinished(tenant, after):
        open_scope(tenant, receipt.locator)  # Finishes any forget that was decided but not yet applied.
        yield tenant.store.get([payloads.payload_key(tenant, receipt)])[0], receipt.position


def _payloads_of(
    reading: Reading, user_id: str, place: list[str] | None
) -> Iterator[tuple[Row | None, object]]:
    tenant = reading.tenant
    own = keys.locator(tenant.project.id, "user", user_id)
    current, after = place or (own, None)
    later = linked_locators(tenant, person_links(tenant, user_id), None if current == own else current)
    for locator in chain([current], later):
        reading.cover(locator)
        scope = open_scope(tenant, locator)
        for row in scan(scope.store, scope.partition, payloads.PREFIX, after=after, page_size=100):
            yield row, (locator, row.key.sort)
        after = None


def _addressed(its_id: str, address: Address, occurred_at: int) -> dict[str, Any]:
    return {
        "id": its_id,
        "scope": address.kind,
        "scope_key": address.key,
        "namespace": address.namespace,
        "author": address.author,
        "occurred_at": occurred_at,
    }


def _turn_line(session: Session, row: Row, spoken: Spoken) -> Line:
    where = _addressed(row.key.sort.rpartition("#")[2], spoken.address, spoken.at)
    return line("session_turn", _TurnData(**where, session_id=session.id, messages=spoken.messages))


def _writeback_line(row: Row) -> Line:
    payload = payloads.read(row)
    turn = payload.turn
    data = _WritebackData(
        **_addressed(row.key.sort.rpartition("#")[2], payload.address, turn.occurred_at),
        user=turn.user,
        assistant=turn.assistant,
        keep_messages=turn.keep_messages,
        thread_id=turn.thread,
        extraction_model=turn.extraction.model,
        extraction_prompt=turn.extraction.prompt,
        min_importance=turn.extraction.min_importance,
    )
    return line("writeback", data)
