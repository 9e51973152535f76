"""Long jobs on a Dask cluster whose workers share a folder with this machine."""

import logging
import secrets
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import UserError
from .files import write_bytes
from .progress import Advance, Reporter
from .workers import POLL_SECONDS, Done, Job, Lost

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
MARKER = ".shared-"


@dataclass(frozen=True)
class Cluster:
    client: "Client"
    address: str
    check: Callable[[], None]
    """Raises on a worker that is not fit for the jobs."""

    def work(
        self, work: Callable[[Job, Reporter], Done], jobs: Sequence[Job], reporter: Reporter
    ) -> Generator[list[tuple[Job, Done | Lost]], None, None]:
        """Yields what has finished, if anything, every second. Dask moves a dead worker's jobs to another."""
        from distributed import KilledWorker

        running = {
            self.client.submit(_checked, self.check, work, job, pure=False, priority=-place): job
            for place, job in enumerate(jobs)
        }
        workers = None
        while running:
            finished = []
            try:
                if workers != (workers := len(self.client.nthreads())):  # type: ignore[arg-type]
                    waiting = "" if workers else " Waiting for one to join."
                    noun = "worker" if workers == 1 else "workers"
                    reporter.note(f"{self.address} has {workers} {noun}.{waiting}")
                time.sleep(POLL_SECONDS)
                for future in [future for future in running if future.done()]:
                    job, error = running.pop(future), future.exception()
                    if isinstance(error, KilledWorker):
                        finished.append((job, Lost("Every worker that took it died. See the workers' logs.")))
                    else:
                        finished.append((job, Lost(str(error)) if error else future.result()))
            except (OSError, CancelledError):
                raise UserError(
                    f"Lost the Dask scheduler at {self.address}. Start it again, and repeat the command."
                ) from None
            yield finished


@contextmanager
def connect(address: str, folder: Path, check: Callable[[], None]) -> Iterator[Cluster]:
    """Workers must see `folder` and pass `check`. Leaving the block, or dying, stops their jobs."""
    if not find_spec("distributed"):
        raise UserError("A scheduler needs Dask. Install it with: pip install 'grokfilm[cluster]'")
    from distributed import Client
    from distributed.comm.addressing import resolve_address

    for left_by_a_kill in folder.glob(f"{MARKER}*"):
        left_by_a_kill.unlink()
    marker = folder.absolute() / f"{MARKER}{secrets.token_hex(8)}"

    def fit() -> None:
        if not marker.exists():
            raise UserError(
                f"A worker does not see {marker.parent}. "
                "Name a folder that every machine has mounted at the same path."
            )
        check()

    with ExitStack() as stack:
        # Dask logs a traceback for each failure that is reported here in a line.
        log = logging.getLogger("distributed")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        try:
            # A client that is given a malformed address hangs as it closes.
            resolve_address(address)
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError):
            raise UserError(
                f"Cannot reach a Dask scheduler at {address}. "
                "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
            ) from None
        try:
            write_bytes(marker, b"")
            client.run(fit)
            yield Cluster(client, address, fit)
        except ImportError as error:
            raise UserError(f"A worker failed: {error}. Install grokfilm on every machine.") from None
        finally:
            marker.unlink(missing_ok=True)


def _checked(check: Callable[[], None], work: Callable[[Job, Reporter], Done], job: Job) -> Done:
    """A worker may have joined since the others were checked."""
    check()
    return work(job, _WhileWanted())


class _WhileWanted(Reporter):
    """Dask cannot stop a task that has started, so the task looks up whenever it makes progress."""

    @contextmanager
    def task(self, label: str, total: int, done: int = 0) -> Iterator[Advance]:
        from distributed import Status, get_worker

        worker = get_worker()
        task = worker.state.tasks[worker.get_current_task()]

        def advance(done: int, detail: str) -> None:
            if task.state == "cancelled" or worker.status in (Status.closing, Status.closed):
                raise CancelledError

        yield advance
