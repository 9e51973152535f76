"""The one pass over a run's checkpoints, which takes every measure in `measures/`."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import numpy as np
import torch

from ...core.progress import Reporter
from ...runs.run import Run
from ...training.cores import at_full_speed
from ..measures import measure_modules
from ..measures.wall import WallCells
from ..selection import Selection
from ..series import Row, write_series
from .measurer import Measurer, When
from .reader import CELLS_PER_BLOCK, Reader
from .reference import Reference

WORKING_MEMORY = 800_000_000
SAMPLED_SHARE = 1 / 8
FEWEST_SAMPLED = 12
SAMPLING_WORK = 7e10
"""Pairs times parameters that may be spent on sampled checkpoints in any case: 24 of the paper's model."""


def scan(run: Run, reference_step: int, reporter: Reporter, folder: Path) -> None:
    with at_full_speed():
        scanner = Scanner(run, reference_step)
    write_series(folder, over_checkpoints(run, scanner, "Analysing", reporter))
    reference = scanner.reference
    Selection(
        keys=reference.by_strength,
        source=reference.source,
        control=reference.control,
        controls=reference.controls,
        neurons=reference.neurons,
        sampled=scanner.sampled,
    ).save(folder)


class Scanner:
    """Every measure of one checkpoint."""

    def __init__(self, run: Run, reference_step: int) -> None:
        self.reference = reference = Reference(Reader(run), reference_step)
        self.sampled = sampled_steps(run, reference_step)
        self.measures = [kind(reference) for kind in measure_classes() if reference.parts >= set(kind.needs)]
        self.wall = next((measure for measure in self.measures if isinstance(measure, WallCells)), None)
        # At a large modulus, the reference's logits would be half of all the memory that the pass takes.
        del reference.reading

    def __call__(self, step: int) -> Row:
        reference = self.reference
        is_due = {
            When.ALWAYS: True,
            When.SAMPLED: step in self.sampled,
            When.AT_REFERENCE: step == reference.step,
        }
        cells = self.wall.cells if self.wall and is_due[self.wall.when] else None
        reading = reference.reader.read(step, cells, reference.neurons)
        row: dict[str, object] = {}
        for measure in self.measures:
            if is_due[measure.when]:
                row.update(measure(reading))
        return row


def measure_classes() -> list[type[Measurer]]:
    modules = [import_module(f"...{name}", __package__).__name__ for name in measure_modules()]
    found = [kind for kind in Measurer.__subclasses__() if kind.__module__ in modules]
    return sorted(found, key=lambda kind: kind.__module__)


def sampled_steps(run: Run, reference_step: int) -> list[int]:
    """Evenly spread checkpoints: all of a small run's, and a share of a large one's."""
    steps = run.steps
    work_each = run.task.modulus**2 * max(_parameters(run), run.architecture.neurons * run.task.modulus, 1)
    count = min(int(max(FEWEST_SAMPLED, SAMPLED_SHARE * len(steps), SAMPLING_WORK / work_each)), len(steps))
    spread = np.linspace(0, len(steps) - 1, count).round().astype(int)
    return sorted({reference_step, *(steps[index] for index in spread)})


def over_checkpoints(
    run: Run, measure: Callable[[int], Row], label: str, reporter: Reporter
) -> Iterator[Row]:
    with at_full_speed(), reporter.task(label, len(run.steps)) as advance:
        for done, row in enumerate(_in_threads(run.steps, measure, _bytes_each(run)), 1):
            yield row
            advance(done, "")


def _bytes_each(run: Run) -> int:
    """Roughly what measuring one checkpoint takes: its logits, its weights, and a few layers of one block."""
    return 4 * (run.task.modulus**3 * 3 // 2 + 3 * _parameters(run) + 3 * CELLS_PER_BLOCK)


def _parameters(run: Run) -> int:
    return sum(int(np.prod(shape)) for shape in run.shapes.values())


def _in_threads(steps: Sequence[int], measure: Callable[[int], Row], bytes_each: int) -> Iterator[Row]:
    """Rows in order. Threads take whole checkpoints, since shared small products stall on a busy machine."""
    threads = torch.get_num_threads()
    workers = max(min(threads, WORKING_MEMORY // bytes_each), 1)
    pending: deque[Future[Row]] = deque()
    try:
        with ThreadPoolExecutor(
            workers, initializer=torch.set_num_threads, initargs=(threads // workers,)
        ) as pool:
            for step in steps:
                pending.append(pool.submit(measure, step))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            yield from (row.result() for row in pending)
    finally:
        torch.set_num_threads(threads)
