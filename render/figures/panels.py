"""Panels with axes: their grid, ticks, legends, and labels that keep clear of each other."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from ...core.layout import spread
from ...story import labels
from .sheet import EDGE, FAMILY, LARGE, LINE, SMALL, Canvas, text_width, wrap

LEFT, RIGHT, BELOW = 0.46, 0.17, 0.32
MARKS = 0.18
"""The room that `mark_above` takes."""
LEADER = 0.06
LEGEND_LINE = 0.14
DECADES = 14
HANDLE, HANDLE_GAP, COLUMN_GAP = 1.9, 0.4, 0.9


def panels(
    s: Canvas,
    legends: Sequence[Sequence[str]],
    marks: bool = False,
    right: float = RIGHT,
    height: float | None = None,
    titles: Sequence[str] = (),
) -> list[Axes]:
    """A panel for each list of legend entries, with room for them: two abreast if the sheet is wide.

    Panels share their x axis, which the lowest of each column labels. With `marks`, the first row has
    room for `mark_above`. Each of several panels gets a letter, and beside it its title if there are any.
    """
    count = len(legends)
    columns, alone = 1 if s.narrow else min(count, 2), count == 1
    pitch = s.width / columns
    width = pitch - LEFT - right
    height = height or (min(0.58 * width, 2.1) if alone else min(0.45 * width, 1.25))
    axes = []
    for start in range(0, count, columns):
        row, top, last = legends[start : start + columns], s.y, start + columns >= count
        lines = max(math.ceil(len(names) / _legend_columns(names, width + right)) for names in row)
        headings = [
            wrap(title, width + right - EDGE) for title in titles[start : start + columns] if not alone
        ]
        lines += max(map(len, headings), default=0)
        s.y += LEGEND_LINE * max(lines, not alone) + (MARKS if marks and not start else 0.05)
        for column in range(len(row)):
            if not alone:
                s.letter(column * pitch, top)
            for place, line in enumerate(headings[column] if headings else ()):
                s.text(column * pitch + LEFT, top + LINE / 2 + place * LEGEND_LINE, line, ha="left")
            axes.append(ax := s.axes(column * pitch + LEFT, s.y, width, height, alone))
            frame(s, ax)
            lowest = start + column + columns >= count
            ax.tick_params(labelbottom=lowest)
            ax.xaxis.label.set_visible(lowest)
        s.y += height + (BELOW if last else 0.1)
    return axes


def frame(s: Canvas, ax: Axes) -> None:
    """Set on the axes themselves, since ticks are made when the figure is drawn, and that may be later."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=s.theme.muted, linewidth=s.pt(0.5))
    lengths: dict[str, Any] = {
        "length": s.pt(2.2),
        "width": s.pt(0.5),
        "pad": s.pt(1.6),
        "labelsize": s.pt(SMALL),
    }
    ax.tick_params(color=s.theme.muted, labelcolor=s.theme.ink, labelfontfamily=FAMILY, **lengths)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=s.theme.ink, family=FAMILY, size=s.pt(LARGE))
        axis.labelpad = s.pt(2)


def name_axes(s: Canvas, ax: Axes, x: str, y: str) -> None:
    """Every y label is as far from its panel, so that those of stacked panels line up."""
    ax.xaxis.label.set_text(x)
    ax.yaxis.label.set_text(y)
    ax.yaxis.set_label_coords(0, 0.5, ax.transAxes + _shift(s, ax, EDGE + 0.115 - LEFT, 0))


def linear_ticks(
    s: Canvas, ax: Axes, along: str, form: Callable[[float], str] | None = None, whole: bool = False
) -> None:
    """As many round values as have room, between limits that are already set."""
    form, (width, height) = form or number, s.size(ax)
    if along == "x":
        axis, room = ax.xaxis, min(width / (text_width(form(round(ax.get_xlim()[1]))) + 0.2), 10)
    else:
        axis, room = ax.yaxis, min(height / 0.17, 7)
    axis.set_major_locator(MaxNLocator(int(max(room, 2)), steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: form(value)))


def log_ticks(s: Canvas, ax: Axes, along: str, low: float, high: float) -> None:
    """Makes the axis logarithmic, from `low` to `high`."""
    ax.set(**{f"{along}scale": "log", f"{along}lim": (low, high)})
    axis, room = (ax.xaxis, s.size(ax)[0] / 0.35) if along == "x" else (ax.yaxis, s.size(ax)[1] / 0.19)
    axis.set_minor_locator(NullLocator())
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    if len(powers) < 2:
        ticks = [m * 10.0**e for e in range(powers.start - 1, powers.stop) for m in (1, 2, 5)]
        if len(ticks := [tick for tick in ticks if low <= tick <= high]) < 2:
            return linear_ticks(s, ax, along)
        names = [number(tick) for tick in ticks]
    else:
        powers = [e for e in powers if e % math.ceil(len(powers) / max(room, 2)) == 0]
        ticks, plain = [10.0**e for e in powers], powers[0] >= -2 and powers[-1] <= 4
        names = [number(10.0**e) if plain else "10" + str(e).translate(labels.SUPERSCRIPTS) for e in powers]
    axis.set_ticks(ticks, names)


