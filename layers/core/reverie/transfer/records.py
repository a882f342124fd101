"""What an import is given, and where the ids in it lead."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from reverie.memory.writer import Draft
from reverie.scope import keys
from reverie.scope.records import Memory, Use
from reverie.scope.snapshot import Snapshot
from reverie.store.protocol import Key
from reverie.tenancy.address import Address
from reverie.tenancy.scopes import import_alias_key, local_alias, scope_partition
from reverie.tenancy.tenant import Tenant


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Draft):
    """A memory from elsewhere. Ids are those of the place that it comes from."""

    address: Address
    ids: tuple[str, ...]
    """All that it has gone by, oldest first."""
    is_restored: bool
    """It had an id, so it keeps the place in time that it had. Otherwise it is reconciled as a write is."""
    created_at: int | None = None
    updated_at: int | None = None
    valid_to: int | None = None
    superseded_by: str | None = None
    restated_at: tuple[int, ...] = ()
    sources: tuple[str, ...] = ()
    use: Use | None = None
    entities: dict[str, str] = field(default_factory=dict)
    """The entity that each name meant."""

    @property
    def references(self) -> tuple[str, ...]:
        return (*self.sources, *filter(None, [self.superseded_by]))


class Whereabouts:
    """Which of the records' ids name a memory of this scope, as of one snapshot."""

    def __init__(self, tenant: Tenant, scope: Snapshot, records: Sequence[Record]) -> None:
        self.version = scope.head.version
        self._scope = scope
        ids = list({each for record in records for each in (*record.ids, *record.references)})
        aliases = _aliases(tenant, [*ids, *map(self._local_name, ids)])
        native = {each: place for each in ids if (place := keys.locate(each))}
        self._taken = {each for each in ids if each in aliases and aliases[each].locator != scope.locator}
        others = _existing(tenant, {place.locator for place in native.values()} - {scope.locator})
        self._taken |= {each for each, place in native.items() if place.locator in others}

        places = {each: aliases.get(self._local_name(each)) or aliases.get(each) for each in ids}
        self._native = {each for each in native if not self._is_here(places[each])}
        places |= {each: native[each] for each in self._native}
        seqs = {each: place.seq for each, place in places.items() if place and self._is_here(place)}
        stored = scope.stored(set(seqs.values()))
        living = {memory.seq: memory for memory in scope.living(stored)}
        self._memories = {each: living[seq] for each, seq in seqs.items() if seq in living}
        self.hidden = [memory for memory in stored if memory.seq not in living]
        """Forgotten or expired, but not yet deleted."""

    def seqs(self) -> dict[str, int]:
        return {each: memory.seq for each, memory in self._memories.items()}

    def memory_of(self, record: Record) -> Memory | None:
        for each in record.ids:
            memory = self._memories.get(each)
            if memory is None:
                continue
            # A table restored from a backup gives out again the ids that were made after the backup.
            if (
                each not in self._native
                or record.created_at is None
                or memory.created_at <= record.created_at
            ):
                return memory
        return None

    def names_for(self, record: Record) -> tuple[str, ...]:
        """An id that leads into another scope of this project must go on leading there."""
        return tuple(self._local_name(each) if each in self._taken else each for each in record.ids)

    def _local_name(self, source_id: str) -> str:
        return local_alias(self._scope.locator, source_id)

    def _is_here(self, place: keys.Location | None) -> bool:
        return place is not None and place.locator == self._scope.locator


def _aliases(tenant: Tenant, names: list[str]) -> dict[str, keys.Location]:
    rows = tenant.store.get([import_alias_key(tenant, name) for name in names])
    return {
        name: place
        for name, row in zip(names, rows, strict=True)
        if row and (place := keys.locate(row.body.decode()))
    }


def _existing(tenant: Tenant, locators: Iterable[str]) -> set[str]:
    heads = tenant.store.get([Key(scope_partition(tenant.store, each), keys.HEAD) for each in locators])
    return {row.key.partition[-keys.LOCATOR_DIGITS :] for row in heads if row}
