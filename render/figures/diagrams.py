"""Phase diagrams over two settings: a cell for each recipe, with a mark in it for each seed."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ...analysis.phases import Outcome
from ...assets.theme import ramp, rgb
from ...story import settings
from ...story.recipes import Group, grouped
from ...story.wording import caption
from . import cohort_wording as words
from . import panels, ticks, tiles
from .cohort import Cohort
from .sheet import Canvas

# A marker, and the name of a theme colour.
LOOKS = {
    Outcome.GROKKED: ("o", "restricted"),
    Outcome.NO_DELAY: ("D", "train"),
    Outcome.UNSEEN: ("p", "embedding"),
    Outcome.PART_WAY: ("^", "test"),
    Outcome.MEMORISED: ("s", "excluded"),
    Outcome.NEVER_FITTED: ("X", "weights"),
    Outcome.UNJUDGED: (".", "muted"),
}
ROW, LARGEST_MARK = 0.42, 5.5


def outcomes(s: Canvas, runs: Cohort) -> str:
    seen = {member.story.outcome for member in runs.members}
    key = [Line2D([], [], **_outcome_mark(s, outcome, 4.5)) for outcome in LOOKS if outcome in seen]
    for ax, corner, group in _cells(s, runs, key):
        (commonest, count), *_ = Counter(member.story.outcome for member in group.members).most_common()
        has_majority = 2 * count > len(group.members)
        _fill(
            s,
            ax,
            corner,
            s.tint(getattr(s.theme, LOOKS[commonest][1]), 0.2) if has_majority else s.theme.surface,
        )
        places, size = _seed_places(s, ax, len(group.members), 1)
        for outcome in LOOKS:
            own = corner + places[[member.story.outcome == outcome for member in group.members]]
            if len(own):
                ax.plot(own.real, own.imag, **_outcome_mark(s, outcome, size))
    return caption(
        f"What became of {words.models(runs)}.",
        "Each mark is one run, and a cell is tinted by the outcome of most of its runs.",
        "Grokking is reaching 99% test accuracy well after fitting the training pairs.",
        words.outcomes(runs),
    )


def steps(s: Canvas, runs: Cohort) -> str:
    reached = [step for member in runs.members if (step := member.story.grokking_step) is not None]
    low, high = (max(min(reached), 1), max(*reached, 2)) if reached else (1, 1)
    colours = ramp(s.theme.negative[1:-1])[::-1]
    key = [Line2D([], [], **_seed_mark(s, s.theme.ink, 4, has)) for has in (True, False)]
    for ax, corner, group in (cells := list(_cells(s, runs, key))):
        median, fill = group.steps_to("grokking_step").median, s.theme.surface
        if median.exact is not None:
            share = math.log(max(median.exact, 1) / low) / (math.log(high / low) or 1)
            fill = to_hex(tuple(colours[round(255 * share)]))
        _fill(s, ax, corner, fill)
        ink = _legible_on(s, fill)
        is_written = _write_median(s, ax, corner, median.least, median.exact is not None, ink)
        places, size = _seed_places(s, ax, len(group.members), 0.5 if is_written else 1)
        for has in (True, False):
            own = corner + places[[(member in group.reached) == has for member in group.members]]
            ax.plot(own.real, own.imag, **_seed_mark(s, ink, min(size, 3.6), has))
    if high > low:
        levels = {0.0: ticks.number(low), 1.0: ticks.number(high)}
        tiles.colour_bar(s, "median steps to generalise", colours, levels, cells[0][0])
    return caption(
        f"Steps to 99% test accuracy, for {words.models(runs)}.",
        "A cell has the median of its runs, on a logarithmic colour scale, and a dot for each run.",
        "A run that never got there counts as later than its last step; where that leaves the median open, "
        "the cell is grey and gives a lower bound."
        if len(reached) < len(runs.members)
        else "",
        words.outcomes(runs),
    )


def _cells(s: Canvas, runs: Cohort, key: Sequence[Line2D]) -> Iterator[tuple[Axes, complex, Group]]:
    """Each recipe with its panel and its lower left corner. A cell is 1 by 1. Further settings get panels."""
    across, up, *others = runs.axes
    xs, ys, sheets = runs.values(across), runs.values(up), grouped(runs.members, others)
    y_names = [settings.value_alone(up, value) for value in ys]
    left = max(panels.LEFT, min(max(map(s.text_width, y_names)), ticks.WIDEST_NAME) + 0.25)
    height = min(max(ROW * len(ys), 1.0), max(2.4, 0.2 * len(ys)))
    titles, legend = [sheet.name for sheet in sheets], [str(line.get_label()) for line in key]
    axes, lift = panels.small_multiples(s, titles, settings.axis_name(up), legend, height=height, left=left)
    for ax, sheet in zip(axes, sheets, strict=True):
        ax.set(xlim=(0, len(xs)), ylim=(0, len(ys)), xlabel=settings.axis_name(across))
        ax.spines[:].set_visible(False)
        ticks.named(s, ax, "y", np.arange(len(ys)) + 0.5, y_names)
        x_names = [settings.value_alone(across, value) for value in xs]
        extra = ticks.named(s, ax, "x", np.arange(len(xs)) + 0.5, x_names)
        s.y += extra if ax is axes[0] else 0
        for group in grouped(sheet.members, [across, up]):
            yield ax, complex(xs.index(group.shared[across]), ys.index(group.shared[up])), group
    panels.legend(s, axes[0], key, lift, panels.legend_width(s, axes))


def _fill(s: Canvas, ax: Axes, corner: complex, colour: str) -> None:
    edge = {"edgecolor": s.theme.background, "linewidth": s.pt(1)}
    ax.add_artist(Rectangle((corner.real, corner.imag), 1, 1, facecolor=colour, **edge))


def _cell_size(s: Canvas, ax: Axes) -> tuple[float, float]:
    width, height = s.size(ax)
    return width / ax.get_xlim()[1], height / ax.get_ylim()[1]


def _seed_places(s: Canvas, ax: Axes, count: int, share: float) -> tuple[np.ndarray, float]:
    """Rows of marks in the lower `share` of a cell, from its corner, and their size in points."""
    width, height = _cell_size(s, ax)

    def pitch_with(columns: int) -> float:
        return min(0.86 * width / columns, 0.86 * share * height / math.ceil(count / columns), 0.11)

    columns = max(range(count, 0, -1), key=pitch_with)
    (row, column), pitch = np.divmod(np.arange(count), columns), pitch_with(columns)
    x, y = (column - (columns - 1) / 2) * pitch / width, (row.max() / 2 - row) * pitch / height
    return 0.5 + x + 1j * (share / 2 + y + (0.03 if share < 1 else 0)), min(0.7 * 72 * pitch, LARGEST_MARK)


def _write_median(s: Canvas, ax: Axes, corner: complex, step: float, is_exact: bool, ink: str) -> bool:
    """Whether the cell had room for it."""
    width, height = _cell_size(s, ax)
    rounded = float(f"{step:.2g}") if is_exact else step
    forms = [f"{step:,.0f}", ticks.in_thousands(rounded) if step >= 1000 else f"{step:.0f}"]
    forms = [form if is_exact else f">{form}" for form in forms]
    text = next((form for form in forms if s.text_width(form) < width - 0.03), None)
    if text is None or height < 0.19 or not (is_exact or step):
        return False
    ax.text(
        corner.real + 0.5,
        corner.imag + 0.67,
        text,
        color=ink,
        ha="center",
        va="center_baseline",
        label="on its panel",
    )
    return True


def _legible_on(s: Canvas, fill: str) -> str:
    def lightness(colour: str) -> float:
        return float(rgb(colour) @ [0.3, 0.59, 0.11])

    return max((s.theme.ink, s.theme.background), key=lambda ink: abs(lightness(ink) - lightness(fill)))


def _outcome_mark(s: Canvas, outcome: Outcome, size: float) -> dict[str, Any]:
    shape, colour = LOOKS[outcome]
    return tiles.marker(
        s, 0.85 * size if shape in "sD" else size, shape, getattr(s.theme, colour), outcome.value
    )


def _seed_mark(s: Canvas, ink: str, size: float, has_generalised: bool) -> dict[str, Any]:
    mark = tiles.marker(
        s, size, "o", ink, "a run that generalised" if has_generalised else "one that did not"
    )
    return mark | {"markerfacecolor": ink if has_generalised else "none", "markeredgewidth": s.pt(0.5)}
