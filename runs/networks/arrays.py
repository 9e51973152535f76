"""A network that is known only by the arrays that its training loop saved."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from ...training.arrays import Arrays
from .network import Checkpoint, Forward, Network, as_tensors

WEIGHTS = "weights/"
"""In a checkpoint's file, the parameters' names start with this."""


class ArrayNetwork(Network):
    def load(self, arrays: Arrays) -> Checkpoint:
        return ArrayCheckpoint(self.modulus, as_tensors(arrays))


class ArrayCheckpoint(Checkpoint):
    def __init__(self, modulus: int, saved: dict[str, Tensor]) -> None:
        self.modulus, self._saved = modulus, saved
        self.parameters = {
            name.removeprefix(WEIGHTS): tensor for name, tensor in saved.items() if name.startswith(WEIGHTS)
        }

    def forward(
        self, pairs: np.ndarray | None = None, neurons: bool = True, inputs: list[int] | None = None
    ) -> Forward:
        outputs = self._rows("logits", pairs)
        activations = self._rows("neurons", pairs) if neurons and "neurons" in self._saved else None
        has_inputs = inputs is not None and "neuron_inputs" in self._saved
        before = self.neuron_inputs(pairs, inputs) if has_inputs else None
        return Forward(outputs, outputs[:, : self.modulus], activations, before)

    @property
    def embedding(self) -> Tensor:
        return self._saved["embedding"]

    @property
    def readout(self) -> Tensor:
        return self._saved["readout"]

    def neuron_inputs(self, pairs: np.ndarray | None = None, which: list[int] | None = None) -> Tensor:
        inputs = self._rows("neuron_inputs", pairs)
        return inputs if which is None else inputs[:, which]

    def attention(self, pairs: np.ndarray | None = None) -> Tensor:
        return self._rows("attention", pairs).permute(1, 2, 0)

    def with_embedding(self, change: Callable[[Tensor], Tensor]) -> Checkpoint:
        raise TypeError("Saved arrays cannot be run again.")

    def _rows(self, name: str, pairs: np.ndarray | None) -> Tensor:
        return self._saved[name].clone() if pairs is None else self._saved[name][pairs]
