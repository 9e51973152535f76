"""Keeps a loop that frees and allocates the same large arrays from paying the kernel each time."""

import ctypes
import mmap
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -3, -4, -8
KEEPING = {M_TRIM_THRESHOLD: 2**30, M_MMAP_MAX: 0, M_ARENA_MAX: 1}
# Where glibc's own adjustment ends up once it has seen a large array.
USUAL = {M_TRIM_THRESHOLD: 2**26, M_MMAP_THRESHOLD: 2**25, M_MMAP_MAX: 65536}
HUGE_HEAP = 2**29


@contextmanager
def recycling() -> Iterator[None]:
    """glibc hands freed megabytes back at once, and faulting them in again is a fifth of a step."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for setting in KEEPING.items():
        libc.mallopt(*setting)
    _ask_for_huge_pages(libc)
    try:
        yield
    finally:
        for setting in USUAL.items():
            libc.mallopt(*setting)
        libc.malloc_trim(0)


def _ask_for_huge_pages(libc: ctypes.CDLL) -> None:
    """For the next stretch of the heap, which takes no memory until it is used. It saves address look-ups."""
    libc.malloc.restype = ctypes.c_void_p
    if block := libc.malloc(HUGE_HEAP):
        page = ctypes.c_void_p(block - block % mmap.PAGESIZE)
        libc.madvise(page, ctypes.c_size_t(HUGE_HEAP), mmap.MADV_HUGEPAGE)
        libc.free(ctypes.c_void_p(block))
