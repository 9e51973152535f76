"""The phases on one timeline, then the recipe and the credit."""

from manim import DL

from ...core.layout import Box
from ...story import phase_claims
from ...story.warp import slow_start
from ...story.words import term, text
from ..engine.cues import Span, Track, glide, steady
from ..panels import Curves, Landscape, Table, Wall
from ..props.titles import Credit
from ..props.walls import full_wall, wall_window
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
        wall = self.beat("wall")
        with self.travel(wall or credit):
            if wall:
                self._end_on_the_wall(wall)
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
        above, below = self.safe.rows(1.2, 1, gap=10)
        # Accuracy, on a plain scale, shows both the leap and the steadier climb beneath it.
        measures = ("train_accuracy", "test_accuracy") if run.has("split") else ("all_pairs_accuracy",)
        if phase_claims.filter_helps(run):
            measures = ("train_accuracy", "unaided_accuracy", "filtered_accuracy")
        chart = Curves.within(run, theme, below, measures, steps=(0, run.steps[at.settled]), numbers=False)
        self.add(chart.annotate(self.staging.notes))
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
                self._portrait(picture, step),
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

    def _portrait(self, box: Box, step: int) -> Landscape | Table:
        run = self.analysis
        if run.has("neurons"):
            picture = Landscape(run, self.theme, box.width, box.height, natural=self.staging.natural_order)
        else:
            picture = Table(run, self.theme, 0.9 * box.side, axes=False)
        return self.add(picture.show(step), box.centre)

    def _end_on_the_wall(self, beat: Span) -> None:
        """Each clock's neurons light up in turn."""
        run = self.analysis
        wall = full_wall(run, self.theme, self.frame)
        window = wall_window(wall, self.frame, 1)
        scale = window.scale_to_fit(self.frame)
        self.add(wall, -window.centre * scale, scale)
        neurons = run.wall.neurons
        self.drive(
            wall,
            lambda count: wall.highlight(neurons[: round(count)], 0.3),
            Track().to(len(neurons), beat.part(0.1, 0.9), steady),
        )

    def _credit(self, beat: Span) -> None:
        words, _ = self.safe.columns(1, 1.05)
        credit = Credit(self.analysis, self.theme, words)
        lift = 0.5j * (words.top - credit.level)
        edge = complex(words.right + 30, self.frame.top)
        credit.add_to_back(
            credit.shape(self.theme.background, opacity=0.94).boxes(self.frame.point(DL) - lift, edge - lift)
        )
        self.enter(credit, beat.first(1.2), lift, rise=0.2 * words.width)
