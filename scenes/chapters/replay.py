"""What the three chapters that replay a phase have in common."""

from collections.abc import Sequence

from ..cues import Span, Track
from ..panels import Clocks, Curves, Plaids, Table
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
        table.label("sums answered correctly", -276j)
        return table

    def look_inside(self, during: Span, plaids_at: float = 0) -> tuple[Clocks, Plaids]:
        run, theme = self.analysis, self.theme
        clocks, plaids = (
            Clocks(run, theme, 1728, 440),
            Plaids(run, theme, 1728, 290, self.staging.natural_order),
        )
        self.follow(clocks, during.first(), 180j)
        self.follow(plaids, during.at(plaids_at), -225j)
        return clocks, plaids
