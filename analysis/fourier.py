"""Waves around a ring of numbers. An array over frequencies holds k = 1 … ⌊period/2⌋ at index k − 1.

Arrays over numbers are indexed by the number itself. Every wave is zero at a number that is not on the ring.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..training.operations import Arithmetic

SINGLE_FREQUENCY_SHARE = 0.85


def frequencies(ring: Arithmetic) -> np.ndarray:
    return np.arange(1, ring.period // 2 + 1)


def turns(ring: Arithmetic, ks: Sequence[int] | np.ndarray) -> NDArray[np.complex128]:
    """e^{i·w_k·place}, as [k, number]: where each number belongs on clock k."""
    return np.exp(2j * np.pi * (np.outer(ks, ring.places) % ring.period) / ring.period) * ring.on_ring


def star_errors(ring: Arithmetic, stars: np.ndarray, k: int) -> np.ndarray:
    """The signed angle in degrees from each pair's result to its star on clock k. Both are [a, b]."""
    return np.angle(stars * turns(ring, [k])[0, ring.table].conj(), deg=True)


def multiplicity(ring: Arithmetic) -> np.ndarray:
    """How many real waves each frequency has: two, but the last of an even period has no sine."""
    return np.where(2 * frequencies(ring) == ring.period, 1, 2)


def wave_parts(ring: Arithmetic, values: np.ndarray, ks: Sequence[int]) -> np.ndarray:
    """The part of values[number] at each frequency in `ks`, as [k, number]."""
    waves = turns(ring, ks)
    strength = waves.conj() @ values * multiplicity(ring)[np.array(ks, dtype=int) - 1] / ring.period
    return (strength[:, None] * waves).real


def plaid_parts(ring: Arithmetic, plaid: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The waves of frequency k along the ring's four `lines` in plaid[a, b], and their shares of variance."""

    def wave_along(line: np.ndarray) -> np.ndarray:
        means = np.bincount(line.ravel(), plaid.ravel())[ring.places] / ring.period
        return wave_parts(ring, means, [k])[0][ring.order][line]

    parts = np.array([wave_along(line) for line in ring.lines])
    # At the last frequency of an even period, both diagonals make the same wave.
    parts[3] *= 2 * k != ring.period
    return parts, parts[:, ring.pairs_on_ring].var(1) / (plaid[ring.pairs_on_ring].var() or 1)


def real_basis(ring: Arithmetic) -> np.ndarray:
    """Orthonormal rows: the constant, cos and sin of each frequency in turn, then zero if it stands apart."""
    waves = turns(ring, frequencies(ring))
    cos_and_sin = np.stack([waves.real, waves.imag], axis=1).reshape(-1, ring.modulus)[: ring.period - 1]
    rows = np.vstack([ring.on_ring, cos_and_sin, np.eye(ring.modulus)[~ring.on_ring]])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def keeping(ring: Arithmetic, ks: Sequence[int]) -> np.ndarray:
    """The rows of `real_basis` that are left when every wave is deleted but those at `ks`."""
    basis, rows = real_basis(ring), np.arange(ring.modulus)
    return basis[np.isin((rows + 1) // 2, [0, *ks]) | (rows >= ring.period)]


def by_frequency(ring: Arithmetic, basis_norms: np.ndarray) -> np.ndarray:
    """Norms along the waves of `real_basis`, with cos and sin taken together."""
    return np.sqrt(np.add.reduceat(basis_norms[: ring.period] ** 2, np.arange(1, ring.period, 2)))


def gini(norms: np.ndarray) -> float:
    """0 when all are equal, near 1 when one holds everything."""
    count = len(norms)
    weights = (count - np.arange(count) - 0.5) / count
    return float(1 - 2 * np.sort(norms) @ weights / norms.sum()) if norms.any() else 0.0


def clock_order(ring: Arithmetic, k: int, periods: int = 3) -> np.ndarray:
    """The numbers in an order along which frequency k makes only a few slow waves."""
    n = ring.period
    around, strides = np.argsort(np.arange(n) * k % n, kind="stable"), np.arange(n) * periods
    # Where a lap would come back to its own start, the next one begins a place further on.
    return np.append(ring.order[around[(strides + strides // math.lcm(n, periods)) % n]], ring.order[n:])
