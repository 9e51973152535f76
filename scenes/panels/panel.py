"""What every panel shares."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from manim import Group

from ...analysis.results import Analysis
from ...analysis.series import DiskArray
from ...assets.theme import Theme, load_theme
from ...core.errors import UserError
from ..engine.marks import TEXT, Align, Anchor, Dots, Heatmap, Label, Shape


class Panel(Group):
    """A Manim group that can show any step of a run. Sizes are in pixels of a 1080p frame."""

    def __init__(self, analysis: Analysis, theme: Theme | None = None) -> None:
        self.anchor = Anchor()
        super().__init__(self.anchor)
        self.analysis, self.theme = analysis, theme or load_theme()

    # This takes the place of Mobject.show, which opens an image viewer.
    def show(self, step: float) -> Self:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Draw this step, wherever the panel has been moved. Between checkpoints, blend the two nearest."""
        return self

    def require(self, *needs: str) -> None:
        """Refuse a run that lacks any of these, as `Analysis.has` knows them."""
        if reason := self.analysis.lacks(*needs):
            raise UserError(f"The panel {type(self).__name__} cannot be drawn: {reason}.")

    def blend(self, series: np.ndarray | DiskArray, step: float, *part: int) -> np.ndarray:
        """`series`, which has a row per checkpoint, at `step`. `part` indexes within a row."""
        place = float(np.interp(step, self.analysis.steps, np.arange(len(series))))
        index, kind = int(place), np.result_type(series.dtype, np.float32)
        before = series[index, *part].astype(kind)
        return before if place == index else before + (series[index + 1, *part] - before) * (place - index)

    def shape(self, colour: str, line: float = 0, opacity: float = 1) -> Shape:
        shape = Shape(colour, line, opacity, self.anchor)
        self.add(shape)
        return shape

    def label(
        self,
        text: str,
        at: complex = 0,
        colour: str | None = None,
        size: float = TEXT,
        align: Align = "centre",
        bold: bool = False,
        width: float | None = None,
    ) -> Label:
        colour, fonts = colour or self.theme.muted, self.theme.fonts
        label = Label(text, colour, at, size, align, bold, self.anchor, fonts, width)
        self.add(label)
        return label

    def phrase(self, parts: Sequence[tuple[str, str]], at: complex = 0, size: float = TEXT) -> list[Label]:
        """A centred line of bold (text, colour) parts."""
        labels = [self.label(text, 0, colour, size, "left", bold=True) for text, colour in parts]
        left = at - (sum(label.span + size / 4 for label in labels) - size / 4) / 2
        for label in labels:
            label.write(label.text, left)
            left += label.span + size / 4
        return labels

    def number_dots(self, radius: float) -> Dots:
        """A dot for each number, coloured by its value."""
        dots = Dots(self.theme.number_colours(self.analysis.modulus), radius, self.anchor)
        self.add(dots)
        return dots

    def heatmap(
        self, side: complex, at: complex = 0, smooth: bool = False, cells: int | tuple[int, int] | None = None
    ) -> Heatmap:
        heatmap = Heatmap(cells or self.analysis.modulus, side, at, self.anchor, smooth)
        self.add(heatmap)
        return heatmap
