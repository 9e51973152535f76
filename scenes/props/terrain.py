"""One neuron's landscape as it is taken apart: reordered, reshaped, bent, and walked along."""

from collections.abc import Callable

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box
from ...story.moments import Moments
from ...story.words import text
from ..engine.cues import Span, Track, ease
from ..panels import Landscape
from ..panels.panel import Panel

STOPS = 9


class ShapedLandscape(Landscape):
    """It starts as the lead neuron's input, and `stage` moves it through a list of shapes."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box, natural: bool) -> None:
        super().__init__(analysis, theme, box.width, box.height, natural=natural)
        self.shapes = [self.heights(analysis.steps[analysis.reference])]
        self.stage, self.water = Track(), Track()

    def reshape(self, values: np.ndarray, during: Span, pace: Callable[[float], float] = ease) -> None:
        """`values` is [a, b], by the numbers themselves."""
        self.shapes.append(values[self.order][:, self.order])
        self.stage.to(len(self.shapes) - 1, during, pace)

    def morph(self, stage: float, columns: float, rows: float, water: float) -> None:
        """`columns` and `rows` say how far each has slid from the usual order into the sorted one."""
        before, share = int(stage), stage % 1
        values = self.shapes[before]
        if share:
            values = values + (self.shapes[before + 1] - values) * share
        self.put(values[self._slid(columns)][:, self._slid(rows)]).flood(water)

    def _slid(self, share: float) -> np.ndarray:
        usual, goals = self.analysis.arithmetic.places[self.order], np.arange(len(self.order))
        return np.argsort(usual + (goals - usual) * share, kind="stable")


class Bend(Panel):
    """The neuron's activation function, over the inputs that it really gets."""

    def __init__(self, analysis: Analysis, theme: Theme, side: float) -> None:
        super().__init__(analysis, theme)
        half, self.inputs = side / 2, np.linspace(-1, 1, 61)
        outputs = analysis.activate(self.inputs * Moments(analysis).lead_limit)
        self.half, self.outputs = half, outputs / (np.abs(outputs).max() or 1)
        self.shape(theme.grid, 3).lines([-half, -1j * half], [half, 1j * half])
        name = analysis.architecture.activation or text("plaids.bend")
        self.label(name, half * (0.12 - 0.5j), theme.ink, 44, "left", bold=True)
        self.below, self.above = self.shape(theme.negative[-2], 9), self.shape(theme.positive[-2], 9)

    def bend(self, share: float) -> None:
        curve = self.half * (self.inputs + 1j * (self.inputs + (self.outputs - self.inputs) * share))
        self.below.path(curve[self.inputs <= 0])
        self.above.path(curve[self.inputs >= 0])


class SameSum(Panel):
    """Marks every pair with the featured answer on a landscape, and walks along the longest line of them."""

    def __init__(self, land: Landscape, corner: complex) -> None:
        super().__init__(land.analysis, land.theme)
        run, theme, order = self.analysis, self.theme, land.order
        columns, rows = np.nonzero(run.answers[order][:, order] == run.answer)
        self.land, self.pairs = land, np.stack([order[columns], order[rows]], axis=1)
        self.spots = (columns + 0.5 + 1j * (rows + 0.5)) / len(order)
        breaks = np.flatnonzero(np.abs(np.diff(self.spots)) > 0.3) + 1
        self.line = max(np.split(np.arange(len(columns)), breaks), key=len)
        self.rims, self.beads = self.shape(theme.background), self.shape(theme.ink)
        self.halo, self.marker = self.shape(theme.background, 16), self.shape(theme.accent, 8)
        self.corner, self.plate = corner, self.shape(theme.background, opacity=0.92)
        self.sum = self.label("", corner + 24 - 60j, theme.accent, 88, "left", bold=True)

    def spot(self, share: float) -> complex:
        """The shares along a and b, as a + bi, of a place this far along the line."""
        first, last = self.spots[self.line[[0, -1]]]
        return first + (last - first) * share

    def walk(self, share: float) -> None:
        places = self.land.project(self.spots.real, self.spots.imag)
        self.rims.circles(places, 9)
        self.beads.circles(places, 6)
        # A few stops, so that each sum can be read.
        stop = self.line[int(round(share * STOPS) / STOPS * (len(self.line) - 1))]
        self.halo.circles(places[stop], 28)
        self.marker.circles(places[stop], 28)
        a, b = self.pairs[stop]
        self.sum.write(self.analysis.arithmetic.written(a, b, self.analysis.answer))
        self.plate.boxes(self.corner, self.corner + self.sum.span + 48 - 120j)
