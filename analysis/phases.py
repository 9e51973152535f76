"""What became of a run, and where its phases end. docs/measures.md states each rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

import numpy as np

from ..runs.origin import Logged
from .fourier import HIGH_ACCURACY

MOSTLY = 0.5
# Each wrong answer costs at least ln 2.
SURELY_FITTED_LOSS = (1 - HIGH_ACCURACY) * np.log(2)
PHASE_NAMES = ("memorisation", "circuit formation", "cleanup", "stable")


class Outcome(StrEnum):
    GROKKED = "grokked"
    NO_DELAY = "generalised with no delay"
    UNSEEN = "generalised between checkpoints"
    MEMORISED = "memorised only"
    PART_WAY = "stopped part-way"
    NEVER_FITTED = "never fitted"


@dataclass(frozen=True)
class Phase:
    name: str
    start: int
    end: int
    finished: bool
    """False where the run stopped inside the phase, so that `end` is no boundary."""


@dataclass(frozen=True)
class Story:
    outcome: Outcome
    fitted_step: int | None
    grokking_step: int | None
    boundaries: tuple[int, ...]
    """The ends of as many phases as the run finished."""
    rule: str
    phases: tuple[Phase, ...]

    def phase(self, name: str) -> Phase | None:
        return next((phase for phase in self.phases if phase.name == name), None)


@dataclass(frozen=True)
class Curves:
    steps: np.ndarray
    train_accuracy: np.ndarray
    test_accuracy: np.ndarray
    test_loss: np.ndarray
    sum_squared_weights: np.ndarray
    loss_log: np.ndarray
    """The training objective at every step from 0."""
    logged: Mapping[str, Logged] = field(default_factory=dict)
    """Another program's logs."""
    unaided_accuracy: np.ndarray | None = None
    """The part of test accuracy that memory cannot give, if it is known apart."""

    def log(self, name: str) -> Logged:
        """The fullest record of `train_loss` or `test_loss`."""
        own = {
            "train_loss": (np.arange(len(self.loss_log)), self.loss_log),
            "test_loss": (self.steps, self.test_loss),
        }
        return self.logged.get(name) or Logged(*own[name])

    def surely_by(self, name: str, step: int) -> int:
        """`step`, unless that loss was sooner so low that accuracy must have been high."""
        steps, values = self.log(name)
        return int(min([step, *steps[values <= SURELY_FITTED_LOSS][:1]]))

    def first(self, where: np.ndarray) -> int | None:
        return int(self.steps[where.argmax()]) if where.any() else None

    def median(self, values: np.ndarray, start: float, end: float) -> float:
        return _median(self.steps, values, start, end)


def tell_story(curves: Curves, has_keys: bool, by_hand: Sequence[int] = (), has_rule: bool = True) -> Story:
    fitted = curves.first(curves.train_accuracy >= HIGH_ACCURACY)
    grokked = curves.first(curves.test_accuracy >= HIGH_ACCURACY)
    outcome = _classify(curves, fitted, grokked, has_rule)
    first, last = int(curves.steps[0]), int(curves.steps[-1])
    boundaries, rule = list(by_hand), "by hand" if by_hand else "none"
    # Phases are marked only where a checkpoint shows the wait.
    waits = outcome in (Outcome.GROKKED, Outcome.PART_WAY) and fitted != grokked and first < last
    if not by_hand and fitted is not None and waits:
        boundaries, rule = _find_boundaries(curves, fitted, grokked)

    names = PHASE_NAMES
    if not boundaries and outcome != Outcome.MEMORISED:
        names = ("training",)
    elif not has_keys and not by_hand:
        # Without key frequencies there is no evidence that a circuit is forming.
        names, boundaries = ("memorisation", "plateau"), boundaries[:1]
    edges = pairwise(max(edge, first) for edge in (first, *boundaries, last))
    phases = [Phase(names[i], start, end, i < len(boundaries)) for i, (start, end) in enumerate(edges)]
    phases = [phase for phase in phases if phase.end > phase.start] or phases[:1]
    # What was over before the first checkpoint, only a log can date.
    if first in (last, grokked):
        fitted = None if fitted is None else curves.surely_by("train_loss", fitted)
        grokked = None if grokked is None else curves.surely_by("test_loss", grokked)
    return Story(outcome, fitted, grokked, tuple(boundaries), rule, tuple(phases))


