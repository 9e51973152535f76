"""The ways in which a source may have divided the pairs between training and test."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ...core.errors import UserError, check_range
from ...training.settings import LIMITS
from ...training.task import Task
from .options import SHUFFLES

DEMO_SEED = 598
USUAL_SEEDS = (*range(21), 42, 100, 123, DEMO_SEED, 999, 1234, 1337)
# Roundest first: in a small table, several give the same number of pairs.
USUAL_FRACTIONS = (
    *(n / 10 for n in range(1, 10)),
    *(n / 100 for n in range(5, 96, 5)),
    *(1 / 3, 2 / 3, 1 / 8, 3 / 8, 5 / 8, 7 / 8),
    *(n / 100 for n in range(5, 96)),
)


@dataclass(frozen=True)
class Split:
    order: np.ndarray
    """The training pairs, then those that the source tested on."""
    cut: int
    train_fraction: float
    split_seed: int | None = None
    shuffle: str | None = None

    @classmethod
    def shuffled(cls, modulus: int, train_fraction: float, seed: int, shuffle: str) -> "Split":
        order = _order(modulus, seed, shuffle)
        return cls(order, int(train_fraction * modulus**2), train_fraction, seed, shuffle)

    @property
    def train(self) -> np.ndarray:
        return self.order[: self.cut].copy()


@lru_cache(maxsize=2 * len(USUAL_SEEDS) + 4)
def _order(modulus: int, seed: int, shuffle: str) -> np.ndarray:
    if shuffle == "torch":
        return torch.randperm(modulus**2, generator=torch.Generator().manual_seed(seed)).numpy()
    return Task.shuffled(modulus, 1, seed).train


def usual_shuffles(hints: Mapping[str, Any]) -> Iterator[tuple[int, str]]:
    seeds = [hints.get("split_seed"), hints.get("seed"), *USUAL_SEEDS]
    for seed in dict.fromkeys(seed for seed in seeds if seed is not None):
        yield from ((seed, shuffle) for shuffle in SHUFFLES)


def usual_fractions(modulus: int, hints: Mapping[str, Any]) -> dict[int, float]:
    """By the number of pairs that each gives."""
    fractions = [hints.get("train_fraction"), *USUAL_FRACTIONS]
    return {int(fraction * modulus**2): fraction for fraction in reversed(fractions) if fraction}


def stored_split(
    train: np.ndarray, test: np.ndarray | None, modulus: int, hints: Mapping[str, Any], where: str
) -> Split:
    """With its seed, if a usual shuffle gives it."""
    train = _indices(train, modulus, f"The training pairs of {where}")
    rest = np.setdiff1d(np.arange(modulus**2), train)
    test = rest if test is None else _indices(test, modulus, f"The test pairs of {where}")
    if not len(test) or np.isin(test, train).any():
        raise UserError(f"The test pairs of {where} are missing, or overlap its training pairs.")
    fraction = usual_fractions(modulus, hints).get(len(train), len(train) / modulus**2)
    check_range(f"The share of the pairs that {where} trained on", fraction, *LIMITS["train_fraction"])
    is_train = ~np.isin(np.arange(modulus**2), rest)
    giving = (made for made in usual_shuffles(hints) if is_train[_order(modulus, *made)[: len(train)]].all())
    return Split(np.concatenate([train, test]), len(train), fraction, *next(giving, (None, None)))


def _indices(pairs: np.ndarray, modulus: int, what: str) -> np.ndarray:
    """From indices p·a + b, rows that start with a and b, or a mask over the table."""
    if pairs.dtype == bool and pairs.size == modulus**2:
        return np.flatnonzero(pairs)
    if (
        pairs.ndim == 2
        and pairs.shape[1] in (2, 3)
        and ((pairs[:, :2] >= 0) & (pairs[:, :2] < modulus)).all()
    ):
        pairs = modulus * pairs[:, 0] + pairs[:, 1]
    if pairs.ndim != 1 or len(np.unique(pairs)) < len(pairs) or ((pairs < 0) | (pairs >= modulus**2)).any():
        raise UserError(
            f"{what} must be distinct indices {modulus}·a + b, or rows of a and b below {modulus}."
        )
    return pairs.astype(np.int64)
