"""Finds how the names in a clause are related."""

from collections.abc import Iterator

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.attributes import owner_and_attribute
from reverie.extraction.builtin.clauses import Clause
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.names import name_at
from reverie.extraction.builtin.phrases import Gist, after, gist_of, key, noun_phrase
from reverie.extraction.builtin.tokens import Tokens, render, roots_of, words_of
from reverie.extraction.facts import Relation

_BY_VERB = Phrases.of("relations")
_BY_ATTRIBUTE = Phrases.of("attribute_relations")
_SPEECH = lx.words("verbs.speech")
_LINKS = {
    ("person", "from", "org"): "works_at",
    ("person", "at", "org"): "works_at",
    ("person", "of", "org"): "works_at",
    ("person", "from", "place"): "comes_from",
    ("org", "in", "place"): "located_in",
    ("place", "in", "place"): "located_in",
    ("entity", "in", "place"): "located_in",
}
_MOVES = {"place": "lives_in", "org": "works_at"}

Link = tuple[Tokens, str, Tokens]


def relations_of(clause: Clause, about_work: bool) -> Iterator[Relation]:
    links = list(_adjacent(clause.tokens))
    if clause.mood == "statement" and clause.tense != "modal":
        gist = gist_of(clause)
        if gist.holds and not gist.doubtful:
            links += _attributed(clause, gist) if gist.tokens[0].root == "be" else []
            links += _by_verb(clause, gist, about_work)
    for source, relation, target in links:
        if source and target:
            yield Relation(render(source), relation, render(target))


def _first_name(tokens: Tokens) -> Tokens:
    """The name that a phrase refers to: Ana in "my sister Ana" or "Ana from Zap", and none in "Ana's dog"."""
    for at, token in enumerate(tokens):
        if name := name_at(tokens, at):
            return [] if words_of(tokens[at + len(name) :][:1]) == ["'s"] else name
        if token.word in lx.LINKS:
            break
    return []


def _adjacent(tokens: Tokens) -> Iterator[Link]:
    for at, token in enumerate(tokens):
        if token.name and not token.continues_name:
            source = name_at(tokens, at)
            end = at + len(source)
            target = name_at(tokens, end + 1)
            if target and (relation := _LINKS.get((token.name, tokens[end].word, target[0].name or ""))):
                yield source, relation, target


def _attributed(clause: Clause, gist: Gist) -> Iterator[Link]:
    """ "Zap's office is Berlin", "Marcus is Ana's manager" and "Noor is a nurse at Elm Clinic"."""
    rest = gist.tokens[1:]
    if clause.tense != "present" or not rest:
        return
    for phrase, value in (
        (clause.subject, rest[1:] if rest[0].word == "in" else rest),
        (rest, clause.subject),
    ):
        if parts := owner_and_attribute(phrase, possessed=True):
            noun = key(noun_phrase(parts[1])[0]).rpartition(" ")[2]
            if noun.isascii() and noun.isalpha():
                yield (
                    _first_name(parts[0]),
                    _BY_ATTRIBUTE.match([noun])[0] or f"has_{noun}",
                    _first_name(value),
                )
    subject, role = _first_name(clause.subject), noun_phrase(rest)[0]
    described = rest[0].word not in lx.PREPOSITIONS and not rest[0].has(lx.PAST)
    target = _first_name(after(rest, "at", "for", "of", "with", "in"))
    if subject and target and described:
        if target[0].name == "place" and subject[0].name != "person":
            yield subject, "located_in", target
        elif target[0].name in ("org", "entity") and any(
            token.has(lx.HUMAN) or token.word in lx.words("nouns.occupations") for token in role
        ):
            yield subject, "studies_at" if "student" in words_of(role) else "works_at", target


def _by_verb(clause: Clause, gist: Gist, about_work: bool) -> Iterator[Link]:
    subject, tokens = _first_name(clause.subject), gist.tokens
    verb = tokens[0]
    if not subject or verb.root in _SPEECH:
        return
    relation, length = _BY_VERB.match(roots_of(tokens))
    is_person = subject[0].name == "person"
    if relation and (
        clause.tense != "past"
        or verb.root in ("join", "start", "get", "take", "marry", "settle")
        or "hire" in roots_of(tokens[:2])
        or gist.aspect
    ):
        if relation == "located_in" and is_person:
            relation = "lives_in" if length > 2 else ""
        target = _first_name(tokens[length:]) or (
            _first_name(after(tokens[length:], "in")) if relation == "lives_in" else []
        )
        if relation:
            yield subject, relation, target
    elif roots_of(tokens[:2]) == ["work", "as"] and clause.tense != "past":
        yield subject, "works_at", _first_name(after(tokens, "at", "for"))
    elif verb.root in ("move", "relocate") and (target := _first_name(after(tokens, "to"))):
        kind = "org" if about_work and target[0].name == "entity" else target[0].name or ""
        moved = _MOVES.get(kind, "moved_to") if clause.tense != "ongoing" else "moving_to"
        yield subject, "located_in" if moved == "lives_in" and not is_person else moved, target
    elif (
        verb.root == "manage"
        and is_person
        and (target := _first_name(tokens[1:]))
        and target[0].name == "person"
    ):
        yield target, "reports_to", subject
    else:
        size = 1 + (verb.root == "be" and len(tokens) > 1 and tokens[1].has(lx.PAST))
        size += any(token.word in lx.PREPOSITIONS for token in tokens[size : size + 1])
        label = "_".join(token.word for token in tokens[:size] if token.root != "be")
        if label.isascii() and label.replace("_", "").isalpha() and not (verb.root == "be" and size < 3):
            yield subject, label, _first_name(tokens[size : size + 4])
