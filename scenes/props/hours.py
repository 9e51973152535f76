"""Adding by walking around a clock face."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..layout import round_ticks
from ..panels.panel import Panel

RADIUS = 320


class Hours(Panel):
    """An ordinary clock face, and a walk around it."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        p = analysis.modulus
        self.dots = self.number_dots(min(700 / p, 14))
        for n in round_ticks(0, p * 0.95, 12):
            self.label(f"{n:.0f}", complex(self.hour(n)) * (RADIUS + 48))
        self.arcs = self.shape(theme.first, 9), self.shape(theme.second, 9)
        self.hand = self.shape(theme.ink, 4)
        self.count = self.label("", 0, theme.ink, 96, bold=True)
        self.landing = self.shape(theme.accent, 5).circles(self.hour(analysis.answer) * RADIUS, 20)

    def hour(self, n: np.ndarray | float) -> np.ndarray:
        return 1j * np.exp(-2j * np.pi * np.asarray(n) / self.analysis.modulus)

    def walk(self, shown: float, walked: float) -> None:
        p, a = self.analysis.modulus, self.analysis.pair[0]
        self.dots.put(self.hour(np.arange(p)) * RADIUS, np.clip((shown * 1.1 - np.arange(p) / p) * 10, 0, 1))
        for arc, (start, end) in zip(self.arcs, ((0, min(walked, a)), (a, max(walked, a))), strict=True):
            n = np.linspace(start, end, 90)
            arc.arrow(self.hour(n) * (RADIUS - 50 - 55 * n / p), 22)
        self.hand.lines(*self.hour(walked) * np.array([110, RADIUS - 22]))
        self.count.write(str(round(walked) % p))
