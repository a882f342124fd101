"""A progress bar that shows only on a terminal, and never in what is piped."""

import itertools
import sys
from typing import Any

import click


def progress_bar(label: str, length: int | None = None) -> Any:
    """Call its `update` with each amount done."""
    endless = itertools.count() if length is None else None
    return click.progressbar(
        endless, length, label=label, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    )
