"""Readings of what someone likes, prefers, uses and does."""

from reverie.extraction.builtin import lexicon as lx
from reverie.extraction.builtin.gist import Gist, Reading, ended, qualifier
from reverie.extraction.builtin.phrases import TIMES, after, figure_kind, is_figure, key, kind_of, noun_phrase
from reverie.extraction.builtin.tokens import Tokens, first_word, name_at, words_of
from reverie.extraction.builtin.values import Force, Value

_HAVE = lx.words("verbs.have")
_LIGHT = lx.words("verbs.light")
_MEASURES = lx.words("verbs.measure")
_REPLY = lx.words("verbs.reply")
_OPPOSITES = lx.words("nouns.opposites")
_GADGETS = lx.words("nouns.gadgets")
_COMPARISONS = ("over", "to", "than")
_IMPLIED = lx.VOCABULARY["implied"]


def likes(gist: Gist, rest: Tokens) -> list[Reading]:
    return _stance(gist, rest, gist.holds)


def dislikes(gist: Gist, rest: Tokens) -> list[Reading]:
    return _stance(gist, rest, False) if gist.holds else []


def bears(gist: Gist, rest: Tokens) -> list[Reading]:
    return [] if gist.holds else _stance(gist, rest, False)


def _stance(gist: Gist, rest: Tokens, liking: bool) -> list[Reading]:
    began = gist.is_event and gist.verb in ("go", "get", "fall", "lose")
    what, tail = noun_phrase(rest[first_word(rest) == "to" :])
    if not (gist.is_state or began or gist.clause.tense == "perfect") or not key(what):
        return []
    if what[0].word in lx.LINKS or {"than", "as"} & set(words_of(tail)):
        return []
    if what[0].root == "go" and first_word(tail) == "for":
        what, tail = noun_phrase(tail[1:])
    elif what[0].root in _LIGHT and key(what[1:]) and not what[0].name:
        what = what[1:]
    if len(what) > 1 and what[-1].word == "best" and liking:
        return choice(what[:-1], "favourite")
    return [
        Reading(
            f"like {key(what)}",
            Value(scope=qualifier(tail, began or bool(gist.aspect))),
            liking,
            changes=began,
        )
    ]


def choice(tokens: Tokens, facet: str, kind: str = "") -> list[Reading]:
    """Using or preferring a thing, in the slot of its alternatives if they are known."""
    what, tail = noun_phrase(tokens)
    if first_word(tail) in ("in", "with") and what[0].has(lx.GERUND) and kind_of(noun_phrase(tail[1:])[0]):
        what, tail = noun_phrase(tail[1:])
    text = key(what)
    scope = "" if first_word(tail) in ("of", "as") else qualifier(tail, dated=facet == "switch")
    if not text:
        return []
    if kind := kind or kind_of(what):
        return [Reading(f"choice {kind}", Value(text, facet, scope, "cued" if facet == "use" else "sole"))]
    modifier, _, head = text.rpartition(" ")
    if modifier and facet != "use" and not what[-1].name:
        return [
            Reading(f"choice {head}", Value(text, facet, scope, "sole" if modifier in _OPPOSITES else "cued"))
        ]
    if facet == "preferred" and key(tail) in _OPPOSITES:
        return [Reading(f"choice {text}", Value(f"{key(tail)} {text}", facet))]
    return [Reading(f"choice {text}", Value(text, facet, scope))]


def prefers(gist: Gist, rest: Tokens) -> list[Reading]:
    what, tail = noun_phrase(rest)
    if not gist.is_state:
        return []
    if first_word(tail) not in _COMPARISONS:
        return choice(rest, "preferred")
    other, tail = noun_phrase(tail[1:])
    if kind_of(what) and kind_of(what) == kind_of(other) and not kind_of(what).startswith("language"):
        return choice(what + tail, "preferred")
    pair = " ".join(sorted([key(what), key(other)]))
    dethroned = ended(choice(other + tail, "preferred")) if "change" in gist.cues else []
    return [Reading(f"choice {pair}", Value(key(what), "preferred", qualifier(tail))), *dethroned]


