"""Colours for numbers that may be above or below zero."""

import numpy as np

from ...assets.theme import Theme, ramp


def signed_colours(theme: Theme, values: np.ndarray) -> np.ndarray:
    """RGB for values from −1 to 1."""
    shades = ramp((*theme.negative[::-1], *theme.positive[1:]), 255)
    return shades[np.rint(127 * (values.clip(-1, 1) + 1)).astype(int)]
