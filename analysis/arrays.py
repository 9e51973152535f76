"""The arrays that measuring gives."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .series import Series

STANDARD_CURVES = (
    "objective",
    "train_loss",
    "test_loss",
    "train_accuracy",
    "test_accuracy",
    "unaided_accuracy",
    "restricted_loss",
    "restricted_loss_train",
    "restricted_loss_test",
    "excluded_loss",
    "worst_excluded_loss",
    "lag",
    "filtered_accuracy",
    "filtered_loss",
    "control_accuracy",
    "control_loss",
    "gini_embedding",
    "gini_neuron_logit",
    "sum_squared_weights",
    "single_frequency_neurons",
)
"""Every analysis has these names, and they are NaN where they cannot be measured. A new measure need not be
listed."""


class Measures:
    """All that the files in `measures/` give, as attributes. The first axis is the checkpoint.

    A number is a curve, and is NaN at a checkpoint where it was not measured. An array is read when it is
    first used, and is described beside the code that makes it. A `frequency` axis holds k at index k − 1.
    """

    def __init__(self, folder: Path, checkpoints: int) -> None:
        self.series, self.checkpoints = Series(folder), checkpoints
        self.curves = self.series.curves()

    def __getattr__(self, name: str) -> np.ndarray:
        # Copying and pickling look for private names on an object that has no attributes yet.
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self.curves:
            return self.curves[name]
        if name in STANDARD_CURVES:
            return np.full(self.checkpoints, np.nan)
        if name not in self.series:
            raise AttributeError(f"This run has no measure {name!r}. Ask `analysis.has` first.")
        array = self.series.load(name)
        setattr(self, name, array)
        return array

    def __dir__(self) -> list[str]:
        return [*self.curves, *(path.stem for path in self.series.folder.glob("*.npy"))]


@dataclass(frozen=True)
class Flow:
    """The featured sum on its way through the network, at every checkpoint. A part that it lacks is empty."""

    embeddings: np.ndarray
    """[checkpoint, a or b, width]"""
    attention: np.ndarray
    """[checkpoint, head, token]: where the last token looks, in the first layer"""
    neuron_inputs: np.ndarray
    """[checkpoint, neuron]"""
    neurons: np.ndarray
    """[checkpoint, neuron], after the activation"""
    logits: np.ndarray
    """[checkpoint, answer]"""


@dataclass(frozen=True)
class Evidence:
    """Measures of one checkpoint, made on request. An array that the run cannot give is empty."""

    attention: np.ndarray
    """[head, a, b]: the share of the attention from the last token that goes to a"""
    logit_spectrum: np.ndarray
    """[frequency in a, frequency in b], both from 0: norms of the logits, less each pair's mean logit"""
    loss_without: np.ndarray
    """[frequency]: loss on all pairs with that frequency's wave in a + b removed from the logits"""
    loss: np.ndarray
    """A scalar: loss on all pairs with nothing removed."""