def uses(gist: Gist, rest: Tokens) -> list[Reading]:
    what = noun_phrase(rest)[0]
    kind = kind_of(what)
    if gist.verb == "drive" and not kind and first_word(what) in ("a", "an") and what[-1].name:
        kind = "car"
    is_tool = gist.verb == "use" or (kind and any(token.name for token in what))
    if not is_tool or not (gist.is_state or gist.verb == "go") or _is_passing(gist):
        return []
    if gist.verb in ("have", "own") and gist.holds:
        # Owning a second one says nothing of the first.
        return [reading.forced("weak") for reading in choice(rest, "use")]
    return choice(rest, "main" if "mainly" in gist.cues and gist.holds else "use", kind)


def stopped(gist: Gist, rest: Tokens) -> list[Reading]:
    return _given_up(gist, rest, Value(scope=qualifier(noun_phrase(rest)[1], dated=True)))


def parted_with(gist: Gist, rest: Tokens) -> list[Reading]:
    what = noun_phrase(rest)[0]
    return _given_up(gist, rest, Value("" if what and what[-1].has(lx.PLURAL) else "1", "have"))


def died(gist: Gist, _rest: Tokens) -> list[Reading]:
    pet = gist.clause.subject
    if first_word(pet) not in ("my", "our") or not pet[-1].has(lx.ANIMAL) or pet[-1].root in _GADGETS:
        return []
    return [reading._replace(owner=[]) for reading in parted_with(gist, pet)]


def _given_up(gist: Gist, rest: Tokens, value: Value) -> list[Reading]:
    what = noun_phrase(rest)[0]
    halts = gist.verb in ("stop", "come") and first_word(what) in lx.ARTICLES
    if (
        halts
        or not gist.is_event
        or not key(what)
        or any(map(is_figure, what))
        or first_word(what) in lx.LINKS | {"some"}
    ):
        return []
    tool = choice(what, "use") if not value.scope else []
    done = [Reading(f"do {_activity(key(what))}", value)]
    return ended(tool + done if what[-1].name else done + tool)


def _is_passing(gist: Gist) -> bool:
    """A denial like "I'm not drinking coffee" or "I can't use Docker" may be true of this afternoon only."""
    hindered = gist.clause.tense == "ongoing" or (gist.clause.auxiliary == "can" and gist.verb == "use")
    return not gist.holds and ("momentary" in gist.cues or (hindered and "change" not in gist.cues))


def _activity(text: str) -> str:
    return _IMPLIED.get(text, text)


def does(gist: Gist, rest: Tokens) -> list[Reading]:
    """Anything else that holds can be denied later, and a figure in it can change."""
    if not gist.is_state or _is_passing(gist) or (len(rest) == 1 and not rest[0].is_content):
        return []
    figures = [token for token in rest if is_figure(token) or token.word in ("am", "pm")]
    plain = [token for token in rest if not (is_figure(token) or token.word in ("am", "pm"))]
    facet = "have" if gist.verb in _HAVE else gist.verb
    what, tail = (plain, []) if gist.verb == "be" else noun_phrase(plain)
    if gist.verb in ("go", "do") and key(what):
        facet = "do"
    elif gist.verb != "be" and (not key(what) or what[0].word in (lx.LINKS | TIMES) - {"to"}):
        what, tail, facet = gist.tokens[:1], plain, "do"
    if key(what) in _IMPLIED:
        facet = "do"
    counted = facet == "have" and rest[:1] == figures and not tail
    force: Force = "sole" if counted or not figures or (gist.verb in _MEASURES and not key(tail)) else "cued"
    value = Value(key(figures), facet, qualifier(tail, bool(gist.aspect)), force if gist.holds else "sole")
    return [Reading(f"do {_activity(key(what))}", value)] if key(what) else []


def goes_by(gist: Gist, rest: Tokens) -> list[Reading]:
    return [Reading("called", Value(key(rest), force="cued"))] if gist.is_state and name_at(rest) else []


def instruction(gist: Gist, rest: Tokens) -> list[Reading]:
    if gist.verb in ("call", "address") and first_word(rest) == "me":
        return [Reading("called", Value(key(noun_phrase(after(rest, "as") or rest[1:])[0])))]
    language, tail = noun_phrase(after(rest, "in"))
    if gist.verb in _REPLY and kind_of(language) == "language spoken":
        about = [token for token in rest[: -len(language) - len(tail)] if token.root not in _REPLY]
        return [Reading("reply language", Value(key(language), scope=key(about + tail)))]
    if figure_kind(rest) or gist.verb != "use":
        return does(gist, rest)
    return choice(rest, "preferred") if kind_of(noun_phrase(rest)[0]) and gist.holds else uses(gist, rest)
