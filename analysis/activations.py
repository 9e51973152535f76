"""The neurons' activation functions in numpy, so that a picture can bend a stored input."""

from collections.abc import Callable

import numpy as np


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2


def _gelu(x: np.ndarray) -> np.ndarray:
    """The usual approximation, which is within 0.001."""
    return x * (1 + np.tanh(0.7978846 * x * (1 + 0.044715 * x * x))) / 2


ACTIVATIONS: dict[str | None, Callable[[np.ndarray], np.ndarray]] = {
    "ReLU": lambda x: np.maximum(x, 0),
    "GELU": _gelu,
    "SiLU": lambda x: x * _sigmoid(x),
    "square": np.square,
    "tanh": np.tanh,
    "sigmoid": _sigmoid,
    "softplus": lambda x: np.logaddexp(x, 0),
    "abs": np.abs,
}
"""By the names in `Architecture.activation`. For any other, the analysis keeps the neurons' outputs."""
