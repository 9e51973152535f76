"""How torch uses the CPU."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from joblib import cpu_count

from ..core.memory import keeping_freed_memory


@contextmanager
def at_full_speed() -> Iterator[None]:
    """torch counts the machine's cores and not a container's quota, under which its threads would queue."""
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, cpu_count()))
    try:
        with keeping_freed_memory():
            yield
    finally:
        torch.set_num_threads(threads)
