"""Placing a new fact in time: it is added, recognised as a repeat, or supersedes others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from reverie.extraction.builtin import contradicts
from reverie.extraction.facts import Fact
from reverie.graph import resolution
from reverie.scope import pointers
from reverie.scope.change import Change
from reverie.scope.records import Memory

_RESTATEMENTS_KEPT = 16


@dataclass(frozen=True, slots=True)
class Candidate:
    memory: Memory
    fact: Fact
    contradicted: tuple[int, ...] = ()
    """The seqs of the facts that a model found this one to contradict."""

    def timelines(self) -> list[str]:
        claims = self.fact.claims if self.memory.key is None else ()
        slots = (pointers.slot_timeline(self.memory, claim.slot) for claim in claims)
        return list(dict.fromkeys([pointers.timeline_of(self.memory), *slots]))


def is_duplicate(new: Memory, old: Memory) -> bool:
    def identity(memory: Memory) -> tuple[object, ...]:
        text = pointers.plain_text(memory.content)
        return text, memory.namespace, memory.author, memory.key, memory.tags, memory.metadata

    return identity(new) == identity(old)


class Reconciler:
    def __init__(self, change: Change, candidates: Sequence[Candidate]) -> None:
        self._change = change
        self._added: defaultdict[str, list[int]] = defaultdict(list)
        scope = change.scope
        wanted = list({(line, each.memory.occurred_at) for each in candidates for line in each.timelines()})
        reads = [partial(pointers.ending_after, scope, *pair) for pair in wanted] if scope.head.rows else []
        self._stored = dict(zip(wanted, scope.store.gather(reads), strict=False))
        named = [seq for each in candidates for seq in each.contradicted]
        related = change.get([*named, *(seq for seqs in self._stored.values() for seq in seqs)])
        self._hidden = {memory.seq for memory in related} - {memory.seq for memory in scope.living(related)}
        resolution.preload(change, [each.fact for each in candidates])

    def place(self, candidate: Candidate) -> Memory:
        """Returns the memory that now stands for the candidate."""
        new, at = candidate.memory, candidate.memory.occurred_at
        related = self._related(candidate)
        twins = [old for old in related if is_duplicate(new, old)]
        rivals = [old for old in related if not is_duplicate(new, old) and _conflict(candidate, old)]
        displaced = [old for old in rivals if old.held_at(at)]
        later = [old for old in rivals if old.occurred_at > at]
        later += filter(None, (self._resume_after(old, at) for old in displaced))
        successor = min(later, key=_in_time, default=None)

        if twin := self._twin(twins, at, successor):
            placed = self._restate(twin, new)
        else:
            known = {mention.entity for old in (*displaced, *later) for mention in old.mentions}
            mentions, edges = resolution.resolve(self._change, candidate.fact, known)
            placed = self._add(replace(new, mentions=mentions, edges=edges))
            if successor:
                self._retire(placed, successor.occurred_at, successor.seq)
        for old in displaced:
            self._retire(old, at, placed.seq)
        return self._change.get([placed.seq])[0]

    def _related(self, candidate: Candidate) -> list[Memory]:
        at, seqs = candidate.memory.occurred_at, list(candidate.contradicted)
        for line in candidate.timelines():
            seqs += self._stored.get((line, at), []) + self._added[line]
        return self._change.get(seq for seq in seqs if seq not in self._hidden)

    def _add(self, memory: Memory) -> Memory:
        added = self._change.add(memory)
        self._added[pointers.timeline_of(added)].append(added.seq)
        return added

    def _twin(self, twins: list[Memory], at: int, successor: Memory | None) -> Memory | None:
        """A repeat that held at the time, or that began later with nothing contrary in between."""
        for twin in sorted(twins, key=_in_time):
            reaches_back = (
                twin.occurred_at > at
                and (successor is None or _in_time(twin) < _in_time(successor))
                and not self._change.scope.is_fenced(replace(twin, occurred_at=at))
            )
            if twin.held_at(at) or reaches_back:
                return twin
        return None

    def _restate(self, twin: Memory, new: Memory) -> Memory:
        first, *others = sorted({twin.occurred_at, new.occurred_at, *twin.restated_at})
        return self._change.update(
            twin,
            occurred_at=first,
            restated_at=tuple(others[-_RESTATEMENTS_KEPT:]),
            expires_at=twin.expires_at and new.expires_at and max(twin.expires_at, new.expires_at),
            importance=max(twin.importance, new.importance),
            sources=twin.sources + new.sources,
            updated_at=new.created_at,
        )

    def _resume_after(self, old: Memory, at: int) -> Memory | None:
        """A fact that was said again after a backdated contradiction holds again from then."""
        again = [instant for instant in old.restated_at if instant > at]
        if not again:
            return None
        self._change.update(old, restated_at=tuple(instant for instant in old.restated_at if instant <= at))
        resumed = self._add(
            replace(old, occurred_at=again[0], restated_at=tuple(again[1:]), replaces=(), former_ids=())
        )
        self._link(resumed.seq, resumed.superseded_by)
        return resumed

    def _retire(self, fact: Memory, at: int, successor: int) -> None:
        change = self._change
        for former in change.get(filter(None, [fact.superseded_by])):
            change.update(former, replaces=tuple(seq for seq in former.replaces if seq != fact.seq))
        for memory in change.get([fact.seq, *fact.sources]):
            if memory.seq == fact.seq or memory.held_at(at):
                retired_in = memory.retired_in or change.version
                change.update(memory, valid_to=at, superseded_by=successor, retired_in=retired_in)
        self._link(fact.seq, successor)

    def _link(self, seq: int, successor: int | None) -> None:
        for later in self._change.get(filter(None, [successor])):
            self._change.update(later, replaces=(*later.replaces, seq))


def _in_time(memory: Memory) -> tuple[int, int]:
    return memory.occurred_at, memory.seq


def _conflict(candidate: Candidate, old: Memory) -> bool:
    new = candidate.memory
    if new.key is not None or old.key is not None:
        return new.key == old.key
    if old.seq in candidate.contradicted:
        return True
    if old.claim is None:
        return False
    if old.occurred_at > new.occurred_at:
        return (
            new.claim is not None and new.claim.slot == old.claim.slot and contradicts(old.claim, new.claim)
        )
    return any(
        claim.slot == old.claim.slot and contradicts(claim, old.claim) for claim in candidate.fact.claims
    )
