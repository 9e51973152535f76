"""What is checked before anything writes a run: that the folder is free, has room, and has one writer."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.cache import cache_lock
from ..core.errors import UserError
from ..core.files import free_bytes, in_words
from ..core.progress import Reporter
from ..training.settings import Settings
from .extras import CHOICES_FILE
from .run import GRAPH, LOGGED, LOSS_LOG, MANIFEST, SPLIT, Run, has_own_graph


def check_vacant(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. A run needs a folder.")
    for name in ("checkpoints", "resume", "cache", CHOICES_FILE, LOSS_LOG, LOGGED, SPLIT, GRAPH):
        if (folder / name).exists():
            raise UserError(f"{folder} has {name} but no {MANIFEST}, so it is not a run. Name a new folder.")


def check_room_for_graph(folder: Path) -> None:
    """Before a run is replaced by one that is stored as a graph."""
    # A run with no checkpoints may have been stopped between writing its graph and naming it.
    if (folder / GRAPH).exists() and not has_own_graph(folder) and Run.open(folder).checkpoints:
        raise UserError(f"{folder / GRAPH} is not part of the run, and the new run needs that name. Move it.")


def bytes_needed(settings: Settings, shapes: Mapping[str, Sequence[int]], new: int, total: int) -> int:
    """For `new` more checkpoints, the state for resuming, and an analysis of `total` checkpoints."""
    weights = 4 * sum(math.prod(shape) for shape in shapes.values())
    # Mostly the featured neurons' plaids and the clocks, which grow with the table.
    measures = 20 * settings.modulus**2 + 40 * settings.neurons + 2000
    return (new + 3) * weights + total * measures


def check_space(folder: Path, needed: int, cure: str) -> None:
    if needed > (free := free_bytes(folder)):
        raise UserError(
            f"{folder} needs about {in_words(needed)} and the disk has {in_words(free)} free. {cure}"
        )


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep other trainers, importers and recorders out of `folder`, which is made if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".training.lock", thread_local=False).acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another process is writing {folder}. Wait for it, or stop it.") from None
    with lock:
        yield


def unread(folder: Path, reporter: Reporter) -> AbstractContextManager[None]:
    """Before a run is replaced, lets any command that is reading it finish."""
    return cache_lock(folder, reporter) if (folder / MANIFEST).exists() else nullcontext()
