"""The second phase: a circuit forms unseen. It ends by lifting the memorised part off one sum's scores."""

import math
from collections.abc import Callable

import numpy as np

from ...assets.theme import rgb
from ...story.labels import as_said, short
from ..engine.cues import Span, Track, ease
from ..panels import Clocks, Scores, Spectrum
from ..panels.curves import LOSSES
from ..panels.panel import Panel
from .replay import Replay

WIDTH, MIDDLE = 1120, -70
ROWS = (225j, -25j, -265j)
TALL, SHORT = 255, 112


class Circuit(Replay):
    def construct(self) -> None:
        run, theme = self.analysis, self.theme
        title, plateau, restricted, excluded, spectrum, clocks, freeze = self.beats(
            "title plateau restricted excluded spectrum clocks freeze"
        )
        first, last = self.open_phase("circuit formation", "What happens during the wait", title, plateau)
        self._measure(first, last, plateau, restricted, excluded, spectrum)

        bars = Spectrum(run, theme, 1620, 620)
        self.follow(bars, spectrum.first(), 40 + 5j)
        self.replay(first, last, spectrum)
        self.leave(clocks, bars)

        sharpest = np.argsort(-run.measures.clock_sharpness[last, : len(run.key_frequencies)])[:2]
        shown = [*sorted(run.key_frequencies[i] for i in sharpest), *filter(None, [run.control_frequency])]
        dials = Clocks(run, theme, 1728, 660, shown)
        self.admit_hindsight(dials, 375j)
        self.hide(*(part for clock in dials.clocks for part in (clock.ring, *clock.pointer)))
        self.follow(dials, clocks.first(), -10j)
        self.replay(first, last, clocks)
        self.leave(freeze, dials)

        self.train_to(run.steps[self.moments.freeze], freeze.first(), ease)
        self._lift_the_remainder(freeze, *self.beats("split fade reveal hindsight"))

    def _measure(
        self, first: int, last: int, plateau: Span, restricted: Span, excluded: Span, until: Span
    ) -> None:
        run, theme = self.analysis, self.theme
        start, length = run.steps[first], run.steps[last] - run.steps[first]
        drawn = Track(1.0), Track().to(1, restricted.part(0.3, 0.72))
        near = self.chart(("test_loss", "restricted_loss"), last, plateau, 1340, "Loss", *drawn)
        level = 1j * float(near.y(math.log(run.modulus)))
        guess = near.shape(theme.ink, 2, 0.7).lines(level - 670, level + 670)
        name = near.label("blind guessing", level + 660 - 28j, theme.ink, align="right")
        self.reveal(plateau.at(0.55), guess, name)
        self.fade(restricted.at(0.1), 0, guess, name)
        meaning = near.label("restricted: the clocks’ votes alone", 670 + 352j, theme.restricted, 36, "right")
        self.reveal(restricted.at(0.15), meaning)
        self.train_to(start + 0.55 * length, plateau)
        self.train_to(start + 0.7 * length, restricted.part(0, 0.7))
        self.train_to(start + 0.9 * length, restricted.part(0.65))

        self.leave(excluded, near)
        drawn = *(Track(1.0) for _ in range(3)), Track().to(1, excluded.part(0.1, 0.6))
        wide = self.chart(LOSSES, last, excluded, 1340, "Loss", *drawn)
        self.spotlight(excluded, wide, "excluded_loss")
        wide.label(
            f"excluded: training {run.arithmetic.words.noun}s, without the clocks’ votes",
            670 + 352j,
            theme.excluded,
            36,
            "right",
        )
        self.train_to(start + length, excluded.part(0.5, 0.95))
        self.leave(until, wide)

    def _lift_the_remainder(
        self, freeze: Span, split: Span, fade: Span, reveal: Span, hindsight: Span
    ) -> None:
        run, theme, index, (a, b) = self.analysis, self.theme, self.moments.freeze, self.analysis.pair
        logits, circuit = (x - x.mean() for x in (run.logits[index], run.circuit_logits(index)))
        remainder = logits - circuit
        reach = max(np.abs(x).max() for x in (logits, circuit, remainder))
        kept = Track(1.0).to(0, fade.part(0.25, 0.92))
        height = (
            Track().to(TALL, freeze.part(0.15, 0.4)).to(SHORT, split.first(0.9)).to(TALL, reveal.first(1))
        )

        total = self.enter(Scores(run, theme, WIDTH, 1 / reach), freeze.at(0.1), MIDDLE)
        self.move(total, split.first(0.9), MIDDLE + ROWS[0])
        self.move(total, reveal.first(1), MIDDLE)
        self.fade(
            fade.last(),
            0,
            total.label(
                run.arithmetic.written(a, b), self.safe.left - MIDDLE, theme.ink, 40, "left", bold=True
            ),
        )
        self.reveal(
            reveal.first(),
            total.label("clocks only", self.safe.left - MIDDLE, theme.restricted, 40, "left", bold=True),
        )
        ticks, foot = total.number(-(TALL + 30) * 1j), total.feet[run.answer]
        leader = total.shape(theme.accent, 2, 0.6).lines(foot, foot - (TALL + 5) * 1j)
        right = total.label(
            f"right answer: {run.answer}", foot - (TALL + 76) * 1j, theme.accent, 36, bold=True
        )
        pick, pin = total.label("", 0, theme.ink, 40, bold=True), total.shape(theme.ink, 3)
        self.reveal(freeze.at(0.45), right, leader)
        self.reveal(freeze.at(0.65), pick, pin)

        def redraw(share: float, height: float) -> None:
            scores = (circuit + share * remainder) * height
            total.put(scores)
            total.bars.rgba[:3] = self._towards_circuit(theme.weights, share)
            best = int(scores.argmax())
            top = total.feet[best] + 1j * scores[best] / reach
            pin.arrow([top + 34j, top + 8j], 11)
            pick.write(f"picks {best}", top + 60j)

        self.drive(total, redraw, kept, height)
        self.leave(split, right, leader, *ticks)

        parts = ((circuit, "= circuit", theme.restricted), (remainder, "+ remainder", theme.excluded))
        rows = [Scores(run, theme, WIDTH, SHORT / reach, colour).put(scores) for scores, _, colour in parts]
        spans = split.part(0.25, 0.5), split.part(0.6, 0.85)
        for row, (_, name, colour), level, span in zip(rows, parts, ROWS[1:], spans, strict=True):
            self.reveal(span.first(0.3), self.add(row, MIDDLE + ROWS[0]))
            self.reveal(
                span.last(0.3), row.label(name, self.safe.left - MIDDLE, colour, 36, "left", bold=True)
            )
            self.move(row, span, MIDDLE + level)
        self.drive(rows[1], lambda share: rows[1].put(remainder * share), kept)
        self.leave(reveal, *rows)
        self.poster_time = fade.start

        self._watch_the_loss(lambda share: circuit + share * remainder, kept, freeze, reveal)

        self.leave(hindsight, total)
        bars = self.enter(Spectrum(run, theme, 1180, 520), hindsight.first(), -190 - 10j)
        self.drive(bars, bars.show, self.step)
        self.train_to(run.steps[run.reference], hindsight.part(0.15, 0.75))

    def _towards_circuit(self, colour: str, kept: float) -> np.ndarray:
        return rgb(colour) * kept + rgb(self.theme.restricted) * (1 - kept)

    def _watch_the_loss(
        self, logits: Callable[[float], np.ndarray], kept: Track, freeze: Span, reveal: Span
    ) -> None:
        run, theme, m = self.analysis, self.theme, self.analysis.measures
        meter = self.enter(Panel(run, theme), freeze.at(0.75), 700 + 200j)
        meter.label(f"loss on this {run.arithmetic.words.noun}", 85j, size=34)
        value = meter.label("", 0, theme.test, 110, bold=True)

        def redraw(share: float) -> None:
            loss = self.moments.loss(logits(share))
            value.write("<0.01" if loss < 0.01 else short(loss)).rgba[:3] = self._towards_circuit(
                theme.test, share
            )

        self.drive(meter, redraw, kept)
        self.fade(reveal.at(0.3), 0, meter)
        before, after = (
            as_said(series[self.moments.freeze]) for series in (m.test_loss, m.restricted_loss_test)
        )
        verdict = self.enter(Panel(run, theme), reveal.at(0.38), 700)
        verdict.label("loss on all", 290j, size=36)
        verdict.label(f"test {run.arithmetic.words.noun}s", 245j, size=36)
        verdict.label(f"at step {run.steps[self.moments.freeze]:,}", -250j)
        verdict.label(before, 140j, theme.test, min(130, 560 / len(before)), bold=True)
        arrow = verdict.shape(theme.muted, 5).arrow([55j, -45j], 22)
        drop = verdict.label(after, -135j, theme.restricted, min(130, 560 / len(after)), bold=True)
        self.reveal(reveal.at(0.8), arrow, drop)
