"""Lets a training loop of the user's own write a run as it goes."""

import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from operator import index
from pathlib import Path
from typing import Any, Self, SupportsFloat

import numpy as np

from ..core.errors import UserError, check_range
from ..core.files import user_path
from ..training.settings import LIMITS, Settings
from ..training.task import Task
from .folder import check_vacant, claimed
from .importers.location import check_count
from .origin import LOSSES, Logged
from .run import MANIFEST, Arrays, Run, check_no_import_stopped

SOURCE = "a training loop"


class Recorder:
    """Writes checkpoints and losses into `folder`. After each `save`, the folder is a whole run.

    Args:
        folder: Where the run goes.
        train: The training pairs: indices p·a + b, rows that start with a and b, or a mask over the table.
        operation: add, subtract, multiply or random.
        labels: For random, every pair's answer, in the order p·a + b.
        seed: The seed, for the film to quote. So too `lr` and `weight_decay`.
        resume: Go on with the recording in `folder`. Steps that it already has are kept as they are.
    """

    def __init__(
        self,
        folder: str | Path,
        train: Any,
        *,
        operation: str = "add",
        labels: Any = None,
        seed: int | None = None,
        lr: float | None = None,
        weight_decay: float | None = None,
        resume: bool = False,
    ) -> None:
        from .importers.saved import numbers

        recipe = {"operation": operation, "seed": seed, "lr": lr, "weight_decay": weight_decay}
        self._recipe: dict[str, Any] = {name: value for name, value in recipe.items() if value is not None}
        Settings(**self._recipe)
        if (operation == "random") != (labels is not None):
            raise UserError("labels go with operation='random', and it needs them.")
        self.folder = user_path(folder).absolute()
        self._train = numbers(train, "train", whole=True)
        self._labels = None if labels is None else numbers(labels, "labels", whole=True).ravel()
        self._pending: dict[str, dict[int, float]] = {name: {} for name in LOSSES}
        self._run: Run | None = None
        self._existing(resume)
        with ExitStack() as stack:
            stack.enter_context(claimed(self.folder))
            self._resumed = self._existing(resume)
            self._lock: ExitStack | None = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        self.close(check=failure is None)

    def log(
        self, step: int, train_loss: SupportsFloat | None = None, test_loss: SupportsFloat | None = None
    ) -> None:
        """Note the losses of the weights after `step` updates. They reach the disk with the next `save`."""
        if self._is_new(step := index(step)):
            for name, loss in zip(LOSSES, (train_loss, test_loss), strict=True):
                if loss is not None:
                    # torch warns of float() on a tensor that has a gradient.
                    self._pending[name][step] = float(getattr(loss, "detach", lambda loss=loss: loss)())

    def save(self, step: int, model: Any) -> None:
        """Store the weights after `step` updates, from a module or a state dict in either layout."""
        from .layouts import check_same_model, from_state_dict

        is_new, where = self._is_new(step := index(step)), f"The model at step {step:,}"
        weights = from_state_dict(model.state_dict() if hasattr(model, "state_dict") else model, where)
        run = self._run = self._run or self._begin(weights)
        check_same_model(weights, run.shapes, where)
        if not is_new:
            return
        if run.checkpoints and step <= run.step:
            raise UserError(f"Steps must rise, and step {run.step:,} is saved already.")
        check_count(self.folder, len(run.checkpoints) + 1)
        run = replace(self._with_log(run), settings=replace(run.settings, steps=max(step, 1)))
        self._run = run.with_weights({step: weights})

    def close(self, check: bool = True) -> None:
        """Write the last losses and free the folder. Warns if the weights do not give the logged losses."""
        if not self._lock:
            return
        with self._lock:
            self._lock = None
            if self._run and self._run.checkpoints:
                self._run = self._with_log(self._run).commit()
                if check and (difference := _disagreement(self._run)):
                    warnings.warn(
                        f"{difference} Check `train` and `operation`, and that the model is the paper's.",
                        stacklevel=3,
                    )

    def _existing(self, resume: bool) -> Run | None:
        if not (self.folder / MANIFEST).exists():
            check_no_import_stopped(self.folder)
            check_vacant(self.folder)
            return None
        run = Run.open(self.folder)
        if not run.origin or run.origin.source_digest:
            raise UserError(f"{self.folder} holds a run that no Recorder wrote. Name a new folder.")
        if run.checkpoints and not resume:
            raise UserError(f"{self.folder} holds a recording. Name a new folder, or pass resume=True.")
        return run if run.checkpoints else None

    def _is_new(self, step: int) -> bool:
        if not self._lock:
            raise UserError("This Recorder is closed. Open another with resume=True.")
        check_range("step", step, 0, LIMITS["steps"][1])
        return not self._resumed or step > self._resumed.step

    def _begin(self, weights: Arrays) -> Run:
        """The modulus and the widths are known only now, from the first weights."""
        from .importers.reading import describe
        from .importers.splits import stored_split
        from .layouts import shapes_of, sizes_of

        known, labels = self._recipe | sizes_of(weights) | {"steps": 1}, self._labels
        p = known["modulus"]
        if labels is not None and (len(labels) != p * p or labels.min() < 0 or labels.max() >= p):
            raise UserError(f"labels must hold an answer below {p} for each of the {p * p:,} pairs.")
        split = stored_split(self._train, None, p, known, "this loop")
        settings, origin = describe(SOURCE, known, shapes_of(weights), split)
        task = Task(p, split.train, settings.operation, labels)
        if not (run := self._resumed):
            return Run.create(self.folder, settings, task, origin)
        is_same = np.array_equal(run.task.test, task.test) and np.array_equal(run.task.answers, task.answers)
        if not is_same or replace(settings, steps=run.settings.steps) != run.settings:
            raise UserError(f"{self.folder} was recorded with other pairs or settings. Name a new folder.")
        return run

    def _with_log(self, run: Run) -> Run:
        pending, self._pending = self._pending, {name: {} for name in LOSSES}
        logs: Mapping[str, Logged] = {
            name: Logged(np.array(list(log)), np.array(list(log.values())))
            for name, log in pending.items()
            if log
        }
        return run.with_logged(logs) if logs else run


def _disagreement(run: Run) -> str | None:
    from .importers.proof import ROUGH
    from .importers.witness import Witness, claims_at, difference, misses, probes

    logs, task = run.logged(), run.task
    steps = probes([step for step in run.steps if claims_at(step, logs)])
    claims = [claim for step in steps for claim in claims_at(step, logs)]
    if not claims:
        return None
    witness = Witness.of({step: partial(run.weights, step) for step in steps}, task)
    found = witness.recomputed(claims, np.concatenate([task.train, task.test]), np.array([len(task.train)]))
    return difference(claims, found) if misses(claims, found, ROUGH).max() > 1 else None
