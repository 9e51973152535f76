"""One clock cannot tell neighbours apart. The votes of several, added up, leave one answer."""

import numpy as np

from ...core.layout import spread
from ..engine.cues import Span, Track, steady
from ..panels import Clock, Scores
from ..panels.panel import Panel
from ..storyboard import Storyboard

WIDTH, MIDDLE = 1500, 105
ROWS_TOP, ROWS_HEIGHT, TOTAL = 395, 440, -270j


class Vernier(Storyboard):
    def construct(self) -> None:
        title, vote, rivals, others, add, winner = self.beats("title vote rivals others add winner")
        self.open_with("Many clocks, one answer", title, kicker="The vernier trick")
        self._one_clock(vote, rivals, others)
        self._all_clocks(others, add, winner)

    def _one_clock(self, vote: Span, rivals: Span, until: Span) -> None:
        run, theme, k = self.analysis, self.theme, self.moments.lead_clock
        votes = run.logit_waves(run.reference)[run.key_frequencies.index(k)]
        clock = self.enter(Clock(run, theme, k, side=460, radius=190), vote.first(), -580 - 20j)
        clock.label(f"frequency {k}", -305j)
        places, strength = clock.places[run.reference], votes / np.abs(votes).max()
        swell = Track().to(1, vote.part(0.15, 0.5))
        self.drive(clock, lambda share: clock.dots.put(places, 1 + 0.65 * share * strength), swell)

        scores = self.enter(
            Scores(run, theme, 1080, 210 / np.abs(votes).max(), theme.restricted), vote.at(0.2), 320 - 20j
        )
        order = run.arithmetic.places / run.modulus
        sweep = Track().to(1, vote.part(0.25, 0.95), steady)
        self.drive(scores, lambda share: scores.put(votes * np.clip((share * 1.2 - order) * 5, 0, 1)), sweep)
        scores.number(-255j)
        scores.label(
            "votes for each possible answer" + ", in order of logarithm" * run.arithmetic.multiplies, -305j
        )

        named = np.array([run.answer, *self.moments.neighbours()])
        xs = spread(scores.feet[named], 84, -540, 540)
        # On the dial they sit side by side, so their labels fan out.
        toward = places[named].mean() / abs(places[named].mean())
        fan = toward * np.exp(1j * spread(np.angle(places[named] / toward), 0.3, -np.pi, np.pi))
        spans = [rivals.at(0.05), rivals.at(0.45), rivals.at(0.55)]
        for n, x, out, span in zip(named, xs, fan, spans, strict=True):
            colour, top = theme.accent if n == run.answer else theme.ink, scores.gain * votes[n] + 8
            pin = scores.shape(colour, 2).lines(scores.feet[n] + 1j * top, x + 250j)
            self.reveal(span, pin, scores.label(str(n), x + 284j, colour, 48, bold=True))
            pin = clock.shape(colour, 2).lines(places[n], 226 * out)
            self.reveal(span, pin, clock.label(str(n), 254 * out, colour, 36, bold=True))
        self.fade(rivals.first(), 0, clock.ring)
        self.leave(until, clock, scores)

    def _all_clocks(self, others: Span, add: Span, winner: Span) -> None:
        run, theme = self.analysis, self.theme
        waves, names = run.wave_rows(run.reference), [f"clock {k}" for k in run.key_frequencies]
        if len(names) > len(waves):
            names[len(waves) - 1 :] = ["the rest"]
        pitch = min(ROWS_HEIGHT / len(waves), 170)
        gain, levels = (
            0.46 * pitch / np.abs(waves).max(),
            1j * (ROWS_TOP - pitch * (np.arange(len(waves)) + 0.5)),
        )

        beam = self.add(Panel(run, theme), MIDDLE)
        total = Scores(run, theme, WIDTH, 175 / np.abs(waves.cumsum(0)).max(), theme.weights)
        added = Track()
        entrances, falls = others.part(0, 0.85).split(len(waves)), add.part(0.08).split(len(waves))
        for i, (wave, name, level, entrance, fall) in enumerate(
            zip(waves, names, levels, entrances, falls, strict=True)
        ):
            row, copy = (Scores(run, theme, WIDTH, gain, theme.restricted).put(wave) for _ in range(2))
            row.label(name, self.safe.left - MIDDLE, theme.restricted, 36, "left")
            self.enter(row, entrance.first(), MIDDLE + level)
            self.reveal(fall.first(0.05), self.add(copy, MIDDLE + level))
            self.move(copy, fall.part(0, 0.55), MIDDLE + TOTAL)
            self.fade(fall.part(0.45, 0.65), 0, copy)
            self.fade(fall.part(0, 0.3), 0.4, row.bars)
            added.to(i + 1, fall.part(0.4, 0.85))

        self.enter(total, add.first(), MIDDLE + TOTAL)
        heading = total.label("total", self.safe.left - MIDDLE, theme.ink, 40, "left", bold=True)
        total.number(-196j)
        odds = np.exp(waves.sum(0) - waves.sum(0).max())
        chances = odds / odds.sum() * 175 / total.gain

        def redraw(count: float, settled: float) -> None:
            votes = np.clip(count - np.arange(len(waves)), 0, 1) @ waves
            total.put(votes + (chances - votes) * settled)

        settle = winner.part(0.6, 0.85)
        self.drive(total, redraw, added, Track().to(1, settle))
        self.fade(settle.part(0, 0.5), 0, heading)
        self.reveal(
            settle.part(0.5),
            total.label("probability", self.safe.left - MIDDLE, theme.ink, 40, "left", bold=True),
        )
        self.poster_time = settle.start

        best = int(waves.sum(0).argmax())
        x, column = total.feet[best], beam.shape(theme.accent, opacity=0.18)
        self.drive(
            beam,
            lambda share: column.boxes(
                x - 16 + ROWS_TOP * 1j, x + 16 + ROWS_TOP * 1j + (TOTAL - ROWS_TOP * 1j) * share
            ),
            Track().to(1, winner.part(0.05, 0.4)),
        )
        side = -1 if x > WIDTH / 2 - 200 else 1
        self.reveal(winner.at(0.3), total.label(str(best), x + side * 80 + 165j, theme.accent, 72, bold=True))
