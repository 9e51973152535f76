"""The first phase: the training sums are learnt by heart."""

import numpy as np

from ...core.layout import Box
from ...story import values
from ...story.warp import slow_start
from ...story.words import text
from ..engine.cues import Span, Track, ease
from ..panels import Scores
from .replay import Replay


class Memorisation(Replay):
    chapter = "memorisation"

    def construct(self) -> None:
        steps = self.analysis.steps
        title, train, test, inside = self.beats("title train test inside")
        excluded, together, weights = self.beat("excluded"), self.beat("together"), self.beat("weights")
        first, last = self.open_phase("memorisation", title)
        fitted = min(steps[self.moments.fitted], steps[last] / 2)
        self.train_to(steps[first], title.part(0.05, 0.55), ease)

        with self.dive(title, "table", self.square):
            table = self.table()
            drawn = (
                Track(1.0),
                Track().to(1, test.first(1.2)),
                Track().to(1, (together or inside).part(0, 0.3)),
            )
            losses = ("train_loss", "test_loss", "excluded_loss") if together else ("train_loss", "test_loss")
            chart = self.chart(self.beside, losses, last, *drawn)
            self.train_to(fitted + 0.15 * (steps[last] - fitted), train.part(0.1), slow_start)
            rest = [beat for beat in (test, excluded, together) if beat]
            for step, beat in zip(
                np.linspace(self.step(train.end), steps[last], len(rest) + 1)[1:], rest, strict=True
            ):
                self.train_to(step, beat)
            self.spotlight(test, chart, "test_loss")
            if excluded:
                self.spotlight(excluded, chart, "train_loss", "excluded_loss")
                self.leave(excluded, table)
                self._remove_votes(excluded)

        with self.travel(inside):
            beside, clocks = self.look_inside(inside.through(weights or inside), [self.moments.lead_clock])
            self.replay(first, last, inside, slow_start)
            self.poster_time = inside.end
            if weights:
                swell = self.chart(
                    beside,
                    ("sum_squared_weights",),
                    last,
                    Track().to(1, weights.part(0.1, 0.8)),
                )
                self.reveal(weights.after(0.2).first(), swell)
                self.leave(weights, *filter(None, [clocks]))
        self.close("neurons")

    def _remove_votes(self, beat: Span) -> None:
        """One training sum's scores, less the clocks' votes, still pick the right answer."""
        run, theme, (a, b) = self.analysis, self.theme, self.analysis.twin
        answer, first, last = int(run.answers[a, b]), *self.moments.phase("memorisation")
        whole = run.twin_logits - run.twin_logits.mean(1, keepdims=True)
        votes = np.array([run.key_part(index, answer) for index in range(len(run.steps))])
        boxes = Box(self.square.centre - 26j, self.square.width, self.stage.height - 40).rows(2, 1, 2, gap=10)
        gain = 0.38 * boxes[0].height / np.abs(whole[first : last + 1]).max()
        rows = (
            (whole, theme.weights, text("memorisation.scores", sum=run.arithmetic.written(a, b)), 0.04),
            (votes, theme.restricted, text("memorisation.votes", clocks=values.clocks(run)), 0.4),
            (whole - votes, theme.excluded, text("memorisation.left"), 0.65),
        )
        for (series, colour, name, share), box in zip(rows, boxes, strict=True):
            row = Scores(run, theme, box.width, gain, colour, answer)
            row.series = series
            row.label(name, complex(-box.width / 2, box.height / 2), colour, 36, "left", bold=True).squeeze(
                box.width
            )
            self.follow(row, beat.at(share), box.centre - 20j)
