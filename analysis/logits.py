"""Losses of the whole logit table, and of the table with the waves in the result kept or removed."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, softplus

from ..training.fast.pairs import bags
from ..training.loss import losses
from ..training.task import Task
from . import fourier

# Keeps the [result, frequency, output] block small at large moduli.
FREQUENCIES_PER_BLOCK = 16


def mean(values: Tensor) -> float:
    return values.mean(dtype=torch.float64).item()


class LogitMeasures:
    """The projection P_K L depends on a pair only through the result of the operation.

    So the table is first averaged by result, and a one-dimensional transform does the rest. The result is
    the answer, except with random labels.
    """

    def __init__(self, task: Task, keys: Sequence[int]) -> None:
        p = self.p = task.modulus
        ring = task.arithmetic
        self.keys = torch.tensor(keys, dtype=torch.int64) - 1
        self.answers, self.train, self.test = map(torch.from_numpy, (task.answers, task.train, task.test))
        unseen = np.isin(np.arange(p * p), task.test).reshape(p, p)
        strangers = np.flatnonzero(unseen & unseen.T)
        self.strangers = torch.from_numpy(strangers if len(strangers) else task.test)
        self.results, self.on_ring = torch.from_numpy(ring.table.ravel()), torch.from_numpy(ring.on_ring)
        self.by_result, self.counts = bags(self.results, p), self.results.bincount()[:, None]
        waves = fourier.turns(ring, fourier.frequencies(ring))
        self.waves = torch.from_numpy(np.stack([waves.real, waves.imag], axis=-1))
        """[frequency, result, cos or sin]"""
        self.scale = torch.from_numpy(fourier.multiplicity(ring) / ring.period)[:, None, None]
        # Each training pair's place among those with the same result.
        self.train_answers, self.train_results = self.answers[self.train], self.results[self.train]
        order, starts = bags(self.train_results, p)
        self.slots = order.argsort() - starts[self.train_results]

    def __call__(self, outputs: Tensor) -> dict[str, object]:
        """`outputs` is [pair, output], for every pair."""
        logits = outputs[:, : self.p]
        loss, right = losses(logits, self.answers), logits.max(1).indices == self.answers
        pairs, starts = self.by_result
        averaged = embedding_bag(pairs, outputs, starts, mode="sum")[:, : self.p].double() / self.counts
        strengths = self.scale * (self.waves.mT @ averaged)
        train_logits = logits[self.train].double()
        without_each = self._excluded_by_frequency(train_logits, strengths)

        kept = torch.einsum("kaw,kwc->ac", self.waves[self.keys], strengths[self.keys])
        mean_logits = averaged[self.on_ring].mean(0)
        # No wave reaches a product of zero, so those pairs keep their own mean.
        circuit = (kept + mean_logits).where(self.on_ring[:, None], averaged)
        restricted = losses(circuit, torch.arange(self.p))
        excluded = losses(train_logits - kept[self.train_answers], self.train_answers)
        needing_keys = {
            "restricted_loss": mean(restricted[self.answers]),
            "restricted_loss_train": mean(restricted[self.train_answers]),
            "restricted_loss_test": mean(restricted[self.answers[self.test]]),
            "excluded_loss": mean(excluded),
        }
        return {
            "objective": mean(losses(outputs[self.train], self.train_answers)),
            "train_loss": mean(loss[self.train]),
            "test_loss": mean(loss[self.test]),
            "train_accuracy": mean(right[self.train]),
            "test_accuracy": mean(right[self.test]),
            "unaided_accuracy": mean(right[self.strangers]),
            **(needing_keys if len(self.keys) else dict.fromkeys(needing_keys, np.nan)),
            "excluded_loss_by_frequency": without_each,
            "right": right.view(self.p, self.p),
            "key_waves": strengths[self.keys].float(),
            "mean_logits": mean_logits.float(),
        }

    def _excluded_by_frequency(self, logits: Tensor, strengths: Tensor) -> Tensor:
        """Removing a wave multiplies each odds by a factor shared by all pairs with that result.

        The summed odds for every frequency are therefore one small matrix product per result.
        """
        p, answers, groups = self.p, self.train_answers, self.train_results
        log_odds = (logits - logits.gather(1, answers[:, None])).scatter_(1, answers[:, None], -torch.inf)
        largest = log_odds.amax(1, keepdim=True)
        odds = logits.new_zeros(p, int(self.slots.max()) + 1, p)
        odds[groups, self.slots] = (log_odds - largest).exp_()
        results = []
        for start in range(0, len(strengths), FREQUENCIES_PER_BLOCK):
            block = slice(start, start + FREQUENCIES_PER_BLOCK)
            wave = self.waves[block] @ strengths[block]
            trough = wave.amin(2, keepdim=True)
            shift = (wave[:, groups, answers] - trough[:, groups, 0]).T
            summed = (odds @ (trough - wave).exp_().permute(1, 2, 0))[groups, self.slots]
            results.append(softplus(summed.log_() + largest + shift).mean(0))
        return torch.cat(results)
