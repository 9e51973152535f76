"""The rules that choose which sum the pictures follow."""

from collections.abc import Iterable

import numpy as np

from ..training.operations import Arithmetic


def choose_sum(
    ring: Arithmetic, trained: np.ndarray, right: np.ndarray, star_errors: Iterable[np.ndarray] = ()
) -> tuple[int, int]:
    """A typical unseen sum: learnt at a middling time, and with a middling error on every key clock.

    `trained` is [a, b], `right` is [checkpoint, a, b] and `star_errors` is [key, a, b]. The sum's mirror is
    unseen too, since the model can answer b + a from having memorised a + b.
    """
    p = len(trained)
    a, b = np.indices((p, p))
    # Going back from a wraps around as going forward from p − a does.
    start = p - a if ring.has_ring and ring.direction < 0 else a
    wraps = (start + b > p + p // 8) & (start + b < 2 * p - p // 4)
    unseen = _narrowed(ring.present, ring.pairs_on_ring, ~trained, ~trained.T)
    candidates = _narrowed(unseen, a != b, wraps)

    learnt = _learnt_for_good(right)
    times = np.sort(learnt[candidates])
    oddness = None
    for sizes in map(np.abs, star_errors):
        off_middle = np.abs(np.sort(sizes[unseen]).searchsorted(sizes) / unseen.sum() - 0.5)
        oddness = off_middle if oddness is None else np.maximum(oddness, off_middle)
    if oddness is None:
        candidates = candidates & (learnt == times[len(times) // 2])
        oddness = np.hypot(start - 0.75 * p, b - 0.6 * p)
    else:
        candidates = candidates & (learnt >= times[len(times) // 3]) & (learnt <= times[2 * len(times) // 3])
    first, second = divmod(int(np.where(candidates, oddness, np.inf).argmin()), p)
    return first, second


def _narrowed(pairs: np.ndarray, *wishes: np.ndarray) -> np.ndarray:
    """Each wish in turn is granted, unless it would leave no pair."""
    for wish in wishes:
        if (pairs & wish).any():
            pairs = pairs & wish
    return pairs


def _learnt_for_good(right: np.ndarray) -> np.ndarray:
    """[a, b]: the first checkpoint from which each pair stays right.

    It is taken up to the best checkpoint, so that a later loss spike does not count as unlearning.
    """
    counts = [np.count_nonzero(table) for table in right]
    learnt = np.zeros(right.shape[1:], dtype=np.int32)
    for index, table in enumerate(right[: int(np.argmax(counts)) + 1]):
        np.maximum(learnt, ~table * np.int32(index + 1), out=learnt)
    return learnt


def trained_twin(answers: np.ndarray, trained: np.ndarray, pair: tuple[int, int]) -> tuple[int, int]:
    """The training sum nearest to `pair`, among those with the same answer if there are any.

    In a run with no split, it is `pair` itself.
    """
    a, b = np.nonzero(trained)
    if not len(a):
        return pair
    best = np.lexsort((b, a, np.hypot(a - pair[0], b - pair[1]), answers[a, b] != answers[pair]))[0]
    return int(a[best]), int(b[best])
