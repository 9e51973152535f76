"""The numbers as a cloud, a wave, a coil and at last a clock."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..layout import round_ticks
from ..panels import Clock
from ..panels.panel import Panel

LENGTH = 1640


class Coil(Panel):
    """Each number at (its value, its two clock coordinates), seen from the side and then from the end."""

    def __init__(self, analysis: Analysis, theme: Theme, clock: Clock) -> None:
        super().__init__(analysis, theme)
        p, self.k, self.radius = analysis.modulus, clock.k, clock.radius
        self.planes = np.array([analysis.clock(k)[0][analysis.reference] for k in analysis.clocks])
        self.planes *= 0.75 * self.radius / np.linalg.norm(self.planes, axis=0).mean()
        self.places = clock.places[analysis.reference]
        self.along = np.linspace(-0.5, 0.5, p) * LENGTH
        # The thread is the wave of this frequency that best fits the dots.
        fine = np.linspace(0, p - 1, max(50 * self.k, 400))
        waves = [np.exp(2j * np.pi * self.k * np.outer(n, [1, -1]) / p) for n in (np.arange(p), fine)]
        self.fitted = waves[1] @ np.linalg.lstsq(waves[0], self.places, rcond=None)[0]
        self.fine = (fine / (p - 1) - 0.5) * LENGTH
        self.axis = [
            self.label(f"{n:.0f}", self.along[int(n)] - (self.radius + 65) * 1j)
            for n in round_ticks(0, p - 1, 12)
        ]
        self.axis.append(self.label("the number", -(self.radius + 118) * 1j))
        top = -LENGTH / 2 - 30 + (self.radius + 105) * 1j
        self.direction = self.label("↑ its position along that direction", top, align="left")
        self.crests = self.shape(theme.accent, 5)
        self.tally = self.label("", (self.radius + 105) * 1j, theme.accent, 48, bold=True)
        self.thread = self.shape(theme.muted, 3, 0.7)
        self.dots = self.number_dots(clock.dots.radius)

    def turn(self, swirl: float, sorted_: float, counted: float, turned: float) -> None:
        p, side, end = self.analysis.modulus, np.cos(turned * np.pi / 2), np.sin(turned * np.pi / 2)
        # A mix of all the clocks' planes is one more true view of the points, and looks like none of them.
        cloud = np.exp(1j * swirl * np.linspace(-1, 1.4, len(self.planes))) @ self.planes
        cloud = cloud + 0.5 * np.real(cloud)
        coil = self.along * side + self.places.real * end + 1j * self.places.imag
        arrived = np.sin(np.clip(sorted_ * 1.6 - 0.6 * np.arange(p) / p, 0, 1) * np.pi / 2) ** 2
        self.dots.put(cloud + (coil - cloud) * arrived, 1 - 0.5 * self.places.real / self.radius * side * end)
        thread = self.fine * side + self.fitted.real * end + 1j * self.fitted.imag
        self.thread.path(thread[: int(len(thread) * np.clip((sorted_ * 1.6 - 0.9) / 0.7, 0, 1))])
        period = LENGTH * p / (p - 1) / self.k
        starts = np.arange(np.ceil(counted)) * period - LENGTH / 2 + (self.radius + 48) * 1j
        self.crests.lines(starts + 6, starts + period - 6)
        self.tally.write(f"frequency {max(len(starts), 1)}")
