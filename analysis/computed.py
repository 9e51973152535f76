"""The values that the user's own functions gave for a run's checkpoints.

The values are kept in the run, and the functions are not, since opening a run never executes anything. Each
value names the checkpoint that it came from, so it cannot outlive a retraining.
"""

import json
import math
from collections.abc import Mapping

import numpy as np

from ..core.errors import UserError
from ..core.files import write_bytes
from ..runs.origin import Logged
from ..runs.run import Run

FILE = "computed.json"

Stored = dict[str, dict[str, float]]
"""For each name, the value at each checkpoint's digest."""


def read_computed(run: Run) -> dict[str, Logged]:
    curves = {}
    for name, values in _read(run).items():
        steps = [step for step in run.steps if _label(run, step) in values]
        if steps:
            curves[name] = Logged(np.array(steps), np.array([values[_label(run, step)] for step in steps]))
    return curves


def save_computed(run: Run, curves: Mapping[str, Mapping[int, float]]) -> None:
    """These replace any of the same names."""
    stored = _read(run)
    for name, values in curves.items():
        stored[name] = {_label(run, step): value for step, value in values.items() if math.isfinite(value)}
    write_bytes(run.folder / FILE, json.dumps(stored, indent=1).encode())


def _label(run: Run, step: int) -> str:
    return f"{step} {run.checkpoints[step]}"


def _read(run: Run) -> Stored:
    path = run.folder / FILE
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        return {name: {label: float(x) for label, x in values.items()} for name, values in stored.items()}
    except (ValueError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged. Delete it, and measure with your functions again.") from None
