"""Runs grokfilm as users do, and notes its time and memory."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

PROGRAM = Path(sys.executable).with_name("grokfilm")
# Some containers forbid Python its cache of compiled modules, which users have.
USUAL = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
ROUNDS = 3

Row = tuple[str, str, str, str]


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    """The largest resident size of any one process, sampled twice a second."""
    said: str

    def stages(self) -> str:
        done = re.findall(r"(.+): done in (\S+) s", self.said)
        return ", ".join(f"{name.lower()} {took} s" for name, took in done)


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


def in_turns(*measures: Callable[[], float]) -> list[float]:
    """The median of each. They alternate, so that a slow minute falls on all of them."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def faster(work: str, ours: float, baseline: str, theirs: float, goal: str) -> Row:
    return work, f"{ours * 1e3:.1f} ms; {baseline} {theirs * 1e3:.0f} ms", f"{theirs / ours:.1f}×", goal


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, a row at a time."""
    names = list(headings)
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
