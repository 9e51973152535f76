"""How much of the trained network each of the paper's identities explains, as a share of variance."""

import numpy as np
import torch
from torch import Tensor

from .. import fourier
from ..model.measurer import Measurer, When
from ..model.reader import Reading
from ..series import Row
from .stars import StarClocks


class ExplainedVariance(Measurer):
    needs = ("logits", "keys")
    when = When.AT_REFERENCE

    def __call__(self, reading: Reading) -> Row:
        parts = self.reader.parts
        shares = {"products": self._products(reading), "logits": self._logits(reading)}
        if "embedding" in parts:
            shares["embedding"] = self._in_key_waves(reading.checkpoint.embedding)
        if "readout" in parts:
            shares["readout"] = self._in_key_waves(reading.readout)
        if "neurons" in parts:
            variance = reading.plaids.variance
            shares["neurons"] = float(reading.plaids.shares.sum(1) @ variance / variance.sum())
        # As arrays, since a plain number would be taken for a curve.
        return {f"explained_{name}": [share] for name, share in shares.items()}

    def _in_key_waves(self, by_number: Tensor) -> float:
        power = fourier.by_frequency(self.ring, self.reader.basis_norms(by_number)) ** 2
        return float(power[np.array(self.reference.keys) - 1].sum() / (power.sum() or 1))

    def _stars(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        """[key, pair on the ring]: the stars about their mean, and where the answers lie."""
        clocks, count = StarClocks(self.reference), len(self.reference.keys)
        pairs = np.flatnonzero(self.ring.pairs_on_ring & self.ring.present)
        stars = torch.complex(*clocks.stars(reading.logits)).numpy()[:count, pairs]
        return stars - stars.mean(1, keepdims=True), clocks.turns[:count, self.ring.table.ravel()[pairs]]

    def _products(self, reading: Reading) -> float:
        """The logits along cos(w c) and sin(w c) are multiples of cos(w (a + b)) and sin(w (a + b))."""
        stars, answers = self._stars(reading)
        explained = np.abs((stars * answers.conj()).mean(1)) ** 2
        return float(explained.sum() / (stars.var(1).sum() or 1))

    def _logits(self, reading: Reading) -> float:
        """The logits, about each pair's mean and each answer's, are a sum of α_k cos(w_k (a + b − c))."""
        ring, keys = self.ring, np.array(self.reference.keys)
        stars, answers = self._stars(reading)
        overlaps = np.real(stars * answers.conj()).mean(1, dtype=float)
        explained = overlaps**2 @ fourier.multiplicity(ring)[keys - 1] / ring.period
        pairs = np.flatnonzero(ring.pairs_on_ring & ring.present)
        sums = squares = torch.zeros(())
        for block in self.reader.in_blocks(pairs):
            logits = reading.logits[block][:, ring.on_ring].double()
            logits -= logits.mean(1, keepdim=True)
            sums, squares = sums + logits.sum(0), squares + logits.square_().sum()
        variance = float(squares / len(pairs) - (sums / len(pairs)).square().sum())
        return float(explained / (variance or 1))
