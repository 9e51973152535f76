"""The user's own functions of a checkpoint, as curves."""

from collections.abc import Callable, Mapping
from math import nan
from typing import TYPE_CHECKING, Any

from ..analysis.arrays import STANDARD_CURVES
from ..analysis.computed import save_computed
from ..analysis.results import Analysis
from ..core.errors import UserError, as_float
from ..core.progress import AUTOMATIC, Reporter
from ..runs.run import Run
from .arguments import RunLike, folder_of
from .stages import analyse, locked

if TYPE_CHECKING:
    from ..runs.networks.network import Checkpoint

Function = Callable[["Checkpoint"], Any]


def measure(run: RunLike, /, *, reporter: Reporter = AUTOMATIC, **functions: Function | None) -> Analysis:
    """Call each function on every checkpoint, and keep its numbers in the run as a curve of that name.

        api.measure(run, top_logit=lambda checkpoint: checkpoint.logits().max())

    A checkpoint has `parameters`, `logits()`, `forward().neurons`, `embedding` and `readout`, as tensors.
    Giving a name again replaces its curve, and giving None removes it.
    """
    if not functions:
        raise UserError("Name a function to measure with, as in measure(run, top_logit=my_function).")
    with locked(run, reporter):
        opened, before = Run.open(folder_of(run)), analyse(run, reporter=reporter)
        if reason := before.lacks("logits"):
            raise UserError(f"There are no checkpoints to measure: {reason}.")
        taken = {"step", *STANDARD_CURVES, *dir(before.measures), *before.logged}
        for name, function in functions.items():
            if name in taken or not name.isidentifier():
                fault = (
                    "is taken by another measure" if name in taken else "needs letters, digits and _ alone"
                )
                raise UserError(f"The name {name!r} {fault}. Choose another.")
            if not (function is None or callable(function)):
                raise UserError(f"{name} must be a function of a checkpoint, not {function!r}.")
        given = {name: function for name, function in functions.items() if function is not None}
        save_computed(opened, dict.fromkeys(functions) | _values(opened, given, reporter))
        return analyse(run, reporter=reporter)


def _values(run: Run, functions: Mapping[str, Function], reporter: Reporter) -> dict[str, dict[int, float]]:
    values: dict[str, dict[int, float]] = {name: {} for name in functions}
    with reporter.task("Measuring", len(run.steps)) as advance:
        for done, step in enumerate(run.steps, 1):
            for name, function in functions.items():
                # Each gets its own copy, in case it changes the weights.
                value = function(run.network.at(step))
                # None leaves a gap in the curve.
                values[name][step] = nan if value is None else as_float(value, f"{name} at step {step:,}")
            advance(done, "")
    return values
