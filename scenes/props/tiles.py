"""One neuron over every pair: bent, reordered, and read along a stripe."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme, ramp
from ..engine.marks import Heatmap
from ..panels.panel import Panel

SIDE = 720


def _signed_ramp(theme: Theme) -> np.ndarray:
    return ramp((*theme.negative[::-1], *theme.positive[1:]), 255)


def signed_colours(theme: Theme, values: np.ndarray) -> np.ndarray:
    """RGB for values from −1 to 1."""
    return _signed_ramp(theme)[np.rint(127 * (values.clip(-1, 1) + 1)).astype(int)]


class Tile(Panel):
    """Values from −1 to 1 over every pair."""

    def __init__(self, analysis: Analysis, theme: Theme, values: np.ndarray) -> None:
        super().__init__(analysis, theme)
        self.values, self.cells = values, self.heatmap(SIDE, smooth=True)
        self.bend(0)

    def bend(self, share: float) -> None:
        self.put(np.maximum(self.values, self.values * (1 - share)))

    def put(self, values: np.ndarray) -> None:
        self.cells.shade((values + 1) / 2, _signed_ramp(self.theme))


class Shuffle(Panel):
    """The columns, and then the rows, of a picture over every pair slide into `order`."""

    def __init__(self, analysis: Analysis, theme: Theme, colours: np.ndarray, order: np.ndarray) -> None:
        super().__init__(analysis, theme)
        self.pixels, self.goals = (
            Heatmap(len(order), SIDE, 0, self.anchor).paint(colours).pixel_array,
            np.argsort(order),
        )
        self.cells = self.heatmap(SIDE, cells=SIDE)

    def slide(self, columns: float, rows: float) -> None:
        self.cells.pixel_array[:] = self.pixels.take(self._sources(columns), 1).take(self._sources(rows), 0)

    def _sources(self, share: float) -> np.ndarray:
        p = len(self.goals)
        places = (np.arange(p) * (1 - share) + self.goals * share + 0.5) * SIDE / p
        # The nearest column fills any gap, or the tile's brightness would flicker.
        return np.abs(np.arange(SIDE)[:, None] + 0.5 - places).argmin(1)


class Relu(Panel):
    """Output against input, in the plaid's own colours."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        self.shape(theme.grid, 3).lines([-290, -290j], [290, 290j])
        self.label("input", 290 - 34j, align="right")
        self.label("output", -16 + 276j, align="right")
        self.label("the bend: ReLU", -345j, theme.ink, 40)
        self.below = self.shape(theme.negative[-2], 10)
        self.shape(theme.positive[-2], 10).lines(0, 260 + 260j)

    def bend(self, share: float) -> None:
        self.below.lines(-260 - 260j * (1 - share), 0)


class SameSum(Panel):
    """Marks every pair with the featured answer, and reads out one after another."""

    def __init__(self, analysis: Analysis, theme: Theme, order: np.ndarray) -> None:
        super().__init__(analysis, theme)
        p = analysis.modulus
        columns, rows = np.nonzero(analysis.answers[order][:, order] == analysis.answer)
        self.firsts, self.seconds = order[columns], order[rows]
        self.places = (columns + 0.5 - 1j * (rows + 0.5)) * SIDE / p
        self.places -= SIDE / 2 * (1 - 1j)
        self.shape(theme.background).circles(self.places, 6)
        self.shape(theme.ink).circles(self.places, 3)
        self.halo, self.marker = self.shape(theme.background, 14), self.shape(theme.accent, 6)
        self.first = self.label("", 690 + 60j, theme.first, 96, "right", bold=True)
        self.label(analysis.arithmetic.words.sign, 738 + 60j, theme.ink, 96, bold=True)
        self.second = self.label("", 786 + 60j, theme.second, 96, "left", bold=True)
        self.total = self.label("", 0, theme.accent, 96, "left", bold=True)

    def slide(self, share: float) -> None:
        # A few stops, so that each sum can be read.
        stop = int(round(share * 10) / 10 * (len(self.places) - 1))
        self.halo.circles(self.places[stop], 20)
        self.marker.circles(self.places[stop], 20)
        self.first.write(str(self.firsts[stop]))
        self.second.write(str(self.seconds[stop]))
        self.total.write(f"= {self.analysis.answer}", self.second.at + self.second.span + 24)
