"""Curved bands that carry something from left to right."""

import numpy as np
from numpy.typing import ArrayLike

from ..engine.marks import Shape


def along(starts: ArrayLike, ends: ArrayLike, share: ArrayLike) -> np.ndarray:
    """Places on the S-shaped curves that leave `starts` and reach `ends` level."""
    start, gap, share = np.asarray(starts), np.subtract(ends, starts), np.asarray(share)
    return start + np.real(gap) * share + 1j * np.imag(gap) * share**2 * (3 - 2 * share)


def put_ribbons(
    shape: Shape, starts: ArrayLike, ends: ArrayLike, first: ArrayLike, last: ArrayLike, grown: float = 1
) -> None:
    """Their widths go from `first` to `last`, and `grown` is the share of the way that they have come."""
    starts, ends, first, last = (np.ravel(x)[:, None] for x in np.broadcast_arrays(starts, ends, first, last))
    shares = np.linspace(0, grown, 18)
    upper, lower = (along(starts + side * first, ends + side * last, shares) for side in (0.5j, -0.5j))
    shape.path(np.hstack([upper, lower[:, ::-1], upper[:, :1]]))
