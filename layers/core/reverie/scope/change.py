"""A planned change to one scope. It works out every row that must change with the memories."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from reverie.scope import keys, names
from reverie.scope.entities import EntityTable
from reverie.scope.pointers import pointers_to
from reverie.scope.records import Attachment, Head, Memory
from reverie.scope.snapshot import Snapshot, last_used
from reverie.store.protocol import Delete, Key, Put, Write

_REWRITES_KEPT = 64


class Change:
    def __init__(self, scope: Snapshot) -> None:
        self.scope = scope
        self.version = scope.head.version + 1
        self.entities = EntityTable(scope)
        self.alongside: list[Write] = []
        """A few writes, with conditions if need be, that are decided in one transaction with the head."""
        self._head = scope.head
        self._before: dict[int, Memory | None] = {}
        self._after: dict[int, Memory | None] = {}
        self._rows: dict[Key, Put | Delete] = {}

    @property
    def next_seq(self) -> int:
        return self._head.next_seq

    def get(self, seqs: Iterable[int]) -> list[Memory]:
        """Stored memories as this change leaves them."""
        wanted = list(dict.fromkeys(seqs))
        unread = [seq for seq in wanted if seq not in self._before]
        if unread:
            self._before.update(dict.fromkeys(unread))
            self._before.update({memory.seq: memory for memory in self.scope.stored(unread)})
        return [memory for seq in wanted if (memory := self._after.get(seq, self._before[seq]))]

    def add(self, memory: Memory) -> Memory:
        """Returns the memory with its seq."""
        added = replace(memory, seq=self.next_seq)
        self.set_head(next_seq=added.seq + 1)
        self._before[added.seq] = None
        self._after[added.seq] = added
        self.entities.count([added], 1)
        return added

    def update(self, memory: Memory, **fields: Any) -> Memory:
        """Sets fields on the latest form of a memory."""
        self._before.setdefault(memory.seq, memory)
        (old,) = self.get([memory.seq])
        new = self._after[old.seq] = replace(old, **fields)
        if (new.mentions, new.edges) != (old.mentions, old.edges):
            self.entities.count([new], 1)
            self.entities.count([old], -1)
        if new.expires_at is not None and (old.expires_at is None or new.expires_at < old.expires_at):
            self.set_head(expiry_shortened_in=self.version)
        return new

    def remove(self, memories: Sequence[Memory]) -> None:
        for memory in memories:
            self._before.setdefault(memory.seq, memory)
        present = self.get(memory.seq for memory in memories)
        self._after.update({memory.seq: None for memory in present})
        self.entities.count(present, -1)

    def write(self, row: Put | Delete) -> None:
        """Any further unconditional row. There may be thousands."""
        self._rows[row.key] = row

    def attach(self, name: str, attachment: Attachment, *, expires: int | None = None) -> Key:
        key = self.scope.key(keys.ATTACHMENTS + name)
        self.write(Put(key, msgpack.encode(attachment), expires=expires))
        return key

    def set_head(self, **fields: Any) -> None:
        self._head = replace(self._head, **fields)

    def touched(self) -> list[tuple[Memory | None, Memory | None]]:
        """Each memory that changes, before and after."""
        return [(self._before[seq], after) for seq, after in self._after.items()]

    def writes(self) -> Iterator[Put | Delete]:
        scope = self.scope
        for seq, after in self._after.items():
            before = self._before[seq]
            old, new = (pointers_to(memory) if memory else set() for memory in (before, after))
            if after is None:
                yield from (Delete(scope.memory_key(seq)), Delete(scope.use_key(seq)))
            else:
                yield Put(scope.memory_key(seq), msgpack.encode(after), self.version)
            yield from (Delete(scope.key(sort)) for sort in old - new)
            yield from (Put(scope.key(sort)) for sort in new - old)
        yield from self.entities.writes()
        yield from self._rows.values()

    def head(self) -> Head:
        head, touched = self._head, self.touched()
        kept = [after for _, after in touched if after]
        rewrites = head.rewrites + tuple((self.version, before.seq) for before, _ in touched if before)
        head = replace(
            head,
            version=self.version,
            updated_at=self.scope.now,
            rows=head.rows + sum(bool(after) - bool(before) for before, after in touched),
            counted=head.counted
            + sum(self._counts(after) - self._counts(before) for before, after in touched),
            entities=head.entities + self.entities.growth,
            first_expiry=earliest(head.first_expiry, *(memory.expires_at for memory in kept)),
            first_use=earliest(
                head.first_use, *(last_used(new, None) for old, new in touched if new and not old)
            ),
            rewrites=rewrites[-_REWRITES_KEPT:],
            rewrites_after=max(
                [head.rewrites_after, *(version for version, _ in rewrites[:-_REWRITES_KEPT])]
            ),
        )
        initials = names.with_initials(head.initials, self.entities.first_words()) if head.entities else b""
        if head.rows:
            return replace(head, initials=initials)
        return replace(
            head, key=None, initials=b"", embedder=None, next_embedder=None, first_expiry=None, first_use=None
        )

    def _counts(self, memory: Memory | None) -> bool:
        return bool(memory and memory.is_current and memory.kind != "graph" and self._head.kind != "smith")


def earliest(*instants: int | None) -> int | None:
    return min((instant for instant in instants if instant is not None), default=None)
