"""Counting and the operation, as turns of a hand."""

import numpy as np

from ...core.layout import Box, dial, spread
from ...story.film_facts import median_miss
from ...story.words import text
from ..engine.marks import Label
from ..panels import Clock
from ..panels.panel import Panel


def _at(turn: np.ndarray | float) -> np.ndarray:
    return dial(np.exp(2j * np.pi * np.asarray(turn)))


def with_face(clock: Clock) -> Clock:
    """Put a disc behind its dots, and make its ring wide enough for a typical star to be seen inside."""
    clock.mark *= 0.8
    # A star's length has no unit of its own. On this scale ours ends on the rim, where the ring is.
    clock.stars = clock.stars * clock.radius / (abs(clock.stars[clock.analysis.reference]) or 1)
    miss = np.radians(median_miss(clock.analysis))
    clock.ring.circles(clock.answer, np.clip(1.3 * miss, 0.08, 0.22) * clock.radius + clock.mark)
    clock.show(clock.analysis.steps[clock.analysis.reference])
    return clock.add_to_back(clock.shape(clock.theme.surface).circles(0, clock.radius))


class Hands(Panel):
    """Drawn over a clock: the hand that counts, and the turns for a, for b and for the answer.

    The working goes in `ledger`, which is measured from the clock's centre.
    """

    def __init__(self, clock: Clock, ledger: Box) -> None:
        super().__init__(clock.analysis, clock.theme)
        theme, numbers = self.theme, (*self.analysis.pair, self.analysis.answer)
        ring = self.ring = self.analysis.arithmetic
        counts = ring.places[list(numbers)].tolist()
        self.k, self.radius, self.hop, self.ledger = clock.k, clock.radius, clock.k / ring.period, ledger
        self.turns = [clock.k * count % ring.period / ring.period for count in counts]
        colours = (theme.first, theme.second, theme.accent)
        self.fills = [self.shape(colour, opacity=0.28) for colour in colours[:2]]
        self.rims = [self.shape(colour, 10) for colour in colours[:2]]
        self.trail, self.hand = self.shape(theme.ink, opacity=0.16), self.shape(theme.ink, 8)
        # Count only for as long as the labels have room.
        hops = next((n for n in range(2, 5) if abs(_at(n * self.hop) - 1j) < 0.15), 5)
        self.counts = [self._mark(self._reached(n), n * self.hop, theme.ink) for n in range(hops)]
        apart = (self.turns[1] - self.turns[0] + 0.5) % 1 - 0.5
        places = [*(self.turns[0] + spread([0, apart], 0.04, -1, 1)), self.turns[2]]
        self.marks = [self._mark(*mark) for mark in zip(numbers, places, colours, strict=True)]
        self.marks[2].write(self.marks[2].text, 1.04 * self.marks[2].at)
        self._step_aside(self.marks[2], clock)

        self.titles = [
            self.label(text("clocks.number"), self._cell(0, 0.72), size=40, align="right"),
            self.label(text("clocks.turn"), self._cell(1, 0.72), size=40, align="right"),
        ]
        self.counted = [
            self._row(self._reached(n), self._turn(n, self._degrees(n)), theme.ink, 0.5 - 0.22 * n)
            for n in range(hops)
        ]
        self.tally = self._row("", "", theme.accent, 0.42 - 0.22 * hops)
        # b's angle takes up the rounding, so that the sum on screen adds up.
        first, last = self._degrees(counts[0]), self._degrees(counts[2])
        second = ring.direction * (last - first) % 360
        turns = [self._turn(counts[0], first), self._turn(counts[1], second), f"{last}°"]
        self.rows = [
            self._row(*row) for row in zip(numbers, turns, colours, (0.48, 0.22, -0.12), strict=True)
        ]
        total, sign = first + ring.direction * second, "+" if ring.direction > 0 else "−"
        working = f"{first}° {sign} {second}° = {total}°".replace("-", "−")
        if total != last:
            working += f" → {last}°"
        self.working = [
            self.shape(theme.muted, 2).lines(ledger.point((-1, 0.05)), self._cell(1, 0.05)),
            self.label(text("clocks.working", working=working), self._cell(1, -0.38), size=40, align="right"),
        ]
        self.working[1].squeeze(ledger.width)

    def _cell(self, column: int, height: float) -> complex:
        return self.ledger.point((1 if column else -0.55, height))

    def _reached(self, count: int) -> int:
        return pow(self.ring.base, count, self.ring.modulus) if self.ring.is_logarithmic else count

    def _degrees(self, count: int) -> int:
        return round(self.k * count % self.ring.period * 360 / self.ring.period)

    def _turn(self, count: int, degrees: int) -> str:
        laps = self.k * count // self.ring.period
        return text("clocks.laps", count=laps, degrees=degrees) if laps else f"{degrees}°"

    def _row(self, number: int | str, turn: str, colour: str, height: float) -> list[Label]:
        return [
            self.label(str(number), self._cell(0, height), colour, 88, "right", True),
            self.label(turn, self._cell(1, height), colour, 68, "right"),
        ]

    def _mark(self, number: int, turn: float, colour: str) -> Label:
        return self.label(str(number), complex(_at(turn)) * (self.radius + 80), colour, 52, bold=True)

    def _step_aside(self, mark: Label, clock: Clock) -> None:
        """Slide a label along the rim, away from a star that would cover it."""
        star = complex(clock.stars[self.analysis.reference])
        away = np.exp(0.03j if np.angle(mark.at / star) > 0 else -0.03j)
        while abs(mark.at - star) < clock.mark + mark.span / 2 + 20:
            mark.write(mark.text, mark.at * away)

    def turn(self, hops: float, first: float, second: float, joined: float) -> None:
        self.hand.arrow(_at(hops * self.hop) * np.array([0, 0.9 * self.radius]), 30)
        swept = _at(np.linspace(max(hops - 1, 0), hops, 40) * self.hop) * 0.85 * self.radius
        self.trail.path([0, *swept, 0])
        self.tally[0].write(str(self._reached(round(hops))))
        self.tally[1].write(self._turn(round(hops), self._degrees(round(hops))))
        # To subtract, b's turn swings round to point back as it moves to the end of a's.
        second *= 1 + (self.ring.direction - 1) * joined
        starts, turns = (0, self.turns[0] * joined), (self.turns[0] * first, self.turns[1] * second)
        radii = 0.85 * self.radius, (0.68 + 0.08 * joined) * self.radius
        for fill, rim, start, turn, radius in zip(self.fills, self.rims, starts, turns, radii, strict=True):
            arc = _at(start + np.linspace(0, turn, 80)) * radius
            fill.path([0, *arc, 0])
            rim.arrow(arc, 28)
