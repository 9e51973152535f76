"""What the three chapters that replay a phase have in common."""

from collections.abc import Sequence

from manim import DL

from ...core.layout import Box
from ...story.words import text
from ..engine.cues import Span, Track, glide
from ..panels import Clocks, Curves, Landscape, Table
from ..props.hands import with_face
from .journey import ZOOM, Journey


class Replay(Journey):
    def open_phase(self, name: str, title: Span, plate: bool = False) -> tuple[int, int]:
        """Returns the phase's first and last checkpoint."""
        self.open_on_map(self.theme.phase(name))
        self.count_steps(self.lead_in, plate)
        self.phase_bar = self.mark_phases(title.last(0.3 * ZOOM))
        self.stage = self.safe.inset(top=64, bottom=96)
        left, self.beside = self.stage.columns(1, 2.15, gap=30)
        side = left.inset(bottom=56).side
        self.square = Box(left.centre + 26j, side, side)
        return self.moments.phase(name)

    def chart(self, box: Box, measures: Sequence[str], last: int, *drawn: Track) -> Curves:
        """Curves from step 0 to checkpoint `last`."""
        run = self.analysis
        chart = Curves.within(run, self.theme, box, measures, steps=(0, run.steps[last]))
        return self.follow(chart, None, None, *drawn)

    def table(self) -> Table:
        table = self.follow(
            Table(self.analysis, self.theme, self.square.side, axes=False), None, self.square.centre
        )
        table.key()
        return table

    def landscape(self, box: Box, orbit: Span) -> Landscape:
        """The lead neuron, slowly turning."""
        run = self.analysis
        land = Landscape(run, self.theme, box.width, box.height, natural=self.staging.natural_order)
        self.follow(land, None, box.centre)
        self.drive(land, lambda turn: land.view(turn=turn, zoom=0.95), Track(18.0).to(40, orbit, glide))
        name = text("plaids.input", neuron=run.neurons[self.moments.lead_slot])
        land.label(name, box.point(DL) - box.centre + 24j, size=36, align="left")
        return land

    def clocks(self, box: Box, frequencies: Sequence[int]) -> Clocks:
        run, (dials, note) = self.analysis, box.rows(7.5, 1, gap=8)
        clocks = self.follow(
            Clocks(run, self.theme, dials.width, dials.height, frequencies), None, dials.centre
        )
        self.hide(*(part for clock in clocks.clocks for part in (clock.ring, *clock.pointer)))
        ring = run.arithmetic
        for clock in clocks.clocks:
            # Coloured by the hour where it belongs, even a rough clock shows its order.
            clock.dots.paint(self.theme.number_colours(ring.period)[ring.places * clock.k % ring.period])
            clock.dots.radius *= 1.3
            with_face(clock)
        hindsight = text("circuit.directions", step=run.steps[run.reference])
        clocks.label(hindsight, note.centre - dials.centre, size=32, width=box.width)
        return clocks

    def look_inside(self, beat: Span, frequencies: Sequence[int]) -> tuple[Box, Clocks | None]:
        """The landscape beside these clocks, as far as the run has them. Returns the clocks' place too."""
        run = self.analysis
        wide, narrow = self.stage.columns(1.5, 1, gap=20)
        has_clocks = run.has("keys", "embedding")
        if run.has("neurons"):
            self.landscape(wide, beat)
        else:
            self.follow(Table(run, self.theme, wide.side, axes=False), None, wide.centre)
        return narrow, self.clocks(narrow, frequencies) if has_clocks else None
