"""The wall of every neuron goes from noise to order, under the film's title."""

from ...story import claims
from ...story.words import text
from ..engine.cues import Span, glide
from ..panels import Curves, Table, Wall
from ..props.titles import TitleCard
from .journey import Journey


class Opening(Journey):
    chapter = "opening"

    def construct(self) -> None:
        run, at = self.analysis, self.moments
        title, question = self.beats("title question")
        order = self.beat("order")
        self.room = self.layer()
        with self.inside(self.room):
            station = self._fill_the_frame(title.through(order or title), question)
        name = text("opening.grokking" if claims.grokked(run) else "opening.training")
        card = self.add(TitleCard(run, self.theme, self.frame, self.safe, name))
        self.pin(card)
        self.fade((order or question).first(0.7), 0, card)
        self.poster_time = title.start

        self.start_at(run.steps[run.reference])
        if order:
            self.start_at(run.steps[at.fitted] if claims.generalised(run) else run.steps[0])
            self.train_to(run.steps[at.freeze] if claims.waits(run) else self.step.start, title.through(order.part(0, 0.3)))
            self.train_to(run.steps[max(at.settled, at.freeze)], order.part(0.3, 0.98))
            self.count_steps(order.at(0.1), plate=True)
        self.close(station, self.frame)

    def _fill_the_frame(self, pull_back: Span, push_in: Span) -> str:
        """Returns the station of the map that the picture belongs to."""
        run, theme, frame = self.analysis, self.theme, self.frame
        if run.has("neurons"):
            wall = self.follow(Wall(run, theme, frame.width, frame.height, False, False), None, 0)
            whole = wall.groups[0] if len(wall.groups) == 1 else frame
            close_up = frame.inset(left=0.45 * frame.width, top=0.2 * frame.height, bottom=0.4 * frame.height)
            self.look_at(None, close_up.inset(right=0.15 * frame.width), frame)
            self.look_at(pull_back, whole, frame, glide)
            self.look_at(push_in, close_up.inset(right=0.05 * frame.width, top=-0.1 * frame.height), frame)
            return "neurons"
        if run.has("logits"):
            self.follow(Table(run, theme, frame.side, axes=False), None, 0)
        else:
            self.follow(Curves.within(run, theme, self.body), None)
        self.look_at(push_in, frame.inset(-0.02 * frame.side), frame)
        return "table"
