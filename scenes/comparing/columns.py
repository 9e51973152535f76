"""Where things go when runs stand side by side, and how their names are fitted. It needs no Manim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..engine.typeface import BUNDLED, Fonts, outline

# The columns share the frame less its margins and one axis of numbers.
FIRST_X, LAST_X = -768, 850
GUTTERS = {2: 96, 3: 64, 4: 44}
NAME_SIZES = {1: (52, 46, 40, 36, 32), 2: (36, 32)}
"""By the number of lines."""


class Name(NamedTuple):
    text: str
    lines: tuple[str, ...]
    size: float
    """The largest at which the lines fit a column."""


@dataclass(frozen=True)
class Columns:
    """Places are measured from a column's centre. Two columns have room for words beside the picture."""

    count: int
    fonts: Fonts = BUNDLED

    @property
    def wide(self) -> bool:
        return self.count == 2

    @property
    def width(self) -> float:
        gutter = GUTTERS[self.count]
        return (LAST_X - FIRST_X + gutter) / self.count - gutter

    @property
    def centres(self) -> list[float]:
        return np.linspace(FIRST_X + self.width / 2, LAST_X - self.width / 2, self.count).tolist()

    @property
    def side(self) -> float:
        """Of the table or the clock."""
        return 420 if self.wide else min(self.width, 380)

    @property
    def picture(self) -> complex:
        return (self.side - self.width) / 2 + 108j if self.wide else 136j

    @property
    def beside(self) -> float:
        """Where words start, to the right of the picture in a wide column."""
        return self.side - self.width / 2 + 36

    def name(self, parts: Sequence[str]) -> Name | None:
        """One part on one or two lines, or two parts on a line each. None if that is too wide."""
        text = ", ".join(parts)
        cuts = [i for i in range(1, len(text)) if text[i - 1] in " -_,/"]
        cuts.sort(key=lambda i: abs(2 * i - len(text)))
        halves = [(text[:i].strip(), text[i:].strip()) for i in cuts]
        for lines in [tuple(parts)] if len(parts) > 1 else [(text,), *halves]:
            if size := self.fitting_size(lines, self.width, NAME_SIZES[len(lines)]):
                return Name(text, lines, size)
        return None

    def fitting_size(self, lines: Sequence[str], width: float, sizes: Sequence[float]) -> float | None:
        """The first of `sizes` at which these lines, in bold, are no wider than `width`."""
        widest = max(outline(line, True, self.fonts)[1] for line in lines)
        return next((size for size in sizes if size * widest <= width), None)
