"""A CSV of facts, one to a row, as spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from reverie.cli.import_files import cells
from reverie.cli.import_files.rows import BadFile, DateOrder, Row

_HEADINGS = {
    "content": ("fact", "facts", "memory", "memories", "text"),
    "userId": ("user",),
    "sessionId": ("session",),
    "workspaceId": ("workspace",),
    "orgId": (),
    "scope": (),
    "scopeKey": (),
    "author": (),
    "namespace": (),
    "importance": (),
    "key": (),
    "occurredAt": ("date", "occurred"),
    "createdAt": ("created",),
    "expiresAt": ("expires", "expiry", "expirationdate"),
    "metadata": (),
}
_FIELDS = {heading: field for field, others in _HEADINGS.items() for heading in (field.lower(), *others)}
_SHARED_SCOPES = ("session", "workspace", "org")
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_LINES_BEFORE_HEADER = 50


def sheet_rows(lines: Iterator[str], dates: DateOrder | None) -> Iterator[Row]:
    opening = list(islice(lines, _LINES_BEFORE_HEADER))
    skipped, delimiter = _find_header(opening)
    reader = csv.reader(
        chain(opening[skipped:], lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = skipped + 1
    try:
        header = [cell.strip() for cell in next(reader)]
        fields = _fields(header)
        line = skipped + reader.line_num + 1
        for row in reader:
            values = [cell.strip() for cell in row]
            # A sheet that was printed or pasted in pages repeats its header.
            if any(values) and values != header:
                yield _row(f"line {line}", header, fields, values, dates)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BadFile(f"The row at line {line} cannot be read ({error}). Check its quotation marks") from None


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Titles and notes may stand above it, and one might be the single word "Facts"."""
    best, most_known = None, 0
    for place, line in enumerate(lines):
        for delimiter in (_NO_DELIMITER, *_DELIMITERS):
            row = next(csv.reader([line[:10_000].rstrip()], delimiter=delimiter, skipinitialspace=True), [])
            known = set(filter(None, map(_field, row)))
            weight = len(known) + min(sum(bool(cell.strip()) for cell in row), 2)
            if "content" in known and weight > most_known:
                best, most_known = (place, delimiter), weight
        if most_known > 2:
            break
    if best is None:
        raise BadFile("It is neither JSON nor a CSV with a column `content`, `fact`, `memory` or `text`")
    return best


def _field(heading: str) -> str | None:
    return _FIELDS.get(re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold()))


def _fields(header: list[str]) -> list[str | None]:
    fields = [_field(heading) for heading in header]
    seen: dict[str, str] = {}
    for heading, field in zip(header, fields, strict=True):
        name = field or heading
        if name and name in seen:
            raise BadFile(f'The columns "{seen[name]}" and "{heading}" mean the same. Rename one')
        seen[name] = heading
    return fields


def _row(
    where: str, header: list[str], fields: list[str | None], values: list[str], dates: DateOrder | None
) -> Row:
    if any(values[len(header) :]):
        return Row(where, problem="It has more cells than the header. Put quotes around text with a comma")
    record: dict[str, Any] = {}
    others = {}
    for heading, field, value in zip(header, fields, values, strict=False):
        try:
            if value and field:
                record[field] = cells.read(field, value, dates)
            elif value and heading:
                others[heading] = value
        except ValueError as error:
            return Row(where, problem=f'"{value[:40]}" under "{heading}" {error}')
    if others:
        record["metadata"] = others | record.get("metadata", {})
    shared = [scope for scope in _SHARED_SCOPES if f"{scope}Id" in record]
    if "scope" not in record and len(shared) > 1:
        return Row(where, problem="It names several scopes. Add a `scope` column to say which")
    if shared:
        record.setdefault("scope", shared[0])
    return Row(where, record)
