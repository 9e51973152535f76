"""Runs a few checkpoints on every pair, and keeps what any split's losses can be worked out from."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
import torch
from torch import Tensor

from ...training.arrays import Arrays
from ...training.loss import losses
from ...training.task import Task
from ..networks.network import Network

MOST_STEPS = 5
PAIRS_PER_PASS = 16_384
SURE_PROBABILITY, SURE_SQUARED_ERROR = 0.9, 0.5
SURE_SHARE = 0.2
"""A network that is sure of this share of the pairs has been trained, if only to remember them."""


def sample_steps(steps: Sequence[int]) -> list[int]:
    """The last, and others spaced by ratio: a split shows best in the long wait before grokking."""
    if len(steps) <= MOST_STEPS:
        return list(steps)
    places = np.unique(np.geomspace(1, len(steps), MOST_STEPS).round().astype(int))
    return [steps[place - 1] for place in places]


class PairScores:
    """How each of some checkpoints does on each pair."""

    def __init__(self, network: Network, checkpoints: Mapping[int, Callable[[], Arrays]]) -> None:
        self.network, self.checkpoints = network, checkpoints
        self._losses = cache(self._measure_losses)

    @cached_property
    def guesses(self) -> dict[int, np.ndarray]:
        """By step: the network's answer for each pair."""
        p = self.network.modulus
        return self._by_step(lambda outputs, pairs: outputs[:, :p].argmax(1))

    def share_beyond_modulus(self) -> float:
        """Of the pairs for which the last checkpoint's largest output is not one of the p answers."""
        p = self.network.modulus
        is_beyond = self._by_step(lambda outputs, pairs: outputs.argmax(1) >= p, [max(self.checkpoints)])
        return float(is_beyond[max(self.checkpoints)].mean())

    def show_another_task(self, table: Task, pairs: np.ndarray) -> bool:
        """Whether the last checkpoint is sure of its answers, while none does much better than chance."""
        p, last = self.network.modulus, max(self.checkpoints)
        luck = np.bincount(table.answers[pairs]).max() / len(pairs)
        # A related rule gives a few of the same answers.
        if max(right[pairs].mean() for right in self.right(table).values()) > min(3 * luck, 0.25):
            return False
        is_sure = self._by_step(lambda outputs, _: _is_sure(outputs[:, :p]), [last])[last]
        return bool(is_sure[pairs].mean() >= SURE_SHARE)

    def right(self, table: Task) -> dict[int, np.ndarray]:
        """By step: whether each pair is answered correctly."""
        return {step: guesses == table.answers for step, guesses in self.guesses.items()}

    def losses(self, table: Task, loss: str) -> dict[int, np.ndarray]:
        """By step: [way, pair], for each of the ways in which programs compute this loss."""
        return self._losses(table.answers.astype(np.int64).tobytes(), loss)

    def _measure_losses(self, answers: bytes, loss: str) -> dict[int, np.ndarray]:
        # A hole's loss is never read.
        right = torch.from_numpy(np.frombuffer(answers, np.int64).clip(0))
        ways = _squared_errors if loss == "squared-error" else _cross_entropies
        return self._by_step(
            lambda outputs, pairs: ways(outputs.double(), right[pairs], self.network.modulus)
        )

    def _by_step(
        self, score: Callable[[Tensor, np.ndarray], Tensor], steps: Sequence[int] = ()
    ) -> dict[int, np.ndarray]:
        count = self.network.modulus**2
        blocks = np.array_split(np.arange(count), count // PAIRS_PER_PASS + 1)
        found = {}
        for step in steps or self.checkpoints:
            checkpoint = self.network.load(self.checkpoints[step]())
            parts = [score(checkpoint.forward(pairs, neurons=False).outputs, pairs) for pairs in blocks]
            found[step] = torch.cat(parts, dim=-1).numpy()
        return found


def _is_sure(outputs: Tensor) -> Tensor:
    """[pair]: whether either kind of loss would be small, if the network's own answer were the right one."""
    squared_error = outputs.square().sum(1) - 2 * outputs.amax(1) + 1
    return (outputs.softmax(1).amax(1) > SURE_PROBABILITY) | (squared_error < SURE_SQUARED_ERROR)


def _cross_entropies(outputs: Tensor, answers: Tensor, modulus: int) -> Tensor:
    """With and without the outputs that are not answers, such as the one for `=`."""
    return torch.stack([losses(outputs, answers), losses(outputs[:, :modulus], answers)])


def _squared_errors(outputs: Tensor, answers: Tensor, modulus: int) -> Tensor:
    """The mean over the outputs, their sum, and half of it."""
    total = (outputs - torch.nn.functional.one_hot(answers, outputs.shape[1])).square().sum(1)
    return torch.stack([total / outputs.shape[1], total, total / 2])
