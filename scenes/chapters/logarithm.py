"""Multiplication looks like noise until the numbers are sorted by their discrete logarithm."""

from ...story.warp import slow_start
from ..engine.cues import Span, Track
from ..panels import Clock
from ..props.powers import Powers, Scatter
from ..props.tiles import Shuffle, signed_colours
from ..storyboard import Storyboard

SIDES = (-420 - 30j, 420 - 30j)


class Logarithm(Storyboard):
    def construct(self) -> None:
        title, noise, powers, name, sort, wave = self.beats("title noise powers name sort wave")
        self.open_with("A hidden order", title, kicker="The discrete logarithm")
        self._tables(noise, powers, sort, wave)
        self._powers(powers, name, sort)
        self._wave(wave)

    def _tables(self, noise: Span, away: Span, sort: Span, until: Span) -> None:
        run, theme, at = self.analysis, self.theme, self.moments
        products = theme.number_colours(run.modulus)[run.answers]
        neuron = signed_colours(theme, at.lead_input / at.lead_limit)
        names = ("every product, coloured by its answer", f"input to neuron {run.neurons[at.lead_slot]}")
        parts = zip((products, neuron), names, SIDES, (noise.first(), noise.at(0.55)), strict=True)
        for i, (colours, name, place, entrance) in enumerate(parts):
            tile = self.enter(Shuffle(run, theme, colours, run.arithmetic.order), entrance, place)
            tile.label(name, -405j, theme.ink, 40)
            moves = sort.part(0.12 + 0.4 * i, 0.52 + 0.4 * i).split(2)
            self.drive(tile, tile.slide, *(Track().to(1, move) for move in moves))
            self.leave(away, tile)
            self.fade(sort.first(), 1, tile)
            self.leave(until, tile)
        self.poster_time = sort.end - 0.3

    def _powers(self, powers: Span, name: Span, until: Span) -> None:
        ring = self.enter(Powers(self.analysis, self.theme), powers.first(), -430 - 40j)
        period = self.analysis.arithmetic.period
        reached = Track(-1.0)
        for power, span in enumerate(powers.part(0.08, 0.72).split(5)):
            reached.to(power, span.part(0, 0.6))
        reached.to(period - 1, powers.part(0.72).through(name.part(0, 0.6)), slow_start)
        self.drive(ring, ring.count, reached.to(period, name.part(0.6, 0.8)))
        self.reveal(name.first(), ring.meaning)
        self.reveal(name.at(0.75), ring.zero)
        self.leave(until, ring)

    def _wave(self, beat: Span) -> None:
        clock = Clock(self.analysis, self.theme, self.moments.lead_clock, side=760, radius=270)
        dots = self.enter(Scatter(self.analysis, self.theme, clock), beat.first(), -30j)
        self.drive(dots, dots.rearrange, Track().to(1, beat.part(0, 0.2)), Track().to(1, beat.part(0.4, 0.8)))
        self.fade(beat.part(0.4, 0.5), 0, dots.before)
        self.reveal(beat.part(0.5, 0.6), dots.after)
        self.reveal(beat.part(0.75, 0.95), dots.thread, dots.zero)
