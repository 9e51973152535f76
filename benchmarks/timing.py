"""Runs grokfilm as users do, and notes its time and memory."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

PROGRAM = Path(sys.executable).with_name("grokfilm")
# Some containers forbid Python its cache of compiled modules, which users have.
USUAL = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    """The largest resident size of any one process, sampled twice a second."""
    said: str


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: object) -> Timed:
    start, peak = time.perf_counter(), 0
    with TemporaryFile("w+") as log:
        process = psutil.Popen(
            [PROGRAM, *map(str, arguments)], stdout=log, stderr=subprocess.STDOUT, env=USUAL
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(one.memory_info().rss for one in (process, *process.children(True))))
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=0.5)
        took = time.perf_counter() - start
        log.seek(0)
        said = log.read()
    if process.returncode:
        sys.exit(said)
    return Timed(took, peak / 1e6, said)


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, a row at a time."""
    names = list(headings)
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
