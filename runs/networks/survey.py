"""Finds a graph's embedding, neurons, readout and attention, and proves each by running the graph.

The wiring only suggests candidates. The trials use random weights, so that no part is idle by chance.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn import functional

from ...core.errors import UserError
from ...training.arrays import Arrays
from ..architecture import Architecture
from .graph import GraphNetwork, Lookup, Tap, Taps
from .onnx_graph import LOOKED_UP, OUTPUT, WEIGHT, Session
from .wiring import PRODUCTS, Layer, Wiring

TRIAL_PAIRS = 11
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "ReLU": functional.relu,
    "GELU": functional.gelu,
    "SiLU": functional.silu,
    "square": torch.square,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "ELU": functional.elu,
    "LeakyReLU": functional.leaky_relu,
    "softplus": functional.softplus,
    "abs": torch.abs,
}


class Neurons(NamedTuple):
    layer: Layer
    tap: Tap
    """Its rows are those that depend on both numbers."""


class Survey:
    def __init__(self, model: onnx.ModelProto, wiring: Wiring, weights: Arrays, modulus: int) -> None:
        self.model, self.wiring, self.weights, self.modulus = model, wiring, weights, modulus
        self._layers, self._patterns = wiring.layers(), wiring.attention()
        values = [value for layer in self._layers for value in layer[:2]]
        self._session = Session(model, [OUTPUT, *values, *(self._patterns[0] if self._patterns else ())])
        self._count = self._session.fixed_batch or TRIAL_PAIRS
        self._dice = np.random.default_rng(0)
        self._a, self._b = self._dice.integers(modulus, size=(2, self._count))
        self._values = self._run(self._a, self._b)
        self._rolled = self._run(np.roll(self._a, 1), np.roll(self._b, 1))
        self._other_a = self._run((self._a + 1) % modulus, self._b)
        self._other_b = self._run(self._a, (self._b + 1) % modulus)
        self.architecture = Architecture(outputs=self._values[OUTPUT].shape[1])
        self.taps = Taps()
        self.notes: list[str] = []

    def find_all(self, embedding: str | None, neurons: str | int | None) -> None:
        self._find_embedding(embedding)
        self._find_neurons(neurons)
        self._find_attention()
        found = {
            "logits": True,
            "weights": True,
            "embedding": self.taps.embedding,
            "neuron_inputs": self.taps.neuron_inputs,
            "neurons": self.taps.neurons,
            "readout": self.taps.neurons and self._has_linear_readout(self.taps.neurons),
            "attention": self.taps.attention,
            "rerun": self.taps.embedding,
        }
        self._describe(parts=tuple(part for part in found if found[part]), norm=self.wiring.norm())
        if self._patterns:
            self._describe(family="transformer", layers=len(self._patterns))
        elif self.architecture.hidden and self.wiring.is_feed_forward():
            self._describe(family="mlp", layers=len(self.architecture.hidden))

    def _describe(self, **found: object) -> None:
        self.architecture = replace(self.architecture, **found)

    def _run(self, a: np.ndarray, b: np.ndarray, more: Arrays | None = None) -> Arrays:
        return self._session.run(self.weights, a, b, more)

    # The embedding

    def _find_embedding(self, asked: str | None) -> None:
        inputs = [value.name for value in self.model.graph.input]
        candidates = [name for name in inputs if name.startswith(LOOKED_UP)]
        if asked:
            named = [name for name in inputs if f"{name.partition('/')[2]}.".startswith(f"{asked}.")]
            candidates = sorted(named, key=lambda name: name.startswith(WEIGHT))
        tables = [next(self._tables(candidates, number), None) for number in "ab"]
        a_table, b_table = tables
        if not (a_table and b_table and self._width(a_table) == self._width(b_table)):
            if asked:
                raise UserError(
                    f"The model has no weight {asked!r} with a vector for each of {self.modulus} numbers. "
                    f"Its matrices: {', '.join(name for name, w in self.weights.items() if w.ndim == 2)}."
                )
            self.notes.append("No embedding was found, so there will be no clocks. `embedding` names one.")
            return
        self.taps = replace(self.taps, embedding=list(dict.fromkeys([a_table, b_table])))
        is_one_hot = all(node.op_type in PRODUCTS for node in self.wiring.lookups())
        self._describe(inputs="one-hot" if is_one_hot else "embedded", width=self._width(a_table))
        self.notes.append(f"The embedding is {a_table.parameter}.")

    def _width(self, lookup: Lookup) -> int:
        return self.weights[lookup.parameter].shape[1 - lookup.axis]

    def _tables(self, inputs: list[str], number: str) -> Iterator[Lookup]:
        """Those for a or for b. The numbers may start anywhere in a larger vocabulary."""
        p = self.modulus
        for name in inputs:
            weight = self.weights[name.partition("/")[2]]
            for axis in range(2) if weight.ndim == 2 else ():
                for start in range(weight.shape[axis] - p + 1):
                    lookup = Lookup(name, axis, start)
                    if all(self._is_swapped_by(lookup, number, *rows) for rows in ((0, p - 1), (1, 3))):
                        yield lookup

    def _is_swapped_by(self, lookup: Lookup, number: str, one: int, other: int) -> bool:
        """Whether swapping two rows of the table makes the network read the one number as the other."""
        weight = self.weights[lookup.parameter].copy()
        table = lookup.table(weight, self.modulus)
        table[[one, other]] = table[[other, one]]

        def logits(value: int, more: Arrays | None = None) -> np.ndarray:
            # The other input is a number that no trial swaps.
            varied, fixed = np.full(self._count, value), np.full(self._count, 2)
            return self._run(*((varied, fixed) if number == "a" else (fixed, varied)), more)[OUTPUT]

        plain, swapped = logits(one), logits(one, {lookup.input: weight})
        return not np.array_equal(plain, swapped) and _size(swapped - logits(other)) < 0.01 * _size(
            swapped - plain
        )

    # Neurons

    def _find_neurons(self, asked: str | int | None) -> None:
        found = [neurons for layer in self._layers if (neurons := self._neurons_of(layer))]
        if not found and asked is None:
            self.notes.append("No layer of neurons was found, so there will be no plaids.")
            return
        number = _chosen_layer(found, asked)
        layer, tap = found[number - 1]
        # The answer is read at the last token, unless only an earlier one reaches the logits.
        row = next((row for row in reversed(tap.rows) if self._reaches_logits(tap, row)), tap.rows[-1])
        after = tap._replace(rows=[row])
        before = after._replace(value=layer.before)
        self.taps = replace(self.taps, neuron_inputs=before, neurons=after)
        activation = activation_between(before.read(self._values), after.read(self._values))
        sizes = tuple(neurons.tap.size for neurons in found)
        self._describe(hidden=sizes, neuron_layer=number, activation=activation)
        note = f"The neurons are layer {_in_words(number, found[number - 1])}"
        others = f", of {len(found)} layers. `neurons` chooses another." if len(found) > 1 else "."
        self.notes.append(note + others)

    def _neurons_of(self, layer: Layer) -> Neurons | None:
        tap = self._tap(layer.after)
        if not tap or tap.size < 2 or self._values[layer.before].shape != self._values[layer.after].shape:
            return None
        base = tap.read(self._values)
        by_a, by_b = ((tap.read(other) != base).any((0, 2)) for other in (self._other_a, self._other_b))
        rows = np.flatnonzero(by_a & by_b).tolist()
        return Neurons(layer, tap._replace(rows=rows)) if rows else None

    def _tap(self, value: str) -> Tap | None:
        """With all its rows. The pairs lie on the axis that moves when the pairs are moved."""
        array, count = self._values[value], self._count
        each = array.size // count
        for before in (n for n in range(1, each + 1) if array.size % (n * count) == 0):
            by_pair = array.reshape(before, count, -1)
            if _agree(np.roll(by_pair, 1, axis=1), self._rolled[value].reshape(by_pair.shape)):
                after = each // before
                size = array.shape[-2] if after == 1 and array.ndim > 1 and before > 1 else array.shape[-1]
                return None if each % size else Tap(value, before, after, size, list(range(each // size)))
        return None

    def _nudged(self, tap: Tap, nudges: np.ndarray) -> np.ndarray:
        """How each trial pair's logits move."""
        checkpoint = self._network().load(self.weights)
        moved = checkpoint.nudged_logits(self.modulus * self._a + self._b, tap, nudges.astype(np.float32))
        return moved - self._values[OUTPUT][:, : self.modulus]

    def _reaches_logits(self, tap: Tap, row: int) -> bool:
        nudges = self._dice.normal(size=(self._count, tap.size))
        return _size(self._nudged(tap._replace(rows=[row]), nudges)) > 1e-4 * _size(self._values[OUTPUT])

    def _has_linear_readout(self, tap: Tap) -> bool:
        """A norm or another layer after the neurons leaves no one matrix that gives the logits."""
        nudges = self._dice.normal(size=(self._count, tap.size))
        readout = self._network().load(self.weights).readout.numpy()
        return _agree(self._nudged(tap, nudges), nudges @ readout.T)

    def _network(self) -> GraphNetwork:
        return GraphNetwork(self.architecture, self.modulus, self.model, self.taps, ())

    # Attention

    def _find_attention(self) -> None:
        if not self._patterns:
            return
        taps = [tap for value in self._patterns[0] if (tap := self._last_tokens_rows(value))]
        if len(taps) < len(self._patterns[0]) or len({tap.size for tap in taps}) > 1:
            return
        is_constant = all(_agree(tap.read(self._values), tap.read(self._rolled)) for tap in taps)
        heads = sum(len(tap.rows) for tap in taps)
        self._describe(tokens=taps[0].size, heads=heads, constant_attention=is_constant)
        if not is_constant:
            self.taps = replace(self.taps, attention=taps[0], other_heads=taps[1:])

    def _last_tokens_rows(self, value: str) -> Tap | None:
        """One for each head."""
        pattern, tap = self._values[value], self._tap(value)
        tokens = pattern.shape[-1]
        if not tap or tap.size != tokens or not _is_last_axis_of_tokens(tap.read(self._values)):
            return None
        # A model may compute the last token's row alone.
        queries = tokens if pattern.ndim > 2 and pattern.shape[-2] == tokens else 1
        return tap._replace(rows=tap.rows[queries - 1 :: queries])


