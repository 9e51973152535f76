"""The third phase: weight decay sheds what was memorised, and the circuit shows through."""

from ...story import phase_claims
from ..engine.cues import Span, Track, glide
from ..panels import Table, Wall
from ..props.race import Race
from .journey import ZOOM
from .replay import Replay


class Cleanup(Replay):
    chapter = "cleanup"

    def construct(self) -> None:
        run, steps = self.analysis, self.analysis.steps
        title, decay, shed, collapse, ours = self.beats("title decay shed collapse ours")
        first, last = self.open_phase("cleanup", title)
        # A run-up shows what the phase changes.
        run_up = run.nearest(steps[first] - 0.6 * (steps[last] - steps[first]))

        with self.dive(title, "embedding"):
            self._shrink_the_weights(first, last, decay)
            self.train_to(steps[first] + 0.3 * (steps[last] - steps[first]), decay.part(0.05))
            self.train_to(steps[last], shed.part(0, 0.9))

        if inside := self.beat("inside"):
            with self.travel(inside):
                self._watch_it_all(inside)
                self.replay(run_up, run.nearest_sampled(steps[last]), inside)
                self.poster_time = inside.end

        with self.travel(collapse):
            self.table()
            self.chart(
                self.beside,
                ("train_loss", "test_loss"),
                last,
                Track(1.0),
                Track(0.5).to(1, collapse.part(0.2, 0.9), glide),
            )
            self.train_to(steps[last], collapse.first())
        self.fade(ours.first(), 0, self.phase_bar)
        self.return_to_map(ours.first(ZOOM), "table", self.square)
        outline = self.map.outline(self.map.station("scores"))
        self.reveal(ours.at(0.55), outline)
        self.fade(self.lead_out.first(), 0, outline)
        self.close(None)

    def _shrink_the_weights(self, first: int, last: int, decay: Span) -> None:
        run = self.analysis
        bars, curve = self.stage.columns(1.7, 1) if run.has("ring") else (None, self.stage)
        self.chart(curve, ("sum_squared_weights" if run.has("weights") else "test_loss",), last)
        if bars is None:
            return
        race = self.add(Race(run, self.theme, bars.inset(top=30), (first, last)), 0)
        self.drive(race, race.run, self.step)
        self.hide(race.crowns, race.cut_off, race.pulls, race.pushes)
        if phase_claims.decay_all_along(run):
            self.fade(decay.at(0.08), 1, race.pulls)
            self.fade(decay.at(0.4), 1, race.pushes)

    def _watch_it_all(self, beat: Span) -> None:
        """The landscape, the wall and the table, all at one step."""
        run, theme = self.analysis, self.theme
        left, right = self.stage.columns(1.3, 1, gap=20)
        upper, lower = right.rows(1.45, 1, gap=24)
        self.landscape(left, beat)
        self.follow(
            Wall(run, theme, upper.width, upper.height, captions=False, gaps=False), None, upper.centre
        )
        self.follow(Table(run, theme, lower.side, axes=False), None, lower.centre)
