"""A small copy of every neuron's plaid, for the wall."""

import math

import numpy as np

from ...training.operations import Arithmetic
from .. import fourier
from ..model.measurer import Measurer, When
from ..model.reader import NeuronCells, Reading
from ..model.reference import Reference
from ..series import Row

MOST_CELLS, FEWEST_CELLS = 28, 8
"""Along a tile's side."""
CELLS_IN_WALL = 512 * MOST_CELLS**2
"""About as many as a video frame can show."""


class WallCells(Measurer):
    """Each tile samples the numbers evenly around its neuron's own clock, so one period fills it."""

    needs = ("neurons",)
    when = When.SAMPLED

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        frequency, phase = reference.neuron_frequency, reference.reading.plaids.phase.numpy()
        is_key = np.isin(frequency, reference.keys)
        # Neurons that mix several frequencies would break up their clock's pattern, so they follow it.
        is_mixed = np.zeros_like(is_key)
        if "ring" in reference.parts:
            is_mixed = np.asarray(reference.reading.plaids.shares.sum(1)) <= fourier.SINGLE_FREQUENCY_SHARE
        order = np.lexsort((-reference.influence, phase, is_mixed, frequency, ~is_key, frequency == 0))
        self.layout = {
            "wall_neurons": order,
            "wall_frequencies": frequency[order],
            "wall_phases": phase[order],
        }
        side = min(max(math.isqrt(CELLS_IN_WALL // len(order)), FEWEST_CELLS), MOST_CELLS)
        samples = {k: _around_clock(self.ring, k, side) for k in np.unique(frequency).tolist()}
        numbers = np.array([samples[k] for k in frequency[order].tolist()])
        self.cells = NeuronCells(
            self.reader, numbers[:, :, None] * self.ring.modulus + numbers[:, None], order
        )

    def __call__(self, reading: Reading) -> Row:
        cells = np.nan_to_num(reading.cells, posinf=0, neginf=0)
        low, high = cells.min((1, 2), keepdims=True), cells.max((1, 2), keepdims=True)
        levels = (cells - low) * (255 / np.maximum(high - low, 1e-30)) + 0.5
        row = {
            "wall_levels": levels.astype(np.uint8),  # [tile, a, b]: from the tile's lowest to its highest
            "wall_ranges": np.stack([low.ravel(), high.ravel()]),  # [lowest or highest, tile]
        }
        is_reference = reading.step == self.reference.step
        return row | self.layout if is_reference else row


def _around_clock(ring: Arithmetic, k: int, count: int) -> np.ndarray:
    """Numbers evenly spaced around clock k. For a neuron with no frequency, they keep their usual order."""
    order = fourier.clock_order(ring, k, periods=1) if k else ring.order
    order = order[ring.on_ring[order]]
    count = min(count, len(order))
    return order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]
