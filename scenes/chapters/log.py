"""Training as another program logged it, for a run whose checkpoints do not show it."""

from ..engine.cues import Track, glide
from ..panels import Curves
from ..storyboard import Storyboard


class Log(Storyboard):
    def construct(self) -> None:
        run, theme = self.analysis, self.theme
        title, train, test, verdict = self.beats("title train test verdict")
        self.open_with("Training", title, kicker="From its log")
        chart = Curves(run, theme, ("train_loss", "test_loss"), 1340, 660, phases=False)
        self.enter(chart, train.first(), -95 - 20j)
        drawn = [Track().to(1, beat.part(0.05, 0.95), glide) for beat in (train, test)]
        self.drive(chart, chart.show, Track(chart.last), *drawn)
        self.hide(chart.cursor)
        self.say(run.story.outcome.value, verdict.at(0.3), -95 - 455j, theme.test, 48, bold=True)
