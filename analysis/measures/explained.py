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
        overlaps, variances = self._stars(reading)
        # The logits along cos(w c) and sin(w c) are multiples of cos(w (a + b)) and sin(w (a + b)).
        products = float((np.abs(overlaps) ** 2).sum() / (variances.sum() or 1))
        shares = {"products": products, "logits": self._logits(reading, np.real(overlaps))}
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
        """[key]: how far the stars follow the answers round the clock, and the stars' variance."""
        all_clocks, count = StarClocks(self.reference), len(self.reference.keys)
        pairs = np.flatnonzero(self.ring.pairs_on_ring & self.ring.present)
        answers = self.ring.table.ravel()[pairs]
        overlaps, variances = np.empty(len(all_clocks.turns), complex), np.empty(len(all_clocks.turns))
        for clocks, (x, y) in all_clocks.in_blocks(reading.logits):
            stars = (x + 1j * y).take(pairs, axis=1)
            stars -= stars.mean(1, keepdims=True)
            aims = all_clocks.turns[clocks].take(answers, axis=1)
            overlaps[clocks], variances[clocks] = (stars * aims.conj()).mean(1, dtype=complex), stars.var(1)
        return overlaps[:count], variances[:count]

    def _logits(self, reading: Reading, overlaps: np.ndarray) -> float:
        """The logits, about each pair's mean and each answer's, are a sum of α_k cos(w_k (a + b − c))."""
        ring, keys = self.ring, np.array(self.reference.keys)
        explained = overlaps**2 @ fourier.multiplicity(ring)[keys - 1] / ring.period
        pairs = np.flatnonzero(ring.pairs_on_ring & ring.present)
        sums = squares = torch.zeros(())
        for block in self.reader.in_blocks(pairs):
            logits = reading.logits[block][:, ring.on_ring].double()
            logits -= logits.mean(1, keepdim=True)
            sums, squares = sums + logits.sum(0), squares + logits.square_().sum()
        variance = float(squares / len(pairs) - (sums / len(pairs)).square().sum())
        return float(explained / (variance or 1))
