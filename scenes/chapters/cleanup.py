"""The third phase: weight decay sheds what was memorised, and the circuit shows through."""

from ...core.layout import Box
from ..engine.cues import Span, Track, glide
from ..panels import Landscape, Wall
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

        with self.dive(title, "scores"):
            self._shrink_the_weights(first, last)
            self.train_to(steps[first] + 0.35 * (steps[last] - steps[first]), decay.part(0.05))
            self.train_to(steps[last], shed.part(0, 0.9))

        if inside := self.beat("inside"):
            (smooth,) = self.beats("smooth")
            with self.travel(inside):
                wall = self.follow(
                    Wall(run, self.theme, self.stage.width, self.stage.height), None, self.stage.centre
                )
                self.replay(run_up, run.nearest_sampled(steps[last]), inside)
                self.poster_time = inside.end
            self._raise_a_tile(wall, smooth)
            self.fade(smooth.first(), 0, self.phase_bar)
            self.fade(collapse.at(0.2), 1, self.phase_bar)
            self.replay(run_up, last, smooth)

        with self.travel(collapse):
            self.table()
            self.chart(self.beside, ("train_loss", "test_loss"), last)
            self.replay(run_up, last, collapse)
        self.fade(ours.first(), 0, self.phase_bar)
        self.return_to_map(ours.first(ZOOM), "table", self.square)
        outline = self.map.outline(self.map.station("scores"))
        self.reveal(ours.at(0.55), outline)
        self.fade(self.lead_out.first(), 0, outline)
        self.close(None)

    def _shrink_the_weights(self, first: int, last: int) -> None:
        run = self.analysis
        curve, bars = self.stage.columns(1.1, 1)
        if not run.has("ring"):
            curve = self.stage
        else:
            race = self.add(Race(run, self.theme, bars, (first, last)), 0)
            self.drive(race, race.run, self.step)
            self.hide(race.crowns, race.cut_off)
        self.chart(curve, ("sum_squared_weights" if run.has("weights") else "test_loss",), last)

    def _raise_a_tile(self, wall: Wall, beat: Span) -> None:
        run, stage = self.analysis, self.stage
        tile = wall.tile(run.neurons[self.moments.lead_slot])
        here = Box(stage.centre + tile.centre, tile.width, tile.height)
        with self.zoom(beat.first(1.3), here, Box(stage.centre, stage.side, stage.side)):
            land = Landscape(run, self.theme, stage.width, stage.height, natural=self.staging.natural_order)
            # The next beat rewinds, and these hills should leave the frame as they are.
            self.drive(self.add(land, stage.centre), land.show, lambda time: self.step(min(time, beat.end)))
            rise = beat.after(1.1)
            self.drive(
                land,
                land.view,
                Track().to(1, rise.first(1.2)),
                Track().to(36, rise),
                Track(1.0).to(1.9, rise, glide),
            )
