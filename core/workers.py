"""Jobs in other processes on this machine, none of which outlives this one."""

import os
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing import Pipe
from typing import Any, TypeVar

from .errors import UserError, check_range
from .memory import claim_process
from .progress import SILENT, Reporter

Job = TypeVar("Job")
Done = TypeVar("Done")
POLL_SECONDS = 1.0
MOST_GROWTH = 1_500_000_000
THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass(frozen=True)
class Lost:
    """In place of the result of a job that never gave one."""

    cause: str


def share_cores(jobs: int, workers: int | None = None) -> list[int]:
    """Threads for each worker. They add up to the cores allowed by this process's affinity and quota."""
    from joblib import cpu_count

    cores = cpu_count()
    if workers is not None:
        check_range("workers, at one core or more each,", workers, 1, cores)
    count = min(workers or cores, jobs)
    limit = os.environ.get("OMP_NUM_THREADS", "")
    most = (limit.isdecimal() and int(limit)) or cores
    return [min(len(range(place, cores, count)), most) for place in range(count)]


def work_locally(
    work: Callable[[Job, Reporter], Done], jobs: Sequence[Job], threads: Sequence[int]
) -> Generator[list[tuple[Job, Done | Lost]], None, None]:
    """Long jobs. Yields what has finished, if anything, every second.

    A process that dies takes only its own job with it. Closing the iterator ends the workers.
    """
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    def start(count: int) -> Any:
        # A pool each, since one death breaks a whole pool and fails every job in it.
        limits = dict.fromkeys(THREAD_LIMITS, str(count))
        return ProcessPoolExecutor(1, env=limits, **tethered())

    waiting, pools, running = deque(jobs), [start(count) for count in threads], {}
    try:
        while waiting or running:
            for place in set(range(len(pools))) - {place for place, _ in running.values()}:
                if waiting:
                    job = waiting.popleft()
                    running[pools[place].submit(work, job, SILENT)] = place, job
            finished = []
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                place, job = running.pop(future)
                try:
                    finished.append((job, future.result()))
                except BrokenProcessPool as error:
                    finished.append(
                        (job, Lost(f"Its process died{_how(error)}. If memory ran out, use fewer workers."))
                    )
                    pools[place] = start(threads[place])
            yield finished
    finally:
        for pool in pools:
            # An idle worker ends by itself, and so frees its libraries' semaphores.
            pool.shutdown(kill_workers=bool(running))


def work_in_bulk(work: Callable[[Job], Done], jobs: Sequence[Job]) -> Iterator[Any]:
    """Results of short jobs as they finish, from a process a core. Those stay for the next call."""
    from joblib import Parallel, cpu_count, delayed
    from joblib.externals.loky import BrokenProcessPool

    workers = Parallel(min(cpu_count(), len(jobs)), return_as="generator_unordered", **tethered())
    try:
        yield from workers(delayed(work)(job) for job in jobs)
    except BrokenProcessPool as error:
        raise UserError(
            f"A worker process died{_how(error)}, perhaps for want of memory. "
            "The same command carries on from here."
        ) from None


def tethered() -> dict[str, Any]:
    """A pool's options that leave Ctrl-C to this process, and end the workers when it ends."""
    return {"initializer": _follow_parent, "initargs": (_lifeline()[0],)}


@cache
def _lifeline() -> Any:
    """Cached, so that both ends stay open."""
    return Pipe(duplex=False)


def _how(error: Exception) -> str:
    code = re.search(r"exit codes of the workers are \{(.+?)\}", str(error))
    return f": {code[1]}" if code else ""


def _follow_parent(lifeline: Any) -> None:
    """The parent sends nothing. Its end of the pipe closes when it ends, even by SIGKILL."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    claim_process()
    from joblib.externals.loky import process_executor

    # loky takes 300 MB of growth for a leak, and restarts the worker with a warning. One chapter needs more.
    process_executor._MAX_MEMORY_LEAK_SIZE = MOST_GROWTH
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
