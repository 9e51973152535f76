"""What a source holds, whichever program wrote it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from ...core.errors import UserError, check_range
from ...training.settings import LIMITS
from ..layouts import same_tensors
from ..origin import Logged
from .containers import unpickled

LAST_STEP = int(LIMITS["steps"][1])
# Four numbers for each pair of the largest table, or a loss for every step.
MAX_NUMBERS = 1_100_000


class StateDict(NamedTuple):
    read: Callable[[], Any]
    """So that they need not all be in memory together."""
    where: str


@dataclass
class Saved:
    name: str
    checkpoints: dict[int, StateDict] = field(default_factory=dict)
    logs: dict[str, Logged] = field(default_factory=dict)
    stated: dict[str, Any] = field(default_factory=dict)
    """What the source says of itself: settings, and `split_seed` and `shuffle`."""
    configs: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    """The plain values of each config, by its file's name."""
    train: np.ndarray | None = None
    """A stored split, as indices or as rows of tokens."""
    test: np.ndarray | None = None
    label_seed: int | None = None
    """Seeds numpy's draw of random labels."""
    doubtful: int | None = None
    """A step that was inferred, and stands only if its weights reproduce the log."""
    knows_steps: bool = True
    notes: list[str] = field(default_factory=list)

    def add(self, step: Any, read: Callable[[], Any], where: str) -> None:
        check_range(f"The step of {where}", step, 0, LAST_STEP)
        if step in self.checkpoints and not same_tensors(self.checkpoints[step].read(), read(), where):
            raise UserError(f"{where} is a second, different checkpoint for step {step:,}. Keep one.")
        self.checkpoints[step] = StateDict(read, where)

    def holds(self, state: Any) -> bool:
        latest_first = sorted(self.checkpoints, reverse=True)
        return any(same_tensors(self.checkpoints[step].read(), state, self.name) for step in latest_first)

    def log(self, name: str, steps: np.ndarray, values: np.ndarray) -> None:
        if values.ndim != 1 or steps.shape != values.shape:
            raise UserError(f"{self.name}: the log of {name} is not one number for each of its steps.")
        known = np.isfinite(values)
        if known.any():
            steps, first = np.unique(steps[known].astype(np.int64), return_index=True)
            self.logs[name] = Logged(steps, values[known][first].astype(np.float64))


def numbers(value: Any, where: str, whole: bool = False) -> np.ndarray:
    """A number, list, array or tensor of numbers, as an array."""

    def plain(item: Any) -> Any:
        return item.tolist() if isinstance(item, Tensor) and item.numel() <= MAX_NUMBERS else unpickled(item)

    size = value.numel() if isinstance(value, Tensor) else getattr(value, "size", 0)
    if isinstance(value, list | tuple) and value:
        size = len(value) * (len(value[0]) if isinstance(value[0], list | tuple) else 1)
    if size > MAX_NUMBERS:
        raise UserError(f"{where} has {size:,} numbers, and the limit is {MAX_NUMBERS:,}.")
    try:
        array = np.array([plain(item) for item in value] if isinstance(value, list | tuple) else plain(value))
        if array.dtype.kind in "biuf" and not (whole and (array != array.round()).any()):
            return array.astype(np.int64) if whole and array.dtype.kind != "b" else array
    except (ValueError, TypeError, RuntimeError):
        pass
    raise UserError(f"{where} must hold {'whole numbers' if whole else 'numbers'} only.")


def first_of(entries: Mapping[str, Any], *keys: str) -> str | None:
    return next((key for key in keys if entries.get(key) is not None), None)
