"""Screen time for training steps. At a steady rate, memorisation would be over in a blink."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..analysis.phases import Story


def phase_by_phase(story: Story, first: float, last: float) -> Callable[[float], float]:
    """Maps the share of the time that has passed to the share of the steps."""
    shares = {"memorisation": 0.35, "stable": 0.3, "afterwards": 0.3}
    knots = {first: 0.0, last: 1.0}
    for phase in story.phases:
        if first < min(phase.end, last) and phase.start < last:
            knots[min(phase.end, last)] = shares.get(phase.name, 1.0)
    if story.fitted_step and first < story.fitted_step < last:
        knots.setdefault(story.fitted_step, 0.35)
    steps = np.array(sorted(knots))
    if len(steps) < 2:
        return lambda share: share
    times = np.cumsum([knots[step] for step in steps])
    curve = PchipInterpolator(times / times[-1], (steps - first) / (last - first))
    return lambda share: float(curve(share))


def slow_start(share: float) -> float:
    return share**2.2
