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
from ..runs.extras import COMPUTED_FILE
from ..runs.origin import Logged
from ..runs.run import Run


def read_computed(run: Run) -> dict[str, Logged]:
    curves = {}
    for name, stored in _read(run).items():
        values = np.array([stored.get(_label(run, step), np.nan) for step in run.steps])
        if (known := np.isfinite(values)).any():
            curves[name] = Logged(np.array(run.steps)[known], values[known])
    return curves


def outdated_names(run: Run) -> list[str]:
    """Of the measures that were computed before some of the run's checkpoints were made."""
    labels = {_label(run, step) for step in run.steps}
    return [name for name, stored in _read(run).items() if labels - stored.keys()]


def save_computed(run: Run, curves: Mapping[str, Mapping[int, float] | None]) -> None:
    """These replace any of the same names. None removes one."""
    stored = _read(run)
    for name, values in curves.items():
        if values is None:
            stored.pop(name, None)
        else:
            stored[name] = {_label(run, step): value for step, value in values.items()}
    plain = {
        name: {label: value if math.isfinite(value) else None for label, value in values.items()}
        for name, values in stored.items()
    }
    write_bytes(run.folder / COMPUTED_FILE, json.dumps(plain, indent=1).encode())


def _label(run: Run, step: int) -> str:
    return f"{step} {run.checkpoints[step]}"


def _read(run: Run) -> dict[str, dict[str, float]]:
    """For each name, the value at each checkpoint's label."""
    path = run.folder / COMPUTED_FILE
    if not path.exists():
        return {}
    try:
        return {
            name: {label: math.nan if value is None else float(value) for label, value in values.items()}
            for name, values in json.loads(path.read_bytes()).items()
            if name.isidentifier()
        }
    except (ValueError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged. Delete it, and call api.measure again.") from None
