"""Runs the model on the few sums and neurons that the pictures follow."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..runs.run import Run
from ..training.fast.forward import attend, forward
from ..training.fast.pairs import Pairs
from .measure import all_pairs, load_weights, neuron_logit_map
from .series import Row

POOL_STAGES = 12
LARGEST_INPUT = 30_000


class CloseUps:
    """Some sums' logits and some neurons' inputs, at one checkpoint."""

    def __init__(self, run: Run, sums: Sequence[tuple[int, int]], neurons: Sequence[int]) -> None:
        self.run, self.neurons, self.pairs = run, list(neurons), all_pairs(run)
        self.sums = Pairs(run.task, np.array(sums) @ [run.settings.modulus, 1], run.settings.heads)

    def __call__(self, step: int) -> Row:
        w, p = load_weights(self.run, step), self.run.settings.modulus
        stream = attend(w, self.pairs)
        inputs = stream.read(stream.table(w["W_in"][self.neurons], w["b_in"][self.neurons]))
        # An exploding run outgrows float16. Its plaids keep their pattern, at a size that can be blended.
        inputs = inputs * (LARGEST_INPUT / inputs.abs().amax(0)).clamp(max=1)
        return {
            "logits": forward(w, self.sums)[0][:, :p],
            "neuron_inputs": inputs.T.reshape(-1, p, p).half(),
        }


def pools(run: Run, step: int, answer: int, groups: Sequence[np.ndarray]) -> Iterator[Row]:
    """For each group of neurons, what more and more of them add to one answer's logit, over all pairs."""
    w, p = load_weights(run, step), run.settings.modulus
    activations, W_L = forward(w, all_pairs(run))[1], neuron_logit_map(w)
    on_ring = torch.from_numpy(run.task.arithmetic.pairs_on_ring.ravel())
    for group in groups:
        shares = activations[:, group] * (W_L[answer] - W_L.mean(0))[group]
        shares -= shares[on_ring].mean(0)
        shares[~on_ring] = 0
        running = torch.nn.functional.pad(
            shares[:, shares.norm(dim=0).argsort(descending=True)], (1, 0)
        ).cumsum(1)
        counts = np.minimum(np.geomspace(1, max(len(group), 1), POOL_STAGES).round().astype(int), len(group))
        yield {"pool_counts": counts, "pools": running[:, counts].T.reshape(-1, p, p)}
