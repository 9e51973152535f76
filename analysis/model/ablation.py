"""The loss on some pairs with one frequency's wave removed from the logits, for every frequency at once."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from .logit_waves import LogitWaves
from .reader import Reader

CELLS_PER_BLOCK = 2**17


class Ablation:
    """Removing a wave changes all pairs with the same result alike.

    The pairs are therefore laid out by result, and each result takes one small matrix product.
    """

    def __init__(self, reader: Reader, pairs: np.ndarray) -> None:
        p, results = reader.modulus, reader.ring.table.ravel()[pairs]
        order = np.argsort(results, kind="stable")
        counts = np.bincount(results, minlength=p)
        self.used = torch.from_numpy(np.arange(counts.max()) < counts[:, None])
        """[result, slot]: false for the padding of a result with fewer pairs than the others"""
        self.pairs = torch.zeros(self.used.shape, dtype=torch.int64)
        self.pairs[self.used] = torch.from_numpy(pairs[order])
        self.answers = reader.answers[self.pairs][..., None]
        self.count, self.block = len(pairs), max(CELLS_PER_BLOCK // (p * (int(counts.max()) + p // 2)), 1)
        self.losses = _squared_errors if reader.scoring.is_squared_error else _cross_entropies

    def __call__(self, logits: Tensor, waves: LogitWaves) -> Tensor:
        """[frequency]. `logits` is [pair, answer], for the whole table."""
        total = torch.zeros(len(waves.strengths), dtype=torch.float64)
        for start in range(0, len(self.pairs), self.block):
            some = slice(start, start + self.block)
            removed = (waves.basis[:, some] @ waves.strengths).permute(1, 2, 0)
            losses = self.losses(logits[self.pairs[some]].double(), self.answers[some], removed)
            total += losses[self.used[some]].sum(0, dtype=torch.float64)
        return total / self.count


def _at_answers(removed: Tensor, answers: Tensor) -> Tensor:
    return removed.gather(1, answers.expand(-1, -1, removed.shape[2]))


def _cross_entropies(logits: Tensor, answers: Tensor, removed: Tensor) -> Tensor:
    """[result, slot, frequency], from logits [result, slot, output] and waves [result, output, frequency]."""
    log_odds = logits.sub_(logits.gather(2, answers)).scatter_(2, answers, -torch.inf)
    largest, trough = log_odds.amax(2, keepdim=True), removed.amin(1, keepdim=True)
    shift = _at_answers(removed, answers) - trough + largest
    summed_odds = log_odds.sub_(largest).exp_() @ (trough - removed).exp_()
    return softplus((summed_odds.log_() + shift).float())


def _squared_errors(logits: Tensor, answers: Tensor, removed: Tensor) -> Tensor:
    errors = logits.scatter_(2, answers, logits.gather(2, answers) - 1)
    squares = errors.square().sum(2, keepdim=True) + removed.square().sum(1, keepdim=True)
    return (squares - 2 * errors @ removed) / logits.shape[2]
