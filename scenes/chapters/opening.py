"""The wall of every neuron goes from noise to order, under the film's title."""

from ...story import claims
from ...story.words import text
from ..engine.cues import Span
from ..panels import Curves, Table
from ..props.titles import TitleCard
from ..props.walls import CLOSE_UP, full_wall, wall_window
from .journey import Journey


class Opening(Journey):
    chapter = "opening"

    def construct(self) -> None:
        run = self.analysis
        title, question = self.beats("title question")
        order = self.beat("order")
        self.room = self.layer()
        with self.inside(self.room):
            self._fill_the_frame(title.part(0.35), question.part(0.35))
        name = text("opening.grokking" if claims.grokked(run) else "opening.training")
        card = self.add(TitleCard(run, self.theme, self.frame, self.safe, name))
        self.pin(card)
        self.fade((order or question).first(0.7), 0, card)
        self.poster_time = title.end

        self.start_at(run.steps[run.reference])
        if order:
            self._train(order, question)
        self.close(None if run.has("neurons") else "table", self.frame)

    def stored(self, step: float) -> float:
        """The wall is measured at only some of the checkpoints."""
        run = self.analysis
        return float(run.steps[run.nearest_sampled(step)]) if run.has("neurons") else super().stored(step)

    def _train(self, order: Span, question: Span) -> None:
        run, at, steps = self.analysis, self.moments, self.analysis.steps
        # Untrained neurons hardly fire, and the first frame is the poster.
        self.start_at(steps[min(at.fitted, len(steps) // 3)])
        if claims.waits(run):
            self.train_to(steps[at.stirring], order.part(0, 0.45))
        self.train_to(steps[at.settled], order.part(0.45 if claims.waits(run) else 0))
        self.train_to(steps[max(at.settled, run.reference)], question.part(0, 0.35))
        self.count_steps(order.at(0.1), plate=True)

    def _fill_the_frame(self, pull_back: Span, push_in: Span) -> None:
        run, theme, frame = self.analysis, self.theme, self.frame
        if run.has("neurons"):
            # The camera rests while the wall changes: both at once are hard to watch, and to compress.
            wall = self.follow(full_wall(run, theme, frame), None, 0)
            self.look_at(None, wall_window(wall, frame, 0.42), frame)
            self.look_at(pull_back, wall_window(wall, frame, 1), frame)
            self.look_at(push_in, wall_window(wall, frame, CLOSE_UP), frame)
            return
        if run.has("logits"):
            self.follow(Table(run, theme, frame.width, axes=False), None, 0)
        else:
            self.add(Curves.within(run, theme, self.safe.inset(bottom=0.36 * frame.height)))
        self.look_at(push_in, frame.inset(0.01 * frame.side), frame)
