"""The featured neurons' plaids, and the wall of all neurons."""

from functools import cached_property

import numpy as np

from .. import fourier
from ..activations import ACTIVATIONS
from ..series import DiskArray, Series
from .base import AnalysisBase
from .wall import Wall


class PlaidView(AnalysisBase):
    """A `slot` is a position in `neurons`."""

    @cached_property
    def neuron_inputs(self) -> DiskArray:
        """[checkpoint, featured neuron, a, b], before `activate`."""
        return Series(self.plaids_folder).on_disk("neuron_inputs")

    def activate(self, inputs: np.ndarray) -> np.ndarray:
        """The neurons' activation function. Where their inputs are not known, their outputs stand in."""
        return ACTIVATIONS[self.architecture.activation](inputs) if "neuron_inputs" in self.parts else inputs

    def plaids(self, index: int) -> np.ndarray:
        """[featured neuron, a, b]"""
        return self.activate(self.neuron_inputs[index].astype(np.float32))

    def plaid_frequency(self, slot: int) -> int:
        """The frequency of a featured neuron at the reference checkpoint; 0 if it is dead or has no ring."""
        return int(self.measures.neuron_frequency[self.reference, self.neurons[slot]])

    def number_order(self, k: int, natural: bool = False) -> np.ndarray:
        """The order of the numbers that makes a wave readable, if k is a key frequency; else the ring's."""
        sorts = k in self.key_frequencies and not natural
        return fourier.clock_order(self.arithmetic, k) if sorts else self.arithmetic.order

    def plaid_order(self, slot: int, natural: bool = False) -> np.ndarray:
        """`number_order` for a featured neuron."""
        return self.number_order(self.plaid_frequency(slot), natural)

    def plaid_shades(self, inputs: np.ndarray) -> np.ndarray:
        """Featured neurons' inputs, [neuron, a, b], as activations from 0 to 1 on a scale fixed over the run.

        Activations peak mid-run at about twice their final size, so the top of the scale is compressed.
        """
        return np.tanh(np.maximum(self.activate(inputs), 0) * self._plaid_gains[:, None, None])

    @cached_property
    def plaid_peaks(self) -> np.ndarray:
        """[featured neuron]: its largest activation on the ring, at the reference."""
        return self.plaids(self.reference)[:, self.arithmetic.pairs_on_ring].max(1).clip(0)

    @cached_property
    def _plaid_gains(self) -> np.ndarray:
        return 1.1 / np.maximum(self.plaid_peaks, 0.05 * self.plaid_peaks.max() or 1)

    def pools(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Rising counts of key frequency k's neurons, strongest first, and what that many add to the
        featured answer's logit at the reference checkpoint, as [count, a, b] about its mean.

        It needs `readout`. Of many key frequencies, only the strongest and those that are shown have pools.
        """
        series = Series(self.pools_folder)
        row = series.curves()["frequency"].tolist().index(k)
        return series.load("counts")[row], series.on_disk("pools")[row]

    @cached_property
    def wall(self) -> Wall:
        return Wall(self.measures.series, self.steps[self.sampled], int(self.steps[self.reference]))
