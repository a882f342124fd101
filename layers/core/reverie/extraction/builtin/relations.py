"""Finds how the names in a clause are related."""

from collections.abc import Iterator

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.gist import Gist
from reverie.extraction.builtin.lexicon import Phrases
from reverie.extraction.builtin.phrases import after, before, key, noun_phrase, owner_and_attribute
from reverie.extraction.builtin.tokens import Tokens, first_word, name_at, render, roots_of, words_of
from reverie.extraction.facts import Relation

_BY_VERB = Phrases.of("relations")
_BY_ATTRIBUTE = Phrases.of("attribute_relations")
_SPEECH = lx.words("verbs.speech")
_OCCUPATIONS = lx.words("nouns.occupations")
_STATES = ("be", "work", "live", "report", "reside", "rent", "study", "teach", "have", "belong")
_LINKS = {
    ("person", "from", "org"): "works_at",
    ("person", "at", "org"): "works_at",
    ("person", "of", "org"): "works_at",
    ("person", "(", "org"): "works_at",
    ("person", "from", "place"): "comes_from",
    ("org", "in", "place"): "located_in",
    ("place", "in", "place"): "located_in",
    ("entity", "in", "place"): "located_in",
}

Link = tuple[Tokens, str, Tokens]


def relations_of(tokens: Tokens, gist: Gist | None) -> Iterator[Relation]:
    links = list(_adjacent(tokens))
    if gist and gist.holds and "doubt" not in gist.cues and gist.clause.tense != "modal":
        if gist.verb == "be" and gist.is_state and gist.tokens[1:]:
            links += _attributed(gist.clause.subject, gist.tokens[1:])
        if gist.verb not in _SPEECH:
            links += (_by_verb(subject, gist) for subject in _subjects(gist.clause.subject))
    for source, relation, target in links:
        if source and relation and target:
            yield Relation(render(source), relation, render(target))


def _first_name(tokens: Tokens) -> Tokens:
    """The name that a phrase refers to: Ana in "my sister Ana" or "Ana from Zap", and none in "Ana's dog"."""
    for at, token in enumerate(tokens):
        if name := name_at(tokens, at):
            return [] if words_of(tokens[at + len(name) :][:1]) == ["'s"] else name
        if token.word in lx.LINKS:
            break
    return []


def _subjects(subject: Tokens) -> list[Tokens]:
    """Both of "Sarah and Tom", and Zap in "the office of Zap"."""
    if "and" in words_of(subject):
        found = [_first_name(subject), _first_name(after(subject, "and"))]
    elif key(before(subject, "of")) == "office":
        found = [_first_name(after(subject, "of"))]
    else:
        found = [_first_name(subject)]
    return [name for name in found if name]


def _adjacent(tokens: Tokens) -> Iterator[Link]:
    for at, token in enumerate(tokens):
        if token.name and not token.continues_name:
            source = name_at(tokens, at)
            end = at + len(source)
            target = name_at(tokens, end + 1)
            if target and (relation := _LINKS.get((token.name, tokens[end].word, target[0].name or ""))):
                yield source, relation, target


def _attributed(subject: Tokens, rest: Tokens) -> Iterator[Link]:
    """Reads "Zap's office is Berlin", "Marcus is Ana's manager" and "Noor is a nurse at Elm Clinic"."""
    for phrase, value in ((subject, rest[first_word(rest) == "in" :]), (rest, subject)):
        if parts := owner_and_attribute(phrase):
            noun = key(noun_phrase(parts[1])[0]).rpartition(" ")[2]
            if noun.isascii() and noun.isalpha():
                relation = _BY_ATTRIBUTE.match([noun])[0] or f"has_{noun}"
                yield _first_name(parts[0]), relation, _first_name(value)
    source, role = _first_name(subject), noun_phrase(rest)[0]
    target = _first_name(after(rest, "at", "for", "of", "with", "in"))
    if not (source and target) or rest[0].word in lx.PREPOSITIONS or rest[0].has(lx.PAST):
        return
    if target[0].name == "place" and source[0].name != "person":
        yield source, "located_in", target
    elif target[0].name in ("org", "entity") and any(t.has(lx.HUMAN) or t.word in _OCCUPATIONS for t in role):
        yield source, "studies_at" if "student" in words_of(role) else "works_at", target


def _by_verb(subject: Tokens, gist: Gist) -> Link:
    tokens = gist.tokens
    is_person = subject[0].name == "person"
    relation, length = _BY_VERB.match(roots_of(tokens))
    if relation and (gist.is_state or gist.verb not in _STATES or "hire" in roots_of(tokens[:2])):
        if relation == "located_in" and is_person:
            relation = "lives_in" if length > 2 else ""
        elif (
            relation == "located_in"
            and length == 2
            and any(t.name != "place" and t.text.isupper() for t in tokens[2:3])
        ):
            # "Timestamp is in UTC" locates nothing.
            relation = ""
        rest = tokens[length:]
        link = {"lives_in": ("in",), "works_at": ("at", "for")}.get(relation, ())
        return subject, relation, _first_name(rest) or _first_name(after(rest, *link))
    if (
        gist.verb in ("move", "relocate", "transfer")
        and gist.is_event
        and (target := _first_name(after(tokens, "to")))
    ):
        if target[0].name == "place":
            return subject, "lives_in" if is_person else "located_in", target
        employs = target[0].name == "org" or (gist.about_work and target[0].name == "entity")
        return subject, "works_at" if employs else "moved_to", target
    if gist.verb == "employ" and gist.is_state:
        return _first_name(tokens[1:]), "works_at", subject
    if gist.verb == "manage" and (target := _first_name(tokens[1:])) and target[0].name == "person":
        return target, "reports_to", subject
    return subject, *_as_worded(tokens)


def _as_worded(tokens: Tokens) -> tuple[str, Tokens]:
    """Any other verb names its own relation: "owns", "worked_at" or "built_with"."""
    passive = tokens[0].root == "be"
    if passive and not any(token.has(lx.PAST) for token in tokens[1:2]):
        return "", []
    end = 1 + passive
    end += first_word(tokens[end:]) in lx.PREPOSITIONS
    label = "_".join(words_of(tokens[passive:end]))
    return label if label.isascii() and label.isidentifier() else "", _first_name(tokens[end : end + 6])
