"""What grokfilm's own training adds to a run as it goes, so that it can go on after a stop."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import safetensors.numpy
from safetensors import SafetensorError

from ..core.errors import UserError
from ..core.files import write_bytes
from ..core.freshness import digest
from ..training.arrays import Arrays
from .run import LOSS_LOG, Run


def commit_training(run: Run, step: int, losses: Sequence[float], state: Arrays) -> Run:
    """Commit training as far as `step`, with the losses that led there and the state to go on from."""
    with (run.folder / LOSS_LOG).open("ab") as file:
        file.writelines(b"%d,%.9g\n" % row for row in enumerate(losses, step + 1 - len(losses)))
        file.flush()
        os.fsync(file.fileno())
    content = safetensors.numpy.save(state)
    further = replace(run, step=step, state_digest=digest(content))
    write_bytes(further.state_path, content)
    further.commit()
    run.state_path.unlink(missing_ok=True)
    return further


def read_state(run: Run) -> Arrays:
    """The weights and the optimiser's moments at the last commit."""
    with suppress(FileNotFoundError, SafetensorError):
        content = run.state_path.read_bytes()
        if run.state_digest in (None, digest(content)):
            return safetensors.numpy.load(content)
    raise UserError(f"{run.state_path} is missing or damaged, so this run cannot be trained further.")


def cut_loss_log(run: Run) -> None:
    """Drop what a killed process logged after its last commit."""
    rows = len(run.loss_log())
    with (run.folder / LOSS_LOG).open("r+b") as file:
        file.truncate(sum(map(len, islice(file, rows + 1))))
