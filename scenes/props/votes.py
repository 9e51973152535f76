"""The clocks' votes for each answer: cast by one clock, then stacked and added up."""

from typing import NamedTuple

import numpy as np
from manim import DOWN

from ...analysis import fourier
from ...analysis.results import MAX_CLOCKS, Analysis
from ...assets.theme import Theme
from ...core.layout import Box, round_ticks, spread
from ...story import values
from ...story.moments import Moments
from ...story.words import text
from ..engine.cues import ease, mix
from ..engine.marks import Label, Shape
from ..panels import Clock, Scores
from ..panels.panel import Panel
from .hands import with_face

NAME_WIDTH = 190
NEIGHBOURS = 21
"""How many answers are seen in close-up."""


def _lead_first(run: Analysis) -> list[int]:
    lead = Moments(run).lead_clock
    return sorted(run.key_frequencies, key=lambda k: k != lead)


def votes_by_clock(run: Analysis) -> tuple[list[str], np.ndarray]:
    """Names and votes, [row, answer], with the lead clock first. The last row sums any that are left over."""
    ks = _lead_first(run)
    waves = run.logit_waves(run.reference)[[run.key_frequencies.index(k) for k in ks]]
    names = [text("panels.clock", clock=values.clock(run), k=k) for k in ks]
    if len(ks) > MAX_CLOCKS:
        names[MAX_CLOCKS - 1 :] = [text("vernier.rest", count=len(ks) - MAX_CLOCKS + 1)]
    return names, np.add.reduceat(waves, range(len(names)))


class Ballot(Panel):
    """The real scores give way to the lead clock's votes, as its dots fly to the tips of their bars."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme)
        dial, chart = box.columns(1, 1.7, gap=40)
        self.chart = Box(chart.centre, chart.width, 0.64 * chart.height)
        votes = votes_by_clock(analysis)[1][0]
        self.strength = votes / np.abs(votes).max()
        self.scores, self.votes = self._add_bars(theme.weights), self._add_bars(theme.restricted)
        self.votes.number(-1j * (self.chart.height / 2 + 46))
        across = "vernier.by_logarithm" if analysis.arithmetic.is_logarithmic else "vernier.votes"
        self.caption = self.label(text(across), self.chart.point(DOWN) - 104j, size=36).squeeze(chart.width)
        self.tips = chart.centre + self.votes.feet + 1j * self.votes.gain * self.strength

        self.clock, self.homes = None, self.tips
        if analysis.has("embedding"):
            k = Moments(analysis).lead_clock
            self.clock = with_face(Clock(analysis, theme, k, dial.side, 0.43 * dial.side))
            self.clock.label(text("panels.frequency", k=k), -0.6j * dial.side, size=40)
            self.add(self.clock.shift(self.anchor.place(dial.centre)))
            self.homes = dial.centre + self.clock.places[analysis.reference]
        self.fliers = self.number_dots(min(chart.width / analysis.modulus, 14) * 0.7)
        self.callouts = self._call_out([analysis.answer, *Moments(analysis).neighbours()], dial)

    def cast(self, begun: float, share: float) -> None:
        run = self.analysis
        finished = self.scores.series[run.reference]
        self.scores.put(finished / np.abs(finished).max() * (1 - begun))
        flown = np.array([ease(x) for x in np.clip(2 * share - run.arithmetic.places / run.modulus, 0, 1)])
        self.fliers.put(self.homes + (self.tips - self.homes) * flown, np.minimum(5 * flown, 1))
        self.votes.put(self.strength * np.clip(5 * flown - 4, 0, 1))
        if self.clock:
            self.clock.dots.put(self.clock.places[run.reference], 1 + 0.7 * begun * self.strength)

    def _add_bars(self, colour: str) -> Scores:
        bars = Scores(self.analysis, self.theme, self.chart.width, self.chart.height / 2, colour)
        self.add(bars.shift(self.anchor.place(self.chart.centre)))
        return bars

    def _call_out(self, numbers: list[int], dial: Box) -> list[list[Shape]]:
        """Each number's name over its bar and, to show that they are neighbours there, on the clock."""
        xs = spread(self.tips[numbers].real, 100, self.chart.left, self.chart.right)
        hours = self.homes[numbers] - dial.centre
        towards = hours.mean() / abs(hours.mean())
        fan = towards * np.exp(1j * spread(np.angle(hours / towards), 0.55, -np.pi, np.pi))
        callouts = []
        for number, x, way in zip(numbers, xs, fan, strict=True):
            colour = self.theme.accent if number == self.analysis.answer else self.theme.ink
            above = complex(x, self.chart.top + 66)
            parts: list[Shape] = [
                self.shape(colour, 3).lines(self.tips[number] + 14j, above),
                self.label(str(number), above + 42j, colour, 60, bold=True),
            ]
            if self.clock:
                inside = dial.centre + 0.55 * self.clock.radius * way
                parts.append(self.shape(colour, 3).lines(self.homes[number], inside + 32 * way))
                parts.append(self.shape(self.theme.surface).circles(inside, 32))
                parts.append(self.label(str(number), inside, colour, 44, bold=True))
            callouts.append(parts)
        return callouts


class Row(NamedTuple):
    bars: Shape
    right_answer: Shape
    name: Label


