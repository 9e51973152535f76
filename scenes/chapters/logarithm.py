"""Multiplication looks like noise until the numbers are sorted by their discrete logarithm."""

import numpy as np

from ...assets.theme import rgb
from ...core.layout import Box
from ...story.warp import slow_start
from ...story.words import text
from ..engine.cues import Span, Track
from ..panels import Clock
from ..props.colours import signed_colours
from ..props.powers import Powers, Scatter, Shuffle
from .journey import Journey


class Logarithm(Journey):
    chapter = "logarithm"

    def construct(self) -> None:
        title, noise, powers, name, sort = self.beats("title noise powers name sort")
        halves = self.safe.inset(bottom=70).columns(1, 1, gap=70)
        self.squares = [Box(half.centre, half.side, half.side) for half in halves]

        self.open_on_map()
        with self.dive(title, "table", self.squares[0]):
            self.reveal(noise.at(0.5), *self._tables()[1:])
        with self.travel(powers):
            self._count_the_powers(powers, name)
        with self.travel(sort):
            for table, span in zip(self._tables(), sort.part(0.18, 0.95).split(2), strict=False):
                self.drive(table, table.slide, *(Track().to(1, move) for move in span.split(2)))
            self.poster_time = sort.end
        if wave := self.beat("wave"):
            with self.travel(wave):
                self._sort_the_embedding(wave)
        self.close("embedding")

    def _tables(self) -> list[Shuffle]:
        run, theme, at = self.analysis, self.theme, self.moments
        answers = theme.number_colours(run.modulus)[run.answers]
        present = run.arithmetic.present[..., None]
        pictures = {text("logarithm.table"): np.where(present, answers, rgb(theme.background))}
        if run.has("neurons"):
            name = text("plaids.input", neuron=run.neurons[at.lead_slot])
            pictures[name] = signed_colours(theme, at.lead_input / at.lead_limit)
        tables = []
        for (name, colours), square in zip(pictures.items(), self.squares, strict=False):
            tables.append(self.add(Shuffle(run, theme, colours, square.side), square.centre))
            tables[-1].label(name, -1j * (square.side / 2 + 44), theme.ink, 40).squeeze(square.side)
        return tables

    def _count_the_powers(self, powers: Span, name: Span) -> None:
        ring = self.add(Powers(self.analysis, self.theme, *self.safe.columns(1.2, 1)), 0)
        period = self.analysis.arithmetic.period
        reached = Track(-1.0)
        for power, span in enumerate(powers.part(0.16, 0.72).split(5)):
            reached.to(power, span.part(0, 0.6))
        reached.to(period - 1, powers.part(0.72).through(name.part(0, 0.6)), slow_start)
        self.drive(ring, ring.count, reached.to(period, name.part(0.6, 0.8)))
        self.reveal(name.first(), ring.meaning)
        self.reveal(name.at(0.75), ring.zero)

    def _sort_the_embedding(self, beat: Span) -> None:
        side = self.safe.side
        clock = Clock(self.analysis, self.theme, self.moments.lead_clock, side, 0.34 * side)
        dots = self.add(Scatter(clock, self.safe), 0)
        self.drive(dots, dots.rearrange, Track().to(1, beat.part(0.4, 0.8)))
        self.fade(beat.part(0.4, 0.5), 0, dots.before)
        self.reveal(beat.part(0.5, 0.6), dots.after)
        self.reveal(beat.part(0.75, 0.95), dots.thread, dots.zero)
