"""Checks the arrays that a training loop hands over in place of a module, as from JAX or MLX."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from torch import Tensor

from ...core.errors import UserError, check_choice
from ...training.arrays import Arrays
from ..architecture import PARTS, Architecture, StoredNetwork
from .arrays import WEIGHTS
from .modules import as_array

SHAPES = {
    "logits": "[p, p, p] or [p², p]",
    "embedding": "[p, width]",
    "neuron_inputs": "[p, p, neurons] or [p², neurons]",
    "neurons": "[p, p, neurons] or [p², neurons]",
    "readout": "[p, neurons]",
    "attention": "[p, p, heads, tokens] or [p², heads, tokens]",
}
BY_PAIR = {"logits": 1, "neuron_inputs": 1, "neurons": 1, "attention": 2}
"""How many axes follow those of the pairs."""


def modulus_of(given: Mapping[str, Any]) -> int:
    shape = np.shape(given.get("logits", ()))
    if len(shape) not in (2, 3):
        raise UserError(f"With arrays, `logits` is needed, of shape {SHAPES['logits']}.")
    return shape[0] if len(shape) == 3 else round(shape[0] ** 0.5)


def as_checkpoint(given: Mapping[str, Any], modulus: int) -> Arrays:
    """Float32, with one axis for the pairs."""
    modulus_of(given)
    arrays = {}
    for name, value in given.items():
        check_choice("array", name, [*SHAPES, "weights"])
        if name == "weights":
            arrays |= {WEIGHTS + key: _floats(leaf, key) for key, leaf in _leaves(value, "")}
        else:
            arrays[name] = _shaped(name, _floats(value, name), modulus)
    if len({arrays[name].shape[1] for name in ("neuron_inputs", "neurons", "readout") if name in arrays}) > 1:
        raise UserError("neuron_inputs, neurons and readout must have the same number of neurons.")
    if "neurons" not in arrays and arrays.keys() & {"neuron_inputs", "readout"}:
        raise UserError("neuron_inputs and readout go with `neurons`, the values after the activation.")
    return arrays


def describe_arrays(arrays: Arrays) -> StoredNetwork:
    from .survey import activation_between

    shapes = {
        name.removeprefix(WEIGHTS): list(w.shape) for name, w in arrays.items() if name.startswith(WEIGHTS)
    }
    found: dict[str, Any] = {"outputs": arrays["logits"].shape[1]}
    found["parts"] = [part for part in PARTS if part in arrays or (part == "weights" and shapes)]
    if "embedding" in arrays:
        found["width"] = arrays["embedding"].shape[1]
    if "neurons" in arrays:
        found |= {"hidden": [arrays["neurons"].shape[1]], "neuron_layer": 1}
    if "neuron_inputs" in arrays:
        found["activation"] = activation_between(arrays["neuron_inputs"][:100], arrays["neurons"][:100])
    if "attention" in arrays:
        found["heads"], found["tokens"] = arrays["attention"].shape[1:]
    return StoredNetwork("arrays", Architecture(**found), shapes)


def _shaped(name: str, array: np.ndarray, p: int) -> np.ndarray:
    given = array.shape
    if name in BY_PAIR:
        if given[: -BY_PAIR[name]] == (p, p):
            array = array.reshape(p * p, *given[2:])
        is_right = array.shape[: -BY_PAIR[name]] == (p * p,) and (name != "logits" or given[-1] >= p)
    else:
        # Rows for other tokens, such as `=`, may follow the numbers'.
        is_right = array.ndim == 2 and p <= len(array) <= p + 8
        array = array[:p] if is_right else array
    if not is_right:
        raise UserError(f"{name} has shape {given}. It must be {SHAPES[name]}, for p = {p}.")
    return array


def _floats(value: Any, name: str) -> np.ndarray:
    try:
        return as_array(value) if isinstance(value, Tensor) else np.array(value, np.float32, order="C")
    except (TypeError, ValueError, RuntimeError):
        raise UserError(f"{name} must be an array of numbers. Convert it to float32 first.") from None


def _leaves(tree: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Of nested dicts and lists, as JAX and MLX keep their parameters."""
    if not isinstance(tree, Mapping | list | tuple):
        yield path or "weights", tree
        return
    for key, branch in tree.items() if isinstance(tree, Mapping) else enumerate(tree):
        yield from _leaves(branch, f"{path}.{key}" if path else str(key))
