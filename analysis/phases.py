"""What became of a run, and where its phases end. docs/measures.md states each rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

HIGH_ACCURACY = 0.99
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

    def first(self, where: np.ndarray) -> int | None:
        return int(self.steps[where.argmax()]) if where.any() else None

    def median(self, values: np.ndarray, start: float, end: float) -> float:
        inside = values[(self.steps >= start) & (self.steps <= end)]
        return float(np.median(inside)) if len(inside) else np.nan


def tell_story(curves: Curves, has_keys: bool, by_hand: Sequence[int] = ()) -> Story:
    fitted = curves.first(curves.train_accuracy >= HIGH_ACCURACY)
    grokked = curves.first(curves.test_accuracy >= HIGH_ACCURACY)
    outcome = _classify(curves, fitted, grokked)
    boundaries, rule = list(by_hand), "by hand" if by_hand else "none"
    if not by_hand and fitted is not None and outcome in (Outcome.GROKKED, Outcome.PART_WAY):
        boundaries, rule = _find_boundaries(curves, fitted, grokked)

    names = PHASE_NAMES
    if not boundaries and outcome != Outcome.MEMORISED:
        names = ("training",)
    elif not has_keys and not by_hand:
        # Without key frequencies there is no evidence that a circuit is forming.
        names, boundaries = ("memorisation", "plateau"), boundaries[:1]
    edges = pairwise([int(curves.steps[0]), *boundaries, int(curves.steps[-1])])
    phases = [Phase(names[i], start, end, i < len(boundaries)) for i, (start, end) in enumerate(edges)]
    phases = [phase for phase in phases if phase.end > phase.start] or phases[:1]
    return Story(outcome, fitted, grokked, tuple(boundaries), rule, tuple(phases))


def _classify(curves: Curves, fitted: int | None, grokked: int | None) -> Outcome:
    if fitted is None:
        return Outcome.NEVER_FITTED
    if grokked is not None:
        # Where checkpoints are far apart, the loss log shows sooner that the model had fitted.
        fitted_by = min([fitted, *np.flatnonzero(curves.loss_log <= SURELY_FITTED_LOSS)[:1]])
        close_behind = curves.test_accuracy[curves.steps >= fitted][0] >= 0.8
        if grokked <= 3 * fitted_by or (close_behind and fitted == fitted_by):
            return Outcome.NO_DELAY
        seen_waiting = ((curves.steps > 3 * fitted_by) & (curves.steps < grokked)).any()
        return Outcome.GROKKED if seen_waiting or not close_behind else Outcome.UNSEEN
    last = curves.steps[-1]
    before, lately = (curves.median(curves.test_loss, x * last, (x + 0.2) * last) for x in (0.6, 0.8))
    return Outcome.PART_WAY if fitted < 0.6 * last and lately < 0.99 * before else Outcome.MEMORISED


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
        circuit = falls_to_a_fifth(memorised, curves.median(loss, memorised, memorised + 2000))
    if memorised is None or not in_order(circuit):
        waiting = (steps >= fitted) & (steps < (grokked or np.inf))
        peak = int(np.where(waiting, loss, -np.inf).argmax())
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
    middle = (start + last) / 2
    top = squares[curves.steps == circuit][0]
    fall = top - curves.median(squares, start, last)
    drift = curves.median(squares, start, middle) - curves.median(squares, middle, last)
    # While the weights are still shrinking there is no final level to measure the fall against.
    if not (middle < last and fall > 0 and drift < 0.05 * fall):
        return None
    return curves.first((curves.steps > circuit) & (curves.steps >= grokked) & (squares <= top - 0.95 * fall))
