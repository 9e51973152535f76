"""The numbers as a cloud, a wave, a coil and at last a clock."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import round_ticks
from ..panels import Clock
from ..panels.panel import Panel

LENGTH = 1640


def fitted_wave(analysis: Analysis, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """Places along the axis, and at each the wave of the clock's frequency that best fits its dots."""
    ring, n = analysis.arithmetic, analysis.arithmetic.period
    fine = np.linspace(0, n - 1, max(50 * clock.k, 400))
    waves = [np.exp(2j * np.pi * clock.k * np.outer(at, [1, -1]) / n) for at in (np.arange(n), fine)]
    strengths = np.linalg.lstsq(waves[0], clock.places[analysis.reference, ring.order[:n]], rcond=None)[0]
    return (fine / (ring.modulus - 1) - 0.5) * LENGTH, waves[1] @ strengths


class Coil(Panel):
    """Each number at its place on the ring and its clock coordinates, seen from the side, then the end."""

    def __init__(self, analysis: Analysis, theme: Theme, clock: Clock) -> None:
        super().__init__(analysis, theme)
        p, self.k, self.radius = analysis.modulus, clock.k, clock.radius
        self.planes = np.array([analysis.clock(k)[0][analysis.reference] for k in analysis.clocks])
        self.planes *= 0.75 * self.radius / np.linalg.norm(self.planes, axis=0).mean()
        self.places = clock.places[analysis.reference]
        ring, ticks = analysis.arithmetic, np.linspace(-0.5, 0.5, p) * LENGTH
        self.along = ticks[ring.places]
        self.fine, self.fitted = fitted_wave(analysis, clock)
        self.axis = [
            self.label(f"{n:.0f}", ticks[int(n)] - (self.radius + 65) * 1j)
            for n in round_ticks(0, ring.period - 1, 12)
        ]
        self.axis.append(
            self.label("the number" + "’s logarithm" * ring.multiplies, -(self.radius + 118) * 1j)
        )
        top = -LENGTH / 2 - 30 + (self.radius + 105) * 1j
        self.direction = self.label("↑ its position along that direction", top, align="left")
        self.crests = self.shape(theme.accent, 5)
        self.tally = self.label("", (self.radius + 105) * 1j, theme.accent, 48, bold=True)
        self.thread = self.shape(theme.muted, 3, 0.7)
        self.dots = self.number_dots(clock.dots.radius)

    def turn(self, swirl: float, sorted_: float, counted: float, turned: float) -> None:
        ring = self.analysis.arithmetic
        p, side, end = ring.modulus, np.cos(turned * np.pi / 2), np.sin(turned * np.pi / 2)
        # A mix of all the clocks' planes is one more true view of the points, and looks like none of them.
        cloud = np.exp(1j * swirl * np.linspace(-1, 1.4, len(self.planes))) @ self.planes
        cloud = cloud + 0.5 * np.real(cloud)
        coil = self.along * side + self.places.real * end + 1j * self.places.imag
        arrived = np.sin(np.clip(sorted_ * 1.6 - 0.6 * ring.places / p, 0, 1) * np.pi / 2) ** 2
        self.dots.put(cloud + (coil - cloud) * arrived, 1 - 0.5 * self.places.real / self.radius * side * end)
        thread = self.fine * side + np.real(self.fitted) * end + 1j * np.imag(self.fitted)
        self.thread.path(thread[: int(len(thread) * np.clip((sorted_ * 1.6 - 0.9) / 0.7, 0, 1))])
        period = LENGTH * ring.period / (p - 1) / self.k
        starts = np.arange(np.ceil(counted)) * period - LENGTH / 2 + (self.radius + 48) * 1j
        self.crests.lines(starts + 6, starts + period - 6)
        self.tally.write(f"frequency {max(len(starts), 1)}")
