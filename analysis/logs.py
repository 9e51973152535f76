"""A training loop's logs, cut down for drawing, and standing in for checkpoints where there are none."""

from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np

from ..runs.origin import ACCURACIES, LOSSES, Logged
from .series import Row

MOST_POINTS = 2000
"""Of a logged curve, for drawing."""
DENSE_START = 200
"""The first points all stay, since a logarithmic axis spreads them out."""


def thinned(log: Logged) -> Logged:
    kept = _spread(len(log.steps))
    return Logged(log.steps[kept], log.values[kept])


def steps_of(logs: Mapping[str, Logged]) -> np.ndarray:
    """The steps at which the losses and accuracies were all logged, or else those at which any was."""
    each = [log.steps for name, log in logs.items() if name in (*LOSSES, *ACCURACIES)]
    each = each or [log.steps for log in logs.values()]
    shared = reduce(np.intersect1d, each)
    steps = shared if 2 * len(shared) > min(map(len, each)) else reduce(np.union1d, each)
    return steps[_spread(len(steps))]


def rows_of(logs: Mapping[str, Logged], steps: np.ndarray) -> Iterator[Row]:
    """The losses and accuracies that were logged at each of `steps`."""
    columns = {
        name: dict(zip(log.steps.tolist(), log.values.tolist(), strict=True))
        for name, log in logs.items()
        if name in (*LOSSES, *ACCURACIES)
    }
    for step in steps.tolist():
        yield {name: column[step] for name, column in columns.items() if step in column}


def _spread(count: int) -> np.ndarray:
    if count <= MOST_POINTS:
        return np.arange(count)
    rest = np.linspace(DENSE_START, count - 1, MOST_POINTS - DENSE_START).round().astype(int)
    return np.append(np.arange(DENSE_START), rest)
