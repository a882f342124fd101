"""Which rows hold which terms, in sorted runs that merge as they grow, so that adding a row is cheap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_GROWTH = 8
"""Each run is at least this many times the size of the next."""


class _Run(NamedTuple):
    terms: NDArray[np.int64]
    slots: NDArray[np.int32]


class Postings:
    """Terms are given as hashes."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []

    @property
    def nbytes(self) -> int:
        return sum(run.terms.nbytes + run.slots.nbytes for run in self._runs)

    def add(self, terms: NDArray[np.int64], slots: NDArray[np.int32]) -> None:
        while self._runs and len(self._runs[-1].terms) < _GROWTH * max(len(terms), 1):
            last = self._runs.pop()
            terms, slots = np.concatenate((last.terms, terms)), np.concatenate((last.slots, slots))
        order = terms.argsort(kind="stable")
        self._runs.append(_Run(terms[order], slots[order]))

    def keep(self, slots: NDArray[np.bool_]) -> None:
        """Removes the terms of every other slot."""
        for place, run in enumerate(self._runs):
            if not (kept := slots[run.slots]).all():
                self._runs[place] = _Run(run.terms[kept], run.slots[kept])

    def table(self, terms: list[int], size: int) -> NDArray[np.bool_]:
        """A row per term and a column per slot: whether that slot holds that term."""
        holds = np.zeros((len(terms), size), np.bool_)
        wanted = np.array(terms, np.int64)
        for run in self._runs:
            starts, ends = run.terms.searchsorted(wanted), run.terms.searchsorted(wanted, "right")
            for row, start, end in zip(holds, starts.tolist(), ends.tolist(), strict=True):
                if start < end:
                    row[run.slots[start:end]] = True
        return holds
