"""Smiths in exports and in a person's erasure. A person's smiths are those with their id as `external_id`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from msgspec import msgpack

from reverie.chat.exported import Line, line
from reverie.errors import NotFound
from reverie.jobs.job import stored_job
from reverie.scope import keys
from reverie.smiths import agents, directory, erasure, runs
from reverie.smiths.document import read_document
from reverie.smiths.home import CONDENSED, OBSERVATIONS, USAGE, Home
from reverie.smiths.messages import said_in
from reverie.smiths.records import Observation, UsageLine
from reverie.tenancy.scopes import open_scope
from reverie.transfer.erasure import Erasing
from reverie.transfer.reading import Piece, Reading

Section = Callable[[Home, str | None], Iterator[tuple[Line, str]]]
"""Yields lines, each with what to pass in order to continue after it."""


def export_agents(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    tenant = reading.tenant
    for agent in agents.newest_agents(tenant, position.decode() if position else None):
        if agent != agents.default_agent(tenant):
            yield Piece([line("agent", agent)], {}, agent.id.encode())


def export_smiths(reading: Reading, position: bytes | None) -> Iterator[Piece]:
    tenant, subject = reading.tenant, reading.subject
    last_id, section, after = msgpack.decode(position) if position else (subject.smith_id, 0, None)
    later = () if subject.smith_id else directory.newest_smiths(tenant, last_id, external_id=subject.user_id)
    for smith_id in chain([last_id] if last_id else [], (smith.id for smith in later)):
        reading.cover(keys.locator(tenant.project.id, "smith", smith_id))
        with suppress(NotFound):  # It was deleted meanwhile, which cancels this export.
            yield from _pieces(Home(tenant, smith_id), section, after)
        section, after = 0, None


def erase_smiths(erasing: Erasing) -> None:
    """`after` is the job that is deleting the last smith taken away, which must end first."""
    tenant = erasing.tenant
    if erasing.after and (job := stored_job(tenant, erasing.after)).status == "pending":
        erasure.erase_step(tenant, job)
    elif smith := next(directory.newest_smiths(tenant, external_id=erasing.user_id), None):
        with suppress(NotFound):
            job, writes = erasure.removal(Home(tenant, smith.id))
            erasing.commit(writes, {"smiths": 1}, job.id)
    else:
        erasing.finish_source()


def _pieces(home: Home, first: int, after: str | None) -> Iterator[Piece]:
    for number in range(first, len(_SECTIONS)):
        for each, reached in _SECTIONS[number](home, after if number == first else None):
            counts = {"smiths": 1} if each["type"] == "smith" else {}
            yield Piece([each], counts, msgpack.encode((home.smith_id, number, reached)))


def _smith(home: Home, after: str | None) -> Iterator[tuple[Line, str]]:
    if after is None:
        smith = directory.get_smith(home)
        is_default = smith.agent_id == agents.default_agent(home.tenant).id
        yield line("smith", smith, has_default_agent=is_default), smith.id


def _document(home: Home, after: str | None) -> Iterator[tuple[Line, str]]:
    if after is None and (content := read_document(home).content):
        yield line("smith_document", {"content": content}, smith_id=home.smith_id), home.smith_id


def _messages(home: Home, after: str | None) -> Iterator[tuple[Line, str]]:
    first_uncondensed = home.row(CONDENSED).number
    for memory in open_scope(home.tenant, home.address.locator).scan_living(after=int(after or 0)):
        more = {"smith_id": home.smith_id, "is_condensed": memory.seq < first_uncondensed}
        yield line("smith_message", said_in(memory), **more), str(memory.seq)


def _runs(home: Home, after: str | None) -> Iterator[tuple[Line, str]]:
    for run in runs.list_runs(home, after, reverse=False):
        yield line("smith_run", run, smith_id=home.smith_id), run.id


def _rows(line_type: str, prefix: str, kind: type[Observation | UsageLine]) -> Section:
    def section(home: Home, after: str | None) -> Iterator[tuple[Line, str]]:
        for row in home.rows(prefix, after, reverse=False):
            record = msgpack.decode(row.body, type=kind)
            yield line(line_type, record, smith_id=home.smith_id), row.key.sort.removeprefix(prefix)

    return section


_SECTIONS: tuple[Section, ...] = (
    _smith,
    _document,
    _messages,
    _rows("smith_observation", OBSERVATIONS, Observation),
    _runs,
    _rows("smith_usage", USAGE, UsageLine),
)
