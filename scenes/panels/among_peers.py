"""Narrow panels for one run among others, on scales that all of them share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...story.words import text
from .chart_frame import NUMBER_GAP
from .curves import Curves
from .panel import Panel


class ColumnCurves(Curves):
    """A column has no room beside the tips, so each curve is named, with its value, at one of `places`."""

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme,
        measures: Sequence[str],
        size: complex,
        peers: Sequence[Analysis],
        places: Sequence[complex],
        text_size: float,
    ) -> None:
        self.places, self.text_size = places, text_size
        super().__init__(analysis, theme, measures, size.real, size.imag, title="", phases=False, peers=peers)
        self.remove(self.unit, self.cursor)
        if analysis is not peers[0]:
            self.remove(*self.scale_labels)
        # The next column is close, so no number may hang over the end of the axis.
        for label in self.step_labels:
            room = (size.real - label.span) / 2
            label.write(label.text, complex(np.clip(label.at.real, -room, room), label.at.imag))
        gaps = [b.at.real - a.at.real - (a.span + b.span) / 2 for a, b in pairwise(self.step_labels)]
        if min(gaps, default=NUMBER_GAP) < NUMBER_GAP:
            self.remove(*self.step_labels[1::2])

    def show(self, step: float, *drawn: float) -> Self:
        run = self.analysis
        step = min(max(step, run.steps[0]), run.steps[-1])
        for place, trace in zip(self.places, self.traces.values(), strict=False):
            trace.draw_to(float(self.x(step)))
            value = self.chart.written(trace.value_at(run.steps[run.nearest(step)]))
            trace.label.size = self.text_size
            trace.label.write(f"{trace.title} {value}", place)
        for note in self.notes.values():
            note.follow(float(self.x(step)))
        return self


class ColumnBars(Panel):
    """The strength of each frequency, on one scale for the runs in which it is the same measure."""

    def __init__(self, analysis: Analysis, theme: Theme, size: complex, peers: Sequence[Analysis]) -> None:
        super().__init__(analysis, theme)
        alike = [run for run in peers if run.key_source == analysis.key_source]
        norms = analysis.spectrum
        self.heights = norms * size.imag / max(run.spectrum.max() for run in alike)
        count, corner = norms.shape[1], -size / 2
        pitch = size.real / count
        self.feet, self.thickness = corner + pitch * (np.arange(count) + 0.14), 0.72 * pitch
        self.is_key = np.isin(np.arange(1, count + 1), analysis.key_frequencies)
        self.others, self.keys = self.shape(theme.muted, opacity=0.55), self.shape(theme.restricted)
        self.shape(theme.muted, 2).lines(corner, corner + size.real)
        self.label("1", corner - 36j, align="left")
        self.label(text("compare.frequency"), corner + size.real / 2 - 36j)
        self.label(str(count), corner + size.real - 36j, align="right")

    def show(self, step: float) -> Self:
        tops = self.feet + self.thickness + 1j * self.blend(self.heights, step)
        for bars, chosen in ((self.others, ~self.is_key), (self.keys, self.is_key)):
            bars.boxes(self.feet[chosen], tops[chosen])
        return self


class Notice(Panel):
    """Says so, on a plate, when a run is not at the step that the counter names."""

    def __init__(self, analysis: Analysis, theme: Theme, rests: Sequence[int]) -> None:
        super().__init__(analysis, theme)
        self.rests = rests
        self.plate, self.edge = self.shape(theme.background), self.shape(theme.muted, 2)
        self.words = self.label("", 0, theme.ink, bold=True)

    def show(self, step: float) -> Self:
        steps = self.analysis.steps
        words = ""
        if step > steps[-1] or step == steps[-1] < self.rests[-1]:
            words = text("compare.ended", step=int(steps[-1]))
        elif step < steps[0]:
            words = text("compare.starts", step=int(steps[0]))
        elif step in self.rests and step not in steps:
            words = text("compare.as_of", step=int(steps[steps <= step][-1]))
        self.words.write(words)
        corners = np.array([self.words.span / 2 + 14 + 28j] if words else [])
        for shape in (self.plate, self.edge):
            shape.boxes(-corners, corners)
        return self
