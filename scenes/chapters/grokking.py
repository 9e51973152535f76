"""Training seen from outside: the table of right answers beside the accuracy curves."""

from ..cues import ease
from ..panels import Curves, StepCounter, Table
from ..storyboard import COUNTER, Storyboard
from ..warp import slow_start


class Grokking(Storyboard):
    def construct(self) -> None:
        run, theme, at, steps = self.analysis, self.theme, self.moments, self.analysis.steps
        title, fit, wait, leap, name, rewind = self.beats("title fit wait leap name rewind")
        self.open_with("Training", title, kicker="As seen from outside")

        chart = Curves(
            run,
            theme,
            ("train_accuracy", "test_accuracy"),
            620,
            610,
            (0, steps[at.settled]),
            "Sums answered correctly",
            phases=False,
        )
        self.follow(StepCounter(run, theme), fit.first(), COUNTER)
        self.follow(Table(run, theme), fit.first(), -455 - 40j)
        self.follow(chart, fit.first(), 315 - 40j)
        self.play(steps[at.fitted], fit.part(0.12, 0.92), slow_start)
        self.play(steps[at.stirring], wait.part(0.25))
        self.play(steps[at.settled], leap.part(0, 0.95))
        self.poster_time = leap.part(0.3).start

        verdict = self.say(
            run.story.outcome.replace("grokked", "grokking"),
            name.at(0.3),
            315 - 455j,
            theme.test,
            48,
            bold=True,
        )
        self.reveal(rewind.first(0.1), *chart.ghosts())
        self.fade(rewind.first(0.2), 0, *(trace.label for trace in chart.traces.values()))
        self.play((steps[at.fitted] + steps[at.stirring]) / 2, rewind.part(0, 0.7), ease)
        if run.story.outcome == "grokked":
            left, right = chart.x(steps[[at.fitted, at.stirring]])
            band = chart.shape(theme.accent, opacity=0.1).boxes(left - 305j, right + 305j)
            self.reveal(
                rewind.at(0.4),
                band,
                chart.label("?", (3 * left + right) / 4 + 40j, theme.accent, 170, bold=True),
            )
            self.leave(rewind, verdict)
