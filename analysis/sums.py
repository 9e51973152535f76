"""A sample of sums for a reader to pick from, and what the model makes of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .results import Analysis

SAMPLE, TRAINED = 64, 16


@dataclass(frozen=True)
class Sums:
    pairs: np.ndarray
    """[sum, a or b]"""
    logits: np.ndarray
    """[checkpoint, sum, output], at the checkpoints that were asked for."""

    @cached_property
    def guesses(self) -> np.ndarray:
        """[checkpoint, sum]: the model's answer."""
        return self.logits.argmax(2)

    @cached_property
    def confidence(self) -> np.ndarray:
        """[checkpoint, sum]: the probability that the model gives to its own answer."""
        return 1 / np.exp(self.logits - self.logits.max(2, keepdims=True), dtype=float).sum(2)

    @cached_property
    def scores(self) -> np.ndarray:
        """The logits less each sum's mean, which changes no probability."""
        return self.logits - self.logits.mean(2, keepdims=True)


def sample_sums(analysis: Analysis) -> np.ndarray:
    """[sum, a or b]: the featured sum and others drawn blindly, so that they flatter no model.

    Unseen sums come first, and are those whose mirror (b, a) is unseen too as far as there are enough.
    """
    p, trained, table = analysis.modulus, analysis.trained, analysis.arithmetic
    featured = np.ravel_multi_index(analysis.pair, (p, p))
    usable = (table.pairs_on_ring & table.present).ravel()
    usable[featured] = True
    # The legacy generator's stream is frozen, so a link to a sum outlives an upgrade of numpy.
    drawn = np.random.RandomState(0).permutation(np.flatnonzero(usable))
    drawn = drawn[np.lexsort(((trained.T & ~trained).ravel()[drawn], drawn != featured))]
    seen, unseen = drawn[trained.ravel()[drawn]], drawn[~trained.ravel()[drawn]]
    seen = seen[: max(TRAINED, SAMPLE - len(unseen))]
    unseen = unseen[: SAMPLE - len(seen)]
    return np.column_stack(np.divmod(np.concatenate([np.sort(unseen), np.sort(seen)]), p))