def _is_last_axis_of_tokens(rows: np.ndarray) -> bool:
    """Each row then adds up to the same: to 1, unless the attention is blended with a constant."""
    sums = rows.sum(-1)
    return _agree(sums, np.full_like(sums, sums.mean()))


def _chosen_layer(found: list[Neurons], asked: str | int | None) -> int:
    """Counted from 1. The last by default, since it is the nearest to the answer."""
    if asked is None:
        return len(found)
    numbered = list(enumerate(found, 1))
    if isinstance(asked, str):
        matches = [number for number, (layer, _) in numbered if asked in layer.names]
    else:
        matches = [number for number, _ in numbered if number == asked]
    if len(matches) != 1:
        choices = "; ".join(_in_words(number, neurons) for number, neurons in numbered)
        cure = f"Give one's number or name: {choices}." if found else "This model has none."
        raise UserError(f"neurons={asked!r} does not name one layer of neurons. {cure}")
    return matches[0]


def _in_words(number: int, neurons: Neurons) -> str:
    where = f" in {neurons.layer.names[0]}" if neurons.layer.names else ""
    return f"{number} ({neurons.tap.size:,}{where})"


def activation_between(before: np.ndarray, after: np.ndarray) -> str | None:
    """The function that gives `after`, up to a constant factor."""
    errors = {}
    for name, function in ACTIVATIONS.items():
        values = function(torch.from_numpy(before.copy())).numpy().astype(np.float64)
        factor = (values * after).sum() / max(np.square(values).sum(), 1e-300)
        errors[name] = _size(factor * values - after)
    best = min(errors, key=errors.__getitem__)
    # Loose enough for GELU's approximation by tanh.
    return best if errors[best] < 2e-3 * _size(after) else None


def _size(values: np.ndarray) -> float:
    return float(np.abs(values).max())


def _agree(one: np.ndarray, other: np.ndarray) -> bool:
    return _size(one - other) <= 1e-4 * _size(one)
