"""Trains a run up to its last step, streaming checkpoints to disk."""

import math
import time
from dataclasses import replace
from pathlib import Path

import safetensors.numpy
import torch
from safetensors import SafetensorError

from ..core.errors import UserError
from ..core.files import write_bytes
from ..core.progress import Reporter
from .cores import at_full_speed
from .run import Run
from .trainer import Trainer

COMMIT_SECONDS = 2.0
# Reading a loss makes the CPU wait for a GPU, so they are read in batches.
STEPS_PER_READ = 25


def train_to_end(run: Run, device: str, reporter: Reporter) -> Run:
    trainer = Trainer(run.settings, run.task, device)
    machine = f"{device}, torch {torch.__version__}"
    run = replace(run, trained_with=list(dict.fromkeys([*run.trained_with, machine])))
    checkpoints = dict(run.checkpoints)
    run.remove_leftovers()
    if run.step:
        _restore(run, trainer)
        run.cut_loss_log()
        log = []
    else:
        log = [trainer.objective().item()]
        checkpoints[0] = run.write_weights(0, trainer.arrays())

    last = run.settings.steps
    wanted = set(run.settings.checkpoint_steps())
    stops = sorted(stop for stop in wanted.union(range(0, last, STEPS_PER_READ)) if stop > run.step)
    committed_at, tested = -math.inf, ""
    with at_full_speed(), reporter.task("Training", last, run.step) as advance:
        for stop in stops:
            log += _train_until(trainer, stop)
            loss = log[-1]
            if not math.isfinite(loss):
                raise UserError(
                    f"The loss diverged by step {stop:,}; {run.folder} is kept up to step {run.step:,}. "
                    "Train a new run with a lower lr or weight decay."
                )
            if stop in wanted:
                checkpoints[stop] = run.write_weights(stop, trainer.arrays())
            if stop == last or time.monotonic() - committed_at > COMMIT_SECONDS:
                run = _commit(
                    replace(run, step=stop, checkpoints=dict(checkpoints)), trainer, log, run.state_path
                )
                log, committed_at = [], time.monotonic()
                tested = "test {:.3g}, accuracy {:.1%}".format(*trainer.test_scores())
            advance(stop, f"loss {loss:.2g}, {tested}")
    return run


def _train_until(trainer: Trainer, stop: int) -> list[float]:
    objectives = []
    while trainer.step < stop:
        trainer.update()
        objectives.append(trainer.objective().detach())
    return torch.stack(objectives).tolist()


def _commit(run: Run, trainer: Trainer, log: list[float], before: Path) -> Run:
    path = run.state_path
    run.log_losses(run.step + 1 - len(log), log)
    write_bytes(path, safetensors.numpy.save(trainer.state()))
    run.commit()
    before.unlink(missing_ok=True)
    return run


def _restore(run: Run, trainer: Trainer) -> None:
    path = run.state_path
    try:
        trainer.restore(run.step, safetensors.numpy.load(path.read_bytes()))
    except (FileNotFoundError, SafetensorError):
        raise UserError(f"{path} is missing or damaged, so this run cannot be trained further.") from None
