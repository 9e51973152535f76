"""The numbers' embeddings as dots on a clock of each frequency."""

import numpy as np
import torch
from torch import Tensor

from .. import fourier
from ..model.measurer import Measurer
from ..model.reader import Reading
from ..model.reference import Reference
from ..series import Row


class ClockDots(Measurer):
    """Every checkpoint is seen on the planes of the reference one.

    An embedding's own plane for a frequency shows a rough circle even when the weights are random.
    """

    needs = ("embedding", "ring")

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        waves = fourier.turns(self.ring, fourier.frequencies(self.ring))
        cos_and_sin = np.stack([waves.real, waves.imag], axis=1)
        cos_and_sin[fourier.multiplicity(self.ring) == 1, 1] = 0
        planes = torch.from_numpy(cos_and_sin).float() @ self._centred(reference.reading)
        self.planes = torch.nn.functional.normalize(planes, dim=-1)

    def __call__(self, reading: Reading) -> Row:
        return {
            "clock_dots": (self.planes @ self._centred(reading).T).mT.half()
        }  # [frequency, number, x or y]

    def _centred(self, reading: Reading) -> Tensor:
        numbers = reading.checkpoint.embedding
        return numbers - numbers[self.ring.on_ring].mean(0)
