"""The first phase: the training sums are learnt by heart."""

from ..cues import Track
from ..warp import slow_start
from .replay import Replay


class Memorisation(Replay):
    def construct(self) -> None:
        run, steps = self.analysis, self.analysis.steps
        title, train, test, excluded, together, weights, inside = self.beats(
            "title train test excluded together weights inside"
        )
        first, last = self.open_phase("memorisation", "Learning the examples by heart", title, train)
        fitted = min(steps[self.moments.fitted], steps[last] / 2)

        drawn = Track(1.0), Track().to(1, test.first(1.2)), Track().to(1, excluded.part(0.45, 0.9))
        chart = self.chart(("train_loss", "test_loss", "excluded_loss"), last, train, 780, "Loss", *drawn)
        table = self.table(train)
        self.play(fitted + 0.15 * (steps[last] - fitted), train.part(0.15), slow_start)
        self.play(fitted + 0.3 * (steps[last] - fitted), test)
        self.play(fitted + 0.45 * (steps[last] - fitted), excluded)
        self.play(steps[last], together.part(0, 0.9))
        self.fade(test.first(), 0.35, chart.traces["train_loss"])
        self.fade(excluded.first(), 1, chart.traces["train_loss"])
        if run.key_frequencies:
            self.fade(excluded.at(0.4), 0.35, chart.traces["test_loss"])
        self.poster_time = together.end - 0.4

        self.leave(weights, chart, table)
        swell = self.chart(("sum_squared_weights",), last, weights, 1400, "Sum of squared weights")
        self.replay(first, last, weights, slow_start)

        self.leave(inside, swell)
        self.look_inside(inside, plaids_at=0.45)
        self.replay(first, last, inside, slow_start)
