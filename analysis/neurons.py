"""Each neuron's frequency, and how its plaid splits into waves."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..training.fast.pairs import bags
from ..training.operations import Arithmetic
from . import fourier


class NeuronMeasures:
    """Frequency k's block of the 2-D spectrum holds waves along the ring's four `lines` and no others.

    Sums along rows, columns and the two diagonals are therefore all that is needed.
    """

    def __init__(self, ring: Arithmetic) -> None:
        n = self.period = ring.period
        self.kept = torch.from_numpy(ring.pairs_on_ring.ravel()) if ring.multiplies else slice(None)
        lines = torch.from_numpy(ring.lines[:, ring.pairs_on_ring]) + n * torch.arange(4)[:, None]
        positions, self.starts = bags(lines.flatten(), 4 * n)
        self.pairs = positions % (n * n)
        waves = fourier.turns(ring, fourier.frequencies(ring))[:, ring.order[:n]]
        self.waves = torch.from_numpy(np.vstack([waves.real, waves.imag])).float()
        self.weight = torch.from_numpy(fourier.multiplicity(ring) / n**2).repeat(4, 1)[..., None]
        if n % 2 == 0:
            # At the last frequency of an even period, both diagonals make the same wave.
            self.weight[3, -1] = 0

    def __call__(self, activations: Tensor) -> dict[str, Tensor]:
        """`activations` is [pair, neuron], for every pair, and is used up."""
        activations = activations[self.kept]
        centred = activations.sub_(activations.mean(0))
        sums = embedding_bag(self.pairs, centred, self.starts, mode="sum").view(4, self.period, -1)
        power = (self.waves @ sums).double().square().unflatten(1, (2, -1)).sum(1) * self.weight
        variance = centred.square_().sum(0).double()
        best = power.sum(0).argmax(0)
        # A constant neuron's variance is rounding error in its mean, which no wave explains.
        alive = (variance > 0) & (power.sum((0, 1)) > 1e-6 * variance)
        in_a, in_b, in_sum, in_difference = power[:, best, torch.arange(len(best))] / variance
        shares = torch.stack([in_a + in_b, in_sum, in_difference], dim=1).where(alive[:, None], 0.0)
        return {
            "neuron_frequency": ((best + 1) * alive).short(),
            "neuron_shares": shares.float(),
            "neuron_spread": (variance.sqrt() / self.period).float(),
            "single_frequency_neurons": (shares.sum(1) > fourier.SINGLE_FREQUENCY_SHARE).sum(),
        }
