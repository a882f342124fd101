"""The entity and name rows of a scope, kept equal to what its memories mention."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import msgpack

from reverie.scope import keys, names
from reverie.scope.records import Entity, Memory
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import Delete, Key, Put

K = TypeVar("K")

EMPLOYED_BY = "works_at"
decode_entity = msgpack.Decoder(Entity).decode
_decode_ids = msgpack.Decoder(list[str]).decode
# A name shared this widely identifies nobody, so its row need not list them all.
_MOST_NAMESAKES = 64


def tally(entities: dict[str, Entity], memory: Memory, step: int) -> None:
    """Counts a memory's mentions in (`step` 1) or out (-1)."""
    for mention in memory.mentions:
        entity = entities.setdefault(mention.entity, Entity(mention.entity, memory.created_at))
        _count(entity.names, mention.name, step)
        _count(entity.types, mention.type, step)
    for edge in memory.edges:
        if edge.relation == EMPLOYED_BY:
            _count(entities[edge.source].employers, edge.target, step)


def _count(counts: dict[K, int], key: K, step: int) -> None:
    counts[key] = counts.get(key, 0) + step
    if counts[key] <= 0:
        del counts[key]


def _forms(entity: Entity) -> list[list[str]]:
    return [
        form for name in entity.names for kind in entity.types for form in names.forms(name, kind) if form
    ]


def _handles(entity: Entity) -> set[str]:
    return {names.handle(form) for form in _forms(entity)}


class EntityTable:
    """Reads each row once, and shows the changes made so far."""

    def __init__(self, scope: Snapshot) -> None:
        self._scope = scope
        self._entities: dict[str, Entity] = {}
        self._stored_handles: dict[str, set[str]] = {}
        self._holders: dict[str, list[str]] = {}
        self._changed: set[str] = set()

    def get(self, ids: Iterable[str]) -> list[Entity]:
        wanted = list(dict.fromkeys(ids))
        unread = [entity_id for entity_id in wanted if entity_id not in self._stored_handles]
        self._stored_handles.update({entity_id: set() for entity_id in unread})
        for body in filter(None, self._read([self._scope.key(keys.ENTITIES + each) for each in unread])):
            entity = decode_entity(body)
            self._entities[entity.id] = entity
            self._stored_handles[entity.id] = _handles(entity)
        return [found for each in wanted if (found := self._entities.get(each)) and found.names]

    def holders(self, handles: Iterable[str]) -> list[str]:
        """The ids of the entities that go by any of these handles."""
        wanted = list(dict.fromkeys(handles))
        unread = [handle for handle in wanted if handle not in self._holders]
        for handle, body in zip(unread, self._read([self._name_key(each) for each in unread]), strict=True):
            self._holders[handle] = _decode_ids(body) if body else []
        return list(dict.fromkeys(entity_id for handle in wanted for entity_id in self._holders[handle]))

    def count(self, memories: Iterable[Memory], step: int) -> None:
        mentioning = [memory for memory in memories if memory.mentions]
        ids = {mention.entity for memory in mentioning for mention in memory.mentions}
        before = {entity.id: _handles(entity) for entity in self.get(ids)}
        for memory in mentioning:
            tally(self._entities, memory, step)
        self._changed |= ids
        flips = [
            (handle, entity_id)
            for entity_id in ids
            for handle in before.get(entity_id, set()) ^ _handles(self._entities[entity_id])
        ]
        self.holders(handle for handle, _ in flips)
        for handle, entity_id in flips:
            holders = self._holders[handle]
            if entity_id in holders:
                holders.remove(entity_id)
            elif step > 0 and len(holders) < _MOST_NAMESAKES:
                holders.append(entity_id)

    @property
    def growth(self) -> int:
        return sum(
            bool(self._entities[each].names) - bool(self._stored_handles[each]) for each in self._changed
        )

    def first_words(self) -> set[str]:
        return {form[0] for each in self._changed for form in _forms(self._entities[each])}

    def writes(self) -> Iterator[Put | Delete]:
        handles: set[str] = set()
        for entity in (self._entities[each] for each in self._changed):
            key = self._scope.key(keys.ENTITIES + entity.id)
            yield Put(key, msgpack.encode(entity)) if entity.names else Delete(key)
            handles |= self._stored_handles[entity.id] ^ _handles(entity)
        for handle in handles:
            key, holders = self._name_key(handle), self._holders[handle]
            yield Put(key, msgpack.encode(holders)) if holders else Delete(key)

    def _name_key(self, handle: str) -> Key:
        return self._scope.key(keys.NAMES + keys.digest(self._scope.partition, handle))

    def _read(self, wanted: list[Key]) -> list[bytes | None]:
        if not (wanted and self._scope.head.entities):
            return [None] * len(wanted)
        return [row.body if row else None for row in self._scope.store.get(wanted)]
