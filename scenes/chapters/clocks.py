"""Into the embedding: a wave across the numbers is a clock, on which the operation is turning."""

from ...analysis.results import MAX_CLOCKS
from ...core.layout import Box
from ...story import circuit_claims
from ...story.words import text
from ..engine.cues import Span, Track, glide, steady
from ..panels import Clock, Clocks
from ..props.coil import Coil
from ..props.hands import Hands, with_face
from ..props.heads import Heads
from ..props.spread import Spread
from .journey import TRAVEL, ZOOM, Journey

MOST_CLOCKS = 3 * MAX_CLOCKS


class ClocksChapter(Journey):
    chapter = "clocks"

    def construct(self) -> None:
        run = self.analysis
        title, wave, count, curl, hop, laps = self.beats("title wave count curl hop laps")
        first, second, total, star, spread, everything = self.beats("first second sum star spread all")
        self.dial, ledger = self.safe.columns(1.25, 1, gap=30)
        self.ledger = Box(ledger.centre - self.dial.centre, ledger.width, ledger.height)
        clock = with_face(
            Clock(run, self.theme, self.moments.lead_clock, self.dial.side, 0.375 * self.dial.side)
        )

        self.open_on_map()
        attention = self.beat("attention")
        with self.dive(title, "embedding") as room:
            self._curl_a_wave(clock, title, wave, count, curl)
            hands = self._count(clock, hop, laps, first, second, total.after(TRAVEL) if attention else total)
            self._point(clock, hands, star, spread)
        if attention:
            self._attend(attention)
            self.travel_back(total, room)
        self._show_all(clock, everything)
        self.close("embedding")

    def _curl_a_wave(self, clock: Clock, title: Span, wave: Span, count: Span, curl: Span) -> None:
        coil = self.add(Coil(self.analysis, self.theme, clock, self.safe), 0)
        swirl = Track(-0.5).to(0.7, title.last(ZOOM).through(wave), steady)
        sorted_ = Track().to(1, wave.part(0.55, 0.95), steady)
        seen = Track(coil.close_up).to(1, count.part(0, 0.7))
        counted = Track().to(clock.k, count.part(0.1, 0.75))
        turned = Track().to(1, curl.part(0.02, 0.75), glide)
        deep = Track().to(0.7, curl.part(0, 0.2)).to(0, curl.part(0.7, 0.95))
        self.drive(coil, coil.turn, swirl, sorted_, seen, counted, turned, deep)
        self.fade(wave.at(0.5), 0, *coil.ours)
        self.reveal(wave.at(0.7), *coil.axis)
        self.reveal(count.at(0.1), coil.tally)
        self.leave(curl, coil.swell, coil.crests, coil.tally, *coil.axis)
        self.fade(curl.part(0.8, 0.95), 0, coil.near, coil.far)
        self.reveal(curl.part(0.93), self.add(clock, 0))
        self.hide(clock.ring, *clock.pointer)
        for circle in (coil, clock):
            self.move(circle, curl.part(0.7, 0.93), 0, 1.25)
        self.fade(curl.last(0.01), 0, coil)

    def _count(self, clock: Clock, hop: Span, laps: Span, first: Span, second: Span, total: Span) -> Hands:
        hands = self.add(Hands(clock, self.ledger), self.dial.centre)
        self.move(clock, hop.first(0.7), self.dial.centre, 1)
        self.reveal(hop.after(0.5).first(0.3), hands)
        hops = Track()
        for n, span in enumerate(hop.part(0.25, 0.98).split(len(hands.counts) - 1), 1):
            hops.to(n, span.part(0, 0.8))
            self.reveal(span.part(0.5), hands.counts[n], *hands.counted[n])
        # The hand is hidden for most of the count, since it would strobe.
        period = self.analysis.arithmetic.period
        hops.to(period - 2, laps.part(0.06, 0.4), glide).to(period, laps.part(0.45, 0.8), glide)
        self.fade(laps.part(0, 0.06), 0, hands.hand, hands.trail)
        self.fade(laps.part(0.4, 0.46), 1, hands.hand, hands.trail)
        self.leave(laps, *hands.counts[1:])
        self.reveal(laps.first(0.3), *hands.tally)
        self.leave(first, hands.hand, hands.trail, hands.counts[0], *hands.tally)
        self.leave(first, *(label for row in hands.counted for label in row))

        turns = Track().to(1, first.part(0.1, 0.8)), Track().to(1, second.part(0.1, 0.75))
        self.drive(hands, hands.turn, hops, *turns, Track().to(1, total.part(0.03, 0.42)))
        self.reveal(first.at(0.15), hands.marks[0], *hands.rows[0])
        self.reveal(second.at(0.15), hands.marks[1], *hands.rows[1])
        self.fade(total.first(), 0, *hands.marks[:2])
        self.reveal(total.at(0.2), *hands.working)
        self.reveal(total.at(0.42), clock.ring)
        self.reveal(total.at(0.65), hands.marks[2], *hands.rows[2])
        return hands

    def _point(self, clock: Clock, hands: Hands, star: Span, spread: Span) -> None:
        run, theme, k = self.analysis, self.theme, clock.k
        self.fade(star.first(), 0.4, *hands.fills, *hands.rims)
        self.reveal(star.at(0.1), *clock.pointer)
        self.drive(clock, clock.point, Track(0j).to(clock.stars[run.reference], star.part(0.1, 0.5)))
        miss = text("clocks.star", degrees=round(self.moments.star_error(k, run.reference)))
        label = hands.label(miss, self.ledger.point((1, -0.68)), theme.accent, 48, "right")
        label.squeeze(self.ledger.width - 80)
        self.reveal(star.at(0.4), label, hands.shape(theme.accent).star(label.at - label.span - 44, 26))
        if circuit_claims.is_pizza(run):
            ends = clock.places[run.reference, list(run.pair)]
            self.reveal(
                star.at(0.55),
                hands.shape(theme.ink, 5).path(ends),
                hands.shape(theme.ink).circles(ends.mean(), 16),
            )
        self.poster_time = star.end

        self.leave(spread, hands)
        stars = self.enter(Spread(clock, self.ledger), spread.first(), self.dial.centre, rise=0)
        self.fade(spread.first(), 0.3, clock.dots)
        self.drive(stars, stars.gather, Track().to(1, spread.part(0.15, 0.55)))
        self.reveal(spread.at(0.55), *stars.ours)

    def _show_all(self, lead: Clock, beat: Span) -> None:
        run, keys = self.analysis, self.analysis.key_frequencies
        shown = sorted([lead.k, *(k for k in keys if k != lead.k)][:MOST_CLOCKS])
        clocks = Clocks(run, self.theme, self.safe.width, self.safe.height - 10, shown, finished=True)
        place = shown.index(lead.k)
        here = Box(self.dial.centre, lead.radius, lead.radius)
        there = Box(clocks.centres[place], clocks.clocks[place].radius, clocks.clocks[place].radius)
        with self.zoom(beat.first(ZOOM), here, there):
            self.add(clocks, 0)
            for clock in clocks.clocks:
                with_face(clock)
            for clock, span in zip(clocks.clocks, beat.part(0.35, 0.95).split(len(shown)), strict=True):
                if clock.k != lead.k:
                    self.drive(clocks, clock.point, Track(0j).to(clock.stars[run.reference], span))

    def _attend(self, beat: Span) -> None:
        with self.travel(beat):
            heads = self.add(Heads(self.analysis, self.theme, self.safe, self.moments.lead_clock), 0)
            self.drive(
                heads,
                heads.flow,
                Track().to(1, beat.part(0.2, 0.5)),
                Track().to(1, beat.part(0.5, 0.75)),
                Track().to(beat.end - beat.start, beat, glide),
            )
            self.reveal(beat.at(0.72), *heads.arrived)
