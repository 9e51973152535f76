"""Every number that changes with the step, whether it was measured, logged or computed by the user."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...core.errors import UserError, unknown
from ...runs.origin import LOSSES, Logged
from ..arrays import STANDARD_CURVES
from ..logs import thinned
from ..needs import LACKING, first_cause
from .base import AnalysisBase

if TYPE_CHECKING:
    from pandas import DataFrame

AGREEMENT = 0.1
"""A log that typically differs from the checkpoints by more than this share is of something else."""
ANOTHER = "logged_"
"""Such a log becomes a curve of its own, with this before its name."""


class CurveView(AnalysisBase):
    def has(self, *needs: str) -> bool:
        """Whether the run has each of these: names from `needs.py`, or of curves."""
        return self.lacks(*needs) is None

    def lacks(self, *needs: str) -> str | None:
        """Why the run does not have them all, to follow "left out, because"; None if it has."""
        for need in needs:
            if need in LACKING and need not in self.parts:
                return first_cause(need, self.parts)
            if need not in LACKING and need not in self._curves:
                return f"{need} was neither logged nor measurable in this run"
        return None

    @property
    def curve_names(self) -> tuple[str, ...]:
        return tuple(self._curves)

    def curve(self, measure: str) -> Logged:
        """The steps at which it has a finite value, and those values. Logs fill in between checkpoints."""
        if measure in self._curves:
            return self._curves[measure]
        if measure in STANDARD_CURVES:
            return Logged(self.steps[:0], np.empty(0))
        raise UserError(unknown("measure", measure, self.curve_names))

    def to_dataframe(self) -> "DataFrame":
        """A row for each step and a column for each curve, with NaN where a curve has no value.

        Nothing is thinned or filled in.
        """
        import pandas as pd

        curves = self._merged(for_drawing=False)
        columns = {name: pd.Series(values, steps) for name, (steps, values) in curves.items()}
        return pd.DataFrame(columns).sort_index().rename_axis("step")

    @cached_property
    def _curves(self) -> dict[str, Logged]:
        return self._merged(for_drawing=True)

    def _merged(self, for_drawing: bool) -> dict[str, Logged]:
        measured = self.measures.curves if "logits" in self.parts else {}
        names = [*(name for name in STANDARD_CURVES if name in measured), *measured]
        curves = {
            name: _only(Logged(self.steps, measured[name]), np.isfinite(measured[name])) for name in names
        }
        curves = {name: curve for name, curve in curves.items() if len(curve.steps)}
        for name, log in self.logged.items():
            if measured:
                log = _only(log, log.steps <= self.steps[-1])
            if for_drawing and name in LOSSES and (log.values >= 0).all():
                # A logarithmic axis has no place for a loss that was rounded to zero.
                log = _only(log, log.values > 0)
            if name in curves and not _agree(curves[name], log):
                name = ANOTHER + name
            log = thinned(log) if for_drawing else log
            curves[name] = _joined(curves[name], log) if name in curves else log
        return {name: curve for name, curve in (curves | dict(self.computed)).items() if len(curve.steps)}


def _only(curve: Logged, kept: np.ndarray) -> Logged:
    return Logged(curve.steps[kept], curve.values[kept])


def _agree(measured: Logged, log: Logged) -> bool:
    """A loop may log another loss under the same name: one with label smoothing, or a squared error."""
    _, here, there = np.intersect1d(measured.steps, log.steps, return_indices=True)
    ours, theirs = measured.values[here], log.values[there]
    close = np.abs(ours - theirs) <= AGREEMENT * np.maximum(np.abs(ours), np.abs(theirs)) + 1e-6
    return 2 * int(close.sum()) >= len(close)


def _joined(measured: Logged, log: Logged) -> Logged:
    steps, first = np.unique(np.append(measured.steps, log.steps), return_index=True)
    return Logged(steps, np.append(measured.values, log.values)[first])
