"""The table of sums, lit where the model is right."""

from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..engine.marks import Shape
from .panel import Panel


class Table(Panel):
    """a runs across and b down. Training sums light in one colour and test sums in another."""

    def __init__(
        self, analysis: Analysis, theme: Theme | None = None, side: float = 678, axes: bool = True
    ) -> None:
        super().__init__(analysis, theme)
        theme = self.theme
        self.side = side
        self.cells = self.heatmap(side)
        train, test, self.dark = theme.cell_colours().astype(np.float32)
        self.lit = np.where(analysis.trained[..., None], train, test)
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
        parts, x, y = [], -self.side / 2, -(self.side / 2 + 36) * 1j
        for name, colour in zip(("training", "test", "wrong"), self.theme.cell_colours(), strict=True):
            swatch = self.shape(self.theme.ink).boxes(x + y - 12j, x + y + 24 + 12j)
            swatch.rgba[:3] = colour
            label = self.label(name if name == "wrong" else f"{name} ✓", x + y + 33, align="left")
            parts += [swatch, self.shape(self.theme.grid, 1.5).boxes(x + y - 12j, x + y + 24 + 12j), label]
            x += label.span + 33 + (self.side - 430) / 4 + 8
        return parts

    def position(self, a: int, b: int) -> complex:
        return (complex(a + 0.5, -b - 0.5) / self.analysis.modulus - 0.5 + 0.5j) * self.side

    def show(self, step: float) -> Self:
        right = self.blend(self.analysis.measures.right, step)
        self.cells.paint(self.dark + (self.lit - self.dark) * right[..., None])
        return self
