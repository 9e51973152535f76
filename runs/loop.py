"""Trains runs up to their last step, streaming checkpoints to disk."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..core.errors import UserError
from ..core.progress import Reporter
from ..training.arrays import Arrays
from ..training.cores import at_full_speed
from ..training.settling import has_settled
from ..training.trainer import Trainer
from .resuming import commit_training, cut_loss_log, read_state
from .run import Run

COMMIT_SECONDS = 2.0
TEST_SECONDS = 5.0
# Reading a loss makes the CPU wait for a GPU, so they are read in batches.
STEPS_PER_READ = 25
MOST_WRITERS = 8
SETTLING_GAP = 100
SETTLING = "settling"
"""In the state to resume from: rows of step, test accuracy and the sum of the squared weights."""


class Journal:
    """What the runs have done since their last commit. A kill loses this, and nothing else."""

    def __init__(self, runs: Sequence[Run], trainer: Trainer, disk: Executor) -> None:
        self.runs, self.trainer, self.disk = list(runs), trainer, disk
        self.step = runs[0].step
        self.settling = np.empty((0, 3))
        self._losses: list[list[float]] = []
        """[step, run]"""
        self._digests: dict[int, list[Future[str]]] = {}
        self._snapshot: dict[str, Tensor] = {}

    def resume(self) -> None:
        states = [read_state(run) for run in self.runs]
        self.trainer.restore(self.step, states)
        self.settling = states[0].get(SETTLING, self.settling)
        for run in self.runs:
            cut_loss_log(run)

    def advance(self, losses: list[list[float]]) -> None:
        """To the trainer's step, with the losses that led there."""
        self._losses += losses
        self.step, self._snapshot = self.trainer.step, self.trainer.snapshot()

    def save(self, checkpoints: Sequence[Arrays]) -> None:
        """They are written while training goes on."""
        self._digests[self.step] = [
            self.disk.submit(run.write_weights, self.step, weights)
            for run, weights in zip(self.runs, checkpoints, strict=True)
        ]

    def has_settled(self) -> bool:
        """Ask at each checkpoint. The rows resume with the run, so a kill does not change where it ends."""
        if len(self.settling) and self.step // SETTLING_GAP == self.settling[-1, 0] // SETTLING_GAP:
            return False
        squares = sum(w.detach().square().sum().item() for w in self.trainer.weights.values())
        self.settling = np.vstack([self.settling, [self.step, self.trainer.test_scores()[1], squares]])
        return has_settled(*self.settling.T)

    def commit(self, is_finished: bool = False) -> None:
        if self.step == self.runs[0].step:
            return
        watched = {SETTLING: self.settling} if len(self.settling) else {}
        for index, state in enumerate(self.trainer.states(self._snapshot)):
            run = self.runs[index]
            added = {step: digests[index].result() for step, digests in self._digests.items()}
            settings = replace(run.settings, steps=self.step) if is_finished else run.settings
            run = replace(run, settings=settings, checkpoints={**run.checkpoints, **added})
            losses = [row[index] for row in self._losses]
            self.runs[index] = commit_training(run, self.step, losses, state | watched)
        self._losses, self._digests = [], {}


def train_to_end(
    runs: Sequence[Run], trainer: Trainer, checkpoints: Callable[[], list[Arrays]], reporter: Reporter
) -> list[Run]:
    """The runs are at one step, and differ in their seeds alone. `checkpoints` gives their weights."""
    for run in runs:
        run.remove_leftovers()
    with ThreadPoolExecutor(min(len(runs), MOST_WRITERS)) as disk, at_full_speed():
        journal = Journal(runs, trainer, disk)
        if journal.step:
            journal.resume()
        else:
            journal.advance([trainer.objective().tolist()])
            journal.save(checkpoints())
        _train(journal, checkpoints, reporter)
    if journal.step < runs[0].settings.steps:
        reporter.note(f"The run settled by step {journal.step:,} and ends there. For more, give --steps.")
    return journal.runs


def _train(journal: Journal, checkpoints: Callable[[], list[Arrays]], reporter: Reporter) -> None:
    trainer, settings, count = journal.trainer, journal.runs[0].settings, len(journal.runs)
    wanted = set(settings.checkpoint_steps())
    stops = wanted.union(range(0, settings.steps, STEPS_PER_READ))
    committed_at = tested_at = -math.inf
    tested = ""

    label = "Training" if count == 1 else f"Training {count} seeds together"
    with reporter.task(label, settings.steps, journal.step) as advance:
        for stop in sorted(stop for stop in stops if stop > journal.step):
            losses = _train_until(trainer, stop)
            _check_finite(journal, losses[-1], stop)
            journal.advance(losses)
            has_ended = stop == settings.steps
            if stop in wanted:
                journal.save(checkpoints())
                has_ended = has_ended or (settings.until_settled and journal.has_settled())
            if has_ended or time.monotonic() - committed_at > COMMIT_SECONDS:
                journal.commit(has_ended)
                committed_at = time.monotonic()
            if has_ended or time.monotonic() - tested_at > TEST_SECONDS:
                tested = "test {:.3g}, accuracy {:.1%}".format(*trainer.test_scores())
                tested_at = time.monotonic()
            advance(stop, f"loss {np.mean(losses[-1]):.2g}, {tested}")
            if has_ended:
                return


def _train_until(trainer: Trainer, stop: int) -> list[list[float]]:
    """[step, run]: the loss after each update."""
    objectives = []
    while trainer.step < stop:
        trainer.update()
        objectives.append(trainer.objective())
    return torch.stack(objectives).tolist()


def _check_finite(journal: Journal, losses: Sequence[float], step: int) -> None:
    for run, loss in zip(journal.runs, losses, strict=True):
        if not math.isfinite(loss):
            journal.commit()
            raise UserError(
                f"The loss diverged by step {step:,}; {run.folder} is kept up to step {journal.step:,}. "
                "Train a new run with a lower lr or weight decay."
            )
