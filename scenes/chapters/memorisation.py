"""The first phase: the training sums are learnt by heart."""

import numpy as np

from ...story.warp import slow_start
from ..engine.cues import Span, Track
from ..panels import Scores
from .replay import Replay


class Memorisation(Replay):
    def construct(self) -> None:
        run, steps = self.analysis, self.analysis.steps
        title, train, test, excluded, together = self.beats("title train test excluded together")
        weights, inside = self.beats("weights inside")
        first, last = self.open_phase("memorisation", "Learning the examples by heart", title, train)
        fitted = min(steps[self.moments.fitted], steps[last] / 2)

        drawn = Track(1.0), Track().to(1, test.first(1.2)), Track().to(1, together.part(0, 0.3))
        chart = self.chart(("train_loss", "test_loss", "excluded_loss"), last, train, 780, "Loss", *drawn)
        table = self.table(train)
        self.train_to(fitted + 0.15 * (steps[last] - fitted), train.part(0.15), slow_start)
        self.train_to(fitted + 0.3 * (steps[last] - fitted), test)
        self.train_to(fitted + 0.45 * (steps[last] - fitted), excluded)
        self.train_to(steps[last], together.part(0.15, 0.95))
        self.spotlight(test, chart, "test_loss")
        self.poster_time = together.end - 0.4
        if run.key_frequencies:
            self.spotlight(excluded, chart, "train_loss", "excluded_loss")
            self.leave(excluded, table)
            self._remove_votes(excluded, weights)

        self.leave(weights, chart, table)
        swell = self.chart(
            ("sum_squared_weights",), last, weights, 1400, "Size of the weights: sum of squares"
        )
        self.replay(first, last, weights, slow_start)

        self.leave(inside, swell)
        self.look_inside(inside, plaids_at=0.2)
        self.replay(first, last, inside, slow_start)

    def _remove_votes(self, beat: Span, until: Span) -> None:
        """One training sum's scores, less the clocks' votes, still pick the right answer."""
        run, theme, (a, b) = self.analysis, self.theme, self.analysis.twin
        answer, first, last = int(run.answers[a, b]), *self.moments.phase("memorisation")
        whole = run.twin_logits - run.twin_logits.mean(1, keepdims=True)
        votes = np.array([run.key_part(index, answer) for index in range(len(run.steps))])
        gain = 105 / np.abs(whole[first : last + 1]).max()
        rows = (
            (
                whole,
                theme.weights,
                f"scores for {run.arithmetic.written(a, b)}, trained on",
                225j,
                beat.first(),
            ),
            (votes, theme.restricted, "− the clocks’ votes", 20j, beat.at(0.3)),
            (whole - votes, theme.excluded, "= what is left", -240j, beat.at(0.6)),
        )
        for series, colour, name, level, span in rows:
            row = Scores(run, theme, 500, gain, colour, answer)
            row.series = series
            row.label(name, -250 + (50j if series is votes else 130j), colour, align="left", bold=True)
            self.follow(row, span, 610 + level)
            self.leave(until, row)
