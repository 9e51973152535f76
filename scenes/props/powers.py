"""The order in which multiplying is turning: the powers of one number."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import dial
from ...story.labels import SUPERSCRIPTS
from ..panels import Clock
from ..panels.panel import Panel
from .coil import LENGTH, fitted_wave

INNER, OUTER = 230, 370
COLUMN = 880


class Powers(Panel):
    """Each number in turn leaves its place on an ordinary clock for its place among the powers."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        ring, p = analysis.arithmetic, analysis.modulus
        self.homes = dial(np.exp(2j * np.pi * np.arange(p) / p)) * INNER
        self.goals = dial(np.exp(2j * np.pi * ring.places / ring.period)) * OUTER * ring.on_ring
        self.shape(theme.grid, 2).circles(0, INNER)
        self.shape(theme.grid, 2).circles(0, OUTER)
        self.flight = self.shape(theme.accent, 3)
        self.dots = self.number_dots(min(640 / p, 14))
        self.zero = self.label("0 stands apart", -48j, size=36)
        self.power = self.label("", COLUMN + 150j, theme.ink, 110, "right", bold=True)
        self.number = self.label("", COLUMN + 30 + 150j, theme.accent, 110, "left", bold=True)
        self.label(f"modulo {p}", COLUMN + 40j, size=44)
        self.meaning = self.label("", COLUMN - 130j, theme.ink, 52)

    def count(self, reached: float) -> None:
        """The powers up to this one have moved; zero goes last."""
        ring = self.analysis.arithmetic
        moved = np.sin(np.clip(reached + 1 - ring.places, 0, 1) * np.pi / 2) ** 2
        self.dots.put(self.homes + (self.goals - self.homes) * moved, 1 + 0.4 * moved)
        power = int(np.clip(np.ceil(reached), 0, ring.period - 1))
        number = ring.order[power]
        self.flight.circles(self.homes[number] + (self.goals - self.homes)[number] * moved[number], 20)
        self.power.write(f"{ring.base}{str(power).translate(SUPERSCRIPTS)} =")
        self.number.write(str(number))
        self.meaning.write(f"the logarithm of {number} is {power}")


class Scatter(Panel):
    """One direction of the embedding, against the number and then against its logarithm."""

    def __init__(self, analysis: Analysis, theme: Theme, clock: Clock) -> None:
        super().__init__(analysis, theme)
        self.heights = 1j * np.imag(clock.places[analysis.reference])
        self.along = np.linspace(-0.5, 0.5, analysis.modulus) * LENGTH
        fine, wave = fitted_wave(analysis, clock)
        self.thread = self.shape(theme.muted, 3, 0.7).path(fine + 1j * np.imag(wave))
        self.dots = self.number_dots(clock.dots.radius)
        top, below = -LENGTH / 2 - 30 + (clock.radius + 95) * 1j, -(clock.radius + 105) * 1j
        self.label("↑ each number’s position along one direction in the network", top, align="left")
        self.zero = self.label("0", self.along[-1] + self.heights[0] + 42j, theme.ink, 36)
        self.before = self.label("in the usual order", below, theme.ink, 44)
        self.after = self.label("in order of logarithm", below, theme.accent, 44, bold=True)

    def rearrange(self, grown: float, share: float) -> None:
        goals = self.along[self.analysis.arithmetic.places]
        self.dots.put(self.along + (goals - self.along) * share + self.heights * grown)
