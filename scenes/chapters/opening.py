"""The film's title, beside a clock that forms out of noise."""

from ...analysis.phases import Outcome
from ..engine.marks import Label
from ..panels import Clock
from ..storyboard import Storyboard


class Opening(Storyboard):
    def construct(self) -> None:
        run, theme = self.analysis, self.theme
        (title,) = self.beats("title")
        name = "Grokking" if run.story.outcome == Outcome.GROKKED else "Training"
        self.add(Label(name, theme.ink, size=190, align="left", bold=True), self.safe.left + 20 + 110j)
        for text, y in (("A tiny transformer, trained on", -60j), (run.arithmetic.formula, -135j)):
            self.add(Label(text, theme.muted, size=56, align="left"), self.safe.left + 28 + y)

        emblem = self.emblem(820)
        self.follow(emblem, None, 450)
        if isinstance(emblem, Clock):
            self.hide(emblem.ring, *emblem.pointer)
        if len(run.steps) == 1:
            self.move(emblem, title, 450, 1.08)
        self.start_at(run.steps[self.moments.phase("circuit formation")[0]])
        self.train_to(run.steps[self.moments.settled], title)
