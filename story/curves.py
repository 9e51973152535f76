"""A curve and a chart as plain data, which figures, the page and the film each draw in their own way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.results import Analysis
from ..assets.theme import Theme, ramp
from .measures import Scale, Stroke, measure_of, title_of, written

Span = tuple[float, float]
"""The first and last step."""
WHOLE_RUN: Span = (0, math.inf)
STROKES: tuple[Stroke, ...] = ("thin", "dashed", "dotted")


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    label: str
    """Beside the curve, or in a legend."""
    noun: str
    """In a sentence."""
    steps: np.ndarray
    values: np.ndarray
    """All finite."""
    colour: str | float
    """The name of a theme colour, a colour as #rrggbb, or a place from 0 to 1 around the theme's wheel."""
    stroke: Stroke = "thick"

    @property
    def dashed(self) -> bool:
        return self.stroke in ("dashed", "dotted")

    def colour_in(self, theme: Theme) -> str:
        if isinstance(self.colour, str):
            return self.colour if self.colour.startswith("#") else getattr(theme, self.colour)
        return wheel_colour(theme, self.colour)

    def within(self, span: Span) -> "Curve":
        kept = (self.steps >= span[0]) & (self.steps <= span[1]) & np.isfinite(self.values)
        return replace(self, steps=self.steps[kept], values=self.values[kept])


@dataclass(frozen=True, eq=False)
class Chart:
    """In the two sentences, $k$ is a variable; `wording.as_plain` makes them plain text."""

    title: str
    axis: str
    scale: Scale
    curves: Sequence[Curve]
    reading: str = ""
    """How to read the chart."""
    finding: str = ""
    """What this run did, in values that were measured."""
    level: float | None = None
    """A value to rule a line at."""
    decades: float = 14
    """How far below its top a logarithmic axis may reach."""

    @property
    def limits(self) -> tuple[float, float]:
        """The least and greatest value that the axis must hold, with no margin."""
        values = np.concatenate([curve.values for curve in self.curves])
        return limits_for(values, self.scale, self.decades)

    def written(self, value: float) -> str:
        return written(value, self.scale)


def wheel_colour(theme: Theme, place: float) -> str:
    shades = ramp((*theme.wheel, theme.wheel[0]), 361)[round(360 * place)]
    return "#" + bytes(np.round(255 * shades).astype(np.uint8)).hex()


def limits_for(values: np.ndarray, scale: Scale, decades: float = 14) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    if scale == "log":
        values = values[values > 0] if (values > 0).any() else np.ones(1)
        return float(max(values.min(), values.max() / 10**decades)), float(values.max())
    low, high = float(values.min(initial=0)), float(values.max(initial=0 if scale == "linear" else 1))
    return low, high if high > low else 1


def curve_of(run: Analysis, name: str, span: Span = WHOLE_RUN) -> Curve:
    """Any of `run.curve_names`: a measure of grokfilm's, or one that the user logged or computed."""
    steps, values = run.curve(name)
    entry = measure_of(name, values[np.isfinite(values)])
    return Curve(name, entry.label, entry.noun, steps, values, entry.colour, entry.stroke).within(span)


def family(labels: Sequence[str], steps: np.ndarray, columns: np.ndarray, span: Span) -> list[Curve]:
    """A curve for each column of [step, label]. Neighbours differ in both colour and stroke."""
    return [
        Curve(label, label, label, steps, columns[:, i], i / len(labels), STROKES[i % 3]).within(span)
        for i, label in enumerate(labels)
    ]


def chart_of(run: Analysis, names: Sequence[str], span: Span = WHOLE_RUN) -> Chart:
    """Those of the named measures that the run has, on the scale of the first. It must have one."""
    curves = [curve_of(run, name, span) for name in names if name in run.curve_names]
    curves = [curve for curve in curves if len(curve.steps)]
    entry = measure_of(curves[0].name, curves[0].values)
    if len({(curve.colour, curve.stroke) for curve in curves}) < len(curves):
        curves = [replace(curve, colour=i / len(curves)) for i, curve in enumerate(curves)]
    return Chart(title_of(curves[0].name), entry.axis, entry.scale, curves, entry.sentence)
