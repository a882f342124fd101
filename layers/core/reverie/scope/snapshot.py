"""Reading a scope as of one version of its head."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from reverie.scope import keys
from reverie.scope.records import Head, Memory, Use
from reverie.store.protocol import Key, Page, Store, scan

decode_memory = msgpack.Decoder(Memory).decode
decode_head = msgpack.Decoder(Head).decode
_decode_use = msgpack.Decoder(Use).decode


class Retention(NamedTuple):
    idle: int
    """How long a memory lasts after it was last written or recalled."""
    since: int
    """When this rule began. Idle time before then does not count."""

    def deadline(self, last_used: int) -> int:
        return max(last_used, self.since) + self.idle


@dataclass(frozen=True, slots=True)
class Snapshot:
    """`stored` and `scan` give rows as they are. Only what passes `living` may reach a caller."""

    store: Store
    partition: str
    head: Head
    retention: Retention | None
    now: int
    markers: Page | None = None
    """The first markers of unindexed rows, if they were read beside the head to spare a search the wait."""

    @property
    def locator(self) -> str:
        return self.partition[-keys.LOCATOR_DIGITS :]

    def key(self, sort: str) -> Key:
        return Key(self.partition, sort)

    def memory_key(self, seq: int) -> Key:
        return Key(self.partition, keys.MEMORIES + keys.ordered(seq))

    def use_key(self, seq: int) -> Key:
        return Key(self.partition, keys.USES + keys.ordered(seq))

    def memory_id(self, seq: int) -> str:
        return keys.memory_id(self.locator, seq)

    def stored(self, seqs: Iterable[int]) -> list[Memory]:
        """In the order asked for, without those that do not exist."""
        wanted = [self.memory_key(seq) for seq in seqs if 0 < seq < self.head.next_seq]
        return [self.as_seen(decode_memory(row.body)) for row in self.store.get(wanted) if row]

    def scan(
        self, *, after: int | None = None, reverse: bool = False, page_size: int = 1000
    ) -> Iterator[Memory]:
        """In order of storing, or the reverse, continuing from the seq `after`."""
        if reverse:
            after = min(self.head.next_seq, self.head.next_seq if after is None else after)
        start = None if after is None else self.memory_key(after).sort
        for row in scan(
            self.store, self.partition, keys.MEMORIES, after=start, reverse=reverse, page_size=page_size
        ):
            memory = decode_memory(row.body)
            if memory.seq >= self.head.next_seq:
                return
            yield self.as_seen(memory)

    def scan_living(
        self, *, after: int | None = None, reverse: bool = False, page_size: int = 1000
    ) -> Iterator[Memory]:
        memories = self.scan(after=after, reverse=reverse, page_size=page_size)
        while page := list(islice(memories, page_size)):
            yield from self.living(page)

    def as_seen(self, memory: Memory) -> Memory:
        """Undoes a supersession by a later commit, whose new fact this snapshot cannot see."""
        if memory.retired_in > self.head.version:
            return replace(memory, valid_to=None, superseded_by=None, retired_in=0)
        return memory

    def rewritten_since(self, version: int) -> set[int] | None:
        """Rows changed or deleted after `version`, new ones apart. None when that is too long ago to say."""
        if version < self.head.rewrites_after:
            return None
        return {seq for changed_in, seq in self.head.rewrites if changed_in > version}

    def uses(self, seqs: Sequence[int]) -> dict[int, Use]:
        rows = self.store.get([self.use_key(seq) for seq in seqs])
        return {seq: _decode_use(row.body) for seq, row in zip(seqs, rows, strict=True) if row}

    def expiry(self, memory: Memory, use: Use | None) -> int | None:
        if self.retention is None:
            return memory.expires_at
        deadline = self.retention.deadline(last_used(memory, use))
        return deadline if memory.expires_at is None else min(deadline, memory.expires_at)

    def is_fenced(self, memory: Memory) -> bool:
        return any(fence.hides(memory) for fence in self.head.fences)

    @property
    def next_expiry(self) -> int | None:
        """No memory expires before this."""
        head = self.head
        by_idleness = self.retention and head.first_use and self.retention.deadline(head.first_use)
        return min(filter(None, (head.first_expiry, by_idleness)), default=None)

    @property
    def may_hide_rows(self) -> bool:
        next_expiry = self.next_expiry
        return bool(self.head.fences) or (next_expiry is not None and next_expiry <= self.now)

    def living(self, memories: Sequence[Memory]) -> list[Memory]:
        """Without the forgotten and the expired. Reads a use row only where it could change the answer."""
        if not self.may_hide_rows:
            return list(memories)
        unfenced = [memory for memory in memories if not self.is_fenced(memory)]
        uses = self.uses([memory.seq for memory in unfenced if self.is_expired(memory, None)])
        return [memory for memory in unfenced if not self.is_expired(memory, uses.get(memory.seq))]

    def is_expired(self, memory: Memory, use: Use | None) -> bool:
        expiry = self.expiry(memory, use)
        return expiry is not None and expiry <= self.now


def last_used(memory: Memory, use: Use | None) -> int:
    return max(memory.updated_at or memory.created_at, use.last_at if use else 0)
