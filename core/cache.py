"""A run's cache as a whole: taking turns at it, and giving its space back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from .files import PARTIAL, remove
from .progress import Reporter
from .receipts import CACHE, RECEIPTS, Receipt

STORES = ("analysis", "speech")


@contextmanager
def cache_lock(run: Path, reporter: Reporter) -> Iterator[None]:
    """Commands that use the cache take turns, so that none removes what another is reading.

    A turn may be taken again within itself. Training has its own lock, and goes on meanwhile.
    """
    (run / CACHE).mkdir(exist_ok=True)
    lock = FileLock(run.resolve() / CACHE / "lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        reporter.note(f"Waiting for another command on {run} to finish.")
        lock.acquire()
    try:
        if lock.lock_counter == 1:
            _remove_leftovers(run)
        yield
    finally:
        lock.release()


def scratch_folder(run: Path) -> TemporaryDirectory[str]:
    """For work files. If a kill leaves it behind, the next command removes it."""
    return TemporaryDirectory(prefix=PARTIAL, dir=run / CACHE)


def empty(run: Path) -> int:
    """Returns the bytes freed. Receipts stay, so that finished files are still known to be ours and fresh."""
    stores = [run / CACHE / name for name in STORES if (run / CACHE / name).is_dir()]
    freed = sum(file.stat().st_size for store in stores for file in store.rglob("*") if file.is_file())
    for store in stores:
        remove(store)
    for path in (run / RECEIPTS).glob("*"):
        receipt = Receipt.read(path)
        if receipt is None or not (run / receipt.name).exists():
            path.unlink()
    return freed


def _remove_leftovers(run: Path) -> None:
    for path in list((run / CACHE).rglob(f"{PARTIAL}*")):
        remove(path)