def fit_log(s: Canvas, ax: Axes, low: float, high: float) -> None:
    """A logarithmic y axis with a margin around these values."""
    low = max(low, high / 10**DECADES)
    margin = max((high / low) ** 0.04, 1.02)
    log_ticks(s, ax, "y", low / margin, high * margin)


def number(value: float) -> str:
    """A tick's label."""
    value = float(f"{value:.10g}")
    if 0 < value < 0.001:
        return labels.short(value).replace(".0×", "×")
    return f"{value:,.10g}".replace("-", "−")


def legend(s: Canvas, ax: Axes, handles: Sequence[Artist], marks: bool = False) -> None:
    """Above the panel, where it can hide no data, and above its `marks`."""
    names = [str(handle.get_label()) for handle in handles]
    columns = _legend_columns(names, s.size(ax)[0] + RIGHT)
    # matplotlib fills a legend column by column, and people read row by row.
    by_column = sorted(range(len(names)), key=lambda i: i % columns)
    ax.legend(
        handles=[handles[i] for i in by_column],
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        bbox_transform=ax.transAxes + _shift(s, ax, 0, (MARKS if marks else 0.05) + 0.01),
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        labelspacing=0,
        handlelength=HANDLE,
        handletextpad=HANDLE_GAP,
        columnspacing=COLUMN_GAP,
    )


def _legend_columns(names: Sequence[str], width: float) -> int:
    em = SMALL / 72

    def fits(columns: int) -> bool:
        words = sum(max(map(text_width, names[column::columns])) for column in range(columns))
        return words + (columns * (HANDLE + HANDLE_GAP + COLUMN_GAP) - COLUMN_GAP) * em <= width - 0.06

    rows = math.ceil(len(names) / max(filter(fits, range(1, len(names) + 1)), default=1))
    return math.ceil(len(names) / rows) if names else 1


def mark_above(s: Canvas, ax: Axes, xs: ArrayLike, names: Sequence[str], colours: Sequence[str]) -> None:
    """Names for places on the x axis, moved apart as far as they must be and joined to their places."""
    if names:
        width, at = s.size(ax)[0], _fractions(ax, xs, 0)
        sizes = [text_width(name) + 0.07 for name in names]
        moved = spread(at * width, sizes, -0.3, width + 0.1) / width
        lift = LEADER / s.size(ax)[1]
        for x, to, name, colour in zip(at, moved, names, colours, strict=True):
            _leader(ax, [x, to], [1, 1 + 0.8 * lift], colour)
            ax.text(to, 1 + 1.25 * lift, name, color=colour, ha="center", transform=ax.transAxes)


def mark_beside(s: Canvas, ax: Axes, ys: ArrayLike, names: Sequence[str], colours: Sequence[str]) -> None:
    """As `mark_above`, for places on the y axis."""
    if names:
        height, at = s.size(ax)[1], _fractions(ax, ys, 1).clip(0, 1)
        moved = spread(at * height, 0.112, -0.05, height + 0.05) / height
        reach = 1.5 * LEADER / s.size(ax)[0]
        for y, to, name, colour in zip(at, moved, names, colours, strict=True):
            _leader(ax, [1 + 0.15 * reach, 1 + reach], [y, to], colour)
            ax.text(1 + 1.2 * reach, to, name, color=colour, va="center_baseline", transform=ax.transAxes)


def room_beside(names: Sequence[str]) -> float:
    return max([RIGHT, *(text_width(name) + 2 * LEADER + EDGE for name in names)])


def _leader(ax: Axes, xs: list[float], ys: list[float], colour: str) -> None:
    ax.add_artist(Line2D(xs, ys, color=colour, transform=ax.transAxes, clip_on=False))


def _fractions(ax: Axes, values: ArrayLike, axis: int) -> np.ndarray:
    points = np.repeat(np.asarray(values, float)[:, None], 2, axis=1)
    return (ax.transScale + ax.transLimits).transform(points)[:, axis]


def _shift(s: Canvas, ax: Axes, x: float, y: float) -> ScaledTranslation:
    return ScaledTranslation(x * s.scale, y * s.scale, ax.figure.dpi_scale_trans)
