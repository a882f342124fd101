"""How a command finds the server that is running on a data folder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_URL = "server-url"
# The system frees the lock when a server dies, so a URL left behind is never believed.
_LOCK = "server.lock"


@contextmanager
def announced(folder: Path, url: str) -> Iterator[None]:
    """If several servers share the folder, commands use the first."""
    with ExitStack() as stack:
        with suppress(Timeout):
            stack.enter_context(FileLock(folder / _LOCK, timeout=1))
            (folder / _URL).write_text(url)
            stack.callback((folder / _URL).unlink, missing_ok=True)
        yield


def announced_url(folder: Path) -> str | None:
    with suppress(Timeout), FileLock(folder / _LOCK, timeout=0):
        (folder / _URL).unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        return (folder / _URL).read_text() or None
    return None
