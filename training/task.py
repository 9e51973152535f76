"""The table of answers, and which of them the model is shown. Pair (a, b) has index p·a + b."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .operations import Arithmetic


@dataclass(frozen=True)
class Task:
    modulus: int
    train: np.ndarray
    """Indices of the training pairs."""
    operation: str = "add"
    labels: np.ndarray | None = None
    """Every pair's answer, where they were drawn at random."""

    @classmethod
    def shuffled(cls, modulus: int, train_fraction: float, seed: int, operation: str = "add") -> "Task":
        """The paper's split: Python's own shuffle of the pairs listed row by row."""
        pairs, dice = list(range(modulus**2)), random.Random(seed)
        dice.shuffle(pairs)
        labels = np.array([dice.randrange(modulus) for _ in pairs]) if operation == "random" else None
        return cls(modulus, np.array(pairs[: int(train_fraction * modulus**2)], np.int64), operation, labels)

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.modulus, self.operation)

    @cached_property
    def test(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.modulus**2), self.train)

    @cached_property
    def answers(self) -> np.ndarray:
        """The right answer for every pair."""
        return self.arithmetic.table.ravel() if self.labels is None else self.labels
