"""The wall of every neuron goes from noise to order, under the film's title."""

import numpy as np

from ...core.layout import Box
from ...story import claims
from ...story.words import text
from ..engine.cues import Span, glide
from ..panels import Curves, Table, Wall
from ..props.titles import TitleCard
from .journey import Journey


class Opening(Journey):
    chapter = "opening"

    def construct(self) -> None:
        run = self.analysis
        title, question = self.beats("title question")
        order = self.beat("order")
        self.room = self.layer()
        with self.inside(self.room):
            self._fill_the_frame(title.through(order or title), question)
        name = text("opening.grokking" if claims.grokked(run) else "opening.training")
        card = self.add(TitleCard(run, self.theme, self.frame, self.safe, name))
        self.pin(card)
        self.fade((order or question).first(0.7), 0, card)
        self.poster_time = title.end

        self.start_at(run.steps[run.reference])
        if order:
            self._train(title, order, question)
        self.close("neurons" if run.has("neurons") else "table", self.frame)

    def stored(self, step: float) -> float:
        """The wall is measured at only some of the checkpoints."""
        return float(self.analysis.steps[self.analysis.nearest_sampled(step)])

    def _train(self, title: Span, order: Span, question: Span) -> None:
        run, at, steps = self.analysis, self.moments, self.analysis.steps
        # Untrained neurons hardly fire, and the first frame is the poster.
        self.start_at(steps[min(at.fitted, len(steps) // 3)])
        if claims.waits(run):
            self.train_to(steps[at.stirring] / 2, title)
            self.train_to(steps[at.stirring], order.part(0, 0.45))
        self.train_to(steps[at.settled], order.part(0.45 if claims.waits(run) else 0))
        self.train_to(steps[max(at.settled, run.reference)], question.part(0, 0.7))
        self.count_steps(order.at(0.1), plate=True)

    def _fill_the_frame(self, pull_back: Span, push_in: Span) -> None:
        run, theme, frame = self.analysis, self.theme, self.frame
        if run.has("neurons"):
            wall = self.follow(Wall(run, theme, frame.width, frame.height, False, False), None, 0)
            self.look_at(None, self._window(wall, 0.42), frame)
            self.look_at(pull_back, self._window(wall, 1), frame, glide)
            self.look_at(push_in, self._window(wall, 0.55), frame)
            return
        if run.has("logits"):
            self.follow(Table(run, theme, frame.width, axes=False), None, 0)
        else:
            self.add(Curves.within(run, theme, self.safe.inset(bottom=0.36 * frame.height)))
        self.look_at(push_in, frame.inset(0.01 * frame.side), frame)

    def _window(self, wall: Wall, share: float) -> Box:
        """A part of the wall with the frame's shape, near the neuron that the film will take apart."""
        tiles = Box.around(wall.centres).inset(-wall.pitch / 2)
        scale = share * self.frame.scale_to_fit(tiles)
        width, height = scale * self.frame.width, scale * self.frame.height
        wanted = wall.position(self.analysis.neurons[self.moments.lead_slot]).real
        across = np.clip(wanted, tiles.left + width / 2, tiles.right - width / 2)
        return Box(complex(across, tiles.centre.imag), width, height)
