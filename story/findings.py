"""Sentences on what some curves did. Each quotes only steps at which the curves have values."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..analysis.history import HIGH_ACCURACY
from ..analysis.results import Analysis
from .curves import Curve
from .labels import listed, percent
from .measures import MEASURES, Scale, written
from .wording import when


def value_at(curve: Curve, step: int) -> float:
    return float(curve.values[np.searchsorted(curve.steps, step)])


def shared_steps(curves: Sequence[Curve]) -> np.ndarray:
    return reduce(np.intersect1d, (curve.steps for curve in curves))


def ending(run: Analysis, curves: Sequence[Curve], scale: Scale) -> str:
    """Such as: training loss is 0.01 and test loss is 2.3 at step 500."""
    parts = [f"{curve.noun} is {written(curve.values[-1], scale)}" for curve in curves]
    lasts = [when(run, curve.steps[-1]) for curve in curves]
    if len(set(lasts)) == 1:
        return f"{listed(parts)} {lasts[0]}"
    return listed(f"{part} {last}" for part, last in zip(parts, lasts, strict=True))


def peak(run: Analysis, curve: Curve, scale: Scale) -> str:
    """Such as: test loss is largest, 28, at step 1,400, and is 0.01 at step 20,000."""
    top = int(curve.values.argmax())
    largest, last = (written(value, scale) for value in curve.values[[top, -1]])
    if top == 0 or largest == last:
        return course(run, [curve], scale)
    return (
        f"{curve.noun} is largest, {largest}, {when(run, curve.steps[top])}, "
        f"and is {last} {when(run, curve.steps[-1])}"
    )


def course(run: Analysis, curves: Sequence[Curve], scale: Scale, phase_name: str = "") -> str:
    """How the curves change over a phase, or from end to end if no two of their steps span that phase."""
    steps, phase = shared_steps(curves), run.story.phase(phase_name)
    if len(steps) < 2:
        return ending(run, curves, scale)
    start, end = steps[0], steps[-1]
    if phase:
        ends = [steps[np.abs(steps - edge).argmin()] for edge in (phase.start, phase.end)]
        start, end = ends if ends[0] < ends[1] else (start, end)
    changes = [
        f"{curve.noun} {'' if place else 'goes '}from {_quoted(curve, start, scale)} "
        f"to {_quoted(curve, end, scale)}"
        for place, curve in enumerate(curves)
    ]
    return f"between steps {start:,} and {end:,}, {listed(changes)}"


def _quoted(curve: Curve, step: int, scale: Scale) -> str:
    """An accuracy is a percentage, whatever it shares its chart with."""
    return written(value_at(curve, step), MEASURES[curve.name].scale if curve.name in MEASURES else scale)


def reaching(run: Analysis, curve: Curve) -> str:
    """When an accuracy is first seen at 99%, or else where it ends."""
    high = curve.steps[curve.values >= HIGH_ACCURACY]
    if len(high) == 0 or len(curve.steps) == 1:
        return ending(run, [curve], MEASURES[curve.name].scale)
    return f"{curve.noun} has reached {percent(HIGH_ACCURACY)} by step {high[0]:,}"
