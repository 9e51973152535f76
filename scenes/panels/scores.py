"""The featured sum's logits, as a bar for each possible answer."""

from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import round_ticks
from ..engine.marks import Label
from .panel import Panel


class Scores(Panel):
    """Bars rise and fall from the origin's level, `gain` pixels per logit. The right answer's stands out.

    They are in the order of the ring, along which a clock's votes make a wave.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        width: float = 1500,
        gain: float | None = None,
        colour: str | None = None,
        answer: int | None = None,
    ) -> None:
        super().__init__(analysis, theme)
        self.require("logits")
        p, self.answer = analysis.modulus, analysis.answer if answer is None else answer
        self.series = analysis.logits - analysis.logits.mean(1, keepdims=True)
        self.gain = gain or 250 / np.abs(self.series).max()
        self.feet, self.half = (analysis.arithmetic.places + 0.5) * width / p - width / 2, 0.36 * width / p
        self.shape(self.theme.grid, 2).lines(-width / 2, width / 2)
        self.bars, self.right = self.shape(colour or self.theme.weights), self.shape(self.theme.accent)
        self.show(analysis.steps[analysis.reference])

    def show(self, step: float) -> Self:
        return self.put(self.blend(self.series, step))

    def number(self, level: complex) -> list[Label]:
        """Name some of the answers along the bars, at this height."""
        marks = round_ticks(0, self.analysis.modulus - 1, 7)
        return [
            self.label(str(n), complex(self.feet[n]) + level)
            for n in self.analysis.arithmetic.order[marks.astype(int)]
        ]

    def put(self, scores: np.ndarray) -> Self:
        corners, opposite = self.feet - self.half, self.feet + self.half + 1j * self.gain * scores
        answer = self.answer
        self.bars.boxes(np.delete(corners, answer), np.delete(opposite, answer))
        self.right.boxes(corners[answer], opposite[answer])
        return self
