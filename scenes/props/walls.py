"""The wall of every neuron, running to the edges of the frame."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box
from ...story.moments import Moments
from ..panels import Wall

CLOSE_UP = 0.55
"""The share of the wall's width on which the opening ends."""


def full_wall(run: Analysis, theme: Theme, frame: Box) -> Wall:
    return Wall(run, theme, frame.width, frame.height, captions=False, gaps=False)


def wall_window(wall: Wall, frame: Box, share: float) -> Box:
    """A part of the wall with the frame's shape, near the neuron that the film takes apart."""
    run, tiles = wall.analysis, Box.around(wall.centres).inset(-wall.pitch / 2)
    scale = share * frame.scale_to_fit(tiles)
    width, height = scale * frame.width, scale * frame.height
    wanted = wall.position(run.neurons[Moments(run).lead_slot]).real
    across = np.clip(wanted, tiles.left + width / 2, tiles.right - width / 2)
    return Box(complex(across, tiles.centre.imag), width, height)
