"""The table of answers, and which of them the model is shown. Pair (a, b) has index p·a + b."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .operations import HOLE, Arithmetic

# Which pairs the table keeps. The others become holes.
PAIRS: dict[str, Callable[[Any, Any], Any]] = {
    "all": lambda a, b: True,
    "b-nonzero": lambda a, b: b != 0,
    "a-le-b": lambda a, b: a <= b,
}


def kept_pairs(whole: Arithmetic, pairs: str) -> np.ndarray:
    """[pair]: false at the table's own holes, and at those that `pairs` adds."""
    return (whole.present & PAIRS[pairs](*np.indices(whole.present.shape))).ravel()


@dataclass(frozen=True)
class Task:
    modulus: int
    train: np.ndarray
    """Indices of the training pairs."""
    operation: str = "add"
    labels: np.ndarray | None = None
    """Every pair's answer or `HOLE`, if the operation alone does not give them."""

    @classmethod
    def shuffled(
        cls,
        modulus: int,
        train_fraction: float,
        seed: int,
        operation: str = "add",
        pairs: str = "all",
        labels: np.ndarray | None = None,
    ) -> "Task":
        """The paper's split: Python's own shuffle of the table's pairs, listed row by row."""
        whole = Arithmetic(modulus, operation, labels)
        kept = kept_pairs(whole, pairs)
        order, dice = np.flatnonzero(kept).tolist(), random.Random(seed)
        dice.shuffle(order)
        if labels is None and not whole.has_rule:
            labels = np.array([dice.randrange(modulus) for _ in kept])
        if len(order) < whole.present.sum():
            labels = np.where(kept, whole.answers.ravel() if labels is None else labels, HOLE)
        return cls(modulus, np.array(order[: int(train_fraction * len(order))], np.int64), operation, labels)

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.modulus, self.operation, self.labels)

    @cached_property
    def answers(self) -> np.ndarray:
        """[pair]: the right answer, or `HOLE`."""
        return self.arithmetic.answers.ravel()

    @cached_property
    def pairs(self) -> np.ndarray:
        """Indices of all the pairs that are not holes."""
        return np.flatnonzero(self.arithmetic.present)

    @cached_property
    def test(self) -> np.ndarray:
        return np.setdiff1d(self.pairs, self.train)
