"""Long jobs in processes on this machine, where a process that dies takes only its own job with it."""

import os
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from typing import Any, TypeVar

from .errors import check_range
from .progress import SILENT, Reporter

Job = TypeVar("Job")
Done = TypeVar("Done")
POLL_SECONDS = 1.0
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
    """Yields what has finished, if anything, every second. Closing the iterator ends the workers."""
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held = Pipe(duplex=False)

    def start(count: int) -> Any:
        # A pool each, since one death breaks a whole pool and fails every job in it.
        limits = dict.fromkeys(THREAD_LIMITS, str(count))
        return ProcessPoolExecutor(1, initializer=_follow_parent, initargs=(lifeline,), env=limits)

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
                    finished.append((job, Lost(_death(error))))
                    pools[place] = start(threads[place])
            yield finished
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)
        held.close()
        lifeline.close()


def _death(error: Exception) -> str:
    code = re.search(r"exit codes of the workers are \{(.+?)\}", str(error))
    how = f": {code[1]}" if code else ""
    return f"Its process died{how}. If memory ran out, use fewer workers."


def _follow_parent(lifeline: Any) -> None:
    """The parent sends nothing. Its end of the pipe closes when it ends, even by SIGKILL."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
