"""The second phase: a circuit forms unseen. It ends by lifting the memorised part off one sum's scores."""

import math

import numpy as np

from ...assets.labels import short
from ...assets.theme import rgb
from ..cues import Span, Track, ease
from ..panels import Clocks, Scores, Spectrum
from ..panels.curves import LOSSES
from ..panels.panel import Panel
from ..storyboard import LEFT
from .replay import Replay

WIDTH, MIDDLE = 1150, -85
ROWS = (225j, -25j, -265j)
TALL, SHORT = 270, 112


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

        control = [run.control_frequency] if run.control_frequency and len(run.clocks) < 8 else []
        dials = Clocks(run, theme, 1728, 735, list(dict.fromkeys([*run.clocks, *control])))
        dials.label("Angles: how far the star misses the ring, for a typical test sum", 395j)
        self.follow(dials, clocks.first(), -20j)
        rated = [*run.key_frequencies, run.control_frequency]

        def rate(step: float) -> None:
            errors = dict(zip(rated, run.measures.clock_error_degrees[run.nearest(step)], strict=False))
            for clock, caption in zip(dials.clocks, dials.captions, strict=True):
                if clock.k in errors:
                    caption.write(f"{caption.text.partition(':')[0]}: {errors[clock.k]:.0f}°")

        self.drive(dials, rate, self.step)
        self.replay(first, last, clocks)
        self.leave(freeze, dials)

        self.play(run.steps[self.moments.freeze], freeze.first(), ease)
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
        self.play(start + 0.55 * length, plateau)
        self.play(start + 0.7 * length, restricted.part(0, 0.7))
        self.play(start + 0.9 * length, restricted.part(0.65))

        self.leave(excluded, near)
        drawn = *(Track(1.0) for _ in range(3)), Track().to(1, excluded.part(0.1, 0.6))
        wide = self.chart(LOSSES, last, excluded, 1340, "Loss", *drawn)
        self.fade(excluded.at(0.1), 0.4, *(wide.traces[name] for name in LOSSES[:3]))
        self.play(start + length, excluded.part(0.5, 0.95))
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
        total.label(f"{a} + {b}", LEFT - MIDDLE, theme.ink, 40, "left", bold=True)
        right = total.label("", 0, theme.accent, 36, bold=True)
        pick, pin = total.label("", 0, theme.ink, 40, bold=True), total.shape(theme.ink, 3)
        self.reveal(freeze.at(0.45), right)
        self.reveal(freeze.at(0.65), pick, pin)

        def redraw(share: float, height: float) -> None:
            scores = (circuit + share * remainder) * height
            total.put(scores)
            total.bars.rgba[:3] = rgb(theme.weights) * share + rgb(theme.restricted) * (1 - share)
            best = int(scores.argmax())
            top = total.feet[best] + 1j * scores[best] / reach
            pin.arrow([top + 34j, top + 8j], 11)
            pick.write(f"picks {best}", top + 60j)
            right.write(f"right answer: {run.answer}", total.feet[run.answer] - (height + 20) * 1j)

        self.drive(total, redraw, kept, height)
        self.fade(split.first(0.3), 0, right)

        parts = ((circuit, "= circuit", theme.restricted), (remainder, "+ remainder", theme.excluded))
        rows = [Scores(run, theme, WIDTH, SHORT / reach, colour).put(scores) for scores, _, colour in parts]
        spans = split.part(0.25, 0.5), split.part(0.6, 0.85)
        for row, (_, name, colour), level, span in zip(rows, parts, ROWS[1:], spans, strict=True):
            self.reveal(span.first(0.3), self.add(row, MIDDLE + ROWS[0]))
            self.reveal(span.last(0.3), row.label(name, LEFT - MIDDLE, colour, 36, "left", bold=True))
            self.move(row, span, MIDDLE + level)
        self.drive(rows[1], lambda share: rows[1].put(remainder * share), kept)
        self.leave(reveal, *rows)
        self.poster_time = fade.part(0.5).start

        meter = self.enter(Panel(run, theme), freeze.at(0.75), 700 + 200j)
        meter.label("loss on this sum", 85j, size=36)
        value = meter.label("", 0, theme.test, 110, bold=True)
        self.drive(
            meter, lambda share: value.write(_plain(self.moments.loss(circuit + share * remainder))), kept
        )
        m = run.measures
        before, after = (_plain(series[index]) for series in (m.test_loss, m.restricted_loss_test))
        change = meter.phrase(
            [(before, theme.test), ("→", theme.muted), (after, theme.restricted)], -330j, 68
        )
        self.reveal(reveal.at(0.4), meter.label("on all test sums", -260j, size=36), change[0])
        self.reveal(reveal.at(0.75), *change[1:])
        known = f"The frequencies kept are those that stand out at step {run.steps[run.reference]:,}"
        self.say(known, hindsight.at(0.1), MIDDLE - 345j, theme.restricted)


def _plain(loss: float) -> str:
    return "<0.01" if loss < 0.01 else short(loss)
