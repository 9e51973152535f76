"""Trains a run up to its last step, streaming checkpoints to disk."""

import math
import time
from dataclasses import replace

import torch

from ..core.errors import UserError
from ..core.progress import Reporter
from ..training.cores import at_full_speed
from ..training.trainer import Trainer
from .run import Run

COMMIT_SECONDS = 2.0
# The test scores are only for the progress bar, and cost about two steps.
TEST_SECONDS = 5.0
# Reading a loss makes the CPU wait for a GPU, so they are read in batches.
STEPS_PER_READ = 25


def train_to_end(run: Run, device: str, reporter: Reporter) -> Run:
    trainer = Trainer(run.settings, run.task, device)
    machine = f"{device}, torch {torch.__version__}"
    run = replace(run, trained_with=list(dict.fromkeys([*run.trained_with, machine])))
    checkpoints = dict(run.checkpoints)
    run.remove_leftovers()
    if run.step:
        trainer.restore(run.step, run.state())
        run.cut_loss_log()
        log = []
    else:
        log = [trainer.objective().item()]
        checkpoints[0] = run.write_weights(0, trainer.arrays())

    last = run.settings.steps
    wanted = set(run.settings.checkpoint_steps())
    stops = sorted(stop for stop in wanted.union(range(0, last, STEPS_PER_READ)) if stop > run.step)
    committed_at = tested_at = -math.inf
    tested, reached, state = "", run.step, {}

    def commit() -> Run:
        return replace(run, checkpoints=dict(checkpoints)).advanced(reached, log, state)

    with at_full_speed(), reporter.task("Training", last, run.step) as advance:
        for stop in stops:
            losses = _train_until(trainer, stop)
            if not math.isfinite(losses[-1]):
                run = commit() if reached > run.step else run
                raise UserError(
                    f"The loss diverged by step {stop:,}; {run.folder} is kept up to step {run.step:,}. "
                    "Train a new run with a lower lr or weight decay."
                )
            log, reached, state = log + losses, stop, trainer.state()
            if stop in wanted:
                checkpoints[stop] = run.write_weights(stop, trainer.arrays())
            if stop == last or time.monotonic() - committed_at > COMMIT_SECONDS:
                run, log, committed_at = commit(), [], time.monotonic()
            if stop == last or time.monotonic() - tested_at > TEST_SECONDS:
                tested, tested_at = (
                    "test {:.3g}, accuracy {:.1%}".format(*trainer.test_scores()),
                    time.monotonic(),
                )
            advance(stop, f"loss {losses[-1]:.2g}, {tested}")
    return run


def _train_until(trainer: Trainer, stop: int) -> list[float]:
    objectives = []
    while trainer.step < stop:
        trainer.update()
        objectives.append(trainer.objective())
    return torch.stack(objectives).tolist()
