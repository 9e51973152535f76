"""How each neuron's plaid splits into waves, added up block by block."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...training.operations import Arithmetic
from .. import fourier
from .group_sums import GroupSums


@dataclass(frozen=True)
class PlaidWaves:
    """Of every neuron, over the pairs on the ring. Without a ring there is only the variance."""

    variance: Tensor
    """[neuron]; exactly 0 for a dead one"""
    power: Tensor
    """[line, frequency, neuron]: the variance in the waves along a, b, a + b and a − b"""
    along_a: Tensor
    """[cos or sin, frequency, neuron]: the waves along a, on any scale"""

    @cached_property
    def alive(self) -> Tensor:
        return self.variance > 0

    @cached_property
    def by_frequency(self) -> Tensor:
        """[frequency, neuron]: the power along all four lines."""
        return self.power.sum(0)

    @cached_property
    def frequency(self) -> Tensor:
        """[neuron]: the one that holds most variance; 0 for a dead neuron, or if there is no ring."""
        if not self.power.numel():
            return torch.zeros(len(self.variance), dtype=torch.int64)
        return (torch.from_numpy(self.by_frequency.numpy().argmax(0)) + 1) * self.alive

    @cached_property
    def shares(self) -> Tensor:
        """[neuron, line]: the shares of variance in the waves of the neuron's own frequency."""
        own = self.power[:, self.frequency - 1, torch.arange(len(self.variance))] / self.variance
        return own.where(self.alive, 0.0).T

    @property
    def phase(self) -> Tensor:
        """[neuron]: where on its clock the neuron's wave in a peaks, from 0 to 2π."""
        if not self.power.numel():
            return torch.zeros(len(self.variance))
        cos, sin = self.along_a[:, self.frequency - 1, torch.arange(len(self.variance))]
        return sin.atan2(cos) % (2 * torch.pi)


class PlaidLines:
    """What all checkpoints share.

    Frequency k's block of a plaid's 2-D spectrum holds waves along the ring's four `lines` and no others.
    Sums along rows, columns and the two diagonals are therefore all that is needed.
    """

    def __init__(self, ring: Arithmetic, blocks: Sequence[np.ndarray]) -> None:
        self.ring, on_ring = ring, ring.pairs_on_ring.ravel()
        self.pairs = int(on_ring.sum())
        self.apart = [torch.from_numpy(np.flatnonzero(~on_ring[block])) for block in blocks]
        # Without a ring, the rows of the table serve to find the mean.
        self.length = n = ring.period if ring.has_ring else ring.modulus
        lines = ring.lines.reshape(4, -1) if ring.has_ring else np.arange(n * n)[None] // n
        lines = lines + n * np.arange(len(lines))[:, None]
        self.sums = []
        for block in blocks:
            rows = np.flatnonzero(on_ring[block])
            groups = lines[:, block[rows]].ravel()
            self.sums.append(GroupSums(np.tile(rows, len(lines)), groups, n * len(lines)))
        if ring.has_ring:
            waves = fourier.turns(ring, fourier.frequencies(ring))[:, ring.order[:n]]
            self.waves = torch.from_numpy(np.vstack([waves.real, waves.imag]) / n**2).float()
            self.weight = torch.from_numpy(fourier.multiplicity(ring)).float().repeat(4, 1)[..., None]
            if n % 2 == 0:
                # At the last frequency of an even period, both diagonals make the same wave.
                self.weight[3, -1] = 0


class PlaidTally:
    """One checkpoint's running sums."""

    def __init__(self, lines: PlaidLines) -> None:
        self.lines = lines
        self.level = self.sums = self.squares = torch.zeros(())

    def add(self, block: int, activations: Tensor) -> None:
        """`activations` is [pair, neuron], and is used up."""
        if block == 0:
            # Taking a rough mean away keeps float32 accurate for a neuron that hardly varies.
            self.level = activations[:: len(activations) // 64 + 1].mean(0)
        activations -= self.level
        activations[self.lines.apart[block]] = 0
        self.sums = self.sums + self.lines.sums[block](activations)
        self.squares = self.squares + activations.square_().sum(0).double()

    def waves(self) -> PlaidWaves:
        lines = self.lines
        sums = self.sums.unflatten(0, (-1, lines.length))
        variance = self.squares / lines.pairs - (sums[0].sum(0).double() / lines.pairs).square()
        # A constant neuron's variance is only rounding error.
        variance = variance.where(variance > 1e-12 * self.level.double().square(), 0.0)
        if not lines.ring.has_ring:
            return PlaidWaves(variance, torch.empty(0), torch.empty(0))
        waves = (lines.waves @ sums).unflatten(1, (2, -1))
        return PlaidWaves(variance, waves.double().square_().sum(1) * lines.weight, waves[0])
