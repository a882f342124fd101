"""Reading and checking every row before any is sent."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import TextIOWrapper
from itertools import chain
from typing import IO, Any

import click
from msgspec import json
from pydantic import ValidationError

from reverie.api.failures import invalid
from reverie.api.import_lines import MOST_RECORDS, ImportLine
from reverie.cli.import_files.documents import json_rows
from reverie.cli.import_files.rows import BadFile, DateOrder, Row
from reverie.cli.import_files.spreadsheet import sheet_rows
from reverie.cli.options import printable
from reverie.errors import PayloadTooLarge

# A request must be embedded and committed, scope by scope, well within the gateway's 29 seconds.
_BATCH_BYTES = 400_000
_BATCH_SCOPES = 40
# Sessions and smiths go last, and in the file's order, since their lines refer to earlier ones.
_AFTER_MEMORIES = sys.maxsize
_ADDRESS_FIELDS = ("scopeKey", "userId", "sessionId", "workspaceId", "orgId")


@dataclass
class Checked:
    """The good rows of every file, kept aside until all are read."""

    spool: IO[bytes]
    address: dict[str, Any]
    used_address: bool = False
    problems: list[tuple[str, str]] = field(default_factory=list)
    places: list[tuple[int, int, int]] = field(default_factory=list)
    """Each row's scope, rank and offset. In this order, a batch touches few scopes."""
    _scopes: dict[tuple[str | None, ...], int] = field(default_factory=dict)

    def read(self, name: str, encoding: str, dates: DateOrder | None) -> None:
        try:
            with click.open_file(name, "rb") as file:
                for row in _rows_of(file, encoding, dates):
                    where = f"{name}, {row.where}"
                    if problem := row.problem or self._keep(where, row):
                        self.problems.append((where, problem.removesuffix(".") + "."))
        except BadFile as error:
            raise click.ClickException(printable(f"{name}: {error}. Nothing was imported.")) from None

    def batches(self) -> Iterator[list[tuple[str, dict[str, Any]]]]:
        batch: list[Any] = []
        size, scopes = 0, set[int]()
        for scope, _, offset in sorted(self.places):
            self.spool.seek(offset)
            line = self.spool.readline()
            size += len(line)
            scopes.add(scope)
            if batch and (len(batch) == MOST_RECORDS or size > _BATCH_BYTES or len(scopes) > _BATCH_SCOPES):
                yield batch
                batch, size, scopes = [], len(line), {scope}
            batch.append(json.decode(line))
        if batch:
            yield batch

    def _keep(self, where: str, row: Row) -> str | None:
        record = row.record or {}
        is_addressed = any(record.get(name) for name in _ADDRESS_FIELDS)
        if self.address and record.get("type", "memory") == "memory" and not is_addressed:
            record, self.used_address = self.address | record, True
        try:
            line = ImportLine.model_validate(record)
        except PayloadTooLarge as error:
            return error.message
        except ValidationError as failure:
            if record.get("type") == "export":
                raise BadFile(invalid(failure).message.removesuffix(".")) from None
            return invalid(failure).message
        if line.type not in ("export", "end"):
            group = _AFTER_MEMORIES
            if line.is_memory:
                group = self._scopes.setdefault((line.scope, line.key_of_scope), len(self._scopes))
            self.places.append((group, row.rank, self.spool.tell()))
            self.spool.write(json.encode([where, record]) + b"\n")
        return None


def _rows_of(file: IO[bytes], encoding: str, dates: DateOrder | None) -> Iterator[Row]:
    """What a file holds decides how it is read, whatever it is called."""
    lines = TextIOWrapper(file, encoding, newline="")
    try:
        opening = []
        for line in lines:
            opening.append(line.removeprefix("\ufeff"))
            if opening[-1].strip():
                break
        else:
            raise BadFile("It is empty")
        is_json = opening[-1].lstrip().startswith(("{", "["))
        yield from json_rows(chain(opening, lines)) if is_json else sheet_rows(chain(opening, lines), dates)
    except UnicodeError:
        raise BadFile(
            f'It is not {encoding} text. Save it as "CSV UTF-8", or give --encoding, such as cp1252 or utf-16'
        ) from None
