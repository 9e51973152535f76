"""What is checked before anything writes a run: that the folder is free, has room, and has one writer."""

import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import UserError
from .run import LOGGED, LOSS_LOG, MANIFEST, SPLIT


def check_vacant(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. A run needs a folder.")
    for name in ("checkpoints", "resume", "cache", LOSS_LOG, LOGGED, SPLIT):
        if (folder / name).exists():
            raise UserError(f"{folder} has {name} but no {MANIFEST}, so it is not a run. Name a new folder.")


def check_space(folder: Path, count: int, shapes: Mapping[str, Sequence[int]], cure: str) -> None:
    needed = count * 4 * sum(math.prod(shape) for shape in shapes.values())
    folder = folder.absolute()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if needed > free:
        raise UserError(
            f"{count:,} checkpoints need {needed / 1e9:.1f} GB and the disk has {free / 1e9:.1f} GB "
            f"free. {cure}"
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
