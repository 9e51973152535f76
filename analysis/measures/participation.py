"""The neurons' inverse participation ratio: how few frequencies each one uses."""

from ..model.measurer import Measurer
from ..model.reader import Reading
from ..series import Row


class InverseParticipation(Measurer):
    """Σ s_k², where s_k is frequency k's share of the power in a neuron's waves, averaged over the neurons.

    It is 1 for a neuron with one frequency, and 1/n for a neuron that uses n of them alike.
    """

    needs = ("neurons", "ring")

    def __call__(self, reading: Reading) -> Row:
        power = reading.plaids.by_frequency[:, reading.plaids.alive]
        return {"neuron_ipr": (power / power.sum(0)).square().sum(0).nanmean()}
