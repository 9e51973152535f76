"""Keeps a loop that frees and allocates the same large arrays from paying the kernel each time.

That takes retuning the C library's allocator, which holds for a whole process. So it is done only in
grokfilm's own processes, the command and its workers, and never in a program that calls grokfilm.
"""

import ctypes
import mmap
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -3, -4, -8
KEEPING = {M_TRIM_THRESHOLD: 2**30, M_MMAP_MAX: 0, M_ARENA_MAX: 1}
# Where glibc's own adjustment ends up once it has seen a large array.
USUAL = {M_TRIM_THRESHOLD: 2**26, M_MMAP_THRESHOLD: 2**25, M_MMAP_MAX: 65536}
HUGE_HEAP = 2**29
LARGE_BLOCK = 30 * 2**20

_process_is_ours = threading.Event()


def claim_process() -> None:
    """Say that this process runs grokfilm and nothing else."""
    _process_is_ours.set()


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """glibc hands freed megabytes back at once, and faulting them in again is a fifth of a step."""
    if not _process_is_ours.is_set() or platform.libc_ver()[0] != "glibc":
        # Left to itself, glibc keeps more once it has seen a large block come and go. This one is never
        # touched, so it costs nothing.
        bytes(LARGE_BLOCK)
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
