"""A note on a chart: a few words, with an arrow to a curve."""

from collections.abc import Sequence

import numpy as np
from manim import Group

from ...core.layout import Box
from ..engine.marks import LEADING, SMALLEST
from .chart_frame import ChartFrame

WIDEST, CLEARANCE = 380, 14
# Where the words may go: all round the spot, near and far.
OFFSETS = np.outer([70, 120, 180, 260, 360], np.exp(2j * np.pi * (np.arange(16) + 0.5) / 16)).ravel()


class NoteMark(Group):
    """It finds a place inside the axes that is clear of `curves` and of the boxes `taken`.

    Where there is none, a ring on the curve still marks the step.
    """

    def __init__(
        self, chart: ChartFrame, words: str, spot: complex, curves: np.ndarray, taken: Sequence[Box]
    ) -> None:
        colour, wrap = chart.theme.accent, min(WIDEST, 0.6 * chart.size.real)
        self.ring, self.arrow = chart.shape(colour, 3).circles(spot, 9), chart.shape(colour, 3)
        self.label = chart.label(words, 0, colour, SMALLEST + 2, bold=True, width=wrap)
        chart.remove(self.ring, self.arrow, self.label)
        super().__init__(self.ring, self.arrow, self.label)

        size = complex(self.label.span, self.label.line_count * LEADING * self.label.size)
        self.box = _clear_place(size, spot, Box(0, chart.size.real, chart.size.imag), curves, taken)
        self.shown_from = spot.real
        """The cursor's place at which it appears. By then the curves' labels have passed."""
        if self.box is None:
            self.label.write("")
            return
        self.label.write(words, self.box.centre)
        self.shown_from = max(spot.real, self.box.right - CLEARANCE)
        start = _nearest_in(self.box.inset(-6), spot)
        self.arrow.arrow([start, spot + 16 * np.exp(1j * np.angle(start - spot))], head=13)

    def follow(self, cursor: float) -> None:
        for part in (self.ring, self.arrow, self.label):
            part.rgba[3] = 1 if cursor >= self.shown_from else 0


def _clear_place(
    size: complex, spot: complex, axes: Box, curves: np.ndarray, taken: Sequence[Box]
) -> Box | None:
    room = axes.inset(6, size.real / 2, size.real / 2, size.imag / 2, size.imag / 2)
    if min(room.width, room.height) < 0:
        return None

    def cost(box: Box) -> float:
        wide = box.inset(-CLEARANCE)
        distance = abs(_nearest_in(box, spot) - spot)
        if distance < 40 or any(wide.overlaps(other) for other in taken):
            return np.inf
        on_the_way = np.linspace(spot, _nearest_in(box, spot), 12)
        crossed = sum(other.holds(on_the_way).any() for other in taken)
        # A note to the left of its step can appear as soon as the cursor gets there.
        return distance + 60 * wide.holds(curves).sum() + 400 * crossed + 0.3 * max(box.right - spot.real, 0)

    centres = spot + OFFSETS + np.sign(OFFSETS.real) * size.real / 2
    best = min((Box(_nearest_in(room, centre), size.real, size.imag) for centre in centres), key=cost)
    return best if np.isfinite(cost(best)) else None


def _nearest_in(box: Box, place: complex) -> complex:
    return complex(np.clip(place.real, box.left, box.right), np.clip(place.imag, box.bottom, box.top))
