"""Numbers as dots on clocks, and how well the model's output points at the answer."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..training.task import Task
from . import fourier


class ClockMeasures:
    """Every checkpoint is seen on the planes of the reference one.

    An embedding's own plane for a frequency shows a rough circle even when the weights are random.
    """

    def __init__(self, task: Task, reference_W_E: Tensor, rated: Sequence[int]) -> None:
        ring = task.arithmetic
        self.on_ring = torch.from_numpy(ring.on_ring)
        waves = fourier.turns(ring, fourier.frequencies(ring))
        cos_and_sin = np.stack([waves.real, waves.imag], axis=1)
        cos_and_sin[fourier.multiplicity(ring) == 1, 1] = 0
        planes = torch.from_numpy(cos_and_sin).float() @ self._centred(reference_W_E)
        self.planes = torch.nn.functional.normalize(planes, dim=-1)
        self.test = torch.from_numpy(task.test[ring.on_ring[task.answers[task.test]]])
        rated_waves = torch.from_numpy(fourier.turns(ring, rated).T.copy()).to(torch.complex64)
        self.waves = torch.view_as_real(rated_waves).flatten(1)
        self.undo_answer = rated_waves[task.answers[self.test.numpy()]].conj()

    def __call__(self, W_E: Tensor, logits: Tensor) -> dict[str, object]:
        stars = torch.view_as_complex((logits @ self.waves)[self.test].unflatten(1, (-1, 2)))
        errors = (stars * self.undo_answer).angle().T.contiguous()
        return {
            "clock_dots": (self.planes @ self._centred(W_E).T).mT.half(),
            "clock_sharpness": errors.cos().mean(1),
            "clock_error_degrees": np.degrees(np.median(errors.abs().numpy(), axis=1)),
            "star_reach": stars.abs().mean(0),
        }

    def _centred(self, W_E: Tensor) -> Tensor:
        numbers = W_E.T[:-1]
        return numbers - numbers[self.on_ring].mean(0)
