"""Each neuron's frequency, how its plaid splits into waves, and the featured neurons' whole plaids."""

import torch

from .. import fourier
from ..model.measurer import Measurer
from ..model.reader import Reading
from ..series import Row

LARGEST_INPUT = 30_000


class NeuronSizes(Measurer):
    needs = ("neurons",)

    def __call__(self, reading: Reading) -> Row:
        row = {
            "neuron_frequency": reading.plaids.frequency.short(),  # [neuron]; 0 if it has none
            "neuron_spread": reading.plaids.variance.sqrt().float(),  # [neuron]: standard deviation
        }
        if "readout" in self.reader.parts:
            row["neuron_readout"] = reading.readout_reach  # [neuron]
        return row


class NeuronShares(Measurer):
    needs = ("neurons", "ring")

    def __call__(self, reading: Reading) -> Row:
        in_a, in_b, in_sum, in_difference = reading.plaids.shares.T
        shares = torch.stack([in_a + in_b, in_sum, in_difference], dim=1)
        return {
            "neuron_shares": shares.float(),  # [neuron, waves in a or b / in a + b / in a − b]
            "single_frequency_neurons": (shares.sum(1) > fourier.SINGLE_FREQUENCY_SHARE).sum(),
        }


class FeaturedPlaids(Measurer):
    needs = ("neurons",)

    def __call__(self, reading: Reading) -> Row:
        return featured_plaids(reading)


def featured_plaids(reading: Reading) -> Row:
    inputs, p = reading.watched_inputs.T.contiguous(), reading.reader.modulus
    # An exploding run outgrows float16. Its plaids keep their pattern, at a size that can be blended.
    inputs = inputs * (LARGEST_INPUT / inputs.abs().amax(1, keepdim=True)).clamp(max=1)
    return {"neuron_inputs": inputs.view(-1, p, p).half()}  # [featured neuron, a, b]
