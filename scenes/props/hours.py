"""One answer, found by walking around a clock face."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import round_ticks
from ..engine.cues import ease
from ..panels.panel import Panel

SPINS = 3


class Hours(Panel):
    """An ordinary clock face. The hand goes to a, then on by b, back by b, or on by a until it has made b
    such hops. For random labels it is spun."""

    def __init__(self, analysis: Analysis, theme: Theme, side: float) -> None:
        super().__init__(analysis, theme)
        p, self.radius = analysis.modulus, 0.46 * side
        disc = self.shape(theme.surface).circles(0, self.radius)
        self.chords = self.shape(theme.second, 2, 0.55)
        numerals = [
            self.label(f"{n:.0f}", complex(self.hour(n)) * (self.radius + 50), size=36)
            for n in round_ticks(0, p * 0.95, 13)
        ]
        self.sectors = self.shape(theme.first, opacity=0.22), self.shape(theme.second, opacity=0.22)
        self.arcs = self.shape(theme.first, 12), self.shape(theme.second, 12)
        self.hand = self.shape(theme.ink, 6)
        hub = self.shape(theme.background).circles(0, 0.3 * self.radius)
        self.count = self.label("", 0, theme.ink, 0.3 * self.radius, bold=True)
        self.dots = self.number_dots(min(2.7 * self.radius / p, 20))
        self.landing = self.shape(theme.accent, 6).circles(self.hour(analysis.answer) * self.radius, 26)
        self.face = [disc, hub, self.chords, *numerals, *self.sectors, *self.arcs, self.hand, self.count]
        self.row = self.hour(np.arange(p)) * self.radius
        """Where `unroll` takes each number."""

    def hour(self, n: np.ndarray | float) -> np.ndarray:
        return 1j * np.exp(-2j * np.pi * np.asarray(n) / self.analysis.modulus)

    def unroll(self, counted: float, unrolled: float) -> None:
        """A swell runs once around the dots. Later they leave the rim, one after another, for `row`."""
        late = np.arange(self.analysis.modulus) / self.analysis.modulus
        rim = self.hour(np.arange(len(late))) * self.radius
        gone = np.array([ease(share) for share in np.clip(1.5 * unrolled - 0.5 * late, 0, 1)])
        swell = np.exp(-(((1.4 * counted - 0.2 - late) / 0.06) ** 2))
        self.dots.put(rim + (self.row - rim) * gone, 1 + swell - 0.5 * gone)

    def walk(self, first: float, second: float) -> None:
        """The shares of the way to a, and of the rest of the way."""
        ring, p, (a, b) = self.analysis.arithmetic, self.analysis.modulus, self.analysis.pair
        if not ring.has_rule:
            at = (first + 3 * second) / 4 * (SPINS * p + self.analysis.answer)
        elif ring.is_logarithmic:
            self._arc(0, 0, a * first)
            at = a * first + a * self._hop((b - 1) * second**2)
        else:
            self._arc(0, 0, a * first)
            self._arc(1, a, ring.direction * b * second)
            at = a * first + ring.direction * b * second
        self.hand.lines(0, self.hour(at) * (self.radius - 28))
        self.count.write(str(round(at) % p))

    def _arc(self, which: int, start: float, length: float) -> None:
        """It spirals inwards with the distance gone, so that it never runs over itself."""
        n = np.linspace(0, length, 90)
        arc = self.hour(start + n) * self.radius * (0.87 - 0.16 * (start + np.abs(n)) / self.analysis.modulus)
        self.sectors[which].path([0, *arc, 0])
        self.arcs[which].arrow(arc, 28)

    def _hop(self, hops: float) -> int:
        stops = self.hour(self.analysis.pair[0] * np.arange(1, int(hops) + 3)) * self.radius
        stops[-1] = stops[-2] + (stops[-1] - stops[-2]) * (hops % 1)
        self.chords.path(stops if hops else stops[:0])
        return int(hops)