class VoteStack(Panel):
    """A row of votes for each clock. They fill `box` at first, and then make room for their total.

    The first row arrives in the shape of `ballot`, the chart that it takes over from.
    """

    def __init__(self, analysis: Analysis, theme: Theme, box: Box, ballot: Box) -> None:
        super().__init__(analysis, theme)
        names, self.waves = votes_by_clock(analysis)
        p, shares = analysis.modulus, [1] * max(len(names), 2)
        plot = self.plot = box.inset(left=NAME_WIDTH)
        ks = _lead_first(analysis)
        self.ks = ks if len(ks) <= MAX_CLOCKS else ks[: MAX_CLOCKS - 1]
        self.upper, lower = plot.inset(bottom=40).rows(1.75, 1, gap=16)
        self.tall, self.short = plot.rows(*shares, gap=6), self.upper.rows(*shares, gap=6)
        self.feet = plot.left + (analysis.arithmetic.places + 0.5) * plot.width / p
        self.half = 0.4 * plot.width / p
        sizes = np.abs(self.waves).max(1)
        # The sum of the rest dwarfs any one clock, and has a scale of its own.
        self.sizes = np.maximum(sizes, sizes[: MAX_CLOCKS - 1].max())
        running = self.waves.cumsum(0)
        self.gain = lower.height / np.ptp(running)
        self.floor = lower.bottom - self.gain * running.min()
        self.winner = int(running[-1].argmax())

        self.beam = self.shape(theme.accent, opacity=0.22)
        self.rows = [self._add_row(name, theme.restricted, box.left) for name in names]
        self.falling, self.crests = self.shape(theme.restricted), self.shape(theme.restricted, 4)
        self.total = self._add_row(text("vernier.total"), theme.weights, box.left)
        marks = analysis.arithmetic.order[round_ticks(0, p - 1, 7).astype(int)]
        self.ticks = [self.label(str(n), complex(self.feet[n], lower.bottom - 22)) for n in marks]
        x = self._stretched(self.feet, 1)[self.winner]
        beside = complex(x + (-130 if x > plot.right - 240 else 130), lower.top - 36)
        self.lower = lower
        self.verdict = self.label(str(self.winner), beside, theme.accent, 96, bold=True)
        self.ballot = ballot
        self.arrival = ballot.centre + (self.feet - plot.centre.real) * ballot.width / plot.width

    def draw(self, settled: float, squeezed: float, added: float, zoomed: float, beamed: float) -> None:
        """`added` counts the rows in the total. The others are shares of a move."""
        self.falling.boxes([], [])
        across, curves = self._stretched(self.feet, zoomed), []
        fine = np.linspace(self.plot.left, self.plot.right, 400)
        places = np.interp(fine, np.sort(across), np.arange(len(across)))
        for i, (row, wave) in enumerate(zip(self.rows, self.waves, strict=True)):
            level = mix(self.tall[i].centre.imag, self.short[i].centre.imag, squeezed)
            gain = mix(self.tall[i].height, self.short[i].height, squeezed) / (2 * self.sizes[i])
            feet = across + 1j * level
            if i == 0:
                feet = mix(self.arrival, feet, settled)
                gain = mix(self.ballot.height / (2 * np.abs(wave).max()), gain, settled)
            self._put(row, feet, wave * gain)
            if zoomed and i < len(self.ks):
                curves.append(fine + 1j * (level + gain * self._cosine(i, places)))
            if i < added < i + 0.6:
                fallen = ease((added - i) / 0.6)
                feet = self.feet + 1j * mix(level, self.floor, fallen)
                tips = feet + 1j * wave * mix(gain, self.gain, fallen)
                self.falling.boxes(feet - self.half, tips + self.half)
        arrived = np.clip((added - np.arange(len(self.waves)) - 0.5) / 0.35, 0, 1)
        self.crests.path(np.array(curves) if curves else [])
        self.crests.rgba[3] = zoomed**3
        self._put(self.total, across + 1j * self.floor, self.gain * arrived @ self.waves)
        top, reach = complex(across[self.winner], self.upper.top), 0.55 * np.ptp(across) / len(across)
        self.beam.boxes(top - reach, top + reach + 1j * beamed * (self.floor - self.upper.top))

    def _stretched(self, xs: np.ndarray, zoomed: float) -> np.ndarray:
        """Spread out until only the winner's neighbours are left in the plot."""
        ring, stretch = self.analysis.arithmetic, max(len(xs) / NEIGHBOURS, 1)
        first = np.clip(ring.places[self.winner] - NEIGHBOURS // 2, 0, max(len(xs) - NEIGHBOURS, 0))
        close = self.plot.left + (xs - self.plot.left - first * self.plot.width / len(xs)) * stretch
        return mix(xs, close, zoomed)

    def _cosine(self, row: int, places: np.ndarray) -> np.ndarray:
        """The wave on which a row's bars lie, at any places on the ring."""
        ring, k = self.analysis.arithmetic, self.ks[row]
        waves = fourier.turns(ring, [k])[0]
        strength = np.vdot(waves, self.waves[row]) * fourier.multiplicity(ring)[k - 1] / ring.period
        return np.real(strength * np.exp(2j * np.pi * k * places / ring.period))

    def _add_row(self, name: str, colour: str, left: float) -> Row:
        label = self.label(name, left, colour, 40, "left").squeeze(NAME_WIDTH - 12)
        return Row(self.shape(colour), self.shape(self.theme.accent), label)

    def _put(self, row: Row, feet: np.ndarray, heights: np.ndarray) -> None:
        answer, half = self.analysis.answer, 0.4 * np.ptp(np.real(feet)) / (len(feet) - 1)
        corners, opposite = feet - half, feet + 1j * heights + half
        seen = np.abs(np.real(feet) - self.plot.centre.real) <= self.plot.width / 2
        seen[answer] = False
        row.bars.boxes(corners[seen], opposite[seen])
        row.right_answer.boxes(corners[answer], opposite[answer])
        row.name.write(row.name.text, complex(row.name.at.real, feet[0].imag))
