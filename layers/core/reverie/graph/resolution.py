"""Deciding which entity a name means. A wrong merge is worse than a missed one."""

from collections.abc import Collection, Mapping, Sequence

from reverie.extraction.facts import Fact, Name
from reverie.scope import keys, names
from reverie.scope.change import Change
from reverie.scope.entities import EMPLOYED_BY
from reverie.scope.records import Edge, Entity, Mention

_MOST_NAMES = 32
_MOST_EDGES = 64
_LONGEST_NAME = 128


def preload(change: Change, facts: Sequence[Fact]) -> None:
    """Reads in two batches what resolving the facts one by one would need."""
    handles = [handle for fact in facts for name in _usable_names(fact) for handle in _handles(name)]
    change.entities.get(change.entities.holders(handles))


def resolve(
    change: Change, fact: Fact, known: Collection[str]
) -> tuple[tuple[Mention, ...], tuple[Edge, ...]]:
    """`known` are the entities of the facts that this one supersedes, which it is surely about too."""
    mentions: dict[str, Mention] = {}
    moved = any(claim.announces_change for claim in fact.claims)
    # Employers come first, since they tell people apart.
    for place, name in enumerate(sorted(_usable_names(fact), key=lambda name: name.type == "person")):
        employers = {
            mentions[relation.target].entity
            for relation in fact.relations
            if (relation.source, relation.relation) == (name.text, EMPLOYED_BY)
            and relation.target in mentions
        }
        match = _match(change, name, employers, known, moved)
        entity = match.id if match else _longer_form(name, mentions.values()) or _new_id(change, place)
        mentions[name.text] = Mention(entity, name.text, name.type)
    return tuple(mentions.values()), edges_between(mentions, fact)


def edges_between(mentions: Mapping[str, Mention], fact: Fact) -> tuple[Edge, ...]:
    edges = dict.fromkeys(
        Edge(source.entity, relation.relation, target.entity)
        for relation in fact.relations[:_MOST_EDGES]
        if (source := mentions.get(relation.source))
        and (target := mentions.get(relation.target))
        and source.entity != target.entity
    )
    return tuple(edges)


def _usable_names(fact: Fact) -> list[Name]:
    usable = {
        name.text: name
        for name in fact.names
        if len(name.text) <= _LONGEST_NAME and names.words_of(name.text)
    }
    return sorted(list(usable.values())[:_MOST_NAMES], key=lambda name: -len(name.text.split()))


def _handles(name: Name) -> list[str]:
    return [names.handle(form) for form in names.forms(name.text, name.type)]


def _new_id(change: Change, place: int) -> str:
    return "ent_" + keys.digest(change.scope.partition, change.next_seq, place, digits=20)


def _longer_form(name: Name, mentions: Collection[Mention]) -> str | None:
    """The one entity, named earlier in the same fact, that this name is short for."""
    short = names.full_handle(name.text)
    entities = {
        mention.entity
        for mention in mentions
        if name.type in (mention.type, "entity") and short in _handles(Name(mention.name, mention.type))
    }
    return entities.pop() if len(entities) == 1 else None


def _match(
    change: Change, name: Name, employers: set[str], known: Collection[str], moved: bool
) -> Entity | None:
    whole, *short_forms = _handles(name)
    candidates = [
        entity
        for entity in change.entities.get(change.entities.holders([whole, *short_forms]))
        if "entity" in (entity.type, name.type) or entity.type == name.type
    ]
    if short_forms:
        if exact := [entity for entity in candidates if whole in _spellings(entity)]:
            return exact[0]
        if name.type == "person":
            # "John Smith" takes over a bare "John", but not "John Baker", nor a "John" who could be either.
            bare = [entity for entity in candidates if _spellings(entity) <= set(short_forms)]
            candidates = (
                bare if len(bare) == len(candidates) else [e for e in bare if employers & set(e.employers)]
            )

    if sure := [entity for entity in candidates if entity.id in known or employers & set(entity.employers)]:
        candidates = sure
    elif employers and not moved:
        candidates = [entity for entity in candidates if not entity.employers]
    if len(candidates) == 1:
        return candidates[0]
    # An ambiguous name merges with nobody, but its own mentions share a node.
    return next(
        (entity for entity in candidates if _spellings(entity) == {whole} and not entity.employers), None
    )


def _spellings(entity: Entity) -> set[str]:
    return {names.full_handle(name) for name in entity.names}
