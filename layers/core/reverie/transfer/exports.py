"""The job that writes an export file: a part at each step, then the parts joined."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator
from pkgutil import resolve_name

from msgspec import Struct, json

from reverie import clock
from reverie.errors import Unavailable
from reverie.jobs.export_files import LONGEST_EXPORT, covering, discard, file_name
from reverie.jobs.job import Job, job_row, new_job, start_once, stored_job
from reverie.scope import keys
from reverie.store.protocol import ConditionFailed
from reverie.tenancy import audit
from reverie.tenancy.address import Address
from reverie.tenancy.idempotency import Once
from reverie.tenancy.tenant import Tenant
from reverie.transfer.lines import first_line, last_line
from reverie.transfer.reading import Piece, Reading, Source, Subject

PART_BYTES = 4_000_000
_STEP_SECONDS = 10

_READING = "reverie.transfer.reading:"
_CHAT = ("reverie.chat.privacy:export_sessions", "reverie.chat.privacy:export_writebacks")
_AGENTS, _SMITHS = "reverie.smiths.privacy:export_agents", "reverie.smiths.privacy:export_smiths"
SOURCES: dict[str, tuple[str, ...]] = {
    "scope": (_READING + "own_scope",),
    "project": (_READING + "every_scope", *_CHAT, _AGENTS, _SMITHS),
    "person": (_READING + "own_scope", _READING + "shared_scopes", *_CHAT, _SMITHS),
    "smith": (_SMITHS,),
}
"""What goes into each sort of file, in order. Each names a `Source`."""
PERSON_COUNTS = dict.fromkeys(("user", "session", "workspace", "org"), 0)


class _Progress(Struct):
    subject: Subject
    sources: list[str]
    """Those not yet finished."""
    position: bytes | None = None
    parts: list[int] = []


def export_scope(tenant: Tenant, address: Address, once: Once) -> str:
    subject = Subject(address.locator, address.namespace)
    return _start(tenant, "export", _Progress(subject, list(SOURCES["scope"])), once, address.kind, {})


def export_project(tenant: Tenant, once: Once) -> str:
    return _start(tenant, "export", _Progress(Subject(), list(SOURCES["project"])), once, None, {})


def export_person(tenant: Tenant, user_id: str, once: Once) -> str:
    subject = Subject(keys.locator(tenant.project.id, "user", user_id), user_id=user_id)
    progress = _Progress(subject, list(SOURCES["person"]))
    return _start(tenant, "person_export", progress, once, "user", PERSON_COUNTS)


def export_smith(tenant: Tenant, address: Address, once: Once) -> str:
    subject = Subject(address.locator, smith_id=address.key)
    return _start(tenant, "export", _Progress(subject, list(SOURCES["smith"])), once, address.kind, {})


def export_step(tenant: Tenant, job: Job) -> None:
    if job.error:
        discard(tenant, job)
        return
    try:
        tenant.store.transact([job_row(tenant, _advanced(tenant, job))])
    except (ConditionFailed, Unavailable, FileNotFoundError):
        if not stored_job(tenant, job.id).error:
            raise
        # It was cancelled under this step, which may have written after the files were deleted.
        tenant.engine.files.delete(file_name(job))


def _start(
    tenant: Tenant, kind: str, progress: _Progress, once: Once, scope: str | None, counts: dict[str, int]
) -> str:
    locator = progress.subject.locator
    # A person's file holds more than their user scope, so their token may not read its job.
    job = new_job(kind, progress, locator=None if progress.subject.user_id else locator, counts=counts)
    entry = audit.entry(tenant, kind.replace("_", "."), scope=scope, locator=locator)
    return start_once(tenant, job, once, [covering(tenant, job, locator), *entry])


def _advanced(tenant: Tenant, job: Job) -> Job:
    progress, files = job.progress(_Progress), tenant.engine.files
    if clock.now() > job.created_at + LONGEST_EXPORT:
        return job.advanced(None, error="It did not finish within a day. Start another export.")
    if not progress.sources:
        files.join(file_name(job), progress.parts)
        return job.finished(file=file_name(job))

    part, counts, encode = bytearray(), Counter(job.counts), json.Encoder().encode_lines
    if not progress.parts:
        part += encode([first_line(job.created_at)])
    stop_at = time.monotonic() + _STEP_SECONDS
    for piece in _pieces(Reading(tenant, job, progress.subject), progress):
        part += encode(piece.lines)
        counts.update(piece.counts)
        if len(part) >= PART_BYTES or time.monotonic() > stop_at:
            break
    else:
        part += encode([last_line(counts.total())])
    # Two runs of one step may read different rows, so neither may replace the other's part.
    progress.parts.append(secrets.randbits(48))
    files.put_part(file_name(job), progress.parts[-1], bytes(part))
    return job.advanced(progress, count=counts.total(), counts=dict(counts))


def _pieces(reading: Reading, progress: _Progress) -> Iterator[Piece]:
    """Keeps `progress` at the last piece yielded."""
    while progress.sources:
        source: Source = resolve_name(progress.sources[0])
        for piece in source(reading, progress.position):
            progress.position = piece.position
            yield piece
        progress.sources, progress.position = progress.sources[1:], None
