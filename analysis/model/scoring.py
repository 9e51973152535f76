"""Losses and right answers, for any table of logits."""

import numpy as np
import torch
from torch import Tensor

from ...runs.run import Run
from ...training.loss import LOSSES, SquaredErrors

CELLS_PER_BLOCK = 2**18
"""Working copies of this size stay in the processor's cache."""


def mean(values: Tensor) -> float:
    return values.mean(dtype=torch.float64).item()


class Scoring:
    """The loss is the one that the run was trained with."""

    def __init__(self, run: Run) -> None:
        self._loss = LOSSES[run.settings.loss]
        self.is_squared_error = self._loss is SquaredErrors

    def losses(self, logits: Tensor, answers: Tensor) -> Tensor:
        """[row], for logits [row, output]."""
        rows = max(CELLS_PER_BLOCK // logits.shape[1], 1)
        blocks = zip(logits.split(rows), answers.split(rows), strict=True)
        return torch.cat([self._loss(*block).losses for block in blocks])


def is_right(logits: Tensor, answers: Tensor) -> Tensor:
    """[row]. numpy finds the largest of each row several times as fast as torch."""
    rows = max(CELLS_PER_BLOCK // logits.shape[1], 1)
    guesses = np.concatenate([block.numpy().argmax(1) for block in logits.split(rows)])
    return torch.from_numpy(guesses) == answers
