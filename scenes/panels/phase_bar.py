"""Where the replay is. However time is warped, these two tell the true step."""

from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import spread
from ...story.labels import whole
from ...story.words import term, text
from ..engine.marks import SMALLEST
from .panel import Panel


class StepCounter(Panel):
    """Names the nearest stored checkpoint.

    Its origin is its right end. It leaves room for `longest`, or the last step.
    """

    def __init__(
        self, analysis: Analysis, theme: Theme | None = None, size: float = 48, longest: int = 0
    ) -> None:
        super().__init__(analysis, theme)
        self.number = self.label(whole(longest or analysis.steps[-1]), 0, self.theme.ink, size, "right")
        self.word = self.label(text("panels.step"), -self.number.span - 0.3 * size, size=size, align="right")

    def show(self, step: float) -> Self:
        self.number.write(whole(self.analysis.steps[self.analysis.nearest(step)]))
        return self


class PhaseBar(Panel):
    """The whole run on a linear scale, lit as far as the step."""

    def __init__(self, analysis: Analysis, theme: Theme | None = None, width: float = 1712) -> None:
        super().__init__(analysis, theme)
        self.ends = (-width / 2, width / 2)
        phases = analysis.story.phases
        colours = [self.theme.phase(phase.name) for phase in phases]
        self.spans = np.array([[self.x(phase.start), self.x(phase.end)] for phase in phases])
        for (left, right), colour in zip(self.spans, colours, strict=True):
            self.shape(colour, opacity=0.25).boxes(left - 5j, right + 5j)
        self.lit = [self.shape(colour) for colour in colours]
        self.names = [self.label(term(phase.name), 0, c) for phase, c in zip(phases, colours, strict=True)]
        if sum(name.span + 28 for name in self.names) > width + 28:
            for name in self.names:
                name.size = SMALLEST
                name.write(name.text)
        sizes = [name.span + min(28, name.size - 6) for name in self.names]
        centres = spread(self.spans.mean(1), sizes, -width / 2 - 11, width / 2 + 11)
        for name, x in zip(self.names, centres, strict=True):
            name.write(name.text, x - 33j)
        self.cursor = self.shape(self.theme.ink, line=5)
        self.show(analysis.steps[-1])

    def x(self, step: float) -> float:
        return float(np.interp(step, self.analysis.steps[[0, -1]], self.ends))

    def show(self, step: float) -> Self:
        x = self.x(step)
        for lit, (left, right) in zip(self.lit, self.spans, strict=True):
            lit.boxes(left - 5j, np.clip(x, left, right) + 5j)
        self.cursor.lines(x - 11j, x + 11j)
        return self
