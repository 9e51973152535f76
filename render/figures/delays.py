"""The grokking step against a swept setting, with the runs that never got there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...story.wording import caption
from . import cohort_wording as words
from . import panels
from .charts import DOTTED, Chart, Curve, family, value_axis
from .cohort import Cohort, Group, grouped
from .sheet import Canvas, text_width

MAX_COUNTS = 8


def grokking(s: Canvas, runs: Cohort) -> str:
    against, alone = runs.against, len(runs.series) == 1
    values = runs.values(against)
    xs, scale = _places(values, against)
    gap = min(np.diff(xs), default=1.0)
    styles = family(s, [words.recipe(group) for group in runs.series], np.empty((0, len(runs.series))))
    if alone:
        styles = [Curve("median", np.empty(0), s.theme.test, {"marker": "o"})]
    short = len(runs.members) - sum(len(group.reached) for group in runs.series)
    pools = runs.series if against == "seed" else runs.recipes
    settled = any(group.median_step("grokking_step") is not None for group in pools)
    handles = _key(s, styles, alone, bool(short), settled)
    counted = alone and against != "seed" and len(values) <= MAX_COUNTS
    (ax,) = panels.panels(s, [[str(handle.get_label()) for handle in handles]], marks=counted)
    ax.set_xlim(xs[0] - min(gap, 0.3) / 2 - 0.02, xs[-1] + min(gap, 0.3) / 2 + 0.02)

    place, lane = dict(zip(values, xs, strict=True)), 0.8 * min(gap, 0.3) / len(styles)
    for i, (series, style) in enumerate(zip(runs.series, styles, strict=True)):
        groups = grouped(series.members, [against])
        at = [place[group.shared[against]] + lane * (i - (len(styles) - 1) / 2) for group in groups]
        for x, group in zip(at, groups, strict=True):
            _runs(s, ax, x, 0.7 * lane, group, style)
        if against == "seed":
            # Seeds have no order to draw a trend through, so their one median spans them all.
            at, groups = list(ax.get_xlim()), [series, series]
        joined = against == "seed" or not isinstance(values[0], str)
        _medians(s, ax, at, groups, "grokking_step", joined, color=style.colour, linewidth=s.pt(1.1))
        if alone:
            _medians(s, ax, at, groups, "fitted_step", joined, **_fitted(s))
        if counted:
            counts = [f"{len(group.reached)}/{len(group.members)}" for group in groups]
            panels.mark_above(s, ax, at, counts, [s.theme.muted] * len(at))

    plotted = [line for line in ax.lines if line.get_transform() is ax.transData]
    ys = np.concatenate([np.asarray(line.get_ydata(), float) for line in plotted])
    ys = ys[np.isfinite(ys)]
    marks = [member.story.grokking_step or member.last for member in runs.members]
    value_axis(s, ax, Chart("", (), log=max(marks) > 15 * min(marks) and bool(ys.min() > 0)), ys)
    _ticks(s, ax, xs, [words.value(against, value) for value in values])
    panels.name_axes(s, ax, words.setting(against), "step of 99% test accuracy")
    panels.legend(s, ax, handles, counted)
    return caption(
        f"The first checkpoint with 99% test accuracy, for {words.models(runs)}.",
        "Each filled mark is one run" + ("; the fractions above count them." if counted else "."),
        "A hollow mark is the last step of a run that did not get there. Medians count such runs as later "
        "than that, and are left out where this does not settle them." * bool(short),
        "The dotted line is the median step of 99% training accuracy." * alone,
        scale,
        words.outcomes(runs),
        words.medians(runs.recipes),
    )


def _places(values: Sequence[Any], setting: str) -> tuple[np.ndarray, str]:
    """From 0 to 1, on the scale that keeps the values furthest apart, and a sentence if it is not linear."""
    even = np.linspace(0, 1, len(values))
    if len(values) < 3 or setting == "seed" or not all(isinstance(value, int | float) for value in values):
        return even, ""
    scales = [(np.array(values, float), "")]
    if values[0] > 0:
        scales.append((np.log(values), f"The axis of {words.setting(setting)} is logarithmic."))
    xs, sentence = max(scales, key=lambda scale: np.diff(scale[0]).min() / np.ptp(scale[0]))
    xs = (xs - xs[0]) / np.ptp(xs)
    if np.diff(xs).min() < 0.4 * even[1]:
        return even, f"The values of {words.setting(setting)} are evenly spaced, not to scale."
    return xs, sentence


def _ticks(s: Canvas, ax: Axes, xs: np.ndarray, names: Sequence[str]) -> None:
    """A tick at each value, named where there is room."""
    inches, edge, shown = s.size(ax)[0] / np.ptp(ax.get_xlim()), -np.inf, []
    for x, name in zip(xs * inches, names, strict=True):
        fits = x - text_width(name) / 2 > edge + 0.05
        shown.append(name if fits else "")
        edge = x + text_width(name) / 2 if fits else edge
    ax.set_xticks(xs, shown)


def _mark(s: Canvas, marker: str, colour: str, filled: bool) -> dict[str, Any]:
    face = {"markerfacecolor": colour if filled else s.theme.background, "markeredgecolor": colour}
    return {"marker": marker, "markersize": s.pt(3), "markeredgewidth": s.pt(0.6), **face}


def _fitted(s: Canvas) -> dict[str, Any]:
    return DOTTED | {"color": s.theme.train, "linewidth": s.pt(DOTTED["linewidth"])}


def _runs(s: Canvas, ax: Axes, x: float, room: float, group: Group, style: Curve) -> None:
    """Side by side, so that runs with the same step can be counted."""
    count = len(group.members)
    pitch = min(room / max(count - 1, 1), 0.055 * np.ptp(ax.get_xlim()) / s.size(ax)[0])
    for i, member in enumerate(group.members):
        step = member.story.grokking_step
        mark = _mark(s, style.stroke["marker"], style.colour, step is not None)
        at = x + pitch * (i - (count - 1) / 2)
        ax.plot([at], [member.last if step is None else step], linestyle="", zorder=4, clip_on=False, **mark)


def _medians(
    s: Canvas, ax: Axes, xs: Sequence[float], groups: Sequence[Group], event: str, joined: bool, **stroke: Any
) -> None:
    """A bar for a median that no line would show."""
    ys = np.array([group.median_step(event) for group in groups], float)
    known = np.isfinite(np.pad(ys, 1, constant_values=np.nan))
    half = 0.12 * np.ptp(ax.get_xlim()) / s.size(ax)[0]
    if joined:
        ax.plot(xs, ys, **stroke)
    for i in np.flatnonzero(known[1:-1] & ~(joined & (known[:-2] | known[2:]))).tolist():
        ax.plot([xs[i] - half, xs[i] + half], [ys[i], ys[i]], **stroke)


def _key(s: Canvas, styles: Sequence[Curve], alone: bool, hollow: bool, settled: bool) -> list[Line2D]:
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
            entry(each.label, color=each.colour, **line, **_mark(s, each.stroke["marker"], each.colour, True))
            for each in styles
        ]
    if hollow:
        entries.insert(
            1 if alone else len(entries),
            entry("never did: its last step", ls="", **_mark(s, "o", colour, False)),
        )
    return entries
