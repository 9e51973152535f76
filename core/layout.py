"""Arithmetic for putting things where they fit. Figures use it too, so it needs no Manim."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression


def dial(position: Any) -> Any:
    """From the plane of the measures to the face of a clock: zero at the top, turning clockwise."""
    return 1j * np.conj(position)


def grid(
    count: int, width: float, height: float, caption: float = 0, gap: float = 24
) -> tuple[float, np.ndarray]:
    """The side of the largest `count` squares that fit, each with a caption below, and their centres."""

    def side_with(columns: int) -> float:
        return min((width + gap) / columns - gap, (height + gap) / math.ceil(count / columns) - gap - caption)

    rows = math.ceil(count / max(range(1, count + 1), key=side_with))
    columns = math.ceil(count / rows)
    side = side_with(columns)
    row, column = np.divmod(np.arange(count), columns)
    in_row = np.minimum(columns, count - row * columns)
    pitch = min((width + gap) / columns, 1.4 * side + gap)
    x = (column - (in_row - 1) / 2) * pitch
    y = ((rows - 1) / 2 - row) * (side + caption + gap) + caption / 2
    return side, x + 1j * y


def spread(wanted: ArrayLike, sizes: ArrayLike, low: float, high: float) -> np.ndarray:
    """The centres nearest to `wanted` at which things of these sizes neither touch nor leave the range."""
    wanted, sizes = np.broadcast_arrays(np.asarray(wanted, float), np.asarray(sizes, float))
    order = np.argsort(wanted, kind="stable")
    packed = np.cumsum(sizes[order]) - sizes[order] / 2
    slack = isotonic_regression(wanted[order] - packed).x.clip(low, high - sizes.sum())
    return (slack + packed)[np.argsort(order)]


def round_ticks(low: float, high: float, most: int) -> np.ndarray:
    """At most `most` round values from `low` to `high`."""
    rough = max(high - low, 1e-12) / max(most - 1, 1)
    unit = 10 ** math.floor(math.log10(rough))
    gap = unit * next(m for m in (1, 2, 5, 10) if m * unit >= rough * 0.999)
    return np.arange(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1) * gap
