"""Trains runs up to their last step, streaming checkpoints to disk."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from ..core.errors import UserError
from ..core.progress import Reporter
from ..training.cores import at_full_speed
from ..training.settling import has_settled
from ..training.trainer import Trainer
from .run import Arrays, Run

COMMIT_SECONDS = 2.0
TEST_SECONDS = 5.0
# Reading a loss makes the CPU wait for a GPU, so they are read in batches.
STEPS_PER_READ = 25
SETTLING_GAP = 100
SETTLING = "settling"
"""In the state to resume from: rows of step, test accuracy and the sum of the squared weights."""


class RunWriter:
    """Holds what one run has done since its last commit."""

    def __init__(self, run: Run) -> None:
        self.run, self.reached = run, run.step
        self.checkpoints = dict(run.checkpoints)
        self.losses: list[float] = []
        self.state: Arrays = {}

    def save(self, step: int, weights: Arrays) -> None:
        self.checkpoints[step] = self.run.write_weights(step, weights)

    def advance(self, step: int, losses: Sequence[float], state: Arrays) -> None:
        self.reached, self.state = step, state
        self.losses += losses

    def commit(self, is_finished: bool = False) -> None:
        if self.reached == self.run.step:
            return
        run = replace(self.run, checkpoints=dict(self.checkpoints))
        if is_finished:
            run = replace(run, settings=replace(run.settings, steps=self.reached))
        self.run, self.losses = run.advanced(self.reached, self.losses, self.state), []


class Settling:
    """Watches for the step at which a run may end. Its rows resume with the run, so that step is fixed."""

    def __init__(self, state: Arrays) -> None:
        self.rows = state.get(SETTLING, np.empty((0, 3)))

    def has_settled(self, trainer: Trainer) -> bool:
        """Call it at each checkpoint."""
        if len(self.rows) and trainer.step // SETTLING_GAP == self.rows[-1, 0] // SETTLING_GAP:
            return False
        squares = sum(w.detach().square().sum().item() for w in trainer.weights.values())
        self.rows = np.vstack([self.rows, [trainer.step, trainer.test_scores()[1], squares]])
        return has_settled(*self.rows.T)


def train_to_end(
    runs: Sequence[Run], trainer: Trainer, checkpoints: Callable[[], list[Arrays]], reporter: Reporter
) -> list[Run]:
    """The runs are at one step, and differ in their seeds alone. `checkpoints` gives their weights."""
    settings, start = runs[0].settings, runs[0].step
    writers, state = _begin(runs, trainer, checkpoints)
    settling = Settling(state) if settings.until_settled else None
    wanted = set(settings.checkpoint_steps())
    stops = sorted(stop for stop in wanted.union(range(0, settings.steps, STEPS_PER_READ)) if stop > start)
    committed_at = tested_at = -math.inf
    tested, has_ended = "", False

    label = "Training" if len(runs) == 1 else f"Training {len(runs)} seeds together"
    with at_full_speed(), reporter.task(label, settings.steps, start) as advance:
        for stop in stops:
            losses = _train_until(trainer, stop)
            _check_finite(writers, losses, stop)
            has_ended = stop == settings.steps
            if stop in wanted:
                for writer, weights in zip(writers, checkpoints(), strict=True):
                    writer.save(stop, weights)
                has_ended = has_ended or bool(settling and settling.has_settled(trainer))
            for writer, own_losses, state in zip(writers, losses, trainer.states(), strict=True):
                writer.advance(stop, own_losses, state | ({SETTLING: settling.rows} if settling else {}))
            if has_ended or time.monotonic() - committed_at > COMMIT_SECONDS:
                for writer in writers:
                    writer.commit(has_ended)
                committed_at = time.monotonic()
            if has_ended or time.monotonic() - tested_at > TEST_SECONDS:
                tested = "test {:.3g}, accuracy {:.1%}".format(*trainer.test_scores())
                tested_at = time.monotonic()
            advance(stop, f"loss {np.mean(losses, 0)[-1]:.2g}, {tested}")
            if has_ended:
                break
    if trainer.step < settings.steps:
        reporter.note(f"The run settled by step {trainer.step:,} and ends there. For more, give --steps.")
    return [writer.run for writer in writers]


def _begin(
    runs: Sequence[Run], trainer: Trainer, checkpoints: Callable[[], list[Arrays]]
) -> tuple[list[RunWriter], Arrays]:
    """Also gives the state that the first run resumes from."""
    writers = [RunWriter(run) for run in runs]
    for run in runs:
        run.remove_leftovers()
    if runs[0].step:
        states = [run.state() for run in runs]
        trainer.restore(runs[0].step, states)
        for run in runs:
            run.cut_loss_log()
        return writers, states[0]
    for writer, loss, weights in zip(writers, trainer.objective().tolist(), checkpoints(), strict=True):
        writer.losses.append(loss)
        writer.save(0, weights)
    return writers, {}


def _train_until(trainer: Trainer, stop: int) -> list[list[float]]:
    """[run, step]: the loss after each update."""
    objectives = []
    while trainer.step < stop:
        trainer.update()
        objectives.append(trainer.objective())
    return torch.stack(objectives, 1).tolist()


def _check_finite(writers: Sequence[RunWriter], losses: Sequence[Sequence[float]], step: int) -> None:
    diverged = [writer for writer, own in zip(writers, losses, strict=True) if not math.isfinite(own[-1])]
    if diverged:
        for writer in writers:
            writer.commit()
        run = diverged[0].run
        raise UserError(
            f"The loss diverged by step {step:,}; {run.folder} is kept up to step {run.step:,}. "
            "Train a new run with a lower lr or weight decay."
        )
