"""One answer, found by walking around a clock face."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import round_ticks
from ..panels.panel import Panel

RADIUS = 320
SPINS = 3


class Hours(Panel):
    """An ordinary clock face. The hand goes to a, then on by b, back by b, or on by a until it has made b
    such hops. For random labels it is spun."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        p = analysis.modulus
        self.chords = self.shape(theme.second, 2, 0.55)
        self.dots = self.number_dots(min(700 / p, 14))
        for n in round_ticks(0, p * 0.95, 12):
            self.label(f"{n:.0f}", complex(self.hour(n)) * (RADIUS + 48))
        self.arcs = self.shape(theme.first, 9), self.shape(theme.second, 9)
        self.hand = self.shape(theme.ink, 4)
        self.shape(theme.background).circles(0, 100)
        self.count = self.label("", 0, theme.ink, 96, bold=True)
        self.landing = self.shape(theme.accent, 5).circles(self.hour(analysis.answer) * RADIUS, 20)

    def hour(self, n: np.ndarray | float) -> np.ndarray:
        return 1j * np.exp(-2j * np.pi * np.asarray(n) / self.analysis.modulus)

    def walk(self, shown: float, first: float, second: float) -> None:
        """Each argument is a share: of the dots, of the way to a, and of the rest of the way."""
        ring, p, (a, b) = self.analysis.arithmetic, self.analysis.modulus, self.analysis.pair
        self.dots.put(self.hour(np.arange(p)) * RADIUS, np.clip((shown * 1.1 - np.arange(p) / p) * 10, 0, 1))
        if not ring.has_rule:
            at = (first + 3 * second) / 4 * (SPINS * p + self.analysis.answer)
        elif ring.multiplies:
            self._arc(0, 0, a * first, 0)
            at = a * first + a * self._hop((b - 1) * second**2)
        else:
            self._arc(0, 0, a * first, 0)
            self._arc(1, a, ring.direction * b * second, a)
            at = a * first + ring.direction * b * second
        self.hand.lines(*self.hour(at) * np.array([110, RADIUS - 22]))
        self.count.write(str(round(at) % p))

    def _arc(self, which: int, start: float, length: float, gone: float) -> None:
        """It spirals inwards with the distance gone, so that it never runs over itself."""
        n = np.linspace(0, length, 90)
        radius = RADIUS - 50 - 55 * (gone + np.abs(n)) / self.analysis.modulus
        self.arcs[which].arrow(self.hour(start + n) * radius, 22)

    def _hop(self, hops: float) -> int:
        stops = self.hour(self.analysis.pair[0] * np.arange(1, int(hops) + 3)) * RADIUS
        stops[-1] = stops[-2] + (stops[-1] - stops[-2]) * (hops % 1)
        self.chords.path(stops if hops else stops[:0])
        return int(hops)
