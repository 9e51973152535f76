"""Names outside a panel for places on its axes, moved apart as far as they must be and joined to them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ...core.layout import spread
from .panels import RIGHT
from .sheet import EDGE, Canvas

ROOM_ABOVE = 0.18
LEADER = 0.06


def above(
    s: Canvas,
    ax: Axes,
    xs: ArrayLike,
    names: Sequence[str],
    colours: Sequence[str],
    spill: tuple[float, float] = (0.3, 0.1),
) -> None:
    """`spill` is how far the names may reach beyond the panel's left and right."""
    if names:
        width, at = s.size(ax)[0], fractions(ax, xs, 0)
        sizes = [s.text_width(name) + 0.07 for name in names]
        moved = spread(at * width, sizes, -spill[0], width + spill[1]) / width
        lift = LEADER / s.size(ax)[1]
        for x, to, name, colour in zip(at, moved, names, colours, strict=True):
            leader(ax, [x, to], [1, 1 + 0.8 * lift], colour)
            ax.text(to, 1 + 1.25 * lift, name, color=colour, ha="center", transform=ax.transAxes)


def beside(s: Canvas, ax: Axes, ys: ArrayLike, names: Sequence[str], colours: Sequence[str]) -> None:
    if names:
        height, at = s.size(ax)[1], fractions(ax, ys, 1).clip(0, 1)
        moved = spread(at * height, 0.112, -0.05, height + 0.05) / height
        reach = 1.5 * LEADER / s.size(ax)[0]
        for y, to, name, colour in zip(at, moved, names, colours, strict=True):
            leader(ax, [1 + 0.15 * reach, 1 + reach], [y, to], colour)
            ax.text(1 + 1.2 * reach, to, name, color=colour, va="center_baseline", transform=ax.transAxes)


def room_beside(s: Canvas, names: Sequence[str]) -> float:
    return max([RIGHT, *(s.text_width(name) + 2 * LEADER + EDGE for name in names)])


def leader(ax: Axes, xs: Sequence[float], ys: Sequence[float], colour: str) -> Line2D:
    """A line in fractions of the axes, which may lie outside them."""
    ax.add_artist(line := Line2D(xs, ys, color=colour, transform=ax.transAxes, clip_on=False))
    return line


def fractions(ax: Axes, values: ArrayLike, axis: int) -> np.ndarray:
    """How far along the x (0) or y (1) axis these values are."""
    points = np.repeat(np.asarray(values, float)[:, None], 2, axis=1)
    return (ax.transScale + ax.transLimits).transform(points)[:, axis]
