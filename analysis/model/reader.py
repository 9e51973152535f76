"""Runs one checkpoint on the whole table, a block of pairs at a time, and keeps what the measures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...runs.networks.network import Checkpoint
from ...runs.run import Run
from .. import fourier
from ..groups import trained_table, unaided_table
from ..parts import parts_of
from .logit_waves import LogitWaves, ResultAverages
from .plaid_waves import PlaidLines, PlaidTally, PlaidWaves
from .scoring import Scoring, is_right

CELLS_PER_BLOCK = 2**23
"""Pairs times the width of the widest layer. This bounds the memory that the network needs."""


class Reader:
    """What all of a run's checkpoints share. Several threads may use it at once."""

    def __init__(self, run: Run) -> None:
        task, self.architecture = run.task, run.architecture
        self.run, self.network, self.ring, self.modulus = run, run.network, task.arithmetic, task.modulus
        self.parts, self.scoring = parts_of(run), Scoring(run)
        self.answers = torch.from_numpy(task.answers.clip(0))
        """[pair]. A hole has the answer 0 here, and is in none of the groups below."""
        self.pairs, self.train, self.test = map(torch.from_numpy, (task.pairs, task.train, task.test))
        self.unaided = torch.from_numpy(np.flatnonzero(unaided_table(self.ring.present, trained_table(task))))
        self.blocks = self.in_blocks(np.arange(self.modulus**2))
        self.plaid_lines = PlaidLines(self.ring, self.blocks)

    def in_blocks(self, pairs: np.ndarray) -> list[np.ndarray]:
        layout = self.architecture
        # The paper's folded pass computes only the last token.
        tokens = 1 if layout.is_papers else max(layout.tokens, 1)
        cells = len(pairs) * tokens * max(layout.width, layout.outputs, self.modulus, *layout.hidden)
        return np.array_split(pairs, min(-(-cells // CELLS_PER_BLOCK), len(pairs)))

    @cached_property
    def result_averages(self) -> ResultAverages:
        return ResultAverages(self.ring)

    @cached_property
    def _basis(self) -> Tensor:
        return torch.from_numpy(fourier.real_basis(self.ring)).float()

    def basis_norms(self, by_number: Tensor) -> np.ndarray:
        """The norms of [number, column] along each wave of `fourier.real_basis`."""
        return (self._basis @ by_number).double().norm(dim=1).numpy()

    def read(self, step: int, cells: "NeuronCells | None" = None, watched: Sequence[int] = ()) -> "Reading":
        """`cells` are single activations to keep, and `watched` are neurons whose whole input is kept."""
        checkpoint, tally = self.network.at(step), PlaidTally(self.plaid_lines)
        outputs, inputs, picked = torch.empty(0), [], []
        before = list(watched) if watched and "neuron_inputs" in self.parts else None
        for index, block in enumerate(self.blocks):
            done = checkpoint.forward(block, neurons="neurons" in self.parts, inputs=before)
            if len(self.blocks) == 1:
                outputs = done.outputs.contiguous()
            else:
                if index == 0:
                    outputs = torch.empty(self.modulus**2, done.outputs.shape[1])
                outputs[block[0] : block[-1] + 1] = done.outputs
            if done.neurons is not None:
                if watched:
                    inputs.append(done.neurons[:, list(watched)] if done.inputs is None else done.inputs)
                if cells:
                    picked.append(cells.pick(index, done.neurons))
                tally.add(index, done.neurons.contiguous())
        return Reading(
            self,
            step,
            checkpoint,
            outputs,
            tally,
            torch.cat(inputs) if inputs else torch.empty(0),
            cells.arrange(picked) if cells else np.empty(0),
        )


class NeuronCells:
    """Single activations, which may be of different pairs for each neuron."""

    def __init__(self, reader: Reader, pairs: np.ndarray, neurons: np.ndarray) -> None:
        """`pairs` is [neuron, ...], with a row for each of `neurons`."""
        self.shape = pairs.shape
        flat = (pairs.reshape(len(neurons), -1) * reader.architecture.neurons + neurons[:, None]).ravel()
        order = np.argsort(flat, kind="stable")
        starts = np.array([block[0] for block in reader.blocks]) * reader.architecture.neurons
        by_block = np.split(flat[order], flat[order].searchsorted(starts[1:]))
        self.places = [places - start for places, start in zip(by_block, starts, strict=True)]
        self.unsort = np.argsort(order)

    def pick(self, block: int, activations: Tensor) -> np.ndarray:
        return activations.contiguous().numpy().take(self.places[block])

    def arrange(self, picked: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(picked).take(self.unsort).reshape(self.shape)


@dataclass(frozen=True)
class Reading:
    """One checkpoint, run on every pair. Each property is worked out once, for whichever measures use it."""

    reader: Reader
    step: int
    checkpoint: Checkpoint
    outputs: Tensor
    """[pair, output]"""
    tally: PlaidTally
    watched_inputs: Tensor
    """[pair, watched neuron]: before the activation, or after it if the inputs are not known"""
    cells: np.ndarray

    @property
    def logits(self) -> Tensor:
        """[pair, answer]"""
        return self.outputs[:, : self.reader.modulus]

    @cached_property
    def losses(self) -> Tensor:
        """[pair]"""
        return self.reader.scoring.losses(self.logits, self.reader.answers)

    @cached_property
    def right(self) -> Tensor:
        """[pair]; false at a hole, and where the network has diverged"""
        counts = torch.from_numpy(self.reader.ring.present.ravel()) & ~self.losses.isnan()
        return is_right(self.logits, self.reader.answers) & counts

    @cached_property
    def logit_waves(self) -> LogitWaves:
        return self.reader.result_averages(self.outputs)

    @cached_property
    def plaids(self) -> PlaidWaves:
        return self.tally.waves()

    @cached_property
    def readout(self) -> Tensor:
        """W_L, [answer, neuron]"""
        return self.checkpoint.readout

    @cached_property
    def readout_reach(self) -> Tensor:
        """[neuron]: how far a unit of each moves the logits, leaving out what it adds to all alike."""
        return (self.readout - self.readout.mean(0)).square_().sum(0).sqrt_()
