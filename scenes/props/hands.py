"""Counting and the operation, as turns of a hand."""

import numpy as np

from ...core.layout import dial, spread
from ..engine.marks import Label
from ..panels import Clock
from ..panels.panel import Panel

NUMBERS, ANGLES = 640, 1200
"""The right edges of the two columns beside the clock."""


def _at(turn: np.ndarray | float) -> np.ndarray:
    return dial(np.exp(2j * np.pi * np.asarray(turn)))


class Hands(Panel):
    """Drawn over a clock: the hand that counts, and the turns for a, for b and for the answer."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock.analysis, clock.theme)
        theme, numbers = self.theme, (*self.analysis.pair, self.analysis.answer)
        ring = self.ring = self.analysis.arithmetic
        counts = ring.places[list(numbers)].tolist()
        self.k, self.radius, self.hop = clock.k, clock.radius, clock.k / ring.period
        self.turns = [clock.k * count % ring.period / ring.period for count in counts]
        colours = (theme.first, theme.second, theme.accent)
        self.fills = [self.shape(colour, opacity=0.2) for colour in colours[:2]]
        self.rims = [self.shape(colour, 7) for colour in colours[:2]]
        self.trail, self.hand = self.shape(theme.ink, 4, 0.6), self.shape(theme.ink, 6)
        # Count only for as long as the labels have room.
        hops = next((n for n in range(2, 5) if abs(_at(n * self.hop) - 1j) < 0.15), 5)
        self.counts = [self._mark(self._reached(n), n * self.hop, theme.ink, 44) for n in range(hops)]
        apart = (self.turns[1] - self.turns[0] + 0.5) % 1 - 0.5
        places = [*(self.turns[0] + spread([0, apart], 0.04, -1, 1)), self.turns[2]]
        self.marks = [self._mark(*mark, 48) for mark in zip(numbers, places, colours, strict=True)]

        self.label("number" if ring.multiplies else "count", NUMBERS + 255j, size=36, align="right")
        self.label("turn", ANGLES + 255j, size=36, align="right")
        self.tally = self._row("", "", theme.ink, 170j)
        # b's angle takes up the rounding, so that the sum on screen adds up.
        first, last = self._degrees(counts[0]), self._degrees(counts[2])
        second = ring.direction * (last - first) % 360
        turns = [f"{self._laps(counts[0])}{first}°", f"{self._laps(counts[1])}{second}°", f"{last}°"]
        self.rows = [
            self._row(str(n), turn, colour, y)
            for n, turn, colour, y in zip(numbers, turns, colours, (170j, 65j, -75j), strict=True)
        ]
        total, sign = first + ring.direction * second, "+" if ring.direction > 0 else "−"
        working = f"laps aside, {first}° {sign} {second}° = {total}°".replace("-", "−")
        working += f" → {last}°" * (total != last)
        rule = self.shape(theme.muted, 2).lines(NUMBERS - 130 - 5j, ANGLES + 10 - 5j)
        self.working = [rule, self.label(working, ANGLES - 185j, size=40, align="right")]

    def _reached(self, count: int) -> int:
        return pow(self.ring.base, count, self.ring.modulus) if self.ring.multiplies else count

    def _degrees(self, count: int) -> int:
        return round(self.k * count % self.ring.period * 360 / self.ring.period)

    def _laps(self, count: int) -> str:
        laps = self.k * count // self.ring.period
        return f"{laps} lap{'s' * (laps > 1)} + " if laps else ""

    def _row(self, count: str, turn: str, colour: str, y: complex) -> list[Label]:
        return [
            self.label(count, NUMBERS + y, colour, 76, "right", True),
            self.label(turn, ANGLES + y, colour, 68, "right"),
        ]

    def _mark(self, number: int, turn: float, colour: str, size: float) -> Label:
        return self.label(str(number), complex(_at(turn)) * (self.radius + 80), colour, size, bold=True)

    def turn(self, hops: float, first: float, second: float, joined: float) -> None:
        self.hand.arrow(_at(hops * self.hop) * np.array([0, self.radius - 30]), 24)
        self.trail.path(_at(np.linspace(max(hops - 1, 0), hops, 30) * self.hop) * 120)
        self.tally[0].write(str(self._reached(round(hops))))
        self.tally[1].write(f"{self._laps(round(hops))}{self._degrees(round(hops))}°")
        # To subtract, b's turn swings round to point back as it moves to the end of a's.
        second *= 1 + (self.ring.direction - 1) * joined
        starts, turns = (0, self.turns[0] * joined), (self.turns[0] * first, self.turns[1] * second)
        radii = self.radius - 45, self.radius - 95 + 25 * joined
        for fill, rim, start, turn, radius in zip(self.fills, self.rims, starts, turns, radii, strict=True):
            arc = _at(start + np.linspace(0, turn, 80)) * radius
            fill.path([0, *arc, 0])
            rim.arrow(arc, 22)
