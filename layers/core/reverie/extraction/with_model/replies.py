"""The replies that are asked for, and how much of a faulty one is still used."""

import json
import math
import re
from typing import Any, NamedTuple, get_args

from reverie.extraction.facts import EntityType, Name, Relation

ENTITY_TYPES = get_args(EntityType)
MAX_FACTS = 100
MAX_LINKS = 20
MAX_LABEL_LENGTH = 100
USUAL_IMPORTANCE = 0.7


class Malformed(Exception):
    pass


class Proposal(NamedTuple):
    """A fact as the model gave it, not yet checked."""

    content: str
    quote: str
    importance: float
    names: tuple[Name, ...]
    relations: tuple[Relation, ...]
    replaces: tuple[int, ...]


def _object(**fields: object) -> dict[str, object]:
    """Strict structured output wants every field required and no others allowed."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _array(items: object) -> dict[str, object]:
    return {"type": "array", "items": items}


_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}
FACTS_SCHEMA = _object(
    facts=_array(
        _object(
            quote=_TEXT,
            fact=_TEXT,
            importance={"type": "number"},
            entities=_array(_object(name=_TEXT, type={"type": "string", "enum": list(ENTITY_TYPES)})),
            relations=_array(_object(source=_TEXT, relation=_TEXT, target=_TEXT)),
            replaces=_array(_WHOLE),
        )
    )
)
VERDICTS_SCHEMA = _object(verdicts=_array(_object(statement=_WHOLE, replaces=_array(_WHOLE))))


def read_facts(reply: str) -> list[Proposal]:
    items = _list_in(reply, "facts")[:MAX_FACTS]
    fields = [item if isinstance(item, dict) else {"fact": item} for item in items]
    proposals = [_proposal(item) for item in fields if _line(item.get("fact"))]
    if items and not proposals:
        raise Malformed
    return proposals


def read_verdicts(reply: str, count: int) -> list[tuple[int, ...]]:
    items = _list_in(reply, "verdicts")
    given = {
        position: _positions(item.get("replaces"))
        for item in items
        if isinstance(item, dict)
        for position in _positions(item.get("statement"))
    }
    if items and not given:
        raise Malformed
    return [given.get(position, ()) for position in range(count)]


def _list_in(reply: str, field: str) -> list[Any]:
    """Servers that ignore the schema wrap the JSON in a code fence or a sentence, or give the bare list."""
    opening = re.search(r'\{\s*"|\[\s*\{|\A\s*\[', reply)
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(
            reply[opening.start() if opening else 0 :].strip()
        )
    except (ValueError, RecursionError):
        raise Malformed from None
    items = value.get(field) if isinstance(value, dict) else value
    if not isinstance(items, list):
        raise Malformed
    return items


def _proposal(item: dict[str, Any]) -> Proposal:
    names = tuple(
        Name(name, entity["type"] if entity.get("type") in ENTITY_TYPES else "entity")
        for entity in _objects(item.get("entities"))
        if (name := _label(entity.get("name")))
    )
    links = (
        Relation(_label(link.get("source")), _snake_case(link.get("relation")), _label(link.get("target")))
        for link in _objects(item.get("relations"))
    )
    return Proposal(
        _line(item["fact"]),
        _line(item.get("quote")),
        _importance(item.get("importance")),
        names,
        tuple(link for link in links if link.relation),
        _positions(item.get("replaces")),
    )


def _importance(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return USUAL_IMPORTANCE
    return USUAL_IMPORTANCE if math.isnan(number) else min(max(number, 0.0), 1.0)


def _positions(value: Any) -> tuple[int, ...]:
    written = map(str, value if isinstance(value, list) else [value])
    return tuple(sorted({int(text) for text in written if re.fullmatch(r"[0-9]{1,6}", text)}))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value[:MAX_LINKS] if isinstance(item, dict)] if isinstance(value, list) else []


def _line(value: Any) -> str:
    """JSON can spell control characters and half a surrogate pair, which no store takes."""
    if not isinstance(value, str):
        return ""
    return " ".join(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", value).split())


def _label(value: Any) -> str:
    line = _line(value)
    return line if len(line) <= MAX_LABEL_LENGTH else ""


def _snake_case(value: Any) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _label(value))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))
