"""Sessions. A turn's text is an attachment of the scope that it names, so a forget there deletes it."""

import heapq
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.chat.turns import Message
from reverie.errors import BadRequest, NotFound
from reverie.jobs.export_files import cancel_exports
from reverie.scope import keys
from reverie.scope.records import Attachment
from reverie.store.protocol import ConditionFailed, Delete, Key, Put, Row, Write, scan
from reverie.tenancy import audit
from reverie.tenancy.address import Address, may_reach
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import open_scopes, scope_partition
from reverie.tenancy.tenant import Tenant

TURNS = keys.ATTACHMENTS + "t#"
SHARDS = "0123456789abcdef"
_MOST_PLACES = 100


class Session(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    created_at: int
    updated_at: int
    version: int = 1
    turn_count: int = 0
    metadata: dict[str, Any] = {}
    people: tuple[str, ...] = ()
    """Keyed hashes of the users who opened it or spoke in it."""
    locators: tuple[str, ...] = ()
    """The scopes that hold its turns."""


class Spoken(Struct, frozen=True):
    """One turn of a transcript. It has no messages while the model is still answering."""

    address: Address
    at: int
    messages: list[Message] = []


def create_session(tenant: Tenant, metadata: dict[str, Any], once: Once) -> Session:
    if earlier := once.earlier(str):
        return get_session(tenant, earlier)
    now, user_id = clock.now(), tenant.credential.subject
    session = Session(
        id=keys.sortable_id("ses"),
        created_at=now,
        updated_at=now,
        metadata=tenant.redactor.json(metadata),
        people=(person(tenant, user_id),) if user_id else (),
    )
    try:
        tenant.store.transact([*session_writes(tenant, session, user_id), *once.record(session.id)])
    except ConditionFailed:
        return get_session(tenant, once.earlier(str) or "")
    return session


def stored_session(tenant: Tenant, session_id: str) -> Session | None:
    is_id = keys.is_sortable_id("ses", session_id)
    row = tenant.store.get([session_key(tenant, session_id)])[0] if is_id else None
    return msgpack.decode(row.body, type=Session) if row else None


def get_session(tenant: Tenant, session_id: str) -> Session:
    """A user token reaches only a session that is its user's alone."""
    session, user_id = stored_session(tenant, session_id), tenant.credential.subject
    if session is None or (user_id and session.people != (person(tenant, user_id),)):
        raise NotFound("There is no session with that id. It may have expired.")
    return session


def delete_session(tenant: Tenant, session_id: str) -> None:
    while True:
        session = get_session(tenant, session_id)
        # Also before, since a delete that dies after its commit is only a 404 when it is repeated.
        cancel_exports(tenant, session.id)
        doomed = [Delete(row.key) for row in turn_rows(tenant, session)]
        links = [Delete(Key(sessions_of(tenant, each), session.id)) for each in session.people]
        tenant.store.write_each([*doomed, *links])
        entry = audit.entry(tenant, "session.delete", count=len(doomed))
        try:
            tenant.store.transact([Delete(session_key(tenant, session.id), session.version), *entry])
        except ConditionFailed:
            continue  # A turn began or ended meanwhile.
        cancel_exports(tenant, session.id)
        tenant.store.scrub()
        return


def joined(tenant: Tenant, session: Session, address: Address) -> Session:
    """The next version of the session, which knows of a turn at this address."""
    people = (*session.people, *([person(tenant, address.user_id)] if address.user_id else []))
    session = replace(
        session,
        version=session.version + 1,
        people=tuple(dict.fromkeys(people)),
        locators=tuple(dict.fromkeys((*session.locators, address.locator))),
    )
    if max(len(session.people), len(session.locators)) > _MOST_PLACES:
        raise BadRequest(f"A session's turns may name at most {_MOST_PLACES} users or scopes.")
    return session


def session_writes(tenant: Tenant, session: Session, user_id: str | None) -> list[Write]:
    """Stores `session` on condition that the stored one is the version before it."""
    expires = expiry(tenant, session.updated_at)
    # The first person may have written the metadata, so their link lasts as long as the session does.
    linked = {*session.people[:1], *([person(tenant, user_id)] if user_id else [])}
    return [
        Put(
            session_key(tenant, session.id),
            msgpack.encode(session),
            session.version,
            session.version - 1,
            expires,
        ),
        *(Put(Key(sessions_of(tenant, each), session.id), expires=expires) for each in linked),
    ]


def turn_row(tenant: Tenant, key: Key, spoken: Spoken, expect: int | None) -> Put:
    attachment = Attachment(
        payload=msgpack.encode(spoken),
        occurred_at=spoken.at,
        namespace=spoken.address.namespace,
        author=spoken.address.author,
    )
    return Put(key, msgpack.encode(attachment), expect=expect, expires=expiry(tenant, spoken.at))


def turn_key(tenant: Tenant, session_id: str, locator: str, turn_id: str) -> Key:
    return Key(scope_partition(tenant.store, locator), f"{TURNS}{session_id}#{turn_id}")


def turn_rows(
    tenant: Tenant, session: Session, *, after: str | None = None, reverse: bool = False, page_size: int = 100
) -> Iterator[Row]:
    # Opening a scope finishes any forget that was decided but not yet applied.
    scopes = open_scopes(tenant, [each for each in session.locators if may_reach(tenant, each)])
    prefix = f"{TURNS}{session.id}#"
    scans = [
        scan(scope.store, scope.partition, prefix, after=after, reverse=reverse, page_size=page_size)
        for scope in scopes
    ]
    return heapq.merge(*scans, key=lambda row: row.key.sort, reverse=reverse)


def read_turn(row: Row) -> Spoken:
    return msgpack.decode(msgpack.decode(row.body, type=Attachment).payload, type=Spoken)


def expiry(tenant: Tenant, last_used: int) -> int:
    return last_used + tenant.settings.session_ttl_seconds * clock.SECOND


def person(tenant: Tenant, user_id: str) -> str:
    return tenant.keyed_hash("person", user_id)


def sessions_of(tenant: Tenant, person_hash: str) -> str:
    """The partition whose sort keys are the ids of one person's sessions."""
    return tenant.store.partition(f"sessions-of#{person_hash}")


def session_key(tenant: Tenant, session_id: str) -> Key:
    return Key(shard_partition(tenant, session_id[-1]), session_id)


def shard_partition(tenant: Tenant, shard: str) -> str:
    return tenant.store.partition(f"sessions#{shard}")
