"""Each neuron's frequency, and how its plaid splits into waves."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..training.pairs import bags
from . import fourier


class NeuronMeasures:
    """Frequency k's block of the 2-D spectrum holds waves in a, b, a + b and a − b and nothing else.

    Sums along rows, columns and the two diagonals are therefore all that is needed.
    """

    def __init__(self, p: int) -> None:
        self.p = p
        a, b = torch.arange(p * p) // p, torch.arange(p * p) % p
        positions, self.starts = bags(torch.cat([a, p + b, 2 * p + (a + b) % p, 3 * p + (a - b) % p]), 4 * p)
        self.pairs = positions % (p * p)
        waves = fourier.turns(p, fourier.frequencies(p))
        self.waves = torch.from_numpy(np.vstack([waves.real, waves.imag])).float()
        self.weight = torch.from_numpy(fourier.multiplicity(p) / p**2).repeat(4, 1)[..., None]
        if p % 2 == 0:
            # At the last frequency of an even p, a + b and a − b make the same wave.
            self.weight[3, -1] = 0

    def __call__(self, activations: Tensor) -> dict[str, Tensor]:
        """`activations` is [pair, neuron], for every pair, and is used up."""
        centred = activations.sub_(activations.mean(0))
        sums = embedding_bag(self.pairs, centred, self.starts, mode="sum").view(4, self.p, -1)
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
            "neuron_spread": (variance.sqrt() / self.p).float(),
            "single_frequency_neurons": (shares.sum(1) > fourier.SINGLE_FREQUENCY_SHARE).sum(),
        }
