"""A user's network, run from its stored ONNX graph in blocks of pairs."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor

from ...training.arrays import Arrays
from ..architecture import Architecture
from .network import Checkpoint, Forward, Network, as_tensors
from .onnx_graph import BUFFER, NUDGE, OUTPUT, Session, stored_buffers

# Few enough for a block's activations to stay in the processor's cache.
PAIRS_PER_BLOCK = 256
# The readout is linear, so any nudge gives it. A large one stands clear of the logits' rounding.
READOUT_NUDGE = 1024.0


class Tap(NamedTuple):
    """Where a value in the graph holds the numbers that belong to each pair.

    Flattened, the value is [before, pair, after], since models put their batch axis anywhere. One pair's
    numbers are then rows of `size`, such as one row for each token, and `rows` are the ones that count.
    """

    value: str
    before: int
    after: int
    size: int
    rows: Sequence[int]

    def read(self, values: Arrays) -> np.ndarray:
        """[pair, row, size]"""
        by_pair = values[self.value].reshape(self.before, -1, self.after).swapaxes(0, 1)
        rows = by_pair.reshape(len(by_pair), -1, self.size)
        return rows[:, self.rows[0], None] if len(self.rows) == 1 else rows[:, self.rows]

    def spread(self, wanted: np.ndarray) -> np.ndarray:
        """The reverse of `read`, for one row: [pair, size] in its place among zeros."""
        rows = np.zeros((len(wanted), self.before * self.after // self.size, self.size), np.float32)
        rows[:, self.rows[0]] = wanted
        return np.ascontiguousarray(rows.reshape(len(wanted), self.before, self.after).swapaxes(0, 1))


class Lookup(NamedTuple):
    """Where an input of the graph holds a vector for each of the p numbers."""

    input: str
    axis: int
    start: int

    @property
    def parameter(self) -> str:
        return self.input.partition("/")[2]

    def table(self, weight: np.ndarray, modulus: int) -> np.ndarray:
        """[number, width], as a view."""
        return weight.swapaxes(0, self.axis)[self.start : self.start + modulus]


@dataclass(frozen=True)
class Taps:
    embedding: Sequence[Lookup] = ()
    """One table, or a's and then b's."""
    neuron_inputs: Tap | None = None
    neurons: Tap | None = None
    attention: Tap | None = None
    other_heads: Sequence[Tap] = ()
    """The rest of the attention, if the heads are computed one at a time."""

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> "Taps":
        single = ("neuron_inputs", "neurons", "attention")
        return cls(
            embedding=[Lookup(*lookup) for lookup in entry["embedding"]],
            other_heads=[Tap(*tap) for tap in entry.get("other_heads", ())],
            **{name: Tap(*entry[name]) for name in single if entry[name]},
        )


class GraphNetwork(Network):
    def __init__(
        self,
        architecture: Architecture,
        modulus: int,
        model: onnx.ModelProto,
        taps: Taps,
        parameters: Sequence[str],
    ) -> None:
        super().__init__(architecture, modulus)
        self.model, self.taps, self.parameters = model, taps, parameters
        self.buffers = {
            name.removeprefix(BUFFER): value for name, value in stored_buffers(model.graph).items()
        }
        self._sessions: dict[object, Session] = {}
        self._lock = threading.Lock()

    def load(self, arrays: Arrays) -> "GraphCheckpoint":
        return GraphCheckpoint(self, arrays, {})

    def session(self, wanted: Sequence[str], nudged: str | None = None) -> Session:
        key = (*wanted, nudged)
        with self._lock:
            if key not in self._sessions:
                self._sessions[key] = Session(self.model, wanted, nudged)
            return self._sessions[key]


class GraphCheckpoint(Checkpoint):
    def __init__(self, network: GraphNetwork, arrays: Arrays, changed: Arrays) -> None:
        self.network, self.modulus, self.taps = network, network.modulus, network.taps
        self.parameters = as_tensors({name: arrays[name] for name in network.parameters})
        self._arrays = arrays
        self._changed = changed
        """The graph's inputs that `with_embedding` has replaced."""

    def forward(
        self, pairs: np.ndarray | None = None, neurons: bool = True, inputs: list[int] | None = None
    ) -> Forward:
        wanted: dict[str, tuple[Tap, Any]] = {"outputs": (self._outputs, slice(None))}
        if neurons and self.taps.neurons:
            wanted["neurons"] = self.taps.neurons, slice(None)
        if inputs is not None and self.taps.neuron_inputs:
            wanted["inputs"] = self.taps.neuron_inputs, inputs
        found = {name: rows[:, 0] for name, rows in self._read(wanted, pairs).items()}
        outputs = found["outputs"]
        return Forward(outputs, outputs[:, : self.modulus], found.get("neurons"), found.get("inputs"))

    @property
    def embedding(self) -> Tensor:
        lookup = self.taps.embedding[0]
        weight = self._changed.get(lookup.input, self._arrays[lookup.parameter])
        return torch.from_numpy(lookup.table(weight, self.modulus))

    @property
    def readout(self) -> Tensor:
        assert self.taps.neurons
        count = self.taps.neurons.size
        nudges = READOUT_NUDGE * np.eye(count + 1, count, dtype=np.float32)
        logits = self.nudged_logits(np.zeros(count + 1, np.int64), self.taps.neurons, nudges)
        return torch.from_numpy((logits[:-1] - logits[-1]).T / READOUT_NUDGE)

    def neuron_inputs(self, pairs: np.ndarray | None = None, which: list[int] | None = None) -> Tensor:
        assert self.taps.neuron_inputs
        wanted = {"inputs": (self.taps.neuron_inputs, slice(None) if which is None else which)}
        return self._read(wanted, pairs)["inputs"][:, 0]

    def attention(self, pairs: np.ndarray | None = None) -> Tensor:
        assert self.taps.attention
        taps = [self.taps.attention, *self.taps.other_heads]
        found = self._read({tap.value: (tap, slice(None)) for tap in taps}, pairs)
        return torch.cat(list(found.values()), dim=1).permute(1, 2, 0)

    def with_embedding(self, change: Callable[[Tensor], Tensor]) -> "GraphCheckpoint":
        changed = {name: weight.copy() for name, weight in self._changed.items()}
        for lookup in self.taps.embedding:
            weight = changed.setdefault(lookup.input, self._arrays[lookup.parameter].copy())
            table = lookup.table(weight, self.modulus)
            table[:] = change(torch.tensor(table)).numpy()
        return GraphCheckpoint(self.network, self._arrays, changed)

    def nudged_logits(self, pairs: np.ndarray, tap: Tap, nudges: np.ndarray) -> np.ndarray:
        """[pair, answer], with each pair's row of `nudges` added to its neurons."""
        session, parts = self.network.session([OUTPUT], tap.value), []
        for places, count in _blocks(len(pairs), session):
            more = self._changed | {NUDGE: tap.spread(nudges[places])}
            logits = session.run(self._arrays, *np.divmod(pairs[places], self.modulus), more)[OUTPUT]
            parts.append(logits[:count, : self.modulus])
        return np.concatenate(parts)

    @property
    def _outputs(self) -> Tap:
        count = self.network.architecture.outputs
        return Tap(OUTPUT, 1, count, count, [0])

    def _read(self, wanted: Mapping[str, tuple[Tap, Any]], pairs: np.ndarray | None) -> dict[str, Tensor]:
        """[pair, row, column] of each tap, for the columns that are given with it."""
        pairs = np.arange(self.modulus**2) if pairs is None else np.asarray(pairs, np.int64)
        session = self.network.session([tap.value for tap, _ in wanted.values()])
        found = {
            name: np.empty((len(pairs), len(tap.rows), len(np.arange(tap.size)[columns])), np.float32)
            for name, (tap, columns) in wanted.items()
        }
        for places, count in _blocks(len(pairs), session):
            values = session.run(self._arrays, *np.divmod(pairs[places], self.modulus), self._changed)
            for name, (tap, columns) in wanted.items():
                found[name][places[0] : places[0] + count] = tap.read(values)[:count, :, columns]
        return as_tensors(found)


def _blocks(total: int, session: Session) -> Iterator[tuple[np.ndarray, int]]:
    """Places in a list of pairs, and how many of them count. The rest repeat the last, as padding.

    A lone pair is padded too, since tracing assumes that no axis has a length of 1.
    """
    size = session.fixed_batch or PAIRS_PER_BLOCK
    for start in range(0, total, size):
        count = min(size, total - start)
        yield start + np.arange(session.fixed_batch or max(count, 2)).clip(max=count - 1), count
