"""Waves over the numbers 0 … p − 1. An array over frequencies holds k = 1 … ⌊p/2⌋ at index k − 1."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

KEY_SHARE = 0.25
SINGLE_FREQUENCY_SHARE = 0.85


def frequencies(p: int) -> np.ndarray:
    return np.arange(1, p // 2 + 1)


def turns(p: int, ks: Sequence[int] | np.ndarray) -> NDArray[np.complex128]:
    """e^{i·w_k·n}, as [k, n]: where number n belongs on clock k."""
    return np.exp(2j * np.pi * (np.outer(ks, np.arange(p)) % p) / p)


def multiplicity(p: int) -> np.ndarray:
    """How many real waves each frequency has: two, but the last of an even p has no sine."""
    return np.where(2 * frequencies(p) == p, 1, 2)


def wave_parts(values: np.ndarray, ks: Sequence[int]) -> np.ndarray:
    """The part of values[n] at each frequency in `ks`, as [k, n]."""
    p = len(values)
    waves = turns(p, ks)
    strength = waves.conj() @ values * multiplicity(p)[np.array(ks, dtype=int) - 1] / p
    return (strength[:, None] * waves).real


def plaid_parts(plaid: np.ndarray, k: int) -> np.ndarray:
    """The waves of frequency k in plaid[a, b]: those in a, in b, in a + b and in a − b, as [4, a, b]."""
    p = len(plaid)
    a, b = np.indices((p, p))
    lines = [a, b, (a + b) % p, (a - b) % p]
    parts = np.array([wave_parts(np.bincount(n.ravel(), plaid.ravel()) / p, [k])[0][n] for n in lines])
    # At the last frequency of an even p, a + b and a − b make the same wave.
    parts[3] *= 2 * k != p
    return parts


def real_basis(p: int) -> np.ndarray:
    """Orthonormal rows: the constant, then cos and sin of each frequency in turn."""
    waves = turns(p, frequencies(p))
    rows = np.vstack([np.ones(p), np.stack([waves.real, waves.imag], axis=1).reshape(-1, p)])[:p]
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def by_frequency(basis_norms: np.ndarray) -> np.ndarray:
    """Norms along `real_basis`, with cos and sin taken together and the constant dropped."""
    return np.sqrt(np.add.reduceat(basis_norms**2, np.arange(1, len(basis_norms), 2)))


def gini(norms: np.ndarray) -> float:
    """0 when all are equal, near 1 when one holds everything."""
    count = len(norms)
    weights = (count - np.arange(count) - 0.5) / count
    return float(1 - 2 * np.sort(norms) @ weights / norms.sum())


def key_frequencies(spectrum: np.ndarray, generalised: bool) -> list[int]:
    """The frequencies that stand out in the spectrum of W_L."""
    keys = np.flatnonzero(spectrum >= KEY_SHARE * spectrum.max()) + 1
    # The flat spectrum of a lookup table passes the bar almost everywhere.
    return [] if not generalised and len(keys) > len(spectrum) / 4 else keys.tolist()


def clock_order(p: int, k: int, periods: int = 3) -> np.ndarray:
    """The numbers in an order along which frequency k makes only a few slow waves."""
    around = np.argsort(np.arange(p) * k % p, kind="stable")
    strides = np.arange(p) * periods
    # Where a lap would come back to its own start, the next one begins a place further on.
    return around[(strides + strides // math.lcm(p, periods)) % p]
