"""Losses and right answers, for any table of logits."""

import numpy as np
import torch
from torch import Tensor

from ...runs.run import Run
from ...training.loss import LOSS_CLASSES, SquaredErrors

CELLS_PER_BLOCK = 2**18
"""Working copies of this size stay in the processor's cache."""


def mean(values: Tensor) -> float:
    return values.mean(dtype=torch.float64).item()


class Scoring:
    """The loss is the one that the run was trained with."""

    def __init__(self, run: Run) -> None:
        self._loss = LOSS_CLASSES[run.settings.loss]
        self.is_squared_error = self._loss is SquaredErrors

    def losses(self, logits: Tensor, answers: Tensor) -> Tensor:
        """[row], for logits [row, output]."""
        rows = _rows_per_block(logits)
        blocks = zip(logits.split(rows), answers.split(rows), strict=True)
        return torch.cat([self._loss(*block).losses for block in blocks])

    def mean_loss(self, table: Tensor, pairs: Tensor, answers: Tensor, less: Tensor | None = None) -> float:
        """Over some rows of `table`, [pair, output], after taking `less`, [answer, output], away.

        `answers` are those of the whole table. No more than a block of it is copied at a time.
        """
        losses = []
        for block in pairs.split(_rows_per_block(table)):
            logits = table.index_select(0, block)
            if less is not None:
                logits -= less.index_select(0, answers[block])
            losses.append(self._loss(logits, answers[block]).losses)
        return mean(torch.cat(losses))


def is_right(logits: Tensor, answers: Tensor) -> Tensor:
    """[row]. numpy finds the largest of each row several times as fast as torch."""
    guesses = [block.numpy().argmax(1) for block in logits.split(_rows_per_block(logits))]
    return torch.from_numpy(np.concatenate(guesses)) == answers


def _rows_per_block(table: Tensor) -> int:
    return max(CELLS_PER_BLOCK // table.shape[1], 1)
