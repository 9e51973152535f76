"""Training seen from outside: the table of right answers beside the accuracy curves."""

from ...analysis.phases import Outcome
from ...story.warp import slow_start
from ..engine.cues import Track, ease
from ..panels import Curves, StepCounter, Table
from ..storyboard import Storyboard


class Grokking(Storyboard):
    def construct(self) -> None:
        run, theme, at, steps = self.analysis, self.theme, self.moments, self.analysis.steps
        title, fit, wait, leap, result, name, rewind = self.beats("title fit wait leap result name rewind")
        self.open_with("Training", title, kicker="As seen from outside")

        chart = Curves(
            run,
            theme,
            ("train_accuracy", "test_accuracy"),
            620,
            610,
            (0, steps[at.settled]),
            run.arithmetic.score_title,
            phases=False,
        )
        self.follow(StepCounter(run, theme), fit.first(), self.counter_at)
        table = Table(run, theme)
        table.key()
        self.follow(table, fit.first(), -455 - 40j)
        self.follow(chart, fit.first(), 315 - 40j)
        self.train_to(steps[at.fitted], fit.part(0.12, 0.92), slow_start)
        self.train_to(steps[at.stirring], wait.part(0.38))
        self.train_to(steps[at.grokked], leap)
        self.train_to(steps[at.settled], name.part(0, 0.8))
        self.poster_time = leap.part(0.55).start
        x = float(chart.x(steps[at.grokked]))
        mark = chart.shape(theme.accent, 4)
        spot = x + 1j * float(chart.y(run.measures.test_accuracy[at.grokked]))
        self.reveal(result.at(0.3), mark)
        self.drive(
            chart,
            lambda radius: mark.circles(spot, radius),
            Track(6.0).to(14, result.part(0.3, 0.8)),
        )
        self.leave(name, mark)

        self.reveal(rewind.first(0.1), *chart.ghosts())
        self.fade(rewind.first(0.2), 0, *(trace.label for trace in chart.traces.values()))
        self.train_to((steps[at.fitted] + steps[at.stirring]) / 2, rewind.part(0, 0.7), ease)
        if run.story.outcome != Outcome.GROKKED:
            self.say(run.story.outcome.value, name.at(0.3), 315 - 455j, theme.test, 48, bold=True)
            return
        left, right = chart.x(steps[[at.fitted, at.stirring]])
        word = chart.label("grokking", min(x + 20, 235) + 20j, theme.test, 76, "left", bold=True)
        self.reveal(name.at(0.35), word)
        self.leave(name, chart.cursor)
        self.leave(rewind, word)
        band = chart.shape(theme.accent, opacity=0.1).boxes(left - 305j, right + 305j)
        question = chart.label("?", (3 * left + right) / 4 + 40j, theme.accent, 170, bold=True)
        self.reveal(rewind.at(0.4), band, question)
