"""Panels with axes, one or several, with room for their labels and legends."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from .sheet import EDGE, LINE, Canvas
from .typeface import LARGE, SMALL

LEFT, RIGHT, BELOW, ABOVE = 0.47, 0.17, 0.32, 0.05
LEGEND_LINE = 0.135
HANDLE, HANDLE_GAP, COLUMN_GAP = 1.9, 0.4, 0.9
LONGEST_NAME = 2.2
NARROWEST, GUTTER = 1.1, 0.2
MOST_ABREAST = 4


def abreast(s: Canvas, count: int) -> int:
    return 1 if s.narrow else min(count, 2)


def panel_width(s: Canvas, count: int, right: float = RIGHT) -> float:
    return s.width if s.host and count == 1 else s.width / abreast(s, count) - LEFT - right


def panels(
    s: Canvas,
    y_names: Sequence[str],
    legends: Sequence[Sequence[str]] = (),
    above: float = ABOVE,
    right: float = RIGHT,
    height: float | None = None,
    between: float = ABOVE,
    left: float = LEFT,
) -> list[Axes]:
    """A panel for each y axis named, with room for its legend: two abreast if the sheet is wide.

    Panels share their x axis, which the lowest of each column labels. The first row has `above` clear over
    it, under its legends, and the others `between`. Each of several panels gets a letter.
    """
    count, legends = len(y_names), legends or [()] * len(y_names)
    columns, alone = abreast(s, count), count == 1
    pitch = s.width / columns
    width = pitch - left - right
    names = [s.typeface.shortened(name, LONGEST_NAME, LARGE) for name in y_names]
    height = s.stretch * (height or (min(0.58 * width, 2.1) if alone else min(0.45 * width, 1.25)))
    height = max(height, *(s.text_width(name, LARGE) - 0.04 for name in names))
    axes = []
    for start in range(0, count, columns):
        row, top = range(start, min(start + columns, count)), s.y
        lines = max(legend_lines(s, legends[place], width + right) for place in row)
        s.y += LEGEND_LINE * max(lines, 0 if alone else 1) + (between if start else above)
        for column, place in enumerate(row):
            if not alone:
                s.letter(column * pitch, top)
            axes.append(ax := s.axes(column * pitch + left, s.y, width, height, alone))
            frame(s, ax)
            is_lowest = place + columns >= count
            ax.tick_params(labelbottom=is_lowest)
            ax.xaxis.label.set_visible(is_lowest)
            ax.yaxis.label.set_text(s.spelt(names[place]))
            # Every y label is as far from its panel, so that those of stacked panels line up.
            ax.yaxis.set_label_coords(0, 0.5, s.shifted(ax, EDGE + 0.115 - left, 0))
        s.y += height + (BELOW if row[-1] == count - 1 else 0.1)
    return axes


def small_multiples(
    s: Canvas,
    titles: Sequence[str],
    y_name: str,
    legend_names: Sequence[str] = (),
    columns: int | None = None,
    height: float | None = None,
    right: float = RIGHT,
    shares_y: bool = True,
    above: float = ABOVE,
    left: float = LEFT,
    narrowest: float = NARROWEST,
) -> tuple[list[Axes], float]:
    """Panels on the same scales, each under its title, `columns` abreast if that many fit.

    Returns them, and how far over the first its legend goes. A single panel has no title, and has
    `above` clear over it instead.
    """
    count = len(titles)
    if count == 1:
        return panels(s, [y_name], [legend_names], above, right, height, left=left), above
    gutter = max(GUTTER, right) if shares_y else right + 0.26
    room = s.width - left - right + gutter
    most = max(min(int(room // (narrowest + gutter)), MOST_ABREAST), 1)
    if columns is None or not 1 < columns <= most:
        columns = math.ceil(count / math.ceil(count / most))
    width = room / columns - gutter
    height = s.stretch * (height or min(0.62 * width, 1.3))
    headings = [s.typeface.wrap_phrases(title, width + 0.1) for title in titles]
    s.y += LEGEND_LINE * legend_lines(s, legend_names, s.width - left) + (0.04 if legend_names else 0)
    axes, lifts, top = [], [], 0.0
    for start in range(0, count, columns):
        lifts.append(0.118 * max(map(len, headings[start : start + columns])) + 0.06)
        s.y += lifts[-1]
        top = top or s.y
        for place in range(start, min(start + columns, count)):
            start_x = left + (place - start) * (width + gutter)
            for back, line in enumerate(reversed(headings[place])):
                s.title(start_x, s.y - 0.05 - 0.118 * back, line)
            axes.append(ax := s.axes(start_x, s.y, width, height))
            frame(s, ax)
            is_lowest = place + columns >= count
            ax.tick_params(labelbottom=is_lowest, labelleft=place == start or not shares_y)
            ax.xaxis.label.set_visible(is_lowest)
        s.y += height + 0.09
    name = s.typeface.shortened(y_name, s.y - top + 0.4, LARGE)
    s.text(EDGE + LINE / 2, (top + s.y - 0.09) / 2, name, LARGE, rotation=90, va="center")
    s.y += BELOW - 0.09
    return axes, lifts[0] + 0.04


def frame(s: Canvas, ax: Axes) -> None:
    """Set on the axes themselves, since ticks are made when the figure is drawn, and that may be later."""
    families = list(s.typeface.families)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=s.theme.muted, linewidth=s.pt(0.5))
    sizes: dict[str, Any] = {
        "length": s.pt(2.2),
        "width": s.pt(0.5),
        "pad": s.pt(1.6),
        "labelsize": s.pt(SMALL),
    }
    ax.tick_params(color=s.theme.muted, labelcolor=s.theme.ink, labelfontfamily=families, **sizes)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=s.theme.ink, family=families, size=s.pt(LARGE), parse_math=False)
        axis.labelpad = s.pt(2)


def legend(
    s: Canvas, ax: Axes, handles: Sequence[Artist], lift: float = ABOVE, width: float | None = None
) -> None:
    """Over the panel, where it can hide no data. It may be `width` wide, or else as wide as the panel."""
    width = width or s.size(ax)[0] + RIGHT
    names = _legend_names(s, [str(handle.get_label()) for handle in handles], width)
    columns = _legend_columns(s, names, width)
    # matplotlib fills a legend column by column, and people read row by row.
    by_column = sorted(range(len(names)), key=lambda i: i % columns)
    ax.legend(
        [handles[i] for i in by_column],
        [s.spelt(names[i]) for i in by_column],
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        bbox_transform=s.shifted(ax, 0, lift + 0.01),
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        labelspacing=0.1,
        handlelength=HANDLE,
        handletextpad=HANDLE_GAP,
        columnspacing=COLUMN_GAP,
    )


def legend_width(s: Canvas, axes: Sequence[Axes]) -> float | None:
    """The legend of several panels may run over them all."""
    return None if len(axes) == 1 else s.width - s.left_of(axes[0])


def legend_lines(s: Canvas, names: Sequence[str], width: float) -> int:
    return math.ceil(len(names) / _legend_columns(s, _legend_names(s, names, width), width))


def _legend_names(s: Canvas, names: Sequence[str], width: float) -> list[str]:
    return [s.typeface.shortened(name, width - 0.32) for name in names]


def _legend_columns(s: Canvas, names: Sequence[str], width: float) -> int:
    em = SMALL / 72

    def fits(columns: int) -> bool:
        words = sum(max(map(s.text_width, names[column::columns])) for column in range(columns))
        return words + (columns * (HANDLE + HANDLE_GAP + COLUMN_GAP) - COLUMN_GAP) * em <= width - 0.06

    rows = math.ceil(len(names) / max(filter(fits, range(1, len(names) + 1)), default=1))
    return math.ceil(len(names) / rows) if names else 1
