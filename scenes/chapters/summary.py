"""The phases on one timeline, then the recipe and the credit."""

from collections.abc import Callable

from ...core.layout import Box
from ...story.warp import slow_start
from ...story.words import term, text
from ..engine.cues import Span, Track, glide
from ..panels import Curves, Landscape, Table, Wall
from ..props.titles import Credit
from .journey import Journey


class Summary(Journey):
    chapter = "summary"

    def construct(self) -> None:
        run = self.analysis
        title, *told, credit = self.beats("title first second third credit")
        self.open_on_map()
        with self.dive(title, "neurons"):
            if run.has("logits") and run.can_replay:
                self._timeline(told)
            else:
                self._finished_model(told[0].through(told[-1]))
        self.poster_time = told[-1].end
        with self.travel(credit):
            self._credit(credit)

    def _finished_model(self, during: Span) -> None:
        run, theme, safe = self.analysis, self.theme, self.safe
        if run.has("neurons"):
            wall = self.add(Wall(run, theme, safe.width, safe.height), 0)
            self.drive(wall, wall.put_in_order, Track().to(1, during, glide))
            self.reveal(during.last(), *wall.captions)
        elif run.has("logits"):
            self.follow(Table(run, theme, 0.9 * safe.side), None, 0)
        else:
            chart = self.add(Curves.within(run, theme, safe))
            self.drive(chart, chart.show, Track(chart.first).to(chart.last, during, glide))

    def _timeline(self, told: list[Span]) -> None:
        run, theme, at = self.analysis, self.theme, self.moments
        above, below = self.safe.rows(1.55, 1, gap=10)
        measures = ("test_loss", "restricted_loss" if run.has("keys") else "train_loss")
        shown = measures if run.has("split") else ("all_pairs_loss",)
        chart = Curves.within(run, theme, below, shown, steps=(0, run.steps[at.settled]), numbers=False)
        self.add(chart.annotate(self.staging.notes)).ghosts()
        reached = Track(chart.first)
        self.drive(chart, chart.show, reached)
        stops = self._stops()
        spans = told if len(stops) == 3 else told[0].through(told[-1]).split(len(stops))
        boxes = above.columns(*[1] * len(stops), gap=10)
        for (phase, step), span, box in zip(stops, spans, boxes, strict=True):
            end = chart.last if box is boxes[-1] else step
            reached.to(end, span.part(0, 0.9), slow_start if box is boxes[0] else glide)
            name, picture, foot = box.rows(1, 7, 0.8, gap=0)
            card = (
                self._portrait(picture, Track(float(step))),
                self.add(
                    self.label(term(phase) if phase else "", theme.phase(phase), 52, bold=True), name.centre
                ),
                self.add(self.label(text("summary.at_step", step=step), theme.muted, 32), foot.centre),
            )
            self.fade(self.lead_in, 0.7, *card)
            self.fade(span.first(), 1, *card)

    def _stops(self) -> list[tuple[str, int]]:
        """Each phase with its last step. If the checkpoints show no phases, up to three unnamed steps."""
        run, at = self.analysis, self.moments
        ends = {phase.name: at.shown(phase.name) for phase in run.story.phases[:3]}
        stops = [(name, int(run.steps[span[1]])) for name, span in ends.items() if span]
        if len(stops) == len(ends) > 1:
            return stops
        indices = sorted({at.fitted, (at.fitted + at.settled) // 2, at.settled})
        return [("", int(run.steps[index])) for index in indices]

    def _portrait(self, box: Box, step: Callable[[float], float]) -> Landscape | Table:
        run = self.analysis
        if run.has("neurons"):
            picture = Landscape(run, self.theme, box.width, box.height, natural=self.staging.natural_order)
        else:
            picture = Table(run, self.theme, 0.9 * box.side, axes=False)
        self.drive(self.add(picture, box.centre), picture.show, step)
        return picture

    def _credit(self, beat: Span) -> None:
        run = self.analysis
        words, picture = self.safe.columns(1, 1.3, gap=10)
        credit = Credit(run, self.theme, words)
        self.add(credit, 0.5j * (words.top - credit.level))
        if not run.has("logits"):
            return
        first, last = (float(run.steps[index]) for index in (self.moments.stirring, run.reference))
        portrait = self._portrait(picture, Track(first).to(last, beat.part(0.1, 0.9), slow_start))
        if isinstance(portrait, Landscape):
            self.drive(portrait, lambda turn: portrait.view(turn=turn), Track(12.0).to(36, beat, glide))
