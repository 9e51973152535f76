"""A wave across the numbers turns out to be a clock, on which the operation is turning."""

from ...analysis.results import MAX_CLOCKS
from ..engine.cues import Span, Track, steady
from ..panels import Clock, Clocks
from ..props.coil import Coil
from ..props.hands import ANGLES, Hands
from ..storyboard import Storyboard

RADIUS = 300
CENTRE, ASIDE = -30j, -400 - 30j


class ClocksChapter(Storyboard):
    def construct(self) -> None:
        title, wave, count, curl, hop, laps = self.beats("title wave count curl hop laps")
        first, second, total, star, everything = self.beats("first second sum star all")
        self.open_with("Clocks", title, kicker="Inside the trained network")
        clock = Clock(self.analysis, self.theme, self.moments.lead_clock, side=760, radius=RADIUS)
        self._curl(clock, wave, count, curl, hop)
        hands = self._count(clock, hop, laps, first, second, total)
        self._point(clock, hands, star)
        self.leave(everything, hands)
        self._show_all(clock, everything)

    def _curl(self, clock: Clock, wave: Span, count: Span, curl: Span, until: Span) -> None:
        coil = self.enter(Coil(self.analysis, self.theme, clock), wave.first(), CENTRE)
        swirl, sorted_ = Track().to(3, wave, steady), Track().to(1, wave.part(0.52, 0.9), steady)
        counted = Track().to(clock.k, count.part(0, 0.6), steady)
        turned = Track().to(0.3, curl.part(0.05, 0.42))
        turned.to(0.55, curl.part(0.35, 0.75)).to(1, curl.part(0.66, 0.95))
        self.drive(coil, coil.turn, swirl, sorted_, counted, turned)
        self.reveal(wave.at(0.6), coil.direction, *coil.axis)
        self.reveal(count.first(0.2), coil.tally)
        self.leave(curl, coil.crests, coil.tally, coil.direction, *coil.axis)
        self.reveal(curl.last(0.25), self.add(clock, CENTRE))
        self.fade(until.first(0.1), 0, coil)

    def _count(self, clock: Clock, hop: Span, laps: Span, first: Span, second: Span, total: Span) -> Hands:
        hands = self.add(Hands(clock), ASIDE)
        self.move(clock, hop.first(0.7), ASIDE)
        self.reveal(hop.after(0.5).first(0.3), hands)
        hops = Track()
        for n, span in enumerate(hop.part(0.25, 0.98).split(len(hands.counts) - 1), 1):
            hops.to(n, span.part(0, 0.8))
            self.reveal(span.part(0.5), hands.counts[n])
        hops.to(self.analysis.arithmetic.period, laps.part(0, 0.72))
        self.leave(laps, *hands.counts[1:])
        self.leave(first, hands.hand, hands.trail, hands.counts[0], *hands.tally)

        turns = Track().to(1, first.part(0.15, 0.8)), Track().to(1, second.part(0.1, 0.75))
        self.drive(hands, hands.turn, hops, *turns, Track().to(1, total.part(0.03, 0.42)))
        self.reveal(first.at(0.3), hands.marks[0], *hands.rows[0])
        self.reveal(second.at(0.25), hands.marks[1], *hands.rows[1])
        self.fade(total.first(), 0, *hands.marks[:2])
        self.reveal(total.at(0.2), *hands.working)
        self.reveal(total.at(0.42), clock.ring)
        self.reveal(total.at(0.65), hands.marks[2], *hands.rows[2])
        return hands

    def _point(self, clock: Clock, hands: Hands, star: Span) -> None:
        run, k = self.analysis, clock.k
        self.fade(star.first(), 0.25, *hands.fills, *hands.rims)
        self.reveal(star.at(0.1), *clock.pointer)
        self.drive(clock, clock.point, Track(0j).to(clock.stars[run.reference], star.part(0.1, 0.5)))
        miss = f"the network’s output, {self.moments.star_error(k, run.reference):.0f}° off"
        label = hands.label(miss, ANGLES - 310j, self.theme.accent, 48, "right")
        self.reveal(star.at(0.4), label, hands.shape(self.theme.accent).star(label.at - label.span - 44, 26))
        self.poster_time = star.end - 0.4

    def _show_all(self, lead: Clock, beat: Span) -> None:
        run = self.analysis
        built = run.key_frequencies if len(run.key_frequencies) <= MAX_CLOCKS else run.clocks
        clocks = self.add(Clocks(run, self.theme, 1728, 840, built, finished=True), -45j)
        for i, span in enumerate(beat.part(0.2, 0.8).split(len(clocks.clocks))):
            clock = clocks.clocks[i]
            self.reveal(span, clock, clocks.captions[i])
            if clock.k == lead.k:
                self.move(lead, beat.part(0, 0.2), clocks.centres[i] - 45j, clock.radius / RADIUS)
        self.fade(beat.at(0.2), 0, lead)
