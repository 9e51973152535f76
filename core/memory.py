"""Keeps a loop that frees and allocates the same large arrays from paying the kernel each time."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -3, -4, -8
KEEPING = {M_TRIM_THRESHOLD: 2**30, M_MMAP_MAX: 0, M_ARENA_MAX: 1}
# Where glibc's own adjustment ends up once it has seen a large array.
USUAL = {M_TRIM_THRESHOLD: 2**26, M_MMAP_THRESHOLD: 2**25, M_MMAP_MAX: 65536}


@contextmanager
def recycling() -> Iterator[None]:
    """glibc hands freed megabytes back at once, and faulting them in again is a fifth of a step."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for setting in KEEPING.items():
        libc.mallopt(*setting)
    try:
        yield
    finally:
        for setting in USUAL.items():
            libc.mallopt(*setting)
        libc.malloc_trim(0)
