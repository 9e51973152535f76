"""The rules that choose which sum and which neurons the pictures follow."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from ..training.operations import Arithmetic

WALL = 8


def choose_sum(ring: Arithmetic, trained: np.ndarray, right: np.ndarray) -> tuple[int, int]:
    """A typical unseen sum: of those that wrap around, the one learnt for good at the median checkpoint.

    `trained` is [a, b] and `right` is [checkpoint, a, b]. The sum's mirror is unseen too, since the
    model can answer b + a from having memorised a + b.
    """
    p = len(trained)
    a, b = np.indices((p, p))
    # Going back from a wraps around as going forward from p − a does.
    start = a if ring.direction > 0 else p - a
    wraps = (start + b > p + p // 8) & (start + b < 2 * p - p // 4)
    candidates = ring.pairs_on_ring
    for wish in (~trained, ~trained.T, a != b, wraps):
        if (candidates & wish).any():
            candidates = candidates & wish
    # Once most sums are right, a later loss spike should not count as unlearning them.
    peak = max(range(len(right)), key=lambda index: np.count_nonzero(right[index]))
    backwards = right.reshape(len(right), -1)[: peak + 1].take(np.flatnonzero(candidates), axis=1)[::-1]
    learnt = np.zeros((p, p), dtype=int)
    learnt[candidates] = np.where(backwards.all(0), 0, peak + 1 - backwards.argmin(0))
    median = np.sort(learnt[candidates])[candidates.sum() // 2]
    distance = np.where(candidates & (learnt == median), np.hypot(start - 0.75 * p, b - 0.6 * p), np.inf)
    first, second = divmod(int(distance.argmin()), p)
    return first, second


def trained_twin(answers: np.ndarray, trained: np.ndarray, pair: tuple[int, int]) -> tuple[int, int]:
    """The training sum nearest to `pair`, among those with the same answer if there are any."""
    a, b = np.nonzero(trained)
    best = np.lexsort((b, a, np.hypot(a - pair[0], b - pair[1]), answers[a, b] != answers[pair]))[0]
    return int(a[best]), int(b[best])


def choose_neurons(frequency: np.ndarray, influence: np.ndarray, keys: Sequence[int]) -> tuple[int, ...]:
    """The most influential neuron of each key frequency in turn, then the second of each, and so on."""
    ranked = np.argsort(-influence, kind="stable").tolist()
    rounds = zip_longest(*([n for n in ranked if frequency[n] == k] for k in keys))
    chosen = list(dict.fromkeys([n for row in rounds for n in row if n is not None] + ranked))[:WALL]
    return tuple(sorted(chosen, key=lambda n: frequency[n]))
