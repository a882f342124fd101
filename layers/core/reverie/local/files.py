"""Export files on disk, and the route that stands in for S3's signed links."""

import base64
import errno
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import fsync
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from reverie import clock
from reverie.api.routing import Call, Response, Router
from reverie.errors import NotFound
from reverie.jobs.export_files import FILE_LIFETIME
from reverie.tenancy.cipher import CannotOpen, Cipher

route = Router("public")

_LINK_LIFETIME = 15 * clock.MINUTE
_LINK_CONTEXT = "download"
_DOWNLOADS = "/v1/memory/downloads/"
_CHUNK_BYTES = 1 << 20


class DiskFiles:
    """The parts of a file, and whatever is half written, lie in a folder beside it."""

    def __init__(self, folder: Path, cipher: Cipher) -> None:
        self._folder = folder
        self._cipher = cipher

    def put_part(self, name: str, number: int, data: bytes) -> None:
        self._write(name, self._parts(name) / str(number), [data])

    def join(self, name: str, parts: Iterable[int]) -> None:
        if not (self._folder / name).exists():
            chunks = (
                chunk for part in parts for chunk in _chunks((self._parts(name) / str(part)).open("rb"))
            )
            self._write(name, self._folder / name, chunks)
        _remove(self._parts(name))

    def url(self, name: str) -> str:
        """It has no host, since only a request knows where callers reach this service."""
        sealed = self._cipher.seal(f"{clock.now() + _LINK_LIFETIME} {name}", _LINK_CONTEXT)
        return _DOWNLOADS + base64.urlsafe_b64encode(sealed).decode().rstrip("=")

    def delete(self, name: str) -> None:
        # With the parts gone first, a join that is under way cannot put the file back.
        _remove(self._parts(name))
        _remove(self._folder / name)

    def open_link(self, token: str) -> IO[bytes]:
        with suppress(CannotOpen, ValueError, FileNotFoundError):
            expires, name = self._cipher.open(base64.urlsafe_b64decode(token + "=="), _LINK_CONTEXT).split()
            if clock.now() < int(expires):
                return (self._folder / name).open("rb")
        raise NotFound("This link has expired, or its export is gone. Ask the job for a new link.")

    def purge_expired(self) -> None:
        """Does what the bucket's lifecycle rule does."""
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime * clock.SECOND + FILE_LIFETIME <= clock.now():
                    _remove(path)

    def _parts(self, name: str) -> Path:
        return self._folder / f"{name}.parts"

    def _write(self, name: str, path: Path, chunks: Iterable[bytes]) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._parts(name).mkdir(exist_ok=True)
        with NamedTemporaryFile(dir=self._parts(name), delete=False) as draft:
            draft.writelines(chunks)
            draft.flush()
            fsync(draft.fileno())
        Path(draft.name).replace(path)


@route("GET", _DOWNLOADS + "{token}")
def download(call: Call) -> Response:
    files = call.engine.files
    assert isinstance(files, DiskFiles)
    headers = {
        "Content-Type": "application/x-ndjson",
        "Content-Disposition": 'attachment; filename="reverie-export.jsonl"',
        "Cache-Control": "no-store",
    }
    return Response(200, _chunks(files.open_link(call.param("token"))), headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _remove(path: Path) -> None:
    """A step may be writing there meanwhile."""
    while path.is_dir():
        try:
            shutil.rmtree(path)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTEMPTY):
                raise
    with suppress(IsADirectoryError):
        path.unlink(missing_ok=True)
