"""Training seen from outside: the table of right answers beside the accuracy curves."""

import numpy as np

from ...core.layout import Box
from ...story import claims
from ...story.warp import slow_start
from ...story.words import term, text
from ..engine.cues import Span, Track, ease, glide
from ..panels import Table
from ..props.widening import WideningChart
from .journey import Journey


class Grokking(Journey):
    chapter = "grokking"

    def construct(self) -> None:
        run, theme, at, steps = self.analysis, self.theme, self.moments, self.analysis.steps
        title, fit, wait, leap, result, name, rewind = self.beats("title fit wait leap result name rewind")
        left, right = self.safe.columns(1.1, 1, gap=40)
        side = left.inset(left=66, top=56, bottom=64).side
        square = Box(left.centre + 30, side, side)

        self.open_on_map()
        self.count_steps(self.lead_in)
        self.train_to(steps[0], title.part(0.08, 0.5), ease)
        with self.dive(title, "table", square):
            self.follow(Table(run, theme, side), None, square.centre).key()
            chart = self.add(
                WideningChart(run, theme, right.inset(top=84), 1.6 * steps[at.fitted], steps[at.settled]), 0
            )
            furthest = Track(float(steps[0]))
            self.drive(chart, chart.draw, self.step, furthest)

        legs = (
            (at.fitted, fit.part(0.05, 0.75), glide),
            (at.stirring, wait.part(0.45), slow_start),
            (at.grokked, leap, glide),
            (at.settled, name.part(0, 0.8), glide),
        )
        for index, during, pace in legs:
            self.train_to(steps[index], during, pace)
            furthest.to(float(steps[index]), during, pace)
        self.poster_time = leap.part(0.6).start
        self._ring_the_test(chart, steps[at.fitted], steps[at.fitted], wait.part(0, 0.4))
        self._ring_the_test(chart, run.story.grokking_step or steps[at.grokked], steps[at.grokked], result)
        self._name_it(chart, name, rewind)
        self.close("table", square)

    def _ring_the_test(self, chart: WideningChart, step: float, furthest: float, during: Span) -> None:
        """Point out the test accuracy at the step that the voice names."""
        spot = chart.place(step, np.interp(step, *self.analysis.curve("test_accuracy")), furthest)
        ring = chart.shape(self.theme.accent, 5)
        self.drive(chart, lambda radius: ring.circles(spot, radius), Track(70.0).to(24, during.part(0, 0.6)))
        self.reveal(during.first(), ring)
        self.fade(Span(during.end, during.end + 0.3), 0, ring)

    def _name_it(self, chart: WideningChart, name: Span, rewind: Span) -> None:
        run, theme, at, steps = self.analysis, self.theme, self.moments, self.analysis.steps
        verdict = text("grokking.name") if claims.grokked(run) else term(run.story.outcome.value)
        word = chart.label(verdict, chart.axes.point((-0.92, 0.25)), theme.ink, 96, "left", bold=True)
        self.reveal(name.at(0.35), word.squeeze(0.42 * chart.axes.width))
        if claims.sudden_leap(run):
            known, accuracy = run.curve("test_accuracy")
            leap = complex(chart.place(known[(accuracy > 0.62).argmax()], 0.62, steps[-1]))
            arrow = chart.shape(theme.ink, 5).arrow(
                [
                    word.at + word.span + 14,
                    max(leap.real - 16, word.at.real + word.span + 40) + 1j * word.at.imag,
                ],
                18,
            )
            self.reveal(name.at(0.35), arrow)
            self.leave(rewind, arrow)
        self.train_to((steps[at.fitted] + steps[at.stirring]) / 2, rewind.part(0, 0.7), ease)
        if claims.waits(run):
            self.leave(rewind, word)
            start = chart.place(steps[at.fitted], 0, steps[-1])
            end = chart.place(run.story.wait_end or 0, 1, steps[-1])
            band = chart.shape(theme.accent, opacity=0.16).boxes(start, end)
            mark = chart.label("?", complex(start + end) / 2 + 90j, theme.accent, 220, bold=True)
            self.reveal(rewind.at(0.3), band, mark)
