"""The numbers as a cloud, a wave, a coil and at last a clock, in perspective."""

import numpy as np
from manim import UL, UR

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box, round_ticks
from ...story.words import text
from ..panels import Clock
from ..panels.panel import Panel

EYE = 1.35
"""The camera's distance, in lengths of the coil."""
READABLE_WAVES = 9
MOST_TICKS = 9


def fitted_wave(analysis: Analysis, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """Places on the ring, and at each the wave of the clock's frequency that best fits its dots."""
    ring, n = analysis.arithmetic, analysis.arithmetic.period
    fine = np.linspace(0, n - 1, max(12 * clock.k, 120))
    waves = [np.exp(2j * np.pi * clock.k * np.outer(at, [1, -1]) / n) for at in (np.arange(n), fine)]
    strengths = np.linalg.lstsq(waves[0], clock.places[analysis.reference, ring.order[:n]], rcond=None)[0]
    return fine, waves[1] @ strengths


def smooth_pieces(points: np.ndarray) -> np.ndarray:
    """[piece, 4]: the Bézier curves of a smooth line through the points."""
    pull = np.gradient(points) / 3 if len(points) > 1 else points
    return np.stack([points[:-1], (points + pull)[:-1], (points - pull)[1:], points[1:]], axis=1)


class Coil(Panel):
    """Each number at its place on the ring and its clock coordinates, seen from the side, then the end."""

    def __init__(self, analysis: Analysis, theme: Theme, clock: Clock, box: Box) -> None:
        super().__init__(analysis, theme)
        self.k, self.radius, self.length = clock.k, clock.radius, box.width - 60
        self.close_up = min(READABLE_WAVES / clock.k, 1)
        """The share of the numbers in which a fast wave can be followed."""
        self.places = clock.places[analysis.reference]
        self.fine, self.fitted = fitted_wave(analysis, clock)
        # Mixes of all the clocks' planes are more true views of the points, and look like none of them.
        planes = np.array([analysis.clock(k)[0][analysis.reference] for k in analysis.clocks])
        mixes = np.real(np.exp(1j * np.outer([1, 2.3, 4.1], np.arange(1, len(planes) + 1) ** 1.5)) @ planes)
        self.cloud = (
            mixes
            / np.abs(mixes).max(1, keepdims=True)
            * [[0.45 * box.width], [0.42 * box.height], [0.4 * box.width]]
        )

        self.ticks = [self.label("") for _ in range(MOST_TICKS)]
        self.foot = box.bottom + 66
        across = "clocks.logarithm_axis" if analysis.arithmetic.is_logarithmic else "clocks.number_axis"
        self.axis = [
            *self.ticks,
            self.label(text(across), (box.bottom + 18) * 1j),
            self.label(text("clocks.direction"), box.point(UL) - 22j, size=36, align="left"),
        ]
        self.tally = self.label("", box.point(UR) - 26j, theme.accent, 60, "right", bold=True)
        self.swell = self.shape(theme.embedding, opacity=0.16)
        self.far, self.near = self.shape(theme.embedding, 3, 0.3), self.shape(theme.embedding, 4, 0.75)
        self.crests = self.shape(theme.accent)
        self.dots = self.number_dots(clock.dots.radius)
        self.ours = [
            self.label(str(number), 0, colour, 52, bold=True)
            for number, colour in zip(analysis.pair, (theme.first, theme.second), strict=True)
        ]

    def turn(
        self, swirl: float, sorted_: float, seen: float, counted: float, turned: float, deep: float
    ) -> None:
        """`seen` is the share of the numbers in the frame, and `deep` how much perspective there is."""
        ring = self.analysis.arithmetic
        pitch = self.length / (seen * (ring.modulus - 1))
        cloud, cloud_sizes = self._project(self.cloud[0], self.cloud[2] + 1j * self.cloud[1], swirl, 1)
        coil, sizes = self._project(ring.places * pitch - self.length / 2, self.places, turned, deep)
        arrived = np.sin(np.clip(sorted_ * 1.4 - 0.4 * ring.places / ring.modulus, 0, 1) * np.pi / 2) ** 2
        places, cloud_sizes = cloud + (coil - cloud) * arrived, 1.8 * cloud_sizes**2.5
        self.dots.put(
            places, cloud_sizes + (sizes**1.5 * (1 + 0.3 * (1 - turned)) / seen**0.35 - cloud_sizes) * arrived
        )
        for label, number, side in zip(self.ours, self.analysis.pair, (1j, -1j), strict=True):
            label.write(label.text, places[number] + 50 * side)

        drawn = self.fine <= (ring.period - 1) * np.clip(3 * sorted_ - 2, 0, 1) * min(1.15 * seen, 1)
        thread, _ = self._project(
            self.fine[drawn] * pitch - self.length / 2, self.fitted[drawn], turned, deep
        )
        self.swell.path([*thread, *np.real(thread[-1:]), *np.real(thread[:1]), *thread[:1]])
        pieces = smooth_pieces(thread)
        is_near = np.real(self.fitted[drawn][1:]) * deep >= 0
        self.near.curves(pieces[is_near])
        self.far.curves(pieces[~is_near])

        marks = round_ticks(0, seen * (ring.period - 1), MOST_TICKS)
        for i, tick in enumerate(self.ticks):
            if i < len(marks):
                tick.write(f"{marks[i]:g}", marks[i] * pitch - self.length / 2 + 1j * self.foot)
            else:
                tick.write("")
        wavelength = pitch * ring.period / self.k
        starts = np.arange(np.ceil(counted)) * wavelength - self.length / 2 + 1j * (self.foot + 32)
        self.crests.boxes(starts + 4 - 4j, starts + wavelength - 4 + 4j)
        self.tally.write(text("clocks.frequency", k=max(len(starts), 1)))

    def _project(
        self, along: np.ndarray, across: np.ndarray, turned: float, deep: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Places on the screen and sizes, after `turned` quarter turns about the upright."""
        side, end = np.cos(turned * np.pi / 2), np.sin(turned * np.pi / 2)
        depth = along * end - np.real(across) * side
        sizes = 1 / (1 + deep * depth / (EYE * self.length))
        return (along * side + np.real(across) * end + 1j * np.imag(across)) * sizes, sizes
