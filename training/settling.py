"""When a run that has generalised stops changing. The training loop and the phases share this rule."""

import numpy as np
from numpy.typing import ArrayLike

HIGH_ACCURACY = 0.99
LOOK_BACK = 1.15
"""The weights at a step are compared with those at that step divided by this, so the rule suits any pace."""
LEVELLED = 0.03
"""Over that stretch, the squared weights may fall by this share of their whole fall."""
SETTLED = 0.02
"""Stricter, so that a run which is stopped here has the end of its cleanup behind it."""


def levelling_off(steps: np.ndarray, squares: np.ndarray, top: float, generalised: int) -> int | None:
    """The index of the first step by which the squared weights have all but stopped falling from `top`.

    It depends on no later step, so it stays where it is as the run grows.
    """
    for index in np.flatnonzero(steps >= LOOK_BACK * generalised):
        start = _looking_back(steps, int(index))
        if start < 0 or steps[start] < generalised:
            continue
        # The lowest point is used, so that a spike does not hide a fall.
        lowest = squares[start : index + 1].min()
        # Sparse checkpoints span several such stretches at once.
        allowed = LEVELLED if steps[index] < LOOK_BACK**3 * steps[start] else 0.05
        if squares[start] - lowest <= allowed * max(top - lowest, 0):
            return int(index)
    return None


def has_settled(steps: ArrayLike, test_accuracy: ArrayLike, sum_squared_weights: ArrayLike) -> bool:
    """Whether training may end at the last of these rising steps. Every 100th step is dense enough.

    The network must have had 99% of the test right, and steady weights, since that step ÷ 1.15.
    """
    steps, accuracy, squares = map(np.asarray, (steps, test_accuracy, sum_squared_weights))
    unlearnt = np.flatnonzero(accuracy < 0.5)
    if len(unlearnt) == 0 or (start := _looking_back(steps, len(steps) - 1)) < 0:
        return False
    first_high = int((accuracy >= HIGH_ACCURACY).argmax())
    before_high = unlearnt[unlearnt < first_high]
    if len(before_high) == 0 or accuracy[start:].min() < HIGH_ACCURACY:
        return False
    fall = squares[before_high[-1]] - squares[-1]
    return bool(np.ptp(squares[start:]) <= SETTLED * fall)


def _looking_back(steps: np.ndarray, index: int) -> int:
    return int(np.searchsorted(steps, steps[index] / LOOK_BACK, side="right")) - 1
