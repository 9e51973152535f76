"""The order in which multiplying is turning: the powers of one number."""

import numpy as np
from manim import DOWN, UL

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box, dial
from ...story.labels import SUPERSCRIPTS
from ...story.words import text
from ..engine.marks import Heatmap
from ..panels import Clock
from ..panels.panel import Panel
from .coil import fitted_wave, smooth_pieces


class Shuffle(Panel):
    """The columns, and then the rows, of a picture over every pair slide into the ring's order."""

    def __init__(self, analysis: Analysis, theme: Theme, colours: np.ndarray, side: float) -> None:
        super().__init__(analysis, theme)
        self.side = round(side)
        self.pixels = Heatmap(analysis.modulus, side, 0, self.anchor).paint(colours).pixel_array
        self.cells = self.heatmap(self.side, cells=self.side)
        self.slide(0, 0)

    def slide(self, columns: float, rows: float) -> None:
        self.cells.pixel_array[:] = self.pixels.take(self._sources(columns), 1).take(self._sources(rows), 0)

    def _sources(self, share: float) -> np.ndarray:
        goals = self.analysis.arithmetic.places
        places = (np.arange(len(goals)) * (1 - share) + goals * share + 0.5) * self.side / len(goals)
        # The nearest column fills any gap, or the picture's brightness would flicker.
        return np.abs(np.arange(self.side)[:, None] + 0.5 - places).argmin(1)


class Powers(Panel):
    """Each number in turn leaves its place on an ordinary clock for its place among the powers."""

    def __init__(self, analysis: Analysis, theme: Theme, face: Box, words: Box) -> None:
        super().__init__(analysis, theme)
        ring, p = analysis.arithmetic, analysis.modulus
        inner, outer = 0.29 * face.side, 0.47 * face.side
        self.homes = face.centre + dial(np.exp(2j * np.pi * np.arange(p) / p)) * inner
        self.goals = face.centre + dial(np.exp(2j * np.pi * ring.places / ring.period)) * outer * ring.on_ring
        self.shape(theme.surface).circles(face.centre, outer)
        self.shape(theme.grid, 2).circles(face.centre, inner)
        self.flight = self.shape(theme.accent, 4)
        self.dots = self.number_dots(min(2.6 * inner / p, 16))
        self.zero = self.label(text("logarithm.zero"), face.centre - 56j, size=40)
        self.power = self.label("", words.point((0.1, 0.3)), theme.ink, 120, "right", bold=True)
        self.number = self.label("", words.point((0.18, 0.3)), theme.accent, 120, "left", bold=True)
        self.label(text("task.modulo", p=p), words.point((0, 0.05)), size=48)
        self.meaning = self.label("", words.point((0, -0.3)), theme.ink, 52, width=words.width)

    def count(self, reached: float) -> None:
        """The powers up to this one have moved; zero goes last."""
        ring = self.analysis.arithmetic
        moved = np.sin(np.clip(reached + 1 - ring.places, 0, 1) * np.pi / 2) ** 2
        places = self.homes + (self.goals - self.homes) * moved
        self.dots.put(places, 1 + 0.5 * moved)
        power = int(np.clip(np.ceil(reached), 0, ring.period - 1))
        number = ring.order[power]
        self.flight.circles(places[number], 30)
        self.power.write(f"{ring.base}{str(power).translate(SUPERSCRIPTS)} =")
        self.number.write(str(number))
        self.meaning.write(text("logarithm.meaning", number=number, power=power))


class Scatter(Panel):
    """One direction of the embedding, against the number and then against its logarithm."""

    def __init__(self, clock: Clock, box: Box) -> None:
        super().__init__(clock.analysis, clock.theme)
        run, theme = self.analysis, self.theme
        self.heights = 1j * np.imag(clock.places[run.reference])
        self.along = np.linspace(box.left + 30, box.right - 30, run.modulus)
        fine, wave = fitted_wave(run, clock)
        across = np.interp(fine, np.arange(run.modulus), self.along)
        self.thread = self.shape(theme.muted, 3, 0.7).curves(smooth_pieces(across + 1j * np.imag(wave)))
        self.dots = self.number_dots(1.3 * clock.dots.radius)
        self.label(text("clocks.direction"), box.point(UL) - 22j, size=36, align="left")
        self.zero = self.label("0", self.along[-1] + self.heights[0] + 46j, theme.ink, 36)
        below = box.point(DOWN) + 30j
        self.before = self.label(text("logarithm.usual_order"), below, theme.ink, 48)
        self.after = self.label(text("logarithm.sorted"), below, theme.accent, 48, bold=True)

    def rearrange(self, share: float) -> None:
        goals = self.along[self.analysis.arithmetic.places]
        self.dots.put(self.along + (goals - self.along) * share + self.heights)
