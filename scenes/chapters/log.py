"""Training as another program logged it, for a run whose checkpoints do not show it."""

from ...story.words import term
from ..engine.cues import Track, glide
from ..panels import Curves
from .journey import Journey


class Log(Journey):
    chapter = "log"

    def construct(self) -> None:
        run, theme = self.analysis, self.theme
        title, train, test, verdict = self.beats("title train test verdict")
        self.open_on_map()
        with self.dive(title, "table"):
            chart = Curves.within(
                run, theme, self.safe.inset(top=40), ("train_loss", "test_loss"), phases=False
            )
            self.add(chart.annotate(self.staging.notes))
            drawn = [Track().to(1, beat.part(0.05, 0.95), glide) for beat in (train, test)]
            self.drive(chart, chart.show, Track(chart.last), *drawn)
            self.hide(chart.cursor)
            outcome = term(run.story.outcome.value)
            self.say(outcome, verdict.at(0.3), self.counter_at - 12j, theme.test, 60, "right", bold=True)
        self.close("table")
