"""Runs the network on the few sums and neurons that the pictures follow."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from ...core.progress import Reporter
from ...runs.run import Run
from ..measures.neurons import featured_plaids
from ..parts import parts_of
from ..series import Row, write_series
from .reader import Reader
from .scan import over_checkpoints

POOL_STAGES = 12


def follow_sums(run: Run, sums: Sequence[tuple[int, int]], reporter: Reporter, folder: Path) -> None:
    """The logits of each of `sums` at every checkpoint, and the first one's way through the network."""
    parts, pairs = parts_of(run), np.array(sums) @ [run.task.modulus, 1]
    every_neuron = list(range(run.architecture.neurons)) if "neuron_inputs" in parts else None

    def follow(step: int) -> Row:
        checkpoint = run.network.at(step)
        done = checkpoint.forward(pairs, neurons="neurons" in parts, inputs=every_neuron)
        row = {"logits": done.logits}
        if done.neurons is not None:
            row["neurons"] = done.neurons[0]
        if done.inputs is not None:
            row["neuron_inputs"] = done.inputs[0]
        if "embedding" in parts:
            row["embeddings"] = checkpoint.embedding[list(sums[0])]
        if "attention" in parts:
            row["attention"] = checkpoint.attention(pairs)[..., 0]
        return row

    write_series(folder, over_checkpoints(run, follow, "Following one sum", reporter))


def follow_neurons(run: Run, neurons: Sequence[int], reporter: Reporter, folder: Path) -> None:
    """The plaids of neurons that the user chose. Those chosen by rule come with the other measures."""
    reader = Reader(run)

    def follow(step: int) -> Row:
        return featured_plaids(reader.read(step, watched=neurons))

    write_series(folder, over_checkpoints(run, follow, "Reading plaids", reporter))


def pool_neurons(run: Run, step: int, answer: int, groups: Mapping[int, np.ndarray], folder: Path) -> None:
    """For each frequency's neurons, what more and more of them add to one answer's logit, over all pairs."""
    reader = Reader(run)
    reading, on_ring = reader.read(step), reader.ring.pairs_on_ring.ravel()
    votes = reading.readout[answer] - reading.readout.mean(0)
    sizes = (votes.abs() * reading.plaids.variance.sqrt()).numpy()
    weights, counts = torch.zeros(len(votes), len(groups), POOL_STAGES), []
    for index, group in enumerate(groups.values()):
        ranked = group[np.argsort(-sizes[group], kind="stable")]
        stages = np.geomspace(1, max(len(group), 1), POOL_STAGES).round().astype(int)
        counts.append(np.minimum(stages, len(group)))
        for stage, count in enumerate(counts[-1]):
            weights[ranked[:count], index, stage] = votes[ranked[:count]]

    pooled = np.zeros((len(on_ring), len(groups) * POOL_STAGES), np.float32)
    for block in reader.blocks:
        neurons = reading.checkpoint.forward(block).neurons
        assert neurons is not None
        pooled[block] = (neurons @ weights.flatten(1)).numpy()
    pooled -= pooled.mean(0, dtype=float, where=on_ring[:, None])
    pooled[~on_ring] = 0
    pools = pooled.T.reshape(len(groups), POOL_STAGES, reader.modulus, reader.modulus)
    rows = zip(groups, counts, pools, strict=True)
    write_series(folder, ({"frequency": k, "counts": count, "pools": pool} for k, count, pool in rows))


def logits_of(run: Run, pairs: np.ndarray, steps: Sequence[int]) -> np.ndarray:
    """[checkpoint, sum, answer], for pairs [sum, a or b]."""
    indices = pairs @ [run.task.modulus, 1]
    return np.stack([run.network.at(step).logits(indices).numpy() for step in steps])
