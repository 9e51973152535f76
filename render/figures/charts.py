"""Measures against the training step, with the phases shaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from ...analysis.results import Logged
from ...story import labels
from . import panels
from .sheet import Canvas, Sheet

# Colour is never the only cue: in grey, each of these still differs from the others.
THIN, THICK = {"linewidth": 0.6}, {"linewidth": 1.7}
DASHED = {"linewidth": 1.2, "dashes": (3.2, 1.3)}
DOTTED = {"linewidth": 1.3, "dashes": (0.01, 1.7), "dash_capstyle": "round"}
MARKERS = "os^Dv<>p"
FEW_CHECKPOINTS = 20


@dataclass(frozen=True)
class Curve:
    label: str
    values: np.ndarray
    """[checkpoint]"""
    colour: str
    stroke: dict[str, Any]
    logged: Logged | None = None
    """A fuller record, which is drawn in place of `values`."""

    def points(self, s: Sheet, logs: bool) -> tuple[np.ndarray, np.ndarray]:
        steps, values = self.logged or (s.run.steps, self.values)
        first, last = s.subject.span(logs)
        inside = (steps >= first) & (steps <= last)
        return steps[inside], values[inside]


@dataclass(frozen=True)
class Chart:
    label: str
    curves: Sequence[Curve]
    log: bool = False
    limits: tuple[float, float] | None = None
    percent: bool = False
    level: float | None = None
    """A value to rule a line at."""
    label_ends: bool = False
    """Name the curves where they end, for more of them than a legend can tell apart."""

    @property
    def legend(self) -> list[str]:
        return [] if self.label_ends or len(self.curves) < 2 else [curve.label for curve in self.curves]


def measure(s: Sheet, name: str) -> Curve:
    curve = styled(s, name, getattr(s.run.measures, name))
    return replace(curve, logged=s.run.curve(name)) if name in s.run.logged else curve


def styled(s: Canvas, name: str, values: np.ndarray) -> Curve:
    """One of the curves that the films show, in the same colour and under the same name."""
    style = labels.CURVES[name]
    plain, dashed = THIN if style.colour == "train" else THICK, DOTTED if "excluded" in name else DASHED
    return Curve(style.label, values, getattr(s.theme, style.colour), dashed if style.dashed else plain)


def family(s: Canvas, names: Sequence[str], columns: np.ndarray, marked: bool = True) -> list[Curve]:
    """A curve for each column of [checkpoint, name], told apart by markers as well as by colour."""
    curves = []
    for i, (name, colour) in enumerate(zip(names, s.theme.number_colours(len(names)), strict=True)):
        marks = {"marker": MARKERS[i % len(MARKERS)], "markevery": (0.2 * i / len(names), 0.2)}
        stroke = {"linewidth": 0.8, **(marks if marked else {})}
        curves.append(Curve(name, columns[:, i], to_hex(tuple(colour)), stroke))
    return curves


def draw_charts(s: Sheet, *charts: Chart, height: float | None = None) -> None:
    ends = [curve.label for chart in charts if chart.label_ends for curve in chart.curves]
    legends = [chart.legend for chart in charts]
    logs = any(curve.logged for chart in charts for curve in chart.curves)
    axes = panels.panels(s, legends, has_phases(s), panels.room_beside(ends), height)
    for place, (ax, chart) in enumerate(zip(axes, charts, strict=True)):
        named = has_phases(s) and place < (1 if s.narrow else 2)
        step_axis(s, ax, chart.label, named, logs=logs)
        points = [curve.points(s, logs) for curve in chart.curves]
        lines = [
            draw_curve(s, ax, *xy, curve, chart.log) for xy, curve in zip(points, chart.curves, strict=True)
        ]
        value_axis(s, ax, chart, np.concatenate([values for _, values in points]))
        if chart.legend:
            panels.legend(s, ax, lines, named)
        if chart.label_ends:
            last = [max(curve.values[s.subject.last], ax.get_ylim()[0]) for curve in chart.curves]
            panels.mark_beside(s, ax, last, ends, [curve.colour for curve in chart.curves])


def has_phases(s: Sheet) -> bool:
    return len(s.run.story.phases) > 1


def steps_along(s: Canvas, ax: Axes, label: str, first: int, last: int) -> None:
    if s.options.log_steps:
        panels.log_ticks(s, ax, "x", first, last)
    else:
        ax.set_xlim(first, last)
        in_thousands = None if last < 10**5 else lambda step: f"{step / 1000:,g}k" if step else "0"
        panels.linear_ticks(s, ax, "x", in_thousands, whole=True)
    panels.name_axes(s, ax, "training step", label)


def step_axis(s: Sheet, ax: Axes, label: str, named: bool, shaded: bool = True, logs: bool = False) -> None:
    """Steps along x. A line is ruled only at a boundary that the run reached."""
    first, last = s.subject.span(logs)
    steps_along(s, ax, label, first, last)
    middles, names = [], []
    for place, phase in enumerate(s.run.story.phases if has_phases(s) else ()):
        start, end = max(phase.start, first), min(phase.end, last)
        if start < end:
            if shaded:
                # Stronger and weaker in turn, so that neighbours differ in grey too.
                alpha = 0.07 if place % 2 else 0.16
                ax.axvspan(start, end, color=s.theme.phase(phase.name), alpha=alpha, linewidth=0, zorder=0)
            if phase.finished and end < last:
                ax.axvline(end, color=s.theme.muted, linewidth=s.pt(0.4), alpha=0.7, zorder=1)
            middles.append((start * end) ** 0.5 if s.options.log_steps else (start + end) / 2)
            names.append(phase.name)
    if named:
        panels.mark_above(s, ax, middles, names, [s.theme.phase(name) for name in names])


def draw_curve(s: Canvas, ax: Axes, steps: np.ndarray, values: np.ndarray, curve: Curve, log: bool) -> Any:
    stroke = {**curve.stroke, "linewidth": s.pt(curve.stroke["linewidth"])}
    if len(steps) <= FEW_CHECKPOINTS:
        # So that the straight lines between them are not taken for measurements.
        stroke |= {"marker": stroke.get("marker", "o"), "markevery": None, "clip_on": len(steps) > 1}
    values = np.where(values > 0, values, np.nan) if log else values
    order = 2 if curve.stroke is THICK else 3
    style = {"color": curve.colour, "label": curve.label, "markersize": s.pt(3), "zorder": order}
    return ax.plot(steps, values, scalex=False, **style, **stroke)[0]


def value_axis(s: Canvas, ax: Axes, chart: Chart, values: np.ndarray) -> None:
    """Holds `values`, unless the chart has limits of its own."""
    values = values[np.isfinite(values) & (values > 0)]
    low, high = chart.limits or ((values.min(), values.max()) if len(values) else (1, 1))
    if chart.log:
        panels.fit_log(s, ax, low, high)
    else:
        margin = 0.03 * (high - low)
        ax.set_ylim((low - margin, high + margin) if chart.limits else (0, 1.06 * high))
        panels.linear_ticks(s, ax, "y", "{:.0%}".format if chart.percent else None)
    ax.grid(axis="y", color=s.theme.muted, alpha=0.16, linewidth=s.pt(0.4))
    ax.set_axisbelow(True)
    if chart.level is not None:
        ax.axhline(chart.level, color=s.theme.muted, zorder=1)