def _classify(curves: Curves, fitted: int | None, grokked: int | None, has_rule: bool) -> Outcome:
    if fitted is None:
        return Outcome.NEVER_FITTED
    steps, (test_steps, test_loss) = curves.steps, curves.log("test_loss")
    fitted_by = curves.surely_by("train_loss", fitted)
    unaided = curves.test_accuracy if curves.unaided_accuracy is None else curves.unaided_accuracy
    if grokked is None:
        last = steps[-1]
        before, lately = (_median(test_steps, test_loss, x * last, (x + 0.2) * last) for x in (0.6, 0.8))
        improving = has_rule and fitted_by < 0.6 * last and lately < 0.99 * before
        half_learnt = has_rule and unaided[-1] >= MOSTLY
        return Outcome.PART_WAY if improving or half_learnt else Outcome.MEMORISED

    grokked_by = curves.surely_by("test_loss", grokked)
    close_behind = unaided[steps >= fitted][0] >= 0.8
    is_dated = len(curves.log("train_loss").steps) > 0 or ((steps >= fitted / 3) & (steps < fitted)).any()
    if is_dated and (grokked_by <= 3 * fitted_by or (close_behind and fitted == fitted_by)):
        return Outcome.NO_DELAY
    seen_waiting = ((steps > 3 * fitted_by) & (steps < grokked)).any()
    logged_waiting = (test_loss[(test_steps > 3 * fitted_by) & (test_steps < grokked_by)] > 1).any()
    lagged = not close_behind and grokked > 3 * fitted_by
    return Outcome.GROKKED if seen_waiting or logged_waiting or lagged else Outcome.UNSEEN


def _median(steps: np.ndarray, values: np.ndarray, start: float, end: float) -> float:
    inside = values[(steps >= start) & (steps <= end)]
    return float(np.median(inside)) if len(inside) else np.nan


def _find_boundaries(curves: Curves, fitted: int, grokked: int | None) -> tuple[list[int], str]:
    steps, loss, log = curves.steps, curves.test_loss, curves.loss_log

    def falls_to_a_fifth(after: int, level: float) -> int | None:
        return curves.first((steps > after) & (loss <= level / 5))

    def in_order(circuit: int | None) -> bool:
        return grokked is None or (circuit is not None and circuit <= grokked)

    stalled = np.flatnonzero(log[100:] > 0.99 * log[:-100])
    memorised = next((int(step) for step in stalled[stalled >= fitted]), None)
    circuit, rule = None, "standard"
    if memorised is not None:
        circuit = falls_to_a_fifth(memorised, _median(*curves.log("test_loss"), memorised, memorised + 2000))
    waiting = (steps >= fitted) & (steps < (grokked or np.inf))
    peak = int(np.where(waiting, loss, -np.inf).argmax())
    if memorised is None or not in_order(circuit) or np.interp(memorised, steps, loss) < loss[peak] / 2:
        memorised, rule = int(steps[peak]), "scale-free"
        circuit = falls_to_a_fifth(memorised, loss[peak])
        circuit = circuit if in_order(circuit) else grokked
    if circuit is None:
        return [memorised], rule
    cleaned = None if grokked is None else _cleanup_end(curves, circuit, grokked)
    return [memorised, circuit] + ([] if cleaned is None else [cleaned]), rule


def _cleanup_end(curves: Curves, circuit: int, grokked: int) -> int | None:
    squares, last = curves.sum_squared_weights, int(curves.steps[-1])
    start = last - 5000 if last - 5000 >= grokked else (grokked + last) / 2
    # A sparse series still has two checkpoints to compare.
    start = min(start, max(curves.steps[-2], grokked))
    middle = (start + last) / 2
    top = squares[curves.steps == circuit][0]
    fall = top - curves.median(squares, start, last)
    drift = curves.median(squares, start, middle) - curves.median(squares, middle, last)
    # While the weights are still shrinking there is no final level to measure the fall against.
    if not (middle < last and fall > 0 and drift < 0.05 * fall):
        return None
    return curves.first((curves.steps > circuit) & (curves.steps >= grokked) & (squares <= top - 0.95 * fall))
