"""The axes of a chart against the training step: scales, grid, numbers and phase bands."""

import numpy as np
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import round_ticks
from ...story.labels import localised, percent, power_of_ten, whole
from ...story.measures import Scale
from ...story.words import text
from .panel import Panel

KNEE = 10
"""A logarithmic step axis is straight below about this step, so that it can start at 0."""
NUMBER_GAP = 28


class ChartFrame(Panel):
    """Its origin is the middle of the axes, whose width and height are `size`."""

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None,
        size: complex,
        steps: tuple[float, float],
        limits: tuple[float, float],
        scale: Scale,
        title: str = "",
        phases: bool = False,
        log_steps: bool = False,
    ) -> None:
        super().__init__(analysis, theme)
        self.size, (self.first, self.last), self.log_steps = size, steps, log_steps
        self.is_log, self.is_share = scale == "log", scale == "percent"
        self.low, self.high = limits
        if self.is_log:
            self.low = float(np.log10(limits[0])) - 0.25
            self.high = max(float(np.log10(limits[1])) + 0.15, self.low + 2)
        elif scale == "linear":
            margin = 0.04 * (self.high - self.low)
            self.low, self.high = self.low - margin if self.low < 0 else 0, self.high + margin
        if phases:
            self._shade_phases()
        self._rule_values()
        self._rule_steps()
        corner = complex(-size.real / 2, size.imag / 2 + 42)
        self.title = self.label(title, corner, self.theme.ink, 36, "left").squeeze(size.real + 200)

    def x(self, step: ArrayLike) -> np.ndarray:
        place, first, last = (self._along(each) for each in (step, self.first, self.last))
        return ((place - first) / (last - first or 1) - 0.5) * self.size.real

    def y(self, value: ArrayLike) -> np.ndarray:
        """A value beyond the axis stays on its end."""
        level = np.log10(np.maximum(value, 10.0**self.low)) if self.is_log else np.asarray(value)
        return (np.clip((level - self.low) / (self.high - self.low), 0, 1) - 0.5) * self.size.imag

    def position(self, step: float, value: float) -> complex:
        """From the panel's origin, for its own `label` and `shape`."""
        return complex(self.x(step), self.y(value))

    def point(self, step: float, value: float) -> np.ndarray:
        """The point in the scene, for Manim's `move_to`, `next_to` or `Arrow`."""
        return self.anchor.place(self.position(step, value))

    def _along(self, step: ArrayLike) -> np.ndarray:
        return np.log1p(np.divide(step, KNEE)) if self.log_steps else np.asarray(step, float)

    def _shade_phases(self) -> None:
        top = self.size.imag / 2 * 1j
        for phase in self.analysis.story.phases:
            start, end = self.x(np.clip([phase.start, phase.end], self.first, self.last))
            if end - start > 2:
                self.shape(self.theme.phase(phase.name), opacity=0.09).boxes(start - top, end + top)

    def _rule_values(self) -> None:
        most, right = max(int(self.size.imag / 85), 2) + 1, self.size.real / 2
        if self.is_log:
            marks = _powers_of_ten(10.0**self.low, 10.0**self.high, most)
            names = [power_of_ten(round(np.log10(mark))) for mark in marks]
        else:
            marks = round_ticks(self.low, self.high, most)
            names = [percent(v) if self.is_share else localised(f"{v:,g}").replace("-", "−") for v in marks]
        levels = 1j * self.y(marks)
        self.shape(self.theme.grid).boxes(levels - right - 0.75j, levels + right + 0.75j)
        self.scale_labels = [
            self.label(name, level - right - 16, align="right")
            for level, name in zip(levels, names, strict=True)
        ]

    def _rule_steps(self) -> None:
        right, foot = self.size.real / 2, -self.size.imag / 2 * 1j
        room = 24 + 16 * len(whole(self.last)) + NUMBER_GAP
        most = max(int(self.size.real / max(room, 150)), 2) + 1
        if self.log_steps and self.last >= 10 * KNEE:
            marks = _powers_of_ten(max(self.first, 10 * KNEE), self.last, most)
            marks = np.append(0, marks) if self.first == 0 else marks
        else:
            marks = (
                round_ticks(self.first, self.last, most) if self.last > self.first else np.array([self.last])
            )
            marks = marks[marks % 1 == 0]
        feet = self.x(marks) + foot
        self.step_labels = [self.label(whole(step), at - 36j) for step, at in zip(marks, feet, strict=True)]
        past_numbers = max([right + 40, *(n.at.real + n.span / 2 + NUMBER_GAP for n in self.step_labels)])
        self.unit = self.label(text("panels.steps"), past_numbers + foot - 36j, align="left")
        self.shape(self.theme.muted, 2).lines([foot - right, *feet], [foot + right, *(feet - 9j)])


def _powers_of_ten(low: float, high: float, most: int) -> np.ndarray:
    marks = np.asarray(LogLocator(numticks=most).tick_values(low, high))
    return marks[(marks >= low) & (marks <= high)]
