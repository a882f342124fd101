"""A smith's messages: storing them, the end of a thread, and recall, which is the engine's own search."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from reverie.chat.turns import HISTORY_MESSAGES, Message, tail
from reverie.memory import recall
from reverie.memory.block import Found
from reverie.memory.requests import Search
from reverie.memory.writer import Draft, Writer, Written
from reverie.models.spend import Spend
from reverie.safety.screen import is_override
from reverie.scope import keys
from reverie.scope.records import Memory
from reverie.smiths.home import THREADS, Home
from reverie.smiths.records import Label
from reverie.store.protocol import ABSENT, Key, Put, Write
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import open_scope


class Said(Struct, frozen=True, kw_only=True):
    thread_id: Label
    role: Literal["user", "assistant"]
    content: Annotated[str, Meta(min_length=1)]
    created_at: int
    """No two messages of a thread share it, so it both orders and identifies them."""


class History(NamedTuple):
    messages: list[Message]
    seqs: frozenset[int]
    last_at: int


def said_in(memory: Memory) -> Said:
    role: Literal["user", "assistant"] = "assistant" if memory.role == "assistant" else "user"
    return Said(
        thread_id=memory.thread or "", role=role, content=memory.content, created_at=memory.occurred_at
    )


def place_of(home: Home, said: Said) -> Key:
    """The row whose number is the message's seq and whose body is its instant."""
    return home.key(_thread_prefix(said.thread_id) + keys.ordered_instant(said.created_at))


def store_messages(
    home: Home,
    messages: Sequence[Said],
    alongside: Callable[[Written], Sequence[Write]],
    *,
    charges_write: bool,
) -> Written:
    def with_places(_: object, written: Written) -> list[Write]:
        places = [
            Put(place_of(home, said), b"%d" % said.created_at, memory.seq, ABSENT)
            for said, memory in zip(messages, written.memories, strict=True)
            if memory
        ]
        return [*places, *alongside(written)]

    drafts = [
        Draft(kind="message", content=m.content, role=m.role, thread=m.thread_id, occurred_at=m.created_at)
        for m in messages
    ]
    return Writer(home.tenant, home.address, Once(home.tenant), with_places, charges_write).store(drafts)


def history(home: Home, thread_id: str) -> History:
    """It reads the same few rows however long the thread is."""
    places = list(islice(home.rows(_thread_prefix(thread_id), page_size=HISTORY_MESSAGES), HISTORY_MESSAGES))
    if not places:
        return History([], frozenset(), 0)
    scope = open_scope(home.tenant, home.address.locator)
    newest = [
        m for m in scope.living(scope.stored(row.number for row in places)) if not is_override(m.content)
    ]
    shown = tail(Message(said.role, said.content) for said in map(said_in, newest))
    # A message that had to be clipped may still be recalled, by a passage that was cut off.
    whole = (m.seq for m, its in zip(newest, reversed(shown), strict=False) if its.content == m.content)
    return History(shown, frozenset(whole), int(places[0].body))


def recall_messages(
    home: Home,
    query: str,
    limit: int,
    thread_id: str | None,
    *,
    leaving_out: Collection[int] = (),
    max_tokens: int | None = None,
) -> tuple[list[Found], Spend]:
    search = Search(
        text=query,
        top_k=limit,
        graph=False,
        kind="message",
        thread=thread_id,
        max_tokens=max_tokens,
        accept=lambda memory: memory.seq not in leaving_out,
    )
    return recall.search(home.tenant, [home.address], search)


def _thread_prefix(thread_id: str) -> str:
    return f"{THREADS}{keys.digest(thread_id)}#"
