"""A backup is one zip file: a manifest, the table as a SQLite database, and any key to the model keys."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import DecodeError, Struct, json

from reverie import clock
from reverie.errors import BadRequest
from reverie.local.engine import CIPHER_KEY, DATABASE, LocalEngine

FORMAT_VERSION = 1
_MANIFEST = "reverie-backup.json"
# The database comes last, since it is what marks a folder as holding data.
_CONTENTS = (CIPHER_KEY, DATABASE)


class Manifest(Struct):
    version: int
    created_at: str


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """Private, and on the same disk as `beside`, which has the room and lets a file be moved into place."""
    with tempfile.TemporaryDirectory(prefix=".reverie-", dir=beside.absolute().parent) as folder:
        yield Path(folder)


def snapshot(engine: LocalEngine, folder: Path) -> None:
    engine.store.copy_to(folder / DATABASE)
    if (engine.folder / CIPHER_KEY).exists():
        shutil.copy(engine.folder / CIPHER_KEY, folder)


def pack(folder: Path, file: Path, created_at: int) -> None:
    """Nothing may have the folder's database open."""
    draft = folder / "backup.zip"
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.encode(Manifest(FORMAT_VERSION, clock.to_iso(created_at))))
        for name in _CONTENTS:
            if (folder / name).exists():
                archive.write(folder / name, name)
    _publish(draft, file)


def unpack(file: Path, folder: Path) -> Manifest:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.decode(archive.read(_MANIFEST), type=Manifest)
            if manifest.version > FORMAT_VERSION:
                raise BadRequest(f"A later release of Reverie made {file}. Upgrade to restore it.")
            archive.extractall(folder, {DATABASE, *set(_CONTENTS) & set(archive.namelist())})
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, DecodeError):
        raise BadRequest(f"{file} is damaged, or is not a file that `reverie backup` made.") from None
    return manifest


def require_no_data(data: Path) -> None:
    # SQLite would replay a log that was left behind into the restored database.
    if any(data.glob(f"{DATABASE}*")):
        raise BadRequest(f"{data} already holds data. Move it away, or name another folder with --data.")


def install(folder: Path, data: Path) -> None:
    """Moves an unpacked backup into a data folder that has no database."""
    for name in _CONTENTS:
        if (folder / name).exists():
            _publish(folder / name, data / name)


def _publish(draft: Path, file: Path) -> None:
    draft.chmod(0o600)
    with draft.open("rb") as written:
        os.fsync(written.fileno())
    draft.replace(file)
