"""The grokking step against a swept setting, with the runs that never got there."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...story import settings
from ...story.curves import limits_for
from ...story.recipes import Group, grouped, recipe_colour
from ...story.wording import caption
from . import cohort_wording as words
from . import panels, pointers, ticks
from .charts import MARKERS, stroke
from .cohort import MAX_SERIES, Cohort
from .sheet import Canvas

MAX_COUNTS = 8


class Style(NamedTuple):
    label: str
    colour: str
    marker: str


def grokking(s: Canvas, runs: Cohort) -> str:
    against, values, alone = runs.against, runs.compared, len(runs.series) == 1
    xs, scale = _places(values, against)
    gap = min(*np.diff(xs), 0.3) if len(xs) > 1 else 0.3
    styles = _styles(s, runs)
    short = sum(member.is_judged and not member.story.generalised for member in runs.members)
    pools = runs.series if against == "seed" else runs.recipes
    settled = any(group.median_step("grokking_step") is not None for group in pools)
    handles = _key(s, styles, alone, bool(short), settled)
    counted = alone and against != "seed" and len(values) <= MAX_COUNTS
    above = pointers.ROOM_ABOVE if counted else panels.ABOVE
    (ax,) = panels.panels(s, ["steps to generalise"], [[str(line.get_label()) for line in handles]], above)
    margin = 0.02 + (gap / 2 if runs.is_numeric else 0.5 / max(len(values) - 1, 1))
    ax.set_xlim(xs[0] - margin, xs[-1] + margin)

    place, lane = dict(zip(values, xs, strict=True)), 0.8 * gap / len(styles)
    for i, (series, style) in enumerate(zip(runs.series, styles, strict=True)):
        groups = grouped(series.members, [against])
        at = [place[group.shared[against]] + lane * (i - (len(styles) - 1) / 2) for group in groups]
        _draw_series(s, ax, runs, groups, at, 0.7 * lane, style)
        if counted:
            counts = [f"{len(group.reached)}/{len(group.members)}" for group in groups]
            pointers.above(s, ax, at, counts, [s.theme.muted] * len(at))

    plotted = [line for line in ax.lines if line.get_transform() is ax.transData]
    ys = np.concatenate([np.asarray(line.get_ydata(), float) for line in plotted])
    marks = [member.story.grokking_step or member.last for member in runs.members]
    y_scale = "log" if max(marks) > 15 * min(marks) and np.nanmin(ys) > 0 else "linear"
    ticks.value_axis(s, ax, y_scale, *limits_for(ys, y_scale))
    s.y += ticks.named(s, ax, "x", xs, [settings.value_alone(against, value) for value in values])
    ax.xaxis.label.set_text(settings.axis_name(against))
    panels.legend(s, ax, handles, above)
    return caption(
        f"The first step known to have 99% test accuracy, for {words.models(runs)}.",
        "Each filled mark is one run" + ("; the fractions above count them." if counted else "."),
        "A hollow mark is the last step of a run that did not get there. Medians count such runs as later "
        "than that, and are left out where this does not settle them."
        if short
        else "",
        "The dotted line is the median step of 99% training accuracy." if alone else "",
        scale,
        words.outcomes(runs),
        words.medians(runs),
        words.speed_ups(runs) if against == "method" else "",
    )


def _styles(s: Canvas, runs: Cohort) -> list[Style]:
    if len(runs.series) == 1:
        return [Style("median", s.theme.test if runs.against != "method" else s.theme.weights, "o")]
    return [Style(each.name, recipe_colour(s.theme, i), MARKERS[i]) for i, each in enumerate(runs.series)]


def _draw_series(
    s: Canvas, ax: Axes, runs: Cohort, groups: list[Group], xs: list[float], room: float, style: Style
) -> None:
    alone = len(runs.series) == 1
    for x, group in zip(xs, groups, strict=True):
        # A method has the colour that it has in the other figures.
        has_colour = alone and runs.against == "method" and len(groups) <= MAX_SERIES
        colour = (
            recipe_colour(s.theme, runs.compared.index(runs.value_of(group))) if has_colour else style.colour
        )
        _runs(s, ax, x, room, group, style._replace(colour=colour))
    if runs.against == "seed":
        # Seeds have no order to draw a trend through, so their one median spans them all.
        whole = Group({}, [member for group in groups for member in group.members])
        xs, groups = list(ax.get_xlim()), [whole, whole]
    joined = runs.against == "seed" or runs.is_numeric
    _medians(s, ax, xs, groups, "grokking_step", joined, color=style.colour, linewidth=s.pt(1.1))
    if alone:
        _medians(s, ax, xs, groups, "fitted_step", joined, **_fitted(s))


def _places(values: Sequence[Any], setting: str) -> tuple[np.ndarray, str]:
    """From 0 to 1, on the scale that keeps the values furthest apart, and a sentence if it is not linear."""
    even = np.linspace(0, 1, len(values))
    if len(values) < 3 or setting == "seed" or not all(isinstance(value, int | float) for value in values):
        return even, ""
    scales = [(np.array(values, float), "")]
    if values[0] > 0:
        scales.append((np.log(values), f"The axis of {settings.axis_name(setting)} is logarithmic."))
    xs, sentence = max(scales, key=lambda scale: np.diff(scale[0]).min() / np.ptp(scale[0]))
    xs = (xs - xs[0]) / np.ptp(xs)
    if np.diff(xs).min() < 0.4 * even[1]:
        return even, f"The values of {settings.axis_name(setting)} are evenly spaced, not to scale."
    return xs, sentence


def _mark(s: Canvas, marker: str, colour: str, filled: bool) -> dict[str, Any]:
    face = {"markerfacecolor": colour if filled else s.theme.background, "markeredgecolor": colour}
    return {"marker": marker, "markersize": s.pt(3), "markeredgewidth": s.pt(0.6), **face}


def _fitted(s: Canvas) -> dict[str, Any]:
    return stroke(s, "dotted") | {"color": s.theme.train}


def _runs(s: Canvas, ax: Axes, x: float, room: float, group: Group, style: Style) -> None:
    """Side by side, so that runs with the same step can be counted."""
    members = [member for member in group.members if member.is_judged]
    count = len(members)
    pitch = min(room / max(count - 1, 1), 0.055 * np.ptp(ax.get_xlim()) / s.size(ax)[0])
    for i, member in enumerate(members):
        step = member.story.grokking_step
        mark = _mark(s, style.marker, style.colour, step is not None)
        at = x + pitch * (i - (count - 1) / 2)
        ax.plot([at], [member.last if step is None else step], linestyle="", zorder=4, clip_on=False, **mark)


def _medians(
    s: Canvas, ax: Axes, xs: Sequence[float], groups: Sequence[Group], event: str, joined: bool, **look: Any
) -> None:
    """A bar for a median that no line would show."""
    ys = np.array([group.median_step(event) for group in groups], float)
    known = np.isfinite(np.pad(ys, 1, constant_values=np.nan))
    half = np.ptp(ax.get_xlim()) * min(0.12 / s.size(ax)[0], 0.4 / len(xs))
    if joined:
        ax.plot(xs, ys, **look)
    for i in np.flatnonzero(known[1:-1] & ~(joined & (known[:-2] | known[2:]))).tolist():
        ax.plot([xs[i] - half, xs[i] + half], [ys[i], ys[i]], **look)


def _key(s: Canvas, styles: Sequence[Style], alone: bool, hollow: bool, settled: bool) -> list[Line2D]:
    def entry(label: str, **look: Any) -> Line2D:
        return Line2D([], [], label=label, **look)

    line = {"linewidth": s.pt(1.1)}
    if alone:
        colour = styles[0].colour
        entries = [
            entry("reached 99%", linestyle="", **_mark(s, "o", colour, True)),
            entry("median" if settled else "median (not reached)", color=colour, **line),
            entry("99% on training pairs", **_fitted(s)),
        ]
    else:
        colour = s.theme.muted
        entries = [
            entry(each.label, color=each.colour, **line, **_mark(s, each.marker, each.colour, True))
            for each in styles
        ]
    if hollow:
        entries.insert(
            1 if alone else len(entries),
            entry("never did: its last step", ls="", **_mark(s, "o", colour, False)),
        )
    return entries
