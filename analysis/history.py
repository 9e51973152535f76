"""All that was measured or logged of a run's losses, accuracies and weights, and what it proves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..runs.origin import Logged
from ..training.settling import HIGH_ACCURACY

SURELY_RIGHT = (1 - HIGH_ACCURACY) * np.log(2)
"""A wrong answer costs at least ln 2, so a cross-entropy this low proves 99% accuracy."""
STILL_WRONG = 1.0
"""Where no accuracy is known, a cross-entropy above this counts as far from 99%."""
BLIND_GUESS = 1.5
"""An untrained network's cross-entropy is above this. A mean squared error never is."""
NOTHING = Logged(np.zeros(0, np.int64), np.zeros(0))


@dataclass(frozen=True)
class Interval:
    """Something first happened after one step, and by another."""

    after: int
    by: int


@dataclass(frozen=True, eq=False)
class History:
    steps: np.ndarray
    """Of the checkpoints. A log alone has none."""
    measured: Mapping[str, np.ndarray]
    """[checkpoint], by the measure's name. Any may be missing, or NaN in places."""
    logged: Mapping[str, Logged] = field(default_factory=dict)
    """Another program's logs."""
    loss_log: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """The training objective at every step from 0."""
    dated: bool = True
    """False for a lone checkpoint whose step is not known."""

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last step of the run. A log may go on after the last checkpoint, and is cut there."""
        logs = [log.steps for log in self.logged.values() if len(log.steps)]
        starts = [steps[0] for steps in (self.steps, *logs) if len(steps)]
        ends = self.steps[-1:] if len(self.steps) else [steps[-1] for steps in logs]
        return int(min(starts, default=0)), int(max(ends, default=0))

    def at_checkpoints(self, name: str) -> Logged:
        return _finite(Logged(self.steps, self.measured[name])) if name in self.measured else NOTHING

    def in_logs(self, name: str) -> Logged:
        log = self.logged.get(name, NOTHING)
        if name == "train_loss" and len(self.loss_log) > len(log.steps):
            log = Logged(np.arange(len(self.loss_log)), self.loss_log)
        return between(_finite(log), 0, self.span[1])

    def record(self, name: str) -> Logged:
        """A measure at the checkpoints, and in between as far as it was logged."""
        return _merged(self.at_checkpoints(name), self.in_logs(name))

    def cross_entropy(self, part: str) -> Logged:
        """The record of the `train` or `test` loss, less any that does not behave as cross-entropy does."""
        name = f"{part}_loss"
        measured = self.at_checkpoints(name) if self._measured_loss_tracks_accuracy else NOTHING
        return _merged(measured, self.in_logs(name) if self._logs_are_cross_entropy else NOTHING)

    def reaching(self, part: str) -> Interval | None:
        """When accuracy on the `train` or `test` pairs first reached 99%, if anything shows that it did."""
        accuracy, loss = self.record(f"{part}_accuracy"), self.cross_entropy(part)
        first = self._first_held if part == "train" else first_step
        proofs = first(accuracy, accuracy.values >= HIGH_ACCURACY), first(loss, loss.values <= SURELY_RIGHT)
        by = min((step for step in proofs if step is not None), default=None)
        if by is None:
            return None
        short = np.append(accuracy.steps, loss.steps[loss.values > STILL_WRONG])
        return Interval(int(short[short < by].max(initial=0)), by)

    def unaided_accuracy(self) -> Logged:
        """The part of test accuracy that memory cannot give, if it is known apart."""
        unaided = self.at_checkpoints("unaided_accuracy")
        test = self.record("test_accuracy")
        return unaided if len(unaided.steps) == len(test.steps) else test

    def _first_held(self, record: Logged, holds: np.ndarray) -> int | None:
        """A checkpoint is believed at once. A log may show one lucky minibatch, so its value must last."""
        for index in np.flatnonzero(holds):
            step = record.steps[index]
            end = np.searchsorted(record.steps, 1.1 * step, side="right")
            if step in self.steps or holds[index:end].mean() > 0.5:
                return int(step)
        return None

    @cached_property
    def _logs_are_cross_entropy(self) -> bool:
        for part in ("train", "test"):
            loss, accuracy = self.in_logs(f"{part}_loss"), self.record(f"{part}_accuracy")
            low = loss.steps[loss.values <= SURELY_RIGHT]
            if np.isin(low, accuracy.steps[accuracy.values < 0.5]).any():
                return False
        logs = (self.in_logs(name).values for name in ("train_loss", "test_loss"))
        return any((values > BLIND_GUESS).any() for values in logs)

    @cached_property
    def _measured_loss_tracks_accuracy(self) -> bool:
        """A network trained on squared error keeps its outputs small, so its cross-entropy never gets low."""
        loss, accuracy = self.at_checkpoints("train_loss"), self.at_checkpoints("train_accuracy")
        fitted = np.isin(loss.steps, accuracy.steps[accuracy.values >= HIGH_ACCURACY])
        if fitted.any() and loss.values[fitted].min() > STILL_WRONG:
            return False
        return bool((self.at_checkpoints("test_loss").values > BLIND_GUESS).any())


def between(record: Logged, start: float, end: float) -> Logged:
    kept = (record.steps >= start) & (record.steps <= end)
    return Logged(record.steps[kept], record.values[kept])


def first_step(record: Logged, holds: np.ndarray) -> int | None:
    return int(record.steps[holds.argmax()]) if holds.any() else None


def _finite(record: Logged) -> Logged:
    kept = np.isfinite(record.values)
    return Logged(record.steps[kept], record.values[kept])


def _merged(first: Logged, second: Logged) -> Logged:
    """Where both have a step, the first counts."""
    steps, places = np.unique(np.append(first.steps, second.steps), return_index=True)
    return Logged(steps.astype(np.int64), np.append(first.values, second.values)[places])
