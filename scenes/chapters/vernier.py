"""Into the scores: one clock cannot tell neighbours apart. The votes of several leave one answer."""

from string import Template

import numpy as np

from ...analysis.results import MAX_CLOCKS
from ...core.layout import Box, spread
from ...story import values
from ...story.words import text
from ..engine.cues import Span, Track, ease, steady
from ..panels import Clock, Formula, Scores
from ..panels.panel import Panel
from ..props.hands import with_face
from .journey import TRAVEL, Journey

NAME_WIDTH = 190
SQUEEZE = 0.56
"""The share of the height that the rows keep once the total is beneath them."""
FORMULA = Template("sum_k {{A_k cos : wave}} (omega_k ({{$a : a}} $sign {{$b : b}} - {{$c : c}}))")


class Vernier(Journey):
    chapter = "vernier"

    def construct(self) -> None:
        title, vote, rivals, others, add, winner, formula = self.beats(
            "title vote rivals others add winner formula"
        )
        self.upper, self.lower = self.safe.inset(left=NAME_WIDTH, bottom=40).rows(
            SQUEEZE, 1 - SQUEEZE, gap=16
        )
        names, waves = self._votes()
        shares = [1] * max(len(waves), 2)
        rows, tall_rows = (
            self.upper.rows(*shares, gap=6),
            self.safe.inset(left=NAME_WIDTH).rows(*shares, gap=6),
        )

        self.open_on_map()
        with self.dive(title, "scores"):
            chart = self._one_clock(waves[0], vote, rivals)
        # The first row starts out as tall as the chart that it replaces.
        first = Box(tall_rows[0].centre, tall_rows[0].width, chart.height * tall_rows[0].width / chart.width)
        with self.zoom(others.first(TRAVEL), chart, first):
            bands = self._stack(names, waves, tall_rows, others)
            heights = [Track(1.0) for _ in bands]
            heights[0] = Track(first.height / 2 / (bands[0].gain * np.abs(waves[0]).max()))
            heights[0].to(1, others.first(1.5 * TRAVEL).part(0.35))
            self._make_room(bands, waves, rows, heights, add.first(0.7))
            self._add_up(waves, bands, rows, add.after(0.5), winner)
            self._write_it_down(bands, formula)
        self.close("scores")

    def _votes(self) -> tuple[list[str], np.ndarray]:
        """A row for each clock, the lead first. The last row sums any that there is no room for."""
        run, lead = self.analysis, self.moments.lead_clock
        ks = sorted(run.key_frequencies, key=lambda k: k != lead)
        waves = run.logit_waves(run.reference)[[run.key_frequencies.index(k) for k in ks]]
        names = [text("panels.clock", clock=values.clock(run), k=k) for k in ks]
        if len(ks) > MAX_CLOCKS:
            names[MAX_CLOCKS - 1 :] = [text("vernier.rest", count=len(ks) - MAX_CLOCKS + 1)]
        return names, np.add.reduceat(waves, range(len(names)))

    def _one_clock(self, votes: np.ndarray, vote: Span, rivals: Span) -> Box:
        """The clock's dots fly to the tips of their votes. Returns where the bars are."""
        run, theme, k = self.analysis, self.theme, self.moments.lead_clock
        dial, chart = self.safe.columns(1, 1.7, gap=20)
        strength, height = votes / np.abs(votes).max(), 0.32 * chart.height
        scores = self.add(Scores(run, theme, chart.width - 20, height, theme.restricted), chart.centre)
        scores.number(-1j * (height + 46))
        across = "vernier.by_logarithm" if run.arithmetic.is_logarithmic else "vernier.votes"
        self.reveal(
            vote.first(), scores.label(text(across), -1j * (height + 104), size=36).squeeze(chart.width)
        )
        arrival = self.add(Scores(run, theme, chart.width - 20), chart.centre)
        finished = arrival.series[run.reference]
        arrival.gain = 1.3 * height / np.abs(finished).max()
        self.drive(
            arrival, lambda share: arrival.put(finished * share), Track(1.0).to(0, vote.part(0.1, 0.35))
        )
        self.fade(vote.at(0.28), 0, arrival)
        if not run.has("embedding"):
            self.drive(scores, lambda share: scores.put(strength * share), Track().to(1, vote.part(0, 0.6)))
        else:
            clock = self.add(with_face(Clock(run, theme, k, dial.side, 0.43 * dial.side)), dial.centre)
            clock.label(text("panels.frequency", k=k), -0.6j * dial.side, size=40)
            self._cast_votes(clock, scores, strength, chart.centre - dial.centre, vote)

        named = np.array([run.answer, *self.moments.neighbours()])
        xs = spread(scores.feet[named], 100, -chart.width / 2, chart.width / 2)
        for n, x, share in zip(named, xs, (0.05, 0.45, 0.55), strict=True):
            colour = theme.accent if n == run.answer else theme.ink
            pin = scores.shape(colour, 3).lines(
                scores.feet[n] + 1j * (height * strength[n] + 14), x + 1j * (height + 66)
            )
            self.reveal(
                rivals.at(share), pin, scores.label(str(n), x + 1j * (height + 108), colour, 60, bold=True)
            )
        return Box(chart.centre, chart.width, 2 * height)

    def _cast_votes(
        self, clock: Clock, scores: Scores, strength: np.ndarray, apart: complex, vote: Span
    ) -> None:
        run = self.analysis
        homes, tips = clock.places[run.reference], apart + scores.feet + 1j * scores.gain * strength
        fliers, late = clock.number_dots(0.8 * clock.dots.radius), run.arithmetic.places / run.modulus

        def cast(swell: float, share: float) -> None:
            clock.dots.put(homes, 1 + 0.7 * swell * strength)
            flown = np.array([ease(x) for x in np.clip(2 * share - late, 0, 1)])
            fliers.put(homes + (tips - homes) * flown, np.minimum(5 * flown, 1))
            scores.put(strength * np.clip(5 * flown - 4, 0, 1))

        self.drive(
            clock, cast, Track().to(1, vote.part(0, 0.25)), Track().to(1, vote.part(0.2, 0.98), steady)
        )

    def _stack(self, names: list[str], waves: np.ndarray, rows: list[Box], others: Span) -> list[Scores]:
        run, theme, bands = self.analysis, self.theme, []
        sizes = np.abs(waves).max(1)
        for name, wave, size, row, span in zip(
            names, waves, sizes, rows, others.part(0.25, 0.75).split(len(waves)), strict=False
        ):
            # The sum of the rest dwarfs any one clock, and has a scale of its own.
            gain = 0.5 * row.height / max(size, sizes[: MAX_CLOCKS - 1].max())
            band = Scores(run, theme, row.width, gain, theme.restricted).put(wave)
            band.label(name, -row.width / 2 - NAME_WIDTH, theme.restricted, 40, "left").squeeze(
                NAME_WIDTH - 12
            )
            bands.append(self.enter(band, span.first(), row.centre) if bands else self.add(band, row.centre))
        return bands

    def _make_room(
        self, bands: list[Scores], waves: np.ndarray, rows: list[Box], heights: list[Track], during: Span
    ) -> None:
        for band, wave, row, height in zip(bands, waves, rows, heights, strict=False):
            self.move(band, during, row.centre)
            self.drive(band, lambda share, b=band, w=wave: b.put(w * share), height.to(SQUEEZE, during))

    def _add_up(
        self, waves: np.ndarray, bands: list[Scores], rows: list[Box], add: Span, winner: Span
    ) -> None:
        run, theme, box = self.analysis, self.theme, self.lower
        running = waves.cumsum(0)
        gain = box.height / np.ptp(running)
        floor = box.point((0, -1)) - 1j * gain * running.min()
        total = self.enter(Scores(run, theme, box.width, gain, theme.weights), add.first(), floor)
        total.label(text("vernier.total"), -box.width / 2 - NAME_WIDTH, theme.ink, 48, "left", bold=True)
        total.number(1j * (box.bottom - floor.imag - 22))
        added = Track()
        for i, (band, wave, fall) in enumerate(
            zip(bands, waves, add.part(0.08).split(len(waves)), strict=True)
        ):
            copy = self.add(
                Scores(run, theme, box.width, SQUEEZE * band.gain, theme.restricted).put(wave),
                rows[i].centre,
            )
            self.reveal(fall.first(0.05), copy)
            self.move(copy, fall.part(0, 0.55), floor)
            self.fade(fall.part(0.45, 0.65), 0, copy)
            self.fade(fall.part(0, 0.3), 0.55, band.bars)
            added.to(i + 1, fall.part(0.4, 0.85))
        self.drive(
            total, lambda count: total.put(np.clip(count - np.arange(len(waves)), 0, 1) @ waves), added
        )

        best = int(running[-1].argmax())
        beam, x = self.add(Panel(run, theme), 0), floor.real + total.feet[best]
        column, top = beam.shape(theme.accent, opacity=0.22), self.upper.top
        reach = Track(top).to(floor.imag, winner.part(0.05, 0.4))
        self.drive(beam, lambda y: column.boxes(complex(x - 18, top), complex(x + 18, y)), reach)
        side = -1 if x > box.right - 200 else 1
        self.reveal(
            winner.at(0.3),
            total.label(
                str(best),
                total.feet[best] + side * 96 + 1j * (gain * running.max() - 36),
                theme.accent,
                96,
                bold=True,
            ),
        )
        self.fade(winner.at(0.65), 0.45, total.bars)
        self.poster_time = winner.end
        self.beam = beam

    def _write_it_down(self, bands: list[Scores], beat: Span) -> None:
        ring, theme = self.analysis.arithmetic, self.theme
        a, b, c = (f"log {name}" if ring.is_logarithmic else name for name in "abc")
        sign = "+" if ring.direction > 0 else "-"
        source = FORMULA.substitute(a=a, sign=sign, b=b, c=c)
        colours = {"wave": theme.restricted, "a": theme.first, "b": theme.second, "c": theme.accent}
        title, middle, note = Box(self.upper.centre.imag * 1j, self.safe.width, self.upper.height).rows(
            1, 3, 1, gap=0
        )
        self.fade(beat.first(0.6), 0, *bands, self.beam)
        self.say(text("vernier.score"), beat.at(0.05), title.centre, theme.ink, 52)
        self.enter(Formula(theme, source, colours, 120, width=middle.width), beat.at(0.05), middle.centre)
        self.say(text("vernier.peak"), beat.at(0.55), note.centre, theme.accent, 48)
