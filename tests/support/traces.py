"""Looking for a text in all that a host has written."""

from contextlib import suppress


def places_holding(host, text):
    """On AWS, names from `dump`. Locally the folder's raw bytes, with SQLite's free pages and its log."""
    places = host.dump() if host.name == "aws" else {"folder": _bytes_under(host.engine.folder)}
    return {place for place, held in places.items() if text.encode() in held}


def _bytes_under(folder):
    parts = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            parts += [path.name.encode(), path.read_bytes()]
    return b"\n".join(parts)
