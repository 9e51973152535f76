"""A source that has been read and checked, and is ready to be written as a run. This needs no torch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...core.errors import UserError
from ...core.progress import Reporter
from ...training.arrays import Arrays
from ...training.settings import Settings
from ...training.task import Task
from ..architecture import LOG_ONLY, StoredNetwork
from ..origin import Logged, Origin, describe
from ..run import Run
from .logs import read_log
from .options import OTHER_LOSS, ImportOptions, as_flags

ABOUT_A_LOG = ("operation", "modulus", "train_fraction", "loss", "seed", "lr", "weight_decay", "method")


@dataclass(frozen=True)
class Prepared:
    settings: Settings
    task: Task
    origin: Origin
    logs: Mapping[str, Logged]
    notes: Sequence[str]
    checkpoints: Mapping[int, Callable[[], Arrays]] = field(default_factory=dict)
    stored: StoredNetwork | None = None
    graph: bytes | None = None

    def write(self, folder: Path, reporter: Reporter) -> Run:
        run = Run.create(folder, self.settings, self.task, self.origin).with_network(self.stored, self.graph)
        digests = {}
        with reporter.task("Importing", len(self.checkpoints)) as advance:
            for step, read in sorted(self.checkpoints.items()):
                digests[step] = run.write_weights(step, read())
                advance(len(digests), "")
        run = run.with_logged(self.logs) if self.logs else run
        return replace(run, step=max(digests, default=self.settings.steps), checkpoints=digests).commit()


def prepare_log(path: Path, options: ImportOptions) -> Prepared:
    """A log alone. All that is known of its run is what the options say."""
    known = options.given()
    if needless := {name: value for name, value in known.items() if name not in ABOUT_A_LOG}:
        raise UserError(f"{path.name} is a log and has no weights. Leave out {as_flags(needless)}.")
    if options.loss == OTHER_LOSS:
        del known["loss"]
    notes: list[str] = []
    logs = read_log(path, notes)
    notes.append(f"{path.name} has no weights, so the run has only its curves: {', '.join(logs)}.")
    known |= {"steps": max(int(log.steps[-1]) for log in logs.values()), "method": options.method}
    settings, origin = describe(path.name, known, {})
    task = Task(settings.modulus, np.empty(0, np.int64), settings.operation)
    return Prepared(settings, task, origin, logs, notes, stored=LOG_ONLY)
