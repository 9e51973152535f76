"""Accuracy against steps, on an axis that widens as training goes on, so that the wait is felt."""

import numpy as np
from manim import DL, DOWN

from ...analysis.results import Analysis, nearest_index
from ...assets.theme import Theme
from ...core.layout import Box, round_ticks
from ...story.labels import percent, whole
from ...story.words import text
from ..panels.panel import Panel

MOST_TICKS = 5
MOST_POINTS = 240


class WideningChart(Panel):
    """The axis shows at least `fewest` steps and at most `most`."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box, fewest: float, most: float) -> None:
        super().__init__(analysis, theme)
        readouts, plot = box.rows(1, 4.2, gap=30)
        self.axes = axes = plot.inset(left=90, right=50, bottom=96)
        self.limits = min(fewest, most), most
        for share in (0, 0.5, 1):
            left, right = axes.point((-1, 2 * share - 1)), axes.point((1, 2 * share - 1))
            self.shape(theme.grid, 2).lines(left, right)
            self.label(percent(share), left - 14, align="right")
        self.ticks, self.marks = [self.label("") for _ in range(MOST_TICKS)], self.shape(theme.muted, 2)
        self.label(text("grokking.steps"), axes.point(DOWN) - 80j)
        self.curves = {}
        measures = (
            ("train_accuracy", "grokking.training", theme.train),
            ("test_accuracy", "grokking.test", theme.test),
        )
        for (name, words, colour), cell in zip(measures, readouts.inset(left=90).columns(1, 1), strict=True):
            self.label(text(words), cell.point((-1, 0.72)), colour, 40, "left")
            number = self.label("", cell.point((-1, -0.35)), colour, 112, "left", bold=True)
            fill = self.shape(colour, opacity=0.14 if colour == theme.train else 0.4)
            self.curves[name] = fill, self.shape(colour, 7), self.shape(colour), number

    def place(self, step: np.ndarray | float, share: np.ndarray | float, furthest: float) -> np.ndarray:
        reach = max(np.clip(1.08 * furthest, *self.limits), 1)
        return (
            self.axes.point(DL) + self.axes.width * np.asarray(step) / reach + 1j * self.axes.height * share
        )

    def draw(self, step: float, furthest: float) -> None:
        """The curves go as far as training has ever come, and their dots stand at `step`."""
        run = self.analysis
        marks = round_ticks(0, np.clip(1.08 * furthest, *self.limits), MOST_TICKS)
        marks = marks[marks % 1 == 0]
        feet = self.place(marks, 0, furthest)
        self.marks.lines(feet, feet - 10j)
        for i, tick in enumerate(self.ticks):
            if i < len(marks):
                tick.write(whole(marks[i]), feet[i] - 34j)
            else:
                tick.write("")
        for name, (fill, line, dot, number) in self.curves.items():
            known, values = run.curve(name)
            passed = known[known < furthest]
            steps = np.unique([*passed[:40], *passed[:: len(passed) // MOST_POINTS + 1], furthest])
            corners = self.place(steps, np.interp(steps, known, values), furthest)
            line.path(corners)
            fill.path([*corners, *self.place(steps[[-1, 0]], 0, furthest), corners[0]])
            dot.circles(self.place(step, np.interp(step, known, values), furthest), 12)
            number.write(percent(values[nearest_index(known, step)]))
