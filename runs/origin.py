"""What is known about weights that were trained by another program."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..training.settings import Settings

LOSSES = ("train_loss", "test_loss")
ACCURACIES = ("train_accuracy", "test_accuracy")

Arrays = dict[str, np.ndarray]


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
    """Whose shuffle `split_seed` seeds, such as python or torch."""
    source_digest: str | None = None
    """Stands for the content of an imported source. None if a training loop recorded the run."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of the import, with a digest in place of each file."""


def describe(
    source: str, known: Mapping[str, Any], shapes: Mapping[str, Sequence[int]]
) -> tuple[Settings, Origin]:
    """Settings that hold what is known, and an origin that lists the rest as unknown."""
    # Settings ask for at least one step, though a source may hold the initial weights alone.
    settings = Settings(**{**known, "steps": max(known.get("steps", 1), 1)})
    return settings, Origin(source, shapes, [name for name in asdict(settings) if name not in known])


class Logged(NamedTuple):
    """A loss, or any other number, as the other program recorded it, at steps of its own."""

    steps: np.ndarray
    values: np.ndarray

    def dense(self, last: int) -> np.ndarray:
        """The values at steps 0, 1, 2… up to `last` or the log's end; empty if any step is skipped."""
        steps = self.steps[self.steps <= last]
        return self.values[: len(steps) if len(steps) > 1 and steps[-1] == len(steps) - 1 else 0]


class Mark(NamedTuple):
    """An event in training, such as "weight decay off"."""

    step: int
    text: str


def log_rows(logs: Mapping[str, Logged], before: bytes) -> bytes:
    """The CSV rows to add after `before`, with nan for gaps. A new name starts a new header."""
    last_header = before[before.rfind(b"\nstep,") + 1 :].partition(b"\n")[0]
    known = last_header.decode().split(",")[1:]
    names = list(dict.fromkeys([*(known or LOSSES), *logs]))
    columns = [
        dict(zip(*(np.asarray(part).tolist() for part in logs.get(name, ([], []))), strict=True))
        for name in names
    ]
    rows = [] if names == known else [",".join(["step", *names])]
    for step in sorted(set().union(*columns)):
        rows.append(",".join(map(repr, [int(step), *(column.get(step, np.nan) for column in columns)])))
    return "".join(f"{row}\n" for row in rows).encode()


def parse_log(content: bytes) -> dict[str, Logged]:
    """Where a step was logged twice, the later row counts. Accuracies come as shares of 1."""
    parts: dict[str, list[np.ndarray]] = {}
    for section in f"\n{content.decode()}".split("\nstep,")[1:]:
        header, *rows = section.splitlines()
        if rows:
            steps, *columns = np.loadtxt(rows, delimiter=",", ndmin=2).T
            for name, values in zip(header.split(","), columns, strict=True):
                parts.setdefault(name, []).append(np.stack([steps, values])[:, np.isfinite(values)])
    logs = {}
    for name, found in parts.items():
        steps, values = np.concatenate(found, axis=1)[:, ::-1]
        if len(steps):
            at, latest = np.unique(steps, return_index=True)
            is_percent = name in ACCURACIES and values.max() > 1.001
            logs[name] = Logged(at.astype(np.int64), values[latest] / (100 if is_percent else 1))
    return logs
