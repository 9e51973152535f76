"""What is known about weights that were trained by another program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LOSSES = ("train_loss", "test_loss")


@dataclass(frozen=True)
class Origin:
    source: str
    """The name of the file or folder, without the path to it."""
    shapes: Mapping[str, Sequence[int]]
    """Of every tensor. There may be attention and output biases, and W_U may lack the column for `=`."""
    unknown: Sequence[str] = ()
    """The settings that the source does not state. They hold the defaults, and are never shown."""
    split_seed: int | None = None
    """None if the split was stored and no known shuffle gives it."""
    log_digest: str | None = None
    log_bytes: int = 0
    """How much of the log file counts."""
    shuffle: str | None = None
    """Whose shuffle `split_seed` seeds: python or torch."""
    source_digest: str | None = None
    """Stands for the content of an imported source. None if a training loop recorded the run."""


class Logged(NamedTuple):
    """A loss as the other program recorded it, at steps of its own."""

    steps: np.ndarray
    values: np.ndarray

    def dense(self, last: int) -> np.ndarray:
        """The values at steps 0, 1, 2… up to `last` or the log's end; empty if any step is skipped."""
        steps = self.steps[self.steps <= last]
        return self.values[: len(steps) if len(steps) > 1 and steps[-1] == len(steps) - 1 else 0]


def log_rows(losses: Mapping[str, Logged], header: bool) -> bytes:
    """As CSV, with nan where only the other loss was logged."""
    columns = [
        dict(zip(*(np.asarray(part).tolist() for part in losses.get(name, ([], []))), strict=True))
        for name in LOSSES
    ]
    rows = [
        ",".join(map(repr, [int(step), *(column.get(step, np.nan) for column in columns)]))
        for step in sorted(set().union(*columns))
    ]
    return "".join(f"{row}\n" for row in [",".join(["step", *LOSSES])] * header + rows).encode()


def parse_log(content: bytes) -> dict[str, Logged]:
    """Where a step was logged twice, the later row counts."""
    rows = content.decode().splitlines()[:0:-1]
    if not rows:
        return {}
    steps, *columns = np.loadtxt(rows, delimiter=",", ndmin=2).T
    logs = {}
    for name, values in zip(LOSSES, columns, strict=True):
        if (known := np.isfinite(values)).any():
            at, first = np.unique(steps[known], return_index=True)
            logs[name] = Logged(at.astype(np.int64), values[known][first])
    return logs
