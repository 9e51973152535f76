"""A wave across the numbers turns out to be a clock, on which adding is turning."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..cues import Span, Track, steady
from ..layout import dial, round_ticks
from ..marks import Label, Shape
from ..panels import Clock, Clocks
from ..panels.panel import Panel
from ..storyboard import Storyboard

RADIUS, LENGTH = 300, 1640
CENTRE, ASIDE = -30j, -360 - 30j


class Dials(Storyboard):
    def construct(self) -> None:
        run, theme, k = self.analysis, self.theme, self.moments.lead_clock
        title, wave, count, curl, hop, first, second, total, star, everything = self.beats(
            "title wave count curl hop first second sum star all"
        )
        self.open_with("Clocks", title, kicker="How the trained network adds")
        clock = Clock(run, theme, k, side=760, radius=RADIUS)

        coil = self.enter(Coil(run, theme, clock), wave.first(), CENTRE)
        shown, risen = Track().to(1, wave.part(0, 0.35), steady), Track().to(1, wave.part(0.4, 0.95), steady)
        counted = Track().to(k, count.part(0, 0.6), steady)
        turned = (
            Track()
            .to(0.3, curl.part(0.05, 0.42))
            .to(0.55, curl.part(0.35, 0.75))
            .to(1, curl.part(0.66, 0.95))
        )
        self.drive(coil, coil.turn, shown, risen, counted, turned)
        self.reveal(wave.at(0.4), coil.thread)
        self.reveal(count.first(0.2), coil.tally)
        self.leave(curl, coil.crests, coil.tally, *coil.axis)

        self.add(clock, CENTRE)
        self.reveal(curl.last(0.25), clock)
        self.fade(hop.first(0.3), 0, coil)
        self.move(clock, first.first(0.9), ASIDE)
        hands = self._turn_hands(clock, hop, first, second, total)
        self.reveal(total.at(0.42), clock.ring)

        self.fade(star.first(), 0.25, *hands.sectors)
        self.reveal(star.at(0.1), *clock.pointer)
        self.drive(
            clock,
            lambda out: clock.point(clock.stars[run.reference] * out),
            Track().to(1, star.part(0.1, 0.5)),
        )
        error = abs(np.angle(run.stars(k)[run.reference] / run.ring(k), deg=True))
        miss = self.say(
            f"The star is {error:.0f}° from the ring", star.at(0.45), 460 - 270j, theme.accent, 48
        )
        self.poster_time = star.end - 0.4

        self.leave(everything, hands, miss)
        clocks = Clocks(run, theme, 1728, 840, finished=True)
        self.add(clocks, -45j)
        for member, caption, centre, span in zip(
            clocks.clocks,
            clocks.captions,
            clocks.centres,
            everything.part(0.2, 0.8).split(len(clocks.clocks)),
            strict=True,
        ):
            self.reveal(span, member, caption)
            if member.k == k:
                self.move(clock, everything.part(0, 0.2), centre - 45j, member.radius / RADIUS)
        self.fade(everything.at(0.2), 0, clock)

    def _turn_hands(self, clock: Clock, hop: Span, first: Span, second: Span, total: Span) -> "Hands":
        hands = self.add(Hands(self.analysis, self.theme, clock.k), CENTRE)
        self.reveal(hop.first(), hands)
        self.move(hands, first.first(0.9), ASIDE)
        hops = Track()
        for n, (span, label) in enumerate(
            zip(hop.part(0.1, 0.95).split(len(hands.counts) - 1), hands.counts[1:], strict=True), 1
        ):
            hops.to(n, span.part(0, 0.8))
            self.reveal(span.part(0.5), label)
        self.leave(first, hands.hand, hands.trail, *hands.counts)
        turns = Track().to(1, first.part(0.2, 0.8)), Track().to(1, second.part(0.1, 0.75))
        self.drive(hands, hands.turn, hops, *turns, Track().to(1, total.part(0.03, 0.42)))
        self.reveal(first.at(0.6), hands.marks[0], *hands.rows[0])
        self.reveal(second.at(0.55), hands.marks[1], *hands.rows[1])
        self.reveal(total.at(0.55), hands.marks[2], *hands.rows[2])
        self.fade(total.first(), 0, *hands.marks[:2])
        return hands


class Coil(Panel):
    """Each number at (its value, its two clock coordinates), seen from the side and then from the end."""

    def __init__(self, analysis: Analysis, theme: Theme, clock: Clock) -> None:
        super().__init__(analysis, theme)
        p, self.k = analysis.modulus, clock.k
        self.places = clock.places[analysis.reference]
        self.along = np.linspace(-0.5, 0.5, p) * LENGTH
        # The thread is the wave of this frequency that best fits the dots.
        fine = np.linspace(0, p - 1, max(50 * self.k, 400))
        waves = [np.exp(2j * np.pi * self.k * np.outer(n, [1, -1]) / p) for n in (np.arange(p), fine)]
        self.fitted = waves[1] @ np.linalg.lstsq(waves[0], self.places, rcond=None)[0]
        self.fine = (fine / (p - 1) - 0.5) * LENGTH
        self.axis = [
            self.label(f"{n:.0f}", self.along[int(n)] - (RADIUS + 65) * 1j) for n in round_ticks(0, p - 1, 12)
        ]
        self.axis.append(self.label("the number", -(RADIUS + 118) * 1j))
        self.crests = self.shape(theme.accent, 5)
        self.tally = self.label("", (RADIUS + 105) * 1j, theme.accent, 48, bold=True)
        self.thread = self.shape(theme.muted, 3, 0.7)
        self.dots = self.number_dots(clock.dots.radius)

    def turn(self, shown: float, risen: float, counted: float, turned: float) -> None:
        p = self.analysis.modulus
        order, side, end = np.arange(p) / p, np.cos(turned * np.pi / 2), np.sin(turned * np.pi / 2)
        rise = np.sin(np.clip(risen * 1.5 - order * 0.5, 0, 1) * np.pi / 2) ** 2
        nearness = self.places.real / RADIUS * side * end
        sizes = np.clip((shown * 1.1 - order) * 10, 0, 1) * (1 - 0.5 * nearness)
        self.dots.put(self.along * side + self.places.real * end + 1j * self.places.imag * rise, sizes)
        self.thread.path(
            self.fine * side
            + self.fitted.real * end
            + 1j * self.fitted.imag * np.interp(self.fine, self.along, rise)
        )
        period = LENGTH * p / (p - 1) / self.k
        starts = np.arange(np.ceil(counted)) * period - LENGTH / 2 + (RADIUS + 48) * 1j
        self.crests.lines(starts + 6, starts + period - 6)
        self.tally.write(f"frequency {max(len(starts), 1)}")


class Hands(Panel):
    """What is drawn over the clock: counting, and the turns for a, for b and for their sum."""

    def __init__(self, analysis: Analysis, theme: Theme, k: int) -> None:
        super().__init__(analysis, theme)
        p, numbers = analysis.modulus, (*analysis.pair, analysis.answer)
        self.hop = k / p
        self.turns = [k * n % p / p for n in numbers]
        colours = (theme.first, theme.second, theme.accent)
        self.sectors = [self.shape(colour, opacity=0.2) for colour in colours[:2]]
        self.sectors += [self.shape(colour, 7) for colour in colours[:2]]
        self.trail, self.hand = self.shape(theme.ink, 4, 0.6), self.shape(theme.ink, 6)
        # Count only for as long as the labels have room.
        hops = next((n for n in range(2, 6) if abs(self.at(n * self.hop) - 1j) < 0.12), 6)
        self.counts = [self._mark(n, n * self.hop, theme.ink, 40) for n in range(hops)]
        self.marks = [self._mark(*mark, 48) for mark in zip(numbers, self.turns, colours, strict=True)]
        if abs(self.at(self.turns[0]) - self.at(self.turns[1])) < 0.25:
            self.marks[1].write(self.marks[1].text, complex(self.at(self.turns[1])) * (RADIUS - 90))

        degrees = [round(360 * turn) for turn in self.turns[:2]]
        angles = [f"{degrees[0]}°", f"+ {degrees[1]}°", f"= {sum(degrees)}°"]
        self.rows: list[list[Shape]] = [
            [
                self.label(str(n), 700 + y, colour, 80, "right", True),
                self.label(angle, 1060 + y, colour, 80, "right"),
            ]
            for n, angle, colour, y in zip(numbers, angles, colours, (170j, 60j, -80j), strict=True)
        ]
        self.rows[0] += [
            self.label("number", 700 + 255j, align="right"),
            self.label("turn", 1060 + 255j, align="right"),
        ]
        self.rows[2].append(self.shape(theme.muted, 2).lines(560 - 8j, 1070 - 8j))

    @staticmethod
    def at(turn: np.ndarray | float) -> np.ndarray:
        return dial(np.exp(2j * np.pi * np.asarray(turn)))

    def _mark(self, number: int, turn: float, colour: str, size: float) -> Label:
        return self.label(str(number), complex(self.at(turn)) * (RADIUS + 80), colour, size, bold=True)

    def turn(self, hops: float, first: float, second: float, joined: float) -> None:
        self.hand.arrow(self.at(hops * self.hop) * np.array([0, RADIUS - 30]), 24)
        self.trail.path(self.at(np.linspace(max(np.ceil(hops) - 1, 0), hops, 30) * self.hop) * 120)
        sweeps = (
            (0, self.turns[0] * first, 255),
            (self.turns[0] * joined, self.turns[1] * second, 205 + 25 * joined),
        )
        for fill, rim, (start, turn, radius) in zip(self.sectors[:2], self.sectors[2:], sweeps, strict=True):
            arc = self.at(start + np.linspace(0, turn, 80)) * radius
            fill.path([0, *arc, 0])
            rim.arrow(arc, 22)
