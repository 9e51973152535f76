"""Measures against training steps, drawn as far as a cursor and labelled at their tips."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from manim import Group

from ...analysis.results import Analysis, nearest_index
from ...assets.theme import Theme
from ...core.layout import round_ticks, spread
from ...story.labels import CURVES, percent, power_of_ten, short
from ..engine.marks import Shape
from .panel import Panel

LOSSES = ("train_loss", "test_loss", "restricted_loss", "excluded_loss")
LINE, DASH, LABEL_HEIGHT = 5, 24, 38


class Trace(Group):
    """One curve with its tip and its label."""

    def __init__(self, chart: "Curves", name: str) -> None:
        style = CURVES[name]
        colour = self.colour = getattr(chart.theme, style.colour)
        self.title = style.label
        self.steps, self.values = chart.analysis.curve(name)
        self.line, self.tip = chart.shape(colour, LINE), chart.shape(colour)
        self.label = chart.label("", 0, colour, align="left", bold=True)
        chart.remove(self.line, self.tip, self.label)
        super().__init__(self.line, self.tip, self.label)

        inside = (self.steps >= chart.first) & (self.steps <= chart.last)
        self.corners = chart.x(self.steps[inside]) + 1j * chart.y(self.values[inside])
        corners = _dashes(self.corners) if style.dashed else _thinned(self.corners)
        # Each dash is two pieces of line, followed by a gap of one.
        drawn = np.arange(len(corners) - 1) % 3 < (2 if style.dashed else 3)
        self.starts, self.ends = corners[:-1][drawn], corners[1:][drawn]

    def value_at(self, step: float) -> float:
        return self.values[nearest_index(self.steps, step)]

    def draw_to(self, x: float) -> complex:
        tip = complex(x, np.interp(x, self.corners.real, self.corners.imag))
        count = int(np.searchsorted(np.real(self.starts), x))
        self.line.lines(self.starts[:count], np.where(np.real(self.ends[:count]) > x, tip, self.ends[:count]))
        self.tip.circles(tip, 8)
        return tip


class Curves(Panel):
    """`width` and `height` are those of the axes. Tip labels need about 270 more on the right.

    The axes make room for any `peers`, so that those runs' charts have the same scales.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        measures: Sequence[str] = LOSSES,
        width: float = 1200,
        height: float = 600,
        steps: tuple[float, float] | None = None,
        title: str = "Loss",
        numbers: bool = True,
        phases: bool = True,
        peers: Sequence[Analysis] = (),
    ) -> None:
        super().__init__(analysis, theme)
        curves = {name: [run.curve(name) for run in (analysis, *peers)] for name in measures}
        stored = np.unique(np.concatenate([curve.steps for group in curves.values() for curve in group]))
        self.first, self.last = (stored[nearest_index(stored, s)] for s in steps or stored[[0, -1]])
        self.size, self.numbers = complex(width, height), numbers
        self.is_log, self.is_share = measures[0].endswith("loss"), measures[0].endswith("accuracy")
        values = {
            name: np.concatenate([ys[(xs >= self.first) & (xs <= self.last)] for xs, ys in group])
            for name, group in curves.items()
        }
        values = {name: series for name, series in values.items() if np.isfinite(series).all()}
        self._draw_axes(np.concatenate(list(values.values())), title, phases)
        self.cursor = self.shape(self.theme.muted, 2, 0.6)
        self.traces = {name: Trace(self, name) for name in values}
        self.add(*self.traces.values())
        self.show(self.last)

    def x(self, step: np.ndarray | float) -> np.ndarray:
        return ((np.asarray(step) - self.first) / max(self.last - self.first, 1) - 0.5) * self.size.real

    def y(self, value: np.ndarray | float) -> np.ndarray:
        level = np.log10(value) if self.is_log else np.asarray(value)
        return ((level - self.low) / (self.high - self.low) - 0.5) * self.size.imag

    def show(self, step: float, *drawn: float) -> Self:
        """`drawn` says, for each measure in turn, what share of the way to the cursor it has come."""
        step = min(max(step, self.first), self.last)
        x, left, half = float(self.x(step)), -self.size.real / 2, self.size.imag / 2
        self.cursor.lines(x - half * 1j, x + half * 1j)
        traces = list(self.traces.values())
        heights = [np.interp(x, trace.corners.real, trace.corners.imag) for trace in traces]
        heights = spread(heights, LABEL_HEIGHT, -half + 2, half + 19)
        for trace, y, share in zip(traces, heights, [*drawn, *[1] * len(traces)], strict=False):
            trace.draw_to(left + (x - left) * share)
            value = (percent if self.is_share else short)(trace.value_at(step)) if self.numbers else ""
            trace.label.write(f"{trace.title} {value}".strip(), complex(x + 20, y))
            if drawn:
                trace.tip.rgba[3], trace.label.rgba[3] = min(10 * share, 1), max(5 * share - 4, 0)
        return self

    def ghosts(self) -> list[Shape]:
        """Add a faint copy of each whole curve, which stays when the cursor goes back."""
        return [self.shape(t.colour, 3, 0.35).lines(t.starts, t.ends) for t in self.traces.values()]

    def _draw_axes(self, values: np.ndarray, title: str, phases: bool) -> None:
        right, top = self.size.real / 2, self.size.imag / 2
        most = max(int(self.size.imag / 85), 2) + 1
        if self.is_log:
            self.low = float(np.log10(values.min())) - 0.25
            self.high = max(float(np.log10(values.max())) + 0.15, self.low + 2)
            gap = math.ceil((self.high - self.low + 0.5) / most)
            powers = [n for n in range(math.ceil(self.low), math.floor(self.high) + 1) if n % gap == 0]
            ticks = {10.0**n: power_of_ten(n) for n in powers}
        else:
            self.low, self.high = 0, 1 if values.max() <= 1 else 1.04 * values.max()
            marks = round_ticks(0, self.high, most)
            ticks = {v: percent(v) if self.is_share else f"{v:,g}" for v in marks}

        for phase in self.analysis.story.phases if phases else ():
            start, end = self.x(np.clip([phase.start, phase.end], self.first, self.last))
            if end - start > 2:
                self.shape(self.theme.phase(phase.name), opacity=0.09).boxes(start - top * 1j, end + top * 1j)
        levels = 1j * self.y(np.array(list(ticks)))
        self.shape(self.theme.grid).boxes(levels - right - 0.75j, levels + right + 0.75j)
        self.scale_labels = [
            self.label(text, level - right - 16, align="right")
            for level, text in zip(levels, ticks.values(), strict=True)
        ]
        marks = round_ticks(self.first, self.last, max(int(self.size.real / 150), 2) + 1)
        marks = marks[marks % 1 == 0]
        self.step_labels = [self.label(f"{s:,.0f}", float(self.x(s)) - (top + 36) * 1j) for s in marks]
        self.unit = self.label("steps", right + 72 - (top + 36) * 1j, align="left")
        feet = self.x(marks) - top * 1j
        self.shape(self.theme.muted, 2).lines([-right - top * 1j, *feet], [right - top * 1j, *(feet - 9j)])
        self.title = self.label(title, -right + (top + 42) * 1j, self.theme.ink, 36, "left")


def _thinned(corners: np.ndarray, tolerance: float = 0.25) -> np.ndarray:
    """Only the corners that the eye would miss (Ramer–Douglas–Peucker)."""
    keep, stretches = {0, len(corners) - 1}, [(0, len(corners) - 1)]
    while stretches:
        i, j = stretches.pop()
        misses = np.abs(((corners[i:j] - corners[i]) * np.exp(-1j * np.angle(corners[j] - corners[i]))).imag)
        if j > i + 1 and misses.max() > tolerance:
            worst = i + int(misses.argmax())
            keep.add(worst)
            stretches += [(i, worst), (worst, j)]
    return corners[sorted(keep)]


def _dashes(corners: np.ndarray) -> np.ndarray:
    """Points along the curve, spaced so that two gaps make a dash and the third the space after it."""
    along = np.append(0, np.abs(np.diff(corners)).cumsum())
    stops = np.add.outer(np.arange(0, along[-1] + DASH, DASH), np.array([0, 0.3, 0.6]) * DASH).ravel()
    return np.interp(stops, along, corners)
