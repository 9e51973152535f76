"""What is known about weights that were trained by another program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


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


class Logged(NamedTuple):
    """A loss as the other program recorded it, at steps of its own."""

    steps: np.ndarray
    values: np.ndarray
