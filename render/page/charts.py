"""The story's charts as heights to draw and texts to show, so that the page works out and formats nothing."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...analysis.results import Analysis
from ...story.charts import charts_of
from ...story.curves import Chart, Curve
from ...story.labels import percent, power_of_ten
from ...story.notes import Note
from ...story.wording import as_plain, caption
from . import colours

MOST_POINTS = 1200


def plotted_charts(run: Analysis, shown: np.ndarray, notes: Sequence[Note] = ()) -> list[dict[str, Any]]:
    """Long curves are thinned, but keep the steps in `shown`."""
    return [_plotted(name, chart, shown, notes) for name, chart in charts_of(run).items()]


def _plotted(name: str, chart: Chart, shown: np.ndarray, notes: Sequence[Note]) -> dict[str, Any]:
    curves = [curve for curve in chart.curves if len(curve.steps)]
    steps = np.unique(np.concatenate([_outline(curve, shown) for curve in curves]))
    low, high, ticks = _axis(chart)
    return {
        "name": name,
        "title": chart.title,
        "note": as_plain(caption(chart.reading, chart.finding)),
        "reading": as_plain(chart.reading),
        "steps": steps.tolist(),
        "range": [low, high],
        "ticks": ticks,
        "level": None if chart.level is None else _heights(chart, np.array([chart.level]))[0],
        "notes": [place for place, note in enumerate(notes) if note.measure is None or note.target(curves)],
        "lines": [_line(chart, curve, steps) for curve in curves],
    }


def _line(chart: Chart, curve: Curve, steps: np.ndarray) -> dict[str, Any]:
    """It has no height and no text at a step where it was not measured."""
    values = np.full(len(steps), np.nan)
    _, here, there = np.intersect1d(steps, curve.steps, return_indices=True)
    values[here] = curve.values[there]
    return {
        "label": curve.label,
        "colour": colours.of_curve(curve),
        "stroke": curve.stroke,
        "heights": _heights(chart, values),
        "texts": [chart.written(x) if math.isfinite(x) else "–" for x in values.tolist()],
    }


def _heights(chart: Chart, values: np.ndarray) -> list[float | None]:
    if chart.scale != "log":
        return [float(f"{y:.4g}") if math.isfinite(y) else None for y in values.tolist()]
    return [round(math.log10(y), 3) if y > 0 else None for y in values.tolist()]


def _axis(chart: Chart) -> tuple[float, float, list[tuple[float, str]] | None]:
    """The lowest and highest height, and the ticks. uPlot places those of a linear axis itself."""
    low, high = chart.limits
    if chart.scale == "log":
        low, high = math.floor(math.log10(low)), math.log10(high)
        high = max(high + 0.04 * (high - low), low + 1)
        gap = math.ceil((high - low) / 5)
        return low, high, [(n, power_of_ten(n)) for n in range(low, math.floor(high) + 1) if n % gap == 0]
    if chart.scale == "linear":
        return low, high + 0.05 * (high - low), None
    ticks = [(x, percent(x) if chart.scale == "percent" else f"{x:g}") for x in (0, 0.5, 1)]
    return low, 1.02 * high, ticks


def _outline(curve: Curve, shown: np.ndarray) -> np.ndarray:
    """The steps that draw a curve. A long one keeps each stretch's extremes, so that no spike is lost."""
    steps, values = curve.steps, curve.values
    if len(steps) <= MOST_POINTS:
        return steps
    stretches = np.array_split(np.arange(len(steps)), MOST_POINTS // 2)
    extremes = [part[[values[part].argmin(), values[part].argmax()]] for part in stretches]
    return np.concatenate([steps[[0, -1]], steps[np.concatenate(extremes)], np.intersect1d(steps, shown)])
