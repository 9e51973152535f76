"""A run, and the checkpoints of it that the options pick out. A still always shows a stored checkpoint."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...analysis.results import Analysis
from ...core.errors import UserError
from ...story import charts
from ...story.measures import MEASURES
from ...story.moments import Moments
from ...story.notes import Note, notes_of, step_named
from .catalogue import FIGURES, MEASURE_FIGURES, Entry, chart_figure
from .options import FigureOptions


@dataclass(frozen=True)
class Subject:
    run: Analysis
    options: FigureOptions

    def __post_init__(self) -> None:
        _ = self.index, self.strip, self.notes
        steps = np.unique(np.concatenate([self.run.curve(name).steps for name in self.run.curve_names]))
        if self.options.between and len(self.options.window(steps)) < 2:
            first, last = self.options.between
            raise UserError(
                f"There are not two checkpoints from step {first:,} to {last:,}. "
                f"Widen the range: this run goes from {steps[0]:,} to {steps[-1]:,}."
            )

    @cached_property
    def figures(self) -> dict[str, Entry]:
        """The whole set: grokfilm's figures, and one for each of the user's own measures."""
        own = charts.own_charts(self.run, FIGURES)
        return FIGURES | {name: chart_figure(chart) for name, chart in own.items()}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The whole set, and each of grokfilm's measures alone, such as test-loss."""
        return MEASURE_FIGURES | self.figures

    @cached_property
    def notes(self) -> list[Note]:
        return notes_of(self.run, self.options.note)

    @property
    def own_words(self) -> list[str]:
        measures = [name for name in self.run.curve_names if name not in MEASURES]
        return [self.run.method or "", *measures, *(note.text for note in self.notes)]

    def find(self, step: int | str) -> int:
        """The checkpoint nearest to a step, or to the end of a phase."""
        return self.run.nearest(step_named(self.run, step))

    @cached_property
    def index(self) -> int:
        return self.run.reference if self.options.step is None else self.find(self.options.step)

    @cached_property
    def window(self) -> np.ndarray:
        return self.options.window(self.run.steps)

    @cached_property
    def strip(self) -> list[int]:
        """By default the start, the end of each phase of learning, and the middle of the wait."""
        if self.options.strip:
            return sorted({self.find(step) for step in self.options.strip})
        run, story = self.run, self.run.story
        steps = [0, *(phase.end for phase in story.phases if phase.name != "stable")]
        if len(story.phases) > 1:
            steps.append((story.phases[1].start + story.phases[1].end) // 2)
        else:
            steps += [run.steps[-1] // part for part in (27, 9, 3)]
        return sorted({run.nearest(step) for step in steps})

    def phase_at(self, index: int) -> str:
        """A phase owns the checkpoint nearest to its end."""
        phases = self.run.story.phases
        return next((p.name for p in phases if index <= self.run.nearest(p.end)), phases[-1].name)

    def obstacle(self, name: str) -> str | None:
        """Why this run cannot give that figure, if it cannot."""
        run, span, entry = self.run, self.options.span, self.entries[name]
        if reason := run.lacks(*entry.needs) or (entry.chart and entry.chart.obstacle(run, span)):
            return reason
        steps = entry.chart.steps(run, span) if entry.chart else self.window
        if entry.shows == ("curve",) and len(steps) < 2:
            return "a curve needs two checkpoints" + (" after step 0" if self.options.log_steps else "")
        if "strip" in entry.shows and len(self.strip) < 2:
            return "a film strip needs two different checkpoints"
        if entry.any_at_reference and all(
            Moments(run).at_reference(each) is None for each in entry.any_at_reference
        ):
            return f"neither {' nor '.join(entry.any_at_reference)} could be measured at the reference"
        return None
