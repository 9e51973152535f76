"""What is known about weights that were trained by another program."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..training.settings import Settings

LOSSES = ("train_loss", "test_loss")
ACCURACIES = ("train_accuracy", "test_accuracy")


UNKNOWN_TASK = (
    "The network is sure of its answers, and they suit no operation that grokfilm knows, so it cannot be "
    "measured. Record it again with `labels`. If it is a usual operation, check `modulus` and `logits`."
)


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
    learnt_unknown_task: bool = False
    """A recording that named no operation, and whose network has learnt none that grokfilm knows."""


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
