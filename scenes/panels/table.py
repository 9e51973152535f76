"""The table of sums, lit where the model is right."""

from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme, rgb
from ...story.words import text
from ..engine.marks import SMALLEST, TEXT, Shape
from .panel import Panel


class Table(Panel):
    """a runs across and b down. Training sums light in one colour and test sums in another.

    With no split, all light in a third. Holes stay as empty as the background.
    """

    def __init__(
        self, analysis: Analysis, theme: Theme | None = None, side: float = 678, axes: bool = True
    ) -> None:
        super().__init__(analysis, theme)
        self.require("logits")
        theme = self.theme
        self.side = side
        self.cells = self.heatmap(side)
        train, test, wrong = theme.cell_colours().astype(np.float32)
        self.meanings = {"right_training": train, "right_test": test, "wrong": wrong}
        lit = np.where(analysis.trained[..., None], train, test)
        if not analysis.has("split"):
            lit[:] = rgb(theme.weights)
            self.meanings = {"right": lit[0, 0], "wrong": wrong}
        present, hole = analysis.arithmetic.present[..., None], rgb(theme.background).astype(np.float32)
        self.lit, self.dark = np.where(present, lit, hole), np.where(present, wrong, hole)
        if axes:
            self._name_axes()
        self.show(analysis.steps[-1])

    def _name_axes(self) -> None:
        p, theme, side = self.analysis.modulus, self.theme, self.side
        top, left = (side / 2 + 26) * 1j, -side / 2 - 14
        self.label("a", top, theme.first, 36, bold=True)
        self.label("b", left, theme.second, 36, "right", bold=True)
        self.label("0", top - side / 2, align="left")
        self.label(str(p - 1), top + side / 2, align="right")
        self.label("0", left + (side / 2 - 12) * 1j, align="right")
        self.label(str(p - 1), left - (side / 2 - 12) * 1j, align="right")

    def key(self) -> list[Shape]:
        """Add a line below that says what the colours mean."""
        parts, y = [], -(self.side / 2 + 36) * 1j
        size = TEXT if self.side >= 520 else SMALLEST
        labels = [self.label(text(f"panels.{name}"), size=size, align="left") for name in self.meanings]
        needed = sum(label.span + 33 for label in labels)
        gap = float(np.clip((self.side - needed) / (len(labels) - 1), 16, 70))
        x = -max(self.side, needed + gap * (len(labels) - 1)) / 2
        for label, colour in zip(labels, self.meanings.values(), strict=True):
            corners = x + y - 12j, x + y + 24 + 12j
            swatch = self.shape(self.theme.ink).boxes(*corners)
            swatch.rgba[:3] = colour
            parts += [
                swatch,
                self.shape(self.theme.grid, 1.5).boxes(*corners),
                label.write(label.text, x + y + 33),
            ]
            x += label.span + 33 + gap
        return parts

    def position(self, a: int, b: int) -> complex:
        return (complex(a + 0.5, -b - 0.5) / self.analysis.modulus - 0.5 + 0.5j) * self.side

    def show(self, step: float) -> Self:
        right = self.blend(self.analysis.measures.right, step)
        self.cells.paint(self.dark + (self.lit - self.dark) * right[..., None])
        return self
