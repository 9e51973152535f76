"""The ways in which a source may have divided the pairs between training and test."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ...core.errors import UserError, check_range
from ...training.operations import HOLE, OPERATIONS, modulus_fault, needs_labels
from ...training.settings import LIMITS, Settings
from ...training.task import PAIRS, Task
from .options import SHUFFLES, as_flags

DEMO_SEED = 598
USUAL_SEEDS = (*range(21), 42, 100, 123, DEMO_SEED, 999, 1234, 1337)
# Roundest first: in a small table, several give the same number of pairs.
USUAL_FRACTIONS = (
    *(n / 10 for n in range(1, 10)),
    *(n / 100 for n in range(5, 96, 5)),
    *(1 / 3, 2 / 3, 1 / 8, 3 / 8, 5 / 8, 7 / 8),
    *(n / 100 for n in range(5, 96)),
)
NO_FLUKE = 1e-9
"""What is less likely than this to happen by chance is taken as shown."""


@dataclass(frozen=True)
class Split:
    order: np.ndarray
    """The training pairs, then those that the source tested on."""
    cut: int
    """How many of them are training pairs. 0 if the split is not known."""
    train_fraction: float | None = None
    split_seed: int | None = None
    shuffle: str | None = None

    @classmethod
    def shuffled(cls, table: Task, train_fraction: float, seed: int, shuffle: str) -> "Split":
        order = table.pairs[_permutation(len(table.pairs), seed, shuffle)]
        return cls(order, 0, None, seed, shuffle).cut_at(train_fraction)

    def cut_at(self, train_fraction: float) -> "Split":
        return replace(self, cut=int(train_fraction * len(self.order)), train_fraction=train_fraction)

    @property
    def train(self) -> np.ndarray:
        return self.order[: self.cut].copy()


@dataclass(frozen=True)
class Guess:
    """One account of how a source was trained."""

    table: Task
    """The answers. It has no training pairs."""
    split: Split
    loss: str = Settings.loss

    @property
    def task(self) -> Task:
        return replace(self.table, train=self.split.train)

    def options(self) -> dict[str, Any]:
        """Those of `grokfilm import` that say the same."""
        split = {name: getattr(self.split, name) for name in ("split_seed", "train_fraction", "shuffle")}
        return {"operation": self.table.operation, **split, "loss": self.loss}

    def flags(self) -> str:
        """As the user would type them, without the defaults."""
        options = {
            name: value for name, value in self.options().items() if value not in ("python", Settings.loss)
        }
        if self.split.split_seed is None:
            options = {name: options[name] for name in ("operation", "loss") if name in options}
        return as_flags(options)

    def contradicts(self, options: Mapping[str, Any]) -> bool:
        return any(options.get(name, value) != value for name, value in self.options().items())


def table_of(modulus: int, operation: str, pairs: str = "all", labels: np.ndarray | None = None) -> Task:
    """A task with no training pairs."""
    return Task.shuffled(modulus, 0, 0, operation, pairs, labels)


def usual_tables(modulus: int, pairs: str = "all") -> list[Task]:
    """Of every operation that has a rule for this modulus."""
    names = [name for name in OPERATIONS if not needs_labels(name) and not modulus_fault(name, modulus)]
    return [table_of(modulus, name, pairs) for name in names]


@lru_cache(maxsize=256)
def _permutation(count: int, seed: int, shuffle: str) -> np.ndarray:
    if shuffle == "torch":
        return torch.randperm(count, generator=torch.Generator().manual_seed(seed)).numpy()
    if shuffle == "numpy":
        return np.random.RandomState(seed).permutation(count)
    if shuffle == "numpy-rng":
        return np.random.default_rng(seed).permutation(count)
    places = list(range(count))
    random.Random(seed).shuffle(places)
    return np.array(places)


def usual_splits(table: Task, hints: Mapping[str, Any]) -> Iterator[list[Split]]:
    """In families that share a shuffle, and differ in where it is cut."""
    fractions = usual_fractions(len(table.pairs), hints).values()
    for seed, shuffle in _usual_shuffles(hints):
        whole = Split.shuffled(table, 1, seed, shuffle)
        yield [whole.cut_at(fraction) for fraction in fractions]


def _usual_shuffles(hints: Mapping[str, Any]) -> Iterator[tuple[int, str]]:
    seeds = [hints.get("split_seed"), hints.get("seed"), *USUAL_SEEDS]
    for seed in dict.fromkeys(seed for seed in seeds if isinstance(seed, int) and 0 <= seed < 2**32):
        yield from ((seed, shuffle) for shuffle in SHUFFLES)


def usual_fractions(count: int, hints: Mapping[str, Any]) -> dict[int, float]:
    """By how many of `count` pairs each gives."""
    fractions = [hints.get("train_fraction"), *USUAL_FRACTIONS]
    by_pairs = {int(fraction * count): fraction for fraction in reversed(fractions) if fraction}
    return {pairs: fraction for pairs, fraction in by_pairs.items() if pairs}


def stored_split(
    train: np.ndarray, test: np.ndarray | None, table: Task, hints: Mapping[str, Any], where: str
) -> Split:
    """From indices. It has a seed if a usual shuffle gives it."""
    rest = np.setdiff1d(table.pairs, train)
    test = rest if test is None else test
    if not len(test) or np.isin(test, train).any():
        raise UserError(f"The test pairs of {where} are missing, or overlap its training pairs.")
    order = np.concatenate([train, test])
    if (outside := order[table.answers[order] == HOLE]).size:
        a, b = divmod(int(outside[0]), table.modulus)
        raise UserError(f"{where} has the pair {a}, {b}, which has no answer. Check the operation and pairs.")
    count = len(table.pairs)
    fraction = usual_fractions(count, hints).get(len(train), len(train) / count)
    check_range(f"The share of the pairs that {where} trained on", fraction, *LIMITS["train_fraction"])
    is_train = np.isin(table.pairs, train)
    for seed, shuffle in _usual_shuffles(hints):
        if is_train[_permutation(count, seed, shuffle)[: len(train)]].all():
            return Split(order, len(train), fraction, seed, shuffle)
    return Split(order, len(train), fraction)


def pairs_shown_by(used: np.ndarray, modulus: int) -> str:
    """Which pairs the table keeps, going by those that were used: all, unless some are plainly left out."""
    numbers = np.divmod(np.arange(modulus**2), modulus)
    for name, keeps in PAIRS.items():
        kept = np.broadcast_to(keeps(*numbers), modulus**2)
        if kept[used].all() and kept.mean() ** len(used) < NO_FLUKE:
            return name
    return "all"


def as_indices(pairs: np.ndarray, modulus: int, what: str) -> np.ndarray:
    """From indices p·a + b, a mask over the table, or rows of tokens: `a b`, `a b =`, `a op b =`…"""
    if pairs.dtype == bool and pairs.size == modulus**2:
        return np.flatnonzero(pairs)
    if pairs.ndim == 2 and len(pairs) and 2 <= pairs.shape[1] <= 5:
        has_operator = pairs.shape[1] > 2 and len(pairs) > modulus and np.ptp(pairs[:, 1]) == 0
        a_and_b = pairs[:, [0, 2] if has_operator else [0, 1]]
        if ((a_and_b >= 0) & (a_and_b < modulus)).all():
            pairs = a_and_b @ [modulus, 1]
    if pairs.ndim != 1 or len(np.unique(pairs)) < len(pairs) or ((pairs < 0) | (pairs >= modulus**2)).any():
        raise UserError(
            f"{what} must be distinct indices {modulus}·a + b, or rows of a and b below {modulus}."
        )
    return pairs.astype(np.int64)
