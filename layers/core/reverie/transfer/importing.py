"""Bringing memories in. They pass the same guards as any write, and one that is here already is skipped."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from functools import partial
from typing import Literal

from msgspec import msgpack
from msgspec.structs import replace

from reverie import clock
from reverie.graph import resolution
from reverie.memory.reconcile import Candidate, Reconciler
from reverie.memory.writer import Draft, Writer
from reverie.scope import keys
from reverie.scope.change import Change
from reverie.scope.records import Memory, Use
from reverie.store.protocol import Key, Put
from reverie.tenancy.idempotency import Once
from reverie.tenancy.scopes import person_links
from reverie.tenancy.tenant import Tenant
from reverie.transfer import relinking
from reverie.transfer.records import Record, Whereabouts

Outcome = Literal["imported", "present", "expired", "screened"]

MOST_FORMER_IDS = 8


def import_records(tenant: Tenant, records: Sequence[Record]) -> list[Outcome]:
    """Each scope's records are one commit and one write operation. After a failure, send them all again."""
    tenant.require_enabled()
    by_scope = defaultdict(list)
    for place, record in enumerate(records):
        by_scope[record.address.locator].append(place)
    imports = [partial(_import_scope, tenant, [records[at] for at in places]) for places in by_scope.values()]
    outcomes = {
        place: outcome
        for places, its_outcomes in zip(by_scope.values(), tenant.store.gather(imports), strict=True)
        for place, outcome in zip(places, its_outcomes, strict=True)
    }
    return [outcomes[place] for place in range(len(records))]


def _import_scope(tenant: Tenant, records: list[Record]) -> list[Outcome]:
    address = with_fields(records[0].address, namespace=None, author=None)
    return _Importer(tenant, address, Once(tenant), action="import", records=records).run()


@dataclass(frozen=True, slots=True, kw_only=True)
class _Arrival(Candidate):
    record: Record


@dataclass(kw_only=True)
class _Importer(Writer):
    records: list[Record]
    _known: Whereabouts = field(init=False)
    _added: set[int] = field(init=False, default_factory=set)

    def run(self) -> list[Outcome]:
        known = self._known = Whereabouts(self.tenant, self.scope, self.records)
        outcomes: dict[int, Outcome] = {}
        for place, record in enumerate(self.records):
            if known.memory_of(record):
                outcomes[place] = "present"
            elif record.expires_at is not None and record.expires_at <= clock.now():
                outcomes[place] = "expired"
        new = [place for place in range(len(self.records)) if place not in outcomes]
        if new or self._ended_since(known):
            written = self.store([self.records[place] for place in new])
            for place, memory in zip(new, written.memories, strict=True):
                outcomes[place] = "screened" if memory is None else self._claim(memory.seq)
        return [outcomes[place] for place in range(len(self.records))]

    def _claim(self, seq: int) -> Outcome:
        if seq not in self._added:
            return "present"
        self._added.remove(seq)
        return "imported"

    def _prepare(self, draft: Draft, now: int) -> Candidate | None:
        assert isinstance(draft, Record)
        candidate = super()._prepare(self._without_raw_values(draft), now)
        if candidate is None:
            return None
        memory = replace(
            candidate.memory,
            namespace=draft.address.namespace,
            author=draft.address.author,
            created_at=now if draft.created_at is None else min(now, draft.created_at),
            updated_at=draft.updated_at and min(now, draft.updated_at),
            valid_to=draft.valid_to,
            restated_at=draft.restated_at,
        )
        return _Arrival(memory, candidate.fact, record=draft)

    def _without_raw_values(self, record: Record) -> Record:
        """Claims and relation names are stored as given, so one that needs redacting is read afresh."""
        if record.fact is None:
            return record
        claims, relations = record.fact.claims, record.fact.relations
        words = [*(f"{each.slot}\n{each.value}" for each in claims), *(each.relation for each in relations)]
        text = "\n".join(words)
        return record if self.tenant.redactor.text(text) == text else with_fields(record, fact=None)

    def _arrange(self, change: Change, candidates: list[Candidate]) -> list[Memory]:
        arrivals = [each for each in candidates if isinstance(each, _Arrival)]
        if self._known.version != change.scope.head.version:
            self._known = Whereabouts(self.tenant, change.scope, self.records)
        known, seqs = self._known, self._known.seqs()
        for memory in known.hidden:
            # Its sweep would otherwise take away the ids of the copy that is coming in.
            change.update(memory, former_ids=())
        linking = self._ended_since(known)
        for record, seq in linking:
            change.update(change.get([seq])[0], valid_to=record.valid_to, retired_in=change.version)

        reconciler = Reconciler(change, [each for each in arrivals if not each.record.is_restored])
        resolution.preload(change, [each.fact for each in arrivals])
        placed: dict[str, int] = {}
        self._added = set()
        for arrival in arrivals:
            record = arrival.record
            if present := known.memory_of(record):
                placed[record.ids[-1]] = present.seq
            elif record.ids[-1] not in placed:
                seq = placed[record.ids[-1]] = self._add(change, reconciler, arrival).seq
                linking.append((record, seq))
        relinking.link(self.tenant, change, linking, seqs | placed)
        return [change.get([placed[each.record.ids[-1]]])[0] for each in arrivals]

    def _ended_since(self, known: Whereabouts) -> list[tuple[Record, int]]:
        """Memories that an earlier export gave as current, and this one as superseded."""
        return [
            (record, memory.seq)
            for record in self.records
            if record.valid_to is not None and (memory := known.memory_of(record)) and memory.is_current
        ]

    def _add(self, change: Change, reconciler: Reconciler, arrival: _Arrival) -> Memory:
        record, scope, first_free = arrival.record, change.scope, change.next_seq
        memory = replace(arrival.memory, former_ids=self._known.names_for(record))
        if scope.retention:
            # An import is a write. Counted from its old dates, a memory might expire as it arrived.
            memory = replace(memory, updated_at=scope.now)
        if record.is_restored or memory.kind != "fact":
            redact, place = self.tenant.redactor.text, keys.locate(record.ids[-1])
            entities = {redact(name): entity for name, entity in record.entities.items()}
            mentions, edges = relinking.graph_of(
                change, arrival.fact, entities, place.locator if place else ""
            )
            added = change.add(replace(memory, mentions=mentions, edges=edges))
        else:
            added = reconciler.place(with_fields(arrival, memory=memory))
        if added.seq < first_free:
            names = tuple(dict.fromkeys(added.former_ids + memory.former_ids))
            return change.update(added, former_ids=names[:MOST_FORMER_IDS])

        self._added.add(added.seq)
        if record.use:
            use = Use(record.use.times, min(record.use.last_at, scope.now))
            change.write(Put(scope.use_key(added.seq), msgpack.encode(use)))
        if added.author:
            change.write(Put(Key(person_links(self.tenant, added.author), scope.locator)))
        return added
