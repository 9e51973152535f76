"""The clocks' votes for each answer: cast by one clock, then stacked and added up."""

from typing import NamedTuple

import numpy as np
from manim import DOWN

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


def votes_by_clock(run: Analysis) -> tuple[list[str], np.ndarray]:
    """Names and votes, [row, answer], with the lead clock first. The last row sums any that are left over."""
    lead = Moments(run).lead_clock
    ks = sorted(run.key_frequencies, key=lambda k: k != lead)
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
        plot = box.inset(left=NAME_WIDTH)
        self.upper, lower = plot.inset(bottom=40).rows(1.3, 1, gap=16)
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
        self.falling = self.shape(theme.restricted)
        self.total = self._add_row(text("vernier.total"), theme.weights, box.left)
        marks = analysis.arithmetic.order[round_ticks(0, p - 1, 7).astype(int)]
        self.ticks = [self.label(str(n), complex(self.feet[n], lower.bottom - 22)) for n in marks]
        side = -1 if self.feet[self.winner] > plot.right - 200 else 1
        beside = complex(self.feet[self.winner] + side * (self.half + 90), lower.top - 36)
        self.verdict = self.label(str(self.winner), beside, theme.accent, 96, bold=True)
        self.ballot = ballot
        self.arrival = ballot.centre + (self.feet - plot.centre.real) * ballot.width / plot.width

    def draw(self, settled: float, squeezed: float, added: float, beamed: float) -> None:
        """`added` counts the rows in the total. The others are shares of a move."""
        self.falling.boxes([], [])
        for i, (row, wave) in enumerate(zip(self.rows, self.waves, strict=True)):
            level = mix(self.tall[i].centre.imag, self.short[i].centre.imag, squeezed)
            gain = mix(self.tall[i].height, self.short[i].height, squeezed) / (2 * self.sizes[i])
            feet = self.feet + 1j * level
            if i == 0:
                feet = mix(self.arrival, feet, settled)
                gain = mix(self.ballot.height / (2 * np.abs(wave).max()), gain, settled)
            self._put(row, feet, wave * gain)
            if i < added < i + 0.6:
                fallen = ease((added - i) / 0.6)
                feet = self.feet + 1j * mix(level, self.floor, fallen)
                tips = feet + 1j * wave * mix(gain, self.gain, fallen)
                self.falling.boxes(feet - self.half, tips + self.half)
        arrived = np.clip((added - np.arange(len(self.waves)) - 0.5) / 0.35, 0, 1)
        self._put(self.total, self.feet + 1j * self.floor, self.gain * arrived @ self.waves)
        top, reach = complex(self.feet[self.winner], self.upper.top), self.half + 12
        self.beam.boxes(top - reach, top + reach + 1j * beamed * (self.floor - self.upper.top))

    def _add_row(self, name: str, colour: str, left: float) -> Row:
        label = self.label(name, left, colour, 40, "left").squeeze(NAME_WIDTH - 12)
        return Row(self.shape(colour), self.shape(self.theme.accent), label)

    def _put(self, row: Row, feet: np.ndarray, heights: np.ndarray) -> None:
        answer, half = self.analysis.answer, 0.4 * np.ptp(np.real(feet)) / (len(feet) - 1)
        corners, opposite = feet - half, feet + 1j * heights + half
        row.bars.boxes(np.delete(corners, answer), np.delete(opposite, answer))
        row.right_answer.boxes(corners[answer], opposite[answer])
        row.name.write(row.name.text, complex(row.name.at.real, feet[0].imag))
