"""A run, and the checkpoints of it that the options pick out. A still always shows a stored checkpoint."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...analysis.results import MAX_CLOCKS, Analysis
from ...core.errors import UserError, check_range, unknown
from .catalogue import FIGURES
from .options import FigureOptions


@dataclass(frozen=True)
class Subject:
    run: Analysis
    options: FigureOptions

    def __post_init__(self) -> None:
        _ = self.index, self.strip
        if self.options.between and len(self.window) < 2:
            first, last = self.options.between
            raise UserError(
                f"There are not two checkpoints from step {first:,} to {last:,}. "
                f"Widen the range: this run goes from {self.run.steps[0]:,} to {self.run.steps[-1]:,}."
            )

    def find(self, step: int | str) -> int:
        """The checkpoint nearest to a step, or to the end of a phase."""
        run = self.run
        if isinstance(step, str):
            named = {"start": 0, **{p.name.replace(" ", "-"): p.end for p in run.story.phases}}
            named |= {"grokking": run.story.grokking_step, "end": run.steps[-1]}
            reached = {name: int(at) for name, at in named.items() if at is not None}
            name = {"circuit": "circuit-formation"}.get(step, step.replace(" ", "-"))
            if name not in reached:
                raise UserError(f"{unknown('step for this run', step, reached)} A number works too.")
            step = reached[name]
        check_range("step", step, 0, int(run.steps[-1]))
        return run.nearest(step)

    @cached_property
    def index(self) -> int:
        return self.run.reference if self.options.step is None else self.find(self.options.step)

    @cached_property
    def window(self) -> np.ndarray:
        return self.options.window(self.run.steps)

    def span(self, logs: bool = False) -> tuple[int, int]:
        """The first and last step along a curve. Logged losses may start before the checkpoints do."""
        first, last = self.run.steps[self.window[[0, -1]]].tolist()
        if logs and not self.options.between:
            steps = np.concatenate([self.run.curve(name).steps for name in self.run.logged])
            first = int(steps[steps >= self.options.log_steps].min())
        return first, last

    @property
    def last(self) -> int:
        return int(self.window[-1])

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

    @cached_property
    def named_keys(self) -> list[int]:
        """The key frequencies, or the strongest of them if there are too many to label."""
        strength = self.run.measures.spectrum_neuron_logit[self.run.reference]
        return sorted(sorted(self.run.key_frequencies, key=lambda k: -strength[k - 1])[:MAX_CLOCKS])

    def phase_at(self, index: int) -> str:
        """A phase owns the checkpoint nearest to its end."""
        return next(p.name for p in self.run.story.phases if index <= self.run.nearest(p.end))

    def obstacle(self, name: str) -> str | None:
        """Why this run cannot give that figure, if it cannot."""
        entry = FIGURES[name]
        if entry.needs_keys and not self.run.key_frequencies:
            return f"this run has no key frequencies ({self.run.story.outcome.value})"
        is_logged = (
            entry.takes_logs and len(self.window) > 0 and len(set(self.span(bool(self.run.logged)))) > 1
        )
        if "curve" in entry.shows and len(self.window) < 2 and not is_logged:
            return "a curve needs two checkpoints" + " after step 0" * self.options.log_steps
        if "strip" in entry.shows and len(self.strip) < 2:
            return "a film strip needs two different checkpoints"
        return None
