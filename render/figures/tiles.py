"""Square pictures in rows, and the heatmaps, colour bars and keys that go with them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ...assets.theme import ramp
from . import panels
from .sheet import EDGE, LINE, Canvas
from .typeface import LARGE

GAP = 0.07
LARGEST = 1.5
PRINT_DPI = 300


def tiles(
    s: Canvas, names: Sequence[str], least: float = 0.5, most: float = LARGEST, by_pair: bool = True
) -> list[Axes]:
    """A square over each name, in even rows. Pictures `by_pair` get their directions named once."""
    margin = EDGE + (LINE if by_pair else 0)
    room = s.width - margin - EDGE
    words = max(s.text_width(line) for name in names for line in name.split("\n"))
    rows = math.ceil(len(names) / max((room + GAP) // (max(least * s.shrink, words) + GAP), 1))
    columns = math.ceil(len(names) / rows)
    side = min((room + GAP) / columns - GAP, most) * s.shrink
    pitch = max(side, words) + GAP
    s.y += LINE + 0.015 if by_pair else 0
    axes = []
    for start in range(0, len(names), columns):
        row = names[start : start + columns]
        s.y += 0.05 if start else 0
        left = margin + (room - side - (len(row) - 1) * pitch) / 2
        if by_pair and not start:
            s.text(left, s.y - LINE / 2 - 0.015, "a →", LARGE, ha="left")
            s.text(left - LINE / 2, s.y + LINE / 2, "b", LARGE)
            s.text(left - LINE / 2, s.y + 1.5 * LINE, "↓", LARGE)
        for column, name in enumerate(row):
            axes.append(tile(s, left + column * pitch, side, edged=by_pair))
            for line, text in enumerate(name.split("\n")):
                s.text(left + column * pitch + side / 2, s.y + side + 0.085 + 0.115 * line, text)
        s.y += side + 0.07 + 0.115 * max(name.count("\n") + 1 for name in row)
    return axes


def tile(s: Canvas, left: float, side: float, edged: bool = True) -> Axes:
    ax = s.axes(left, s.y, side, side)
    ax.set_axis_off()
    if edged:
        edge = {"edgecolor": s.tint(s.theme.muted, 0.45), "linewidth": s.pt(0.4)}
        ax.add_artist(Rectangle((0, 0), 1, 1, fill=False, transform=ax.transAxes, clip_on=False, **edge))
    ax.set_aspect("equal")
    return ax


def square(s: Canvas, x: str, y: str, above: float) -> Axes:
    """A square panel with ticks, in the middle of the sheet."""
    side = min(s.width - 2 * panels.LEFT, 3.2) * s.shrink
    ax = s.axes((s.width - side) / 2, s.y + above, side, side, alone=True)
    s.y += above + side + panels.BELOW
    panels.frame(s, ax)
    ax.set(xlabel=x, ylabel=y, aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    return ax


def by_pair(
    s: Canvas, ax: Axes, values: np.ndarray, colours: np.ndarray, low: float = 0, high: float = 1
) -> None:
    """values[a, b] with a across and b down, as in the films."""
    end = len(values) - 0.5
    heatmap(s, ax, values.T, colours, (low, high), (-0.5, end, end, -0.5))


def heatmap(
    s: Canvas,
    ax: Axes,
    rows: np.ndarray,
    colours: np.ndarray,
    limits: tuple[float, float] = (0, 1),
    extent: tuple[float, float, float, float] | None = None,
) -> None:
    """Fills the axes, first row at the top. With an `extent`, that becomes the axes' limits."""
    low, high = limits
    shares = np.nan_to_num((rows - low) / (high - low or 1))
    shades = np.clip(shares * len(colours), 0, len(colours) - 1).astype(int)
    picture(s, ax, np.round(colours * 255).astype(np.uint8)[shades], extent)


def dots_per_inch(s: Canvas) -> float:
    """Of the pictures inside a figure, for the canvas's inches."""
    return s.scale * max(s.options.dpi, PRINT_DPI)


def picture(
    s: Canvas, ax: Axes, pixels: np.ndarray, extent: tuple[float, float, float, float] | None = None
) -> None:
    """Each pixel is repeated up to print resolution, so that it stays sharp in a viewer that smooths."""
    for axis, inches in enumerate(reversed(s.size(ax))):
        pixels = pixels.repeat(math.ceil(inches * dots_per_inch(s) / pixels.shape[axis]), axis)
    ax.set_autoscale_on(False)
    image = AxesImage(
        ax, interpolation="auto" if s.options.format == "png" else "none", extent=extent or (0, 1, 0, 1)
    )
    image.set_transform(ax.transData if extent else ax.transAxes)
    image.set_data(pixels)
    ax.add_image(image)
    if extent:
        ax.set(xlim=extent[:2], ylim=extent[2:])


def rising(s: Canvas) -> np.ndarray:
    return ramp(s.theme.positive)


def diverging(s: Canvas) -> np.ndarray:
    return np.vstack([ramp(s.theme.negative, 128)[::-1], ramp(s.theme.positive, 128)])


def colour_bar(
    s: Canvas, label: str, colours: np.ndarray, ticks: Mapping[float, str], under: Axes | None = None
) -> None:
    """On a line of its own. `ticks` are placed by their fraction of the bar."""
    words = s.text_width(label) + 0.14
    length = min(s.width - words - 0.25, 1.4)
    left = (words - length) / 2 - 0.05
    if s.host and under is s.host:
        ax = s.axes_below(left, panels.BELOW + 0.07, length, 0.065)
    else:
        ax = s.axes(s.width / 2 + left, s.y + 0.07, length, 0.065)
    ax.text(-0.14 / length, 0.5, s.spelt(label), ha="right", va="center_baseline", transform=ax.transAxes)
    heatmap(s, ax, np.linspace(0, 1, len(colours))[None], colours)
    panels.frame(s, ax)
    ax.spines[:].set(visible=True, linewidth=s.pt(0.3))
    ax.set_yticks([])
    ax.set_xticks(list(ticks), list(ticks.values()))
    s.y += 0.3


def marker(s: Canvas, size: float, shape: str, colour: str, label: str) -> dict[str, Any]:
    return {"linestyle": "", "marker": shape, "markersize": s.pt(size), "color": colour, "label": label}


def key(s: Canvas, handles: Sequence[Line2D], over: Axes | None = None, title: str | None = None) -> None:
    """What the markers mean, `over` a panel or on a line of its own."""
    ax = over or s.axes(0, s.y, s.width, 0.01)
    if not over:
        ax.set_axis_off()
        s.y += LINE + 0.03
    place: dict[str, Any] = {"loc": "lower center" if over else "upper center", "bbox_to_anchor": (0.5, 1)}
    spacing = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 1.1, "borderpad": 0}
    ax.legend(
        handles=handles,
        title=title,
        title_fontsize=s.pt(LARGE),
        labelspacing=0.25,
        ncols=len(handles),
        borderaxespad=0.4 if over else 0.1,
        frameon=False,
        **place,
        **spacing,
    )
