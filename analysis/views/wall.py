"""Every neuron's plaid through training, as small tiles."""

from functools import cached_property, lru_cache

import numpy as np

from ..series import Series

SETTLED_SHADE = 0.68


class Wall:
    """The tiles are sorted by clock and then by phase: key frequencies first, and dead neurons last.

    Within a clock, its single-frequency neurons come before the others.

    A tile's axes are a and b, in the order of its neuron's clock at the reference. Without a ring, the
    numbers keep their usual order and the most influential neurons come first.
    """

    def __init__(self, series: Series, steps: np.ndarray, reference_step: int) -> None:
        self.steps = steps
        """Those that are stored."""
        self.neurons = series.load("wall_neurons")[0]
        """[tile]"""
        self.frequencies = series.load("wall_frequencies")[0]
        """[tile]; 0 for a neuron that has none"""
        self.phases = series.load("wall_phases")[0]
        """[tile]: where on its clock the plaid peaks, from 0 to 2π"""
        self._levels, self._ranges = series.on_disk("wall_levels"), series.load("wall_ranges")
        self._reference = steps.tolist().index(reference_step)
        # A film asks for the same two rows frame after frame.
        self._stored = lru_cache(maxsize=4)(self._read)

    def activations(self, step: float) -> np.ndarray:
        """[tile, a, b]. Between stored steps, the two nearest are blended."""
        place = float(np.interp(step, self.steps, np.arange(len(self.steps))))
        row = int(place)
        before = self._stored(row)
        return before.copy() if place == row else before + (self._stored(row + 1) - before) * (place - row)

    def shades(self, step: float) -> np.ndarray:
        """`activations` from 0 to 1, on a scale for each neuron that is fixed over the run.

        A neuron may be many times as active on the plateau as at the end. So its peak at the reference gets
        `SETTLED_SHADE`, and the rest of the scale is logarithmic, up to its peak over the run.
        """
        floor, unit, headroom = self._scale
        size = np.maximum(self.activations(step) - floor, 0) / unit
        # The power 3/4, by square roots: a general power takes ten times as long, in every frame of a film.
        root = np.sqrt(np.minimum(size, 1))
        below, above = root * np.sqrt(root), np.log(np.maximum(size, 1)) / headroom
        return np.minimum(SETTLED_SHADE * below + (1 - SETTLED_SHADE) * above, 1)

    @cached_property
    def _scale(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        lows, highs = self._ranges.transpose(1, 0, 2)[..., None, None]
        floor = np.minimum(lows[self._reference], 0)
        peak = np.maximum(highs.max(0) - floor, 1e-30)
        # A neuron that dies away is not blown up to look alive.
        unit = np.maximum(highs[self._reference] - floor, peak / 50)
        return floor, unit, np.log(np.maximum(peak / unit, 2))

    def _read(self, row: int) -> np.ndarray:
        low, high = self._ranges[row, :, :, None, None]
        return low + self._levels[row] * ((high - low) / 255)
