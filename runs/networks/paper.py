"""The paper's one-layer transformer, run by its folded pass."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...training.arrays import Arrays
from ...training.fast.forward import Pass, Weights, attend
from ...training.fast.pairs import Pairs
from ...training.settings import Settings
from ...training.task import Task
from ..architecture import Architecture
from ..layouts import sizes_of
from .network import Checkpoint, Forward, Network, as_tensors


class PaperNetwork(Network):
    def load(self, arrays: Arrays) -> Checkpoint:
        return PaperCheckpoint(self, as_tensors(arrays))

    def batch(self, pairs: np.ndarray | None) -> Pairs:
        if pairs is None:
            return self._whole_table
        return Pairs(self._task, np.asarray(pairs, np.int64), self.architecture.heads)

    @cached_property
    def _task(self) -> Task:
        """A batch carries answers for the trainer's sake. Nothing here reads them."""
        return Task(self.modulus, np.empty(0, np.int64))

    @cached_property
    def _whole_table(self) -> Pairs:
        return self.batch(np.arange(self.modulus**2))


def paper_network(weights: Arrays) -> PaperNetwork:
    """The network that takes weights of these shapes."""
    settings = Settings(**sizes_of(weights))
    return PaperNetwork(Architecture.of_paper(settings, outputs=weights["W_U"].shape[1]), settings.modulus)


class PaperCheckpoint(Checkpoint):
    def __init__(self, network: PaperNetwork, weights: Weights) -> None:
        self.network, self.modulus, self.parameters = network, network.modulus, weights

    def forward(
        self, pairs: np.ndarray | None = None, neurons: bool = True, inputs: list[int] | None = None
    ) -> Forward:
        done, before = Pass(self.parameters, self.network.batch(pairs)), None
        if inputs is not None:
            table = done.neuron_table
            before = done.stream.read(table._replace(rows=table.rows[:, inputs]))
        outputs = done.logits
        return Forward(outputs, outputs[:, : self.modulus], done.activations if neurons else None, before)

    @property
    def embedding(self) -> Tensor:
        return self.parameters["W_E"].T[: self.modulus]

    @property
    def readout(self) -> Tensor:
        return self.parameters["W_U"].T[: self.modulus] @ self.parameters["W_out"]

    def neuron_inputs(self, pairs: np.ndarray | None = None, which: list[int] | None = None) -> Tensor:
        w, rows = self.parameters, slice(None) if which is None else which
        stream = attend(w, self.network.batch(pairs))
        return stream.read(stream.table(w["W_in"][rows], w["b_in"][rows]))

    def attention(self, pairs: np.ndarray | None = None) -> Tensor:
        to_numbers = attend(self.parameters, self.network.batch(pairs)).attention
        to_itself = (1 - to_numbers.sum(1, keepdim=True)).clamp(min=0)
        return torch.cat([to_numbers, to_itself], 1)

    def with_embedding(self, change: Callable[[Tensor], Tensor]) -> Checkpoint:
        W_E = self.parameters["W_E"].clone()
        W_E.T[: self.modulus] = change(self.embedding)
        return PaperCheckpoint(self.network, self.parameters | {"W_E": W_E})
