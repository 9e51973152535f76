"""The rules that pick the key frequencies, and the controls to set beside them."""

from collections.abc import Sequence

import numpy as np

MAX_CLOCKS = 8
"""The most that are shown at once."""
READOUT_BAR = 0.25
"""In the spectrum of W_L or of the embedding, a key frequency has this share of the largest norm."""
LOGIT_BAR = 0.1
"""The same in the logits, whose waves are products of several weights and so differ more."""
MOSTLY_RIGHT = 0.9
MOST_POWER = 0.85


def key_frequencies(spectrum: np.ndarray, bar: float, accuracy: float) -> list[int]:
    """Those that reach `bar` times the largest. There are none if the network has only memorised."""
    stands_out = spectrum >= bar * spectrum.max()
    if accuracy >= MOSTLY_RIGHT or _is_concentrated(spectrum, stands_out):
        return (np.flatnonzero(stands_out) + 1).tolist()
    return []


def few_clocks_behind(keys: Sequence[int], embedding: np.ndarray) -> list[int]:
    """The few frequencies of the embedding, if the logits' `keys` are most of them all; else none.

    A second layer can sharpen the scores into one spike, which has every frequency whatever clocks made it.
    """
    if 2 * len(keys) <= len(embedding):
        return []
    return key_frequencies(embedding, READOUT_BAR, accuracy=0)


def _is_concentrated(spectrum: np.ndarray, stands_out: np.ndarray) -> bool:
    """A lookup table's flat spectrum passes the bar almost everywhere.

    At a small modulus four clocks are already over a quarter of all frequencies, so their power counts too.
    """
    power = np.square(spectrum)
    holds_most = power[stands_out].sum() > MOST_POWER * power.sum()
    return bool(stands_out.mean() <= 0.25 or (stands_out.mean() <= 0.5 and holds_most))


def middling_frequencies(spectrum: np.ndarray, keys: Sequence[int], count: int) -> list[int]:
    """The `count` frequencies outside K that are nearest to the median strength; none if too few are left."""
    others = [k for k in (np.argsort(spectrum, kind="stable") + 1).tolist() if k not in keys]
    if count > len(others):
        return []
    start = len(others) // 2 - count // 2
    return sorted(others[start : start + count])


def first_lasting_lead(spectra: np.ndarray, keys: Sequence[int]) -> int | None:
    """The first row of [checkpoint, frequency] from which every key frequency is above all the others."""
    is_key = np.isin(np.arange(1, spectra.shape[1] + 1), keys)
    if is_key.all() or not is_key.any():
        return None
    behind = np.flatnonzero(spectra[:, is_key].min(1) <= spectra[:, ~is_key].max(1))
    first = int(behind[-1]) + 1 if len(behind) else 0
    return first if first < len(spectra) else None
