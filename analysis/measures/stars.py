"""Where each pair's logits point on a clock, and how well that is aimed at the answer."""

import numpy as np
import torch
from torch import Tensor

from .. import fourier
from ..model.measurer import Measurer, When
from ..model.reader import Reading
from ..model.reference import Reference
from ..series import Row


class StarClocks:
    """The clock of each key frequency, and then the control's."""

    def __init__(self, reference: Reference) -> None:
        rated = [*reference.keys, reference.control] if reference.control else reference.keys
        self.turns = fourier.turns(reference.reader.ring, rated).astype(np.complex64)
        """[clock, number]"""
        self.waves = torch.from_numpy(np.vstack([self.turns.real, self.turns.imag]))

    def stars(self, logits: Tensor) -> Tensor:
        """[x or y, clock, pair]"""
        return (self.waves @ logits.T).unflatten(0, (2, -1))


class Sharpness(Measurer):
    """Over test pairs, or over all pairs in a run with no split. Each array is [clock]."""

    needs = ("logits", "ring")

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        answers, test = self.reader.answers.numpy(), self.reader.test.numpy()
        self.clocks, self.pairs = StarClocks(reference), test[self.ring.on_ring[answers[test]]]
        self.aims = np.angle(self.clocks.turns[:, answers[self.pairs]])

    def __call__(self, reading: Reading) -> Row:
        x, y = self.clocks.stars(reading.logits).numpy().take(self.pairs, axis=2)
        errors = np.abs(np.arctan2(y, x) - self.aims)
        errors = np.sort(np.minimum(errors, np.abs(np.float32(2 * np.pi) - errors)), axis=1)
        count = len(self.pairs)
        return {
            "clock_sharpness": np.cos(errors).mean(1),
            "clock_error_degrees": np.degrees(errors[:, [(count - 1) // 2, count // 2]].mean(1)),
            "star_reach": np.sqrt(x * x + y * y).mean(1),
        }


class StarsAtReference(Measurer):
    needs = ("logits", "ring")
    when = When.AT_REFERENCE

    def __call__(self, reading: Reading) -> Row:
        stars = torch.complex(*StarClocks(self.reference).stars(reading.logits))
        return {"reference_stars": stars.unflatten(1, (self.ring.modulus, -1))}  # [clock, a, b]
