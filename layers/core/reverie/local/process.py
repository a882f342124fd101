"""Settings of the interpreter and the allocator, for a process that does nothing but serve."""

import ctypes
import gc
import platform
import sys

_M_ARENA_MAX = -8


def tune_process() -> None:
    """Call it once everything is loaded, and before the threads start."""
    # What is loaded by now lives for good, and collecting over it would show in the slowest replies.
    gc.freeze()
    # A thread that returns from the model or the database waits this long behind a busy one: 5 ms by default.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # With a heap per thread, what one evicts from the cache is no use to the next, and memory creeps up.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
