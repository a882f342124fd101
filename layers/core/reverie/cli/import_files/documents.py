"""JSON: export files, saved export pages, and the pages that Mem0's `get_all` returns."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any

from pydantic_core import from_json

from reverie import clock
from reverie.api.mem0_wire import end_of_day
from reverie.cli.import_files.rows import BadFile, Row
from reverie.mem0.owners import ID_FIELDS, scope_of, split

_SPACE = re.compile(r"\s*")


def json_rows(lines: Iterator[str]) -> Iterator[Row]:
    """JSON Lines are read one at a time. Anything else is read whole."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    start, first = next(numbered)
    try:
        from_json(first)
    except ValueError:
        for line, value in _documents("\n" * (start - 1) + "".join(chain([first], lines))):
            yield from _rows_in(value, f"line {line}")
    else:
        yield from _json_lines(chain([(start, first)], numbered))


def _json_lines(numbered: Iterator[tuple[int, str]]) -> Iterator[Row]:
    is_open, where = False, ""
    for number, line in numbered:
        where = f"line {number}"
        try:
            value = from_json(line, allow_inf_nan=False)
        except ValueError as error:
            yield Row(where, problem=f"It is not valid JSON: {str(error).replace('line 1 ', '')}")
            continue
        if isinstance(value, dict) and value.get("type") in ("export", "end"):
            is_open = value["type"] == "export"
        yield from _rows_in(value, where)
    if is_open:
        yield Row(where, problem="The export stops here without its last line, so it was cut short")


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Pages that were saved one after another are several documents."""
    decoder, start, line, counted = json.JSONDecoder(), 0, 1, 0
    while (space := _SPACE.match(text, start)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, start = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BadFile(f"Line {error.lineno} is not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise BadFile(f"The JSON at line {line} is nested too deeply, or holds a huge number") from None
        yield line, value


def _rows_in(value: Any, where: str) -> Iterator[Row]:
    items = list(_items(value, {}, levels_left=4))
    for number, item in enumerate(items, 1):
        place = where if item is value else f"{where}, memory {number}"
        if not isinstance(item, dict):
            yield Row(place, problem="It is not an object")
        elif "memory" in item and "content" not in item:
            yield _from_mem0(item, place)
        else:
            yield Row(place, item)


def _items(value: Any, address: dict[str, Any], levels_left: int) -> Iterator[Any]:
    page = value.get("results", value.get("memories")) if isinstance(value, dict) else value
    if not (isinstance(page, list) and levels_left):
        yield address | value if address and isinstance(value, dict) else value
        return
    if isinstance(value, dict):
        address = {name: value[name] for name in ("scope", "scopeKey") if name in value}
    for item in page:
        yield from _items(item, address, levels_left - 1)


def _from_mem0(item: dict[str, Any], where: str) -> Row:
    metadata = item.get("metadata") or {}
    if item.get("categories") and isinstance(metadata, dict):
        metadata = {"categories": item["categories"], **metadata}
    record = {
        "id": item.get("id"),
        "content": item["memory"],
        "metadata": metadata,
        "createdAt": item.get("created_at"),
        "updatedAt": item.get("updated_at"),
    }
    if ids := {field: str(item[field]).strip() for field in ID_FIELDS if item.get(field) not in (None, "")}:
        field, record["tags"] = split(ids)
        record["scope"], record["scopeKey"] = scope_of(field, ids[field])
    if expiration := item.get("expiration_date"):
        try:
            record["expiresAt"] = clock.to_iso(end_of_day(str(expiration)[:10]))
        except ValueError as error:
            return Row(where, problem=f"`expiration_date` {error}")
    with suppress(KeyError, TypeError, ValueError):
        return Row(where, record, rank=clock.from_datetime(datetime.fromisoformat(item["created_at"])))
    return Row(where, record)
