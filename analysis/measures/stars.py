"""Where each pair's logits point on a clock, and how well that is aimed at the answer."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from .. import fourier
from ..model.measurer import Measurer, When
from ..model.reader import Reading
from ..model.reference import Reference
from ..series import Row

STARS_PER_BLOCK = 4_000_000


class StarClocks:
    """The clock of each key frequency, and then the control's."""

    def __init__(self, reference: Reference) -> None:
        rated = [*reference.keys, reference.control] if reference.control else reference.keys
        self.turns = fourier.turns(reference.reader.ring, rated).astype(np.complex64)
        """[clock, number]"""

    def in_blocks(self, logits: Tensor) -> Iterator[tuple[slice, np.ndarray]]:
        """A few clocks at a time, with their stars as [x or y, clock, pair].

        If every frequency is a key, all the stars together are as large as the logits.
        """
        size = max(STARS_PER_BLOCK // len(logits), 1)
        for start in range(0, len(self.turns), size):
            clocks = slice(start, start + size)
            waves = torch.from_numpy(np.vstack([self.turns[clocks].real, self.turns[clocks].imag]))
            yield clocks, (waves @ logits.T).unflatten(0, (2, -1)).numpy()


class Sharpness(Measurer):
    """Over test pairs, or over all pairs in a run with no split. Each array is [clock]."""

    needs = ("logits", "ring")

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        answers, test = self.reader.answers.numpy(), self.reader.test.numpy()
        self.clocks, self.pairs = StarClocks(reference), test[self.ring.on_ring[answers[test]]]
        self.answers, self.angles = answers[self.pairs], np.angle(self.clocks.turns)

    def __call__(self, reading: Reading) -> Row:
        sharpness, error, reach = np.empty((3, len(self.angles)), np.float32)
        middle = [(len(self.pairs) - 1) // 2, len(self.pairs) // 2]
        for clocks, stars in self.clocks.in_blocks(reading.logits):
            x, y = stars.take(self.pairs, axis=2)
            errors = np.abs(np.arctan2(y, x) - self.angles[clocks].take(self.answers, axis=1))
            errors = np.sort(np.minimum(errors, np.abs(np.float32(2 * np.pi) - errors)), axis=1)
            sharpness[clocks] = np.cos(errors).mean(1)
            error[clocks] = np.degrees(errors[:, middle].mean(1))
            reach[clocks] = np.sqrt(x * x + y * y).mean(1)
        return {"clock_sharpness": sharpness, "clock_error_degrees": error, "star_reach": reach}


class StarsAtReference(Measurer):
    needs = ("logits", "ring")
    when = When.AT_REFERENCE

    def __call__(self, reading: Reading) -> Row:
        all_clocks, p = StarClocks(self.reference), self.ring.modulus
        stars = np.empty((len(all_clocks.turns), p * p), np.complex64)
        for clocks, (x, y) in all_clocks.in_blocks(reading.logits):
            stars.real[clocks], stars.imag[clocks] = x, y
        return {"reference_stars": stars.reshape(-1, p, p)}  # [clock, a, b]
