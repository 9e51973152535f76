"""The one interface through which a checkpoint is read, whatever the network.

    checkpoint = run.network.at(step)
    done = checkpoint.forward()          # on every pair
    done.logits, done.neurons, checkpoint.embedding

`pairs` is always an array of indices p·a + b, or None for the whole table in that order, holes included.
Results are float32 tensors on the CPU. Ask only for the parts that `run.architecture` has.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...training.arrays import Arrays
from ..architecture import Architecture


@dataclass(frozen=True)
class Forward:
    """The caller owns these tensors, and may change them in place."""

    outputs: Tensor
    """[pair, output]. There may be outputs after the answers', such as one for `=`."""
    logits: Tensor
    """[pair, answer]: a view of the first p outputs."""
    neurons: Tensor | None
    """[pair, neuron], after the activation, at the position that is read."""
    inputs: Tensor | None = None
    """[pair, chosen neuron], before the activation."""


class Checkpoint(ABC):
    """A network with one step's weights."""

    modulus: int
    parameters: dict[str, Tensor]
    """By the names in `run.shapes`."""

    @abstractmethod
    def forward(
        self, pairs: np.ndarray | None = None, neurons: bool = True, inputs: list[int] | None = None
    ) -> Forward:
        """`neurons=False` may spare their memory. `inputs` names neurons whose inputs are wanted too."""

    def logits(self, pairs: np.ndarray | None = None) -> Tensor:
        return self.forward(pairs, neurons=False).logits

    @property
    @abstractmethod
    def embedding(self) -> Tensor:
        """[number, width]. Where a and b have a table each, this is a's."""

    @property
    @abstractmethod
    def readout(self) -> Tensor:
        """[answer, neuron]: what a unit of each neuron adds to each logit. The paper calls it W_L."""

    @abstractmethod
    def neuron_inputs(self, pairs: np.ndarray | None = None, which: list[int] | None = None) -> Tensor:
        """[pair, neuron], before the activation, for the neurons `which` or for all."""

    @abstractmethod
    def attention(self, pairs: np.ndarray | None = None) -> Tensor:
        """[head, token, pair]: where the last token looks, in the first layer."""

    @abstractmethod
    def with_embedding(self, change: Callable[[Tensor], Tensor]) -> "Checkpoint":
        """The same network with `change` applied to each [number, width] table. It needs `rerun`.

        Only the inputs are affected, even where the output layer shares the embedding's weights.
        """

    def embedding_gradients(self, a: int, b: int, answer: int) -> Tensor:
        """[a or b, width]: the gradients of one logit at the two inputs' embeddings. It needs `rerun`."""
        from .differences import embedding_gradients

        return embedding_gradients(self, a, b, answer)


class Network(ABC):
    """Several threads may use one at the same time."""

    def __init__(self, architecture: Architecture, modulus: int) -> None:
        self.architecture, self.modulus = architecture, modulus
        self.buffers: Arrays = {}
        """Values that a checkpoint holds only if its own differ from these."""
        self._read: Callable[[int], Arrays] | None = None

    def reading(self, read: Callable[[int], Arrays]) -> Self:
        """Gives the network the checkpoints that `at` loads."""
        self._read = read
        return self

    def at(self, step: int) -> Checkpoint:
        assert self._read
        return self.load(self._read(step))

    @abstractmethod
    def load(self, arrays: Arrays) -> Checkpoint:
        """From the content of a checkpoint's file."""


def as_tensors(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
