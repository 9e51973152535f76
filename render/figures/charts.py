"""Draws the story's charts: measures against the training step, with phases and notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...story.curves import Chart, Curve, Span
from ...story.measures import Stroke
from . import panels, phase_bands, ticks
from .note_arrows import draw_notes
from .overlay import Contents, DrawnSeries, joined
from .sheet import Canvas, Sheet

# Colour is never the only cue: in grey, each of these still differs from the others.
STROKES: dict[Stroke, dict[str, Any]] = {
    "thin": {"linewidth": 0.7},
    "thick": {"linewidth": 1.6},
    "dashed": {"linewidth": 1.2, "dashes": (3.2, 1.3)},
    "dotted": {"linewidth": 1.3, "dashes": (0.01, 1.7), "dash_capstyle": "round"},
}
MARKERS = "os^Dv<>pPXh*"
FEW_CHECKPOINTS = 20


def stroke(s: Canvas, name: Stroke, weight: float = 1) -> dict[str, Any]:
    return STROKES[name] | {"linewidth": s.pt(weight * STROKES[name]["linewidth"])}


def marked(s: Canvas, place: int, count: int, width: float = 0.9) -> dict[str, Any]:
    """For one of many like curves, which strokes alone could not tell apart."""
    marks = {"marker": MARKERS[place % len(MARKERS)], "markevery": (0.2 * place / count, 0.2)}
    return {"linewidth": s.pt(width), **marks}


def draw_curve(s: Canvas, ax: Axes, curve: Curve, is_log: bool, look: dict[str, Any] | None = None) -> Line2D:
    look = look or stroke(s, curve.stroke)
    if len(curve.steps) <= FEW_CHECKPOINTS:
        # So that the straight lines between them are not taken for measurements.
        look = look | {"marker": look.get("marker", "o"), "markevery": None, "clip_on": len(curve.steps) > 1}
    values = np.where(curve.values > 0, curve.values, np.nan) if is_log else curve.values
    style = {"color": curve.colour_in(s.theme), "label": curve.label, "markersize": s.pt(3)}
    order = 2 if curve.stroke == "thick" else 3
    return ax.plot(curve.steps, values, scalex=False, zorder=order, **style, **look)[0]


def draw_charts(s: Sheet, *charts: Chart, height: float | None = None) -> None:
    span, count = span_of(*charts), len(charts)
    names = phase_bands.names_for(s, span, panels.panel_width(s, count))
    y_names, legends = [chart.axis for chart in charts], [_legend(chart) for chart in charts]
    axes = panels.panels(s, y_names, legends, phase_bands.room_for(names), height=height)
    for place, (ax, chart) in enumerate(zip(axes, charts, strict=True)):
        _draw_chart(s, ax, chart, span, names if place < panels.abreast(s, count) else [])


def draw_apart(s: Sheet, chart: Chart) -> None:
    """For curves that lie on top of each other: a small panel for each, with the others faint behind it."""
    titles, span, faint = [curve.label for curve in chart.curves], span_of(chart), s.tint(s.theme.muted, 0.3)
    narrowest = min(max(0.7, *map(s.text_width, titles)), panels.NARROWEST)
    axes, _ = panels.small_multiples(
        s, titles, chart.axis, narrowest=narrowest, height=0.62 if s.narrow else None
    )
    for ax, curve in zip(axes, chart.curves, strict=True):
        for other in chart.curves:
            ax.plot(other.steps, other.values, color=faint, linewidth=s.pt(0.4), zorder=1.2)
        draw_curve(s, ax, replace(curve, colour="weights"), chart.scale == "log", stroke(s, "thick", 0.8))
        ticks.step_axis(s, ax, *span)
        ticks.value_axis(s, ax, chart.scale, *chart.limits)
        phase_bands.draw_phases(s, ax, span, [])
        draw_notes(s, ax, s.subject.notes, [curve])


def span_of(*charts: Chart) -> Span:
    steps = np.concatenate([curve.steps for chart in charts for curve in chart.curves])
    return steps.min(), steps.max()


def _legend(chart: Chart) -> list[str]:
    return [curve.label for curve in chart.curves] if len(chart.curves) > 1 else []


def _draw_chart(s: Sheet, ax: Axes, chart: Chart, span: Span, names: Sequence[phase_bands.Name]) -> None:
    like, lines = [curve for curve in chart.curves if isinstance(curve.colour, float)], {}
    for curve in chart.curves:
        look = marked(s, like.index(curve), len(like)) if curve in like else None
        lines[curve.label] = draw_curve(s, ax, curve, chart.scale == "log", look)
    series = DrawnSeries(s.run.method or s.run.folder.name, s.run.folder.name, lines)
    contents = joined(s, ax, Contents([series], span, chart.limits))

    ticks.step_axis(s, ax, *contents.span)
    ticks.value_axis(s, ax, chart.scale, *contents.limits)
    if chart.level is not None:
        ax.axhline(chart.level, color=s.theme.muted, zorder=1)
    draw_notes(s, ax, s.subject.notes, chart.curves)
    if contents.is_shared:
        panels.legend(s, ax, contents.handles)
        return
    contents.phases.extend(phase_bands.draw_phases(s, ax, span, names))
    if _legend(chart):
        panels.legend(s, ax, contents.handles, phase_bands.room_for(names))
