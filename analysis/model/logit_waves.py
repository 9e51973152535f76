"""The waves in a + b in the table of logits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...training.operations import Arithmetic
from .. import fourier
from .group_sums import GroupSums


@dataclass(frozen=True)
class LogitWaves:
    """A wave in a + b depends on a pair only through the result of the operation.

    So the table is first averaged by result, and a one-dimensional transform does the rest. The result is
    the answer, except with random labels.
    """

    basis: Tensor
    """[frequency, result, cos or sin]"""
    averaged: Tensor
    """[result, output]"""
    strengths: Tensor
    """[frequency, cos or sin, output]"""

    def kept(self, ks: Sequence[int]) -> Tensor:
        """[result, output]: the waves at these frequencies, added together."""
        rows = torch.tensor(ks, dtype=torch.int64) - 1
        return torch.einsum("krw,kwc->rc", self.basis[rows], self.strengths[rows])

    @property
    def spectrum(self) -> np.ndarray:
        """[frequency]: each one's norm, leaving out what it adds to all of a pair's logits alike."""
        return (self.strengths - self.strengths.mean(2, keepdim=True)).flatten(1).norm(dim=1).numpy()


class ResultAverages:
    """What all checkpoints share."""

    def __init__(self, ring: Arithmetic) -> None:
        pairs, self.modulus = np.flatnonzero(ring.present), ring.modulus
        self.by_result = GroupSums(pairs, ring.table.ravel()[pairs], ring.modulus)
        waves = fourier.turns(ring, fourier.frequencies(ring))
        self.basis = torch.from_numpy(np.stack([waves.real, waves.imag], axis=-1))
        self.scale = torch.from_numpy(fourier.multiplicity(ring) / ring.period)[:, None, None]

    def __call__(self, outputs: Tensor) -> LogitWaves:
        """`outputs` is [pair, output], for the whole table."""
        sums = self.by_result(outputs)[:, : self.modulus].double()
        averaged = sums / self.by_result.sizes.clamp(min=1)[:, None]
        return LogitWaves(self.basis, averaged, self.scale * (self.basis.mT @ averaged))
