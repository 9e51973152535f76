"""Clocks: each number is a dot, the ring marks the right answer, and the star is where the model points."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.errors import UserError
from ...core.layout import dial, grid
from ...story.words import text
from ..engine.marks import TEXT
from .panel import Panel

CAPTION = 46


def _require_clocks(analysis: Analysis) -> None:
    if not analysis.clocks:
        reason = analysis.lacks("keys", "embedding") or "the run has no key frequencies"
        raise UserError(f"There are no clocks to show: {reason}.")


class Clock(Panel):
    """Frequency k's plane. Its scale is fixed over the run, so that growth is seen as growth.

    Early clouds are wider than the finished clock. Give a `radius` to size it for the finished one alone.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        k: int | None = None,
        side: float = 600,
        radius: float | None = None,
    ) -> None:
        super().__init__(analysis, theme)
        _require_clocks(analysis)
        self.k = k = k or analysis.clocks[0]
        places, rim = analysis.clock(k)
        self.reach = radius / rim if radius else 0.47 * side
        self.places, self.radius = dial(places) * self.reach, rim * self.reach
        self.stars = dial(analysis.scaled_stars(k)) * self.reach
        self.mark = 9 + side / 36
        self.stars /= np.maximum(np.abs(self.stars) / max(side / 2 - self.mark / 2, self.radius), 1)
        self.face = self.shape(self.theme.grid, 2).circles(0, self.radius)
        self.dots = self.number_dots((2.6 + side / 120) * (113 / max(analysis.modulus, 50)) ** 0.3)
        self.hand = self.shape(self.theme.accent, 2.5, 0.6)
        self.answer = complex(dial(analysis.ring(k))) * self.radius
        self.ring = self.shape(self.theme.ink, 2.5 + side / 300).circles(self.answer, self.mark * 1.15)
        self.halo, self.star = self.shape(self.theme.background, 5), self.shape(self.theme.accent)
        self.pointer = (self.hand, self.halo, self.star)
        self.show(analysis.steps[analysis.reference])

    def show(self, step: float) -> Self:
        places = self.blend(self.places, step)
        # Dots that leave the panel dwindle at its edge; they are never drawn out of place.
        self.dots.put(places, np.clip((1.1 - np.abs(places) / self.reach) * 10, 0, 1))
        return self.point(complex(self.blend(self.stars, step)))

    def point(self, star: complex) -> Self:
        self.hand.lines(0, star)
        self.halo.star(star, self.mark)
        self.star.star(star, self.mark)
        return self


class Clocks(Panel):
    """The run's clocks, as large as fits in `width` × `height`."""

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        width: float = 1728,
        height: float = 700,
        frequencies: Sequence[int] | None = None,
        finished: bool = False,
    ) -> None:
        super().__init__(analysis, theme)
        _require_clocks(analysis)
        frequencies = frequencies or analysis.clocks
        self.side, self.centres = grid(len(frequencies), width, height, CAPTION, gap=16)
        self.clocks = [
            Clock(analysis, self.theme, k, self.side, 0.42 * self.side if finished else None)
            for k in frequencies
        ]
        self.captions = []
        for clock, centre in zip(self.clocks, self.centres, strict=True):
            self.add(clock.shift(self.anchor.place(centre)))
            is_control = clock.k not in analysis.key_frequencies
            caption = text("panels.unused" if is_control else "panels.frequency", k=clock.k)
            at, size = centre - (self.side + CAPTION) / 2 * 1j, 44 if self.side > 500 else TEXT
            label = self.label(caption, at, size=size)
            self.captions.append(label if self.side >= 190 else label.write(str(clock.k)))

    def show(self, step: float) -> Self:
        for clock in self.clocks:
            clock.show(step)
        return self
