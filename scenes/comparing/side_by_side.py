"""Runs that are played side by side: what differs, what each is called, and where the replay rests."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...analysis.results import Analysis
from ...core.errors import UserError
from ...core.freshness import key_of
from ...story.moments import Moments
from ...story.settings import SETTINGS
from ...story.words import term
from ..engine.typeface import BUNDLED, Fonts
from .columns import Columns, Name
from .comparison import Comparison, checked_name, folder_names

FEWEST, MOST = 2, 4


def fits_columns(run: Analysis) -> bool:
    """Whether it has a table of right answers to light up, with training and test apart."""
    return run.has("logits", "split") and len(run.steps) > 1


def _stated(run: Analysis, setting: str) -> Any:
    return run.method if setting == "method" else run.stated(setting)


@dataclass(frozen=True, eq=False)
class SideBySide(Comparison):
    labels: tuple[str, ...] = ()
    """The user's names for the runs."""
    fonts: Fonts = BUNDLED

    def __post_init__(self) -> None:
        _ = self.names

    @cached_property
    def key(self) -> str:
        return key_of([run.key for run in self.runs], self.names)

    @property
    def titles(self) -> list[str]:
        return [name.text for name in self.names]

    @cached_property
    def differences(self) -> list[str]:
        """The settings that are known to differ. A run's length is not one: it only ends the run sooner."""
        return [name for name in SETTINGS if len({_stated(run, name) for run in self.runs} - {None}) > 1]

    @property
    def varied(self) -> str | None:
        """The one setting that differs, if nothing else can. Another program may differ in unstated ways."""
        alone = len(self.differences) == 1 and not any(run.origin for run in self.runs)
        return self.differences[0] if alone else None

    @property
    def noun(self) -> str:
        """For one cell of any of the tables."""
        nouns = {run.arithmetic.words.noun for run in self.runs}
        return nouns.pop() if len(nouns) == 1 else "pair"

    @property
    def columns(self) -> Columns:
        return Columns(len(self.runs), self.fonts)

    @cached_property
    def names(self) -> list[Name]:
        if not self.labels:
            described = [self.columns.name(parts) for parts in map(self._described, self.runs) if parts]
            names = [name for name in described if name]
            if len(set(names)) == len(self.runs):
                return names
        return [
            self._fitted(checked_name(text, self.fonts)) for text in self.labels or folder_names(self.runs)
        ]

    def _fitted(self, text: str) -> Name:
        if not (name := self.columns.name([text])):
            raise UserError(f"The name {text[:60]!r} is too long for its column. Give shorter --labels.")
        return name

    def _described(self, run: Analysis) -> list[str]:
        """By the settings that differ; nothing if they are too many or one is unknown."""
        if len(self.differences) > 2 or any(_stated(run, name) is None for name in self.differences):
            return []
        parts = {name: SETTINGS[name].named(_stated(run, name)) for name in self.differences}
        if "operation" in parts:
            parts["operation"] = term(run.arithmetic.words.subject)
        return list(parts.values())

    @cached_property
    def steps(self) -> np.ndarray:
        """Every step at which some run has a checkpoint."""
        return np.unique(np.concatenate([run.steps for run in self.runs]))

    @cached_property
    def verdicts(self) -> list[tuple[int, int]]:
        """The step that settles each run's outcome, with the run's column, soonest first."""
        return sorted((int(run.steps[Moments(run).grokked]), i) for i, run in enumerate(self.runs))

    @cached_property
    def fitted(self) -> int:
        """When the last run to fit has done so, unless a verdict is due first."""
        steps = [run.story.fitted_step for run in self.runs if run.story.fitted_step is not None]
        return min(max(steps, default=int(self.steps[len(self.steps) // 4])), self.verdicts[0][0])

    @cached_property
    def stirring(self) -> int:
        """The end of the wait, for the run whose wait ends first."""
        soonest = min(int(run.steps[Moments(run).stirring]) for run in self.runs)
        due = self.verdicts[0][0]
        # The first verdict needs some way left to go, even if nothing stirs before it.
        nearly = int(self.steps[self.steps <= max(0.8 * due, self.fitted, self.steps[0])][-1])
        return max(soonest if soonest < due else nearly, self.fitted)

    @cached_property
    def rests(self) -> list[int]:
        """Every step on which the replay may stand still."""
        ends = map(int, self.steps[[0, -1]])
        return sorted({*ends, self.fitted, *(step for step, _ in self.verdicts)})

    def own_step(self, run: Analysis) -> Callable[[float], float]:
        """Maps the shared step to the one that `run` shows.

        A held frame must not be a blend, so at a rest the run waits on its latest checkpoint.
        """
        knots = np.union1d(run.steps, self.rests)
        latest = run.steps[np.maximum(np.searchsorted(run.steps, knots, "right") - 1, 0)]
        return lambda step: float(np.interp(step, knots, latest))
