"""The table of sums, and which of them the model is shown. Pair (a, b) has index p·a + b."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Task:
    modulus: int
    train: np.ndarray
    """Indices of the training pairs."""

    @classmethod
    def shuffled(cls, modulus: int, train_fraction: float, seed: int) -> "Task":
        """The paper's split: Python's own shuffle of the pairs listed row by row."""
        pairs = list(range(modulus**2))
        random.Random(seed).shuffle(pairs)
        return cls(modulus, np.array(pairs[: int(train_fraction * modulus**2)], dtype=np.int64))

    @cached_property
    def test(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.modulus**2), self.train)

    @cached_property
    def answers(self) -> np.ndarray:
        """The right answer for every pair."""
        numbers = np.arange(self.modulus)
        return (np.add.outer(numbers, numbers) % self.modulus).ravel()
