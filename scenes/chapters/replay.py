"""What the three chapters that replay a phase have in common."""

from collections.abc import Sequence

from ..engine.cues import Span, Track
from ..panels import Clocks, Curves, Plaids, Spectrum, Table
from ..panels.panel import Panel
from ..storyboard import Storyboard


class Replay(Storyboard):
    def open_phase(self, name: str, kicker: str, title: Span, first_beat: Span) -> tuple[int, int]:
        """Returns the phase's first and last checkpoint."""
        first, last = self.moments.phase(name)
        self.open_with(name.capitalize(), title, self.theme.phase(name), kicker)
        self.start_at(self.analysis.steps[first])
        self.keep_time(first_beat.first())
        return first, last

    def chart(
        self,
        measures: Sequence[str],
        last: int,
        during: Span,
        width: float,
        title: str = "Loss",
        *drawn: Track,
    ) -> Curves:
        """Curves from step 0 to checkpoint `last`, against the left margin."""
        run = self.analysis
        chart = Curves(run, self.theme, measures, width, 620, (0, run.steps[last]), title)
        self.follow(chart, during.first(), width / 2 - 765 + 5j, *drawn)
        return chart

    def table(self, during: Span) -> Table:
        table = Table(self.analysis, self.theme, 480)
        self.follow(table, during.first(), 620 + 5j)
        table.key()
        return table

    def look_inside(self, during: Span, plaids_at: float = 0) -> list[Panel]:
        """The clocks, and under each a neuron of its own if a featured one has its frequency.

        A run without clocks shows its spectrum in their place.
        """
        run, theme = self.analysis, self.theme
        if not run.clocks:
            bars, wall = (
                Spectrum(run, theme, 1620, 260),
                Plaids(run, theme, 1728, 340, self.staging.natural_order),
            )
            self.follow(bars, during.first(), 40 + 200j)
            self.follow(wall, during.at(plaids_at), -205j)
            return [bars, wall]
        clocks = Clocks(run, theme, 1728, 370)
        self.follow(clocks, during.first(), 170j)
        self.admit_hindsight(clocks, 215j)
        slots, side = list(range(len(run.neurons))), min(0.85 * clocks.side, 290)
        panels = []
        for k, centre in zip(run.clocks[: len(slots)], clocks.centres, strict=False):
            slot = next((slot for slot in slots if run.plaid_frequency(slot) == k), slots[-1])
            slots.remove(slot)
            plaid = Plaids(run, theme, side, 340, self.staging.natural_order, slots=[slot])
            self.follow(plaid, during.at(plaids_at), centre.real - 205j)
            panels.append(plaid)
        return [clocks, *panels]

    def admit_hindsight(self, clocks: Clocks, at: complex) -> None:
        clocks.label(
            f"Seen along the directions in use at step {self.analysis.steps[self.analysis.reference]:,}", at
        )
