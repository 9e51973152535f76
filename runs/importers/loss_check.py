"""Compares the losses that a program logged with those that its checkpoints really have.

For example, a log says that the test loss at step 5,000 was 20.8. The checkpoint at that step is run on every
pair. If the pairs that a split calls its test have a mean loss of 20.8, that split agrees with the log.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...training.arrays import Arrays
from ..networks.network import Network
from ..origin import LOSSES, Logged
from .scores import PairScores, sample_steps
from .splits import Guess

CLOSE = 2e-3
ROUGH = 0.1
"""Enough for a split that is stated outright, since a log made in bfloat16 or TF32 is no closer."""
MINIBATCH_FACTOR = 3
"""The loss of all the training pairs is seldom more than this many times that of one minibatch."""
# A float32 log-softmax cannot tell a loss from zero below about this.
FLOAT32_FLOOR, FLOAT64_FLOOR = 2e-7, 1e-14
LONE_VALUE_DRIFT = 10
"""At step s a loss may move by this share over s, where the log is too short to show how far."""
FARTHEST_ENTRY = 100
"""A log says nothing of a step that is farther than this from its nearest entry."""


class LoggedLoss(NamedTuple):
    """What the log says that one loss was at one checkpoint."""

    name: str
    step: int
    value: float
    slack: float
    """How far off the value may be because the log is a step out, or sparse, or rounded."""
    is_exact: bool
    """Logged at this very step, and well above the rounding."""


def logged_loss(name: str, log: Logged, step: int) -> LoggedLoss | None:
    """None if the log does not reach the step."""
    nearest = int(np.abs(log.steps - step).argmin())
    around = slice(max(nearest - 1, 0), nearest + 2)
    steps, values = log.steps[around], log.values[around]
    distance = abs(int(log.steps[nearest]) - step)
    if distance > min(np.diff(steps).max(initial=1), FARTHEST_ENTRY):
        return None
    is_float32 = (values.astype(np.float32) == values).all()
    rounding = max(FLOAT32_FLOOR if is_float32 else FLOAT64_FLOOR, _last_decimal(values) / 2)
    logarithms = np.log(np.abs(values) + FLOAT64_FLOOR)
    slopes = np.abs(np.diff(logarithms) / np.diff(steps))
    drift_per_step = slopes.max() if len(slopes) else LONE_VALUE_DRIFT / max(step, 50)
    value = float(np.exp(np.interp(step, steps, logarithms)))
    drift = value * np.expm1(min(1.5 * drift_per_step * max(distance, 1), 2))
    return LoggedLoss(name, step, value, drift + rounding, distance == 0 and value > 1000 * rounding)


def _last_decimal(values: np.ndarray) -> float:
    """0.0001 for a log that was printed with four decimals. 0 if it seems not to be rounded."""
    return next((10.0**-places for places in range(3, 9) if (values.round(places) == values).all()), 0)


class LossCheck:
    """The logged losses at a few checkpoints, to hold guesses against.

    Methods take a *family*: guesses that differ only in how many of the shuffled pairs they train on.
    """

    def __init__(
        self, network: Network, checkpoints: Mapping[int, Callable[[], Arrays]], logs: Mapping[str, Logged]
    ) -> None:
        def logged_at(step: int) -> list[LoggedLoss]:
            return [
                found for name in LOSSES if name in logs and (found := logged_loss(name, logs[name], step))
            ]

        steps = sample_steps([step for step in sorted(checkpoints) if logged_at(step)])
        self.logged = [loss for step in steps for loss in logged_at(step)]
        """Empty if the log reaches no checkpoint."""
        self.scores = PairScores(network, {step: checkpoints[step] for step in steps})
        self._is_test = np.array([loss.name == "test_loss" for loss in self.logged], bool)

    @property
    def has_test_loss(self) -> bool:
        return bool(self._is_test.any())

    @property
    def subject(self) -> str:
        if self._is_test.all() or not self._is_test.any():
            return "logged test loss" if self._is_test.all() else "logged training loss"
        return "logged training and test losses"

    def recomputed(self, family: Sequence[Guess]) -> np.ndarray:
        """[logged loss, guess]: what each would have been, had the guess been right."""
        order, cuts = family[0].split.order, np.array([guess.split.cut for guess in family])
        losses = self.scores.losses(family[0].table, family[0].loss)
        rows = []
        for logged in self.logged:
            by_pair, counts = losses[logged.step][:, order], cuts
            if logged.name == "test_loss":
                # Summed from its own end, since a sum near 1e-10 would drown in the other.
                by_pair, counts = by_pair[:, ::-1], len(order) - cuts
            by_way = by_pair.cumsum(1)[:, counts - 1] / counts
            nearest_way = np.abs(by_way - logged.value).argmin(0)
            rows.append(by_way[nearest_way, np.arange(len(family))])
        return np.array(rows)

    def doubts(
        self, family: Sequence[Guess], tolerance: float = CLOSE, minibatches: bool = False
    ) -> np.ndarray:
        """[guess]: 1 if no guess could agree better, more if it agrees less well, and infinite if not at all.

        With `minibatches`, the logged training loss need only not be far below the real one. That also
        suits a training loss that was raised by dropout or a penalty.
        """
        values = np.array([[loss.value] for loss in self.logged])
        slacks = np.array([[loss.slack] for loss in self.logged])
        recomputed = self.recomputed(family)
        # 1 is the most that still counts as agreement.
        misses = np.abs(recomputed - values) / (tolerance * values + slacks)
        if minibatches:
            is_too_high = recomputed > MINIBATCH_FACTOR * values + slacks
            misses[~self._is_test] = np.where(is_too_high, np.inf, 0)[~self._is_test]
        # Only an exact value can tell a near-perfect match from a fair one.
        finest = np.array([[0.003 if loss.is_exact else 0.5] for loss in self.logged])
        return np.where(misses.max(0) <= 1, np.maximum(misses / finest, 1).prod(0), np.inf)

    def exact_errors(self, family: Sequence[Guess]) -> np.ndarray:
        """[guess]: its worst relative error on the losses that were logged exactly. Infinite if none was."""
        errors = [
            np.abs(found / logged.value - 1)
            for logged, found in zip(self.logged, self.recomputed(family), strict=True)
            if logged.is_exact
        ]
        return np.max(errors, axis=0) if errors else np.full(len(family), np.inf)

    def agrees(self, guess: Guess, tolerance: float = CLOSE, minibatches: bool = False) -> bool:
        return bool(self.doubts([guess], tolerance, minibatches)[0] < np.inf)

    def worst_difference(self, guess: Guess) -> str:
        def miss(compared: tuple[LoggedLoss, float]) -> float:
            logged, found = compared
            return abs(found - logged.value) / (0.01 * logged.value + logged.slack)

        logged, found = max(zip(self.logged, self.recomputed([guess])[:, 0], strict=True), key=miss)
        return (
            f"At step {logged.step:,} the {logged.name} is {found:.4g}, and the log says {logged.value:.4g}."
        )
