"""Medians and intervals over seeds, for a step that some runs may never have reached.

A run that ended without getting there is not dropped: it counts as "some time after its last step". So a
median, or the end of an interval, may be known only to lie between two values.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95


class Bounds(NamedTuple):
    """A number that lies from `least` to `most`, which may be infinite."""

    least: float
    most: float

    @property
    def exact(self) -> float | None:
        return self.least if self.least == self.most else None

    def over(self, other: "Bounds") -> "Bounds":
        """All that the ratio of two such numbers can be."""
        least = self.least / other.most if other.most else 0.0
        return Bounds(least, self.most / other.least if other.least else math.inf)


class Estimate(NamedTuple):
    median: Bounds
    interval: Bounds
    """Holds the true median, with the chance `confidence`."""
    confidence: float
    reached: int
    runs: int


def estimate(runs: Sequence[tuple[int | None, int]]) -> Estimate:
    """From each run's step, or None if it never got there, and its last step.

    The interval is the usual one for a median, which assumes nothing about the distribution: it leaves out
    as many runs at each end as 95% confidence allows. With eight or fewer it is their whole range.
    """
    soonest = np.sort([last if step is None else step for step, last in runs])
    latest = np.sort([math.inf if step is None else step for step, _ in runs])
    count, left_out = len(runs), 0
    while _confidence(count, left_out + 1) >= CONFIDENCE:
        left_out += 1
    return Estimate(
        Bounds(float(np.median(soonest)), float(np.median(latest))),
        Bounds(float(soonest[left_out]), float(latest[-1 - left_out])),
        _confidence(count, left_out),
        sum(step is not None for step, _ in runs),
        count,
    )


def speed_up(baseline: Estimate, other: Estimate) -> tuple[Bounds, Bounds]:
    """The ratio of the medians, and the widest ratio that the two intervals allow."""
    return baseline.median.over(other.median), baseline.interval.over(other.interval)


def _confidence(count: int, left_out: int) -> float:
    """The chance that more than `left_out` runs fall on each side of the true median."""
    return 1 - 2 * sum(math.comb(count, below) for below in range(left_out + 1)) / 2**count
