"""The wall: every neuron's plaid at once, sorted by clock and phase."""

import math

import numpy as np

from ...analysis.results import MAX_CLOCKS
from ...assets.theme import ramp, rgb
from ...story import values, wording
from ...story.wording import caption
from . import pointers, strips, tiles
from .phase_bands import has_phases
from .sheet import EDGE, LINE, Sheet
from .typeface import LARGE

GROUT, GAP = 3, 10
"""Between tiles and between clocks, in the tiles' own pixels."""
LARGEST_TILE = 0.4


def wall(s: Sheet) -> str:
    index = s.run.nearest_sampled(s.run.steps[s.subject.index])
    _draw_walls(s, [index], 2.2 if s.narrow else 2.0)
    return _caption(s, s.run.at_step(index))


def strip(s: Sheet) -> str:
    indices = sorted({s.run.nearest_sampled(s.run.steps[index]) for index in s.subject.strip})
    _draw_walls(s, indices, 1.0)
    return _caption(s, strips.steps_shown(s, indices))


def _groups(s: Sheet) -> dict[int, np.ndarray]:
    """The tiles of each key frequency, and under 0 all the others. With too many to name, all are others."""
    keys = s.run.key_frequencies if len(s.run.key_frequencies) <= MAX_CLOCKS else ()
    clocks = np.where(np.isin(s.run.wall.frequencies, keys), s.run.wall.frequencies, 0)
    return {k: np.flatnonzero(clocks == k) for k in dict.fromkeys(clocks.tolist())}


def _draw_walls(s: Sheet, indices: list[int], height: float) -> None:
    """One under another, each about `height` high."""
    groups, width = _groups(s), s.width - 2 * EDGE
    count = sum(map(len, groups.values()))
    rows = max(round(math.sqrt(count * height * s.stretch / width)), 1)
    for place, index in enumerate(indices):
        pixels, middles = _mosaic(s, s.run.wall.shades(s.run.steps[index]), groups, rows)
        down = min(width * len(pixels) / pixels.shape[1], LARGEST_TILE * rows)
        across = down * pixels.shape[1] / len(pixels)
        left, is_named = (s.width - across) / 2, place == 0 and list(groups) != [0]
        if s.run.story.dated:
            phase = f", {s.subject.phase_at(index)}" if has_phases(s) else ""
            s.text(left, s.y + LINE / 2, f"step {s.run.steps[index]:,}{phase}", LARGE, ha="left")
            s.y += LINE + 0.02
        s.y += pointers.ROOM_ABOVE if is_named else 0
        ax = s.axes(left, s.y, across, down)
        ax.set(xlim=(0, 1), ylim=(0, 1))
        ax.set_axis_off()
        tiles.picture(s, ax, pixels)
        if is_named:
            names = [
                (str(k) if len(groups) > 6 and s.narrow else f"k = {k}") if k else "others" for k in groups
            ]
            colours = [s.theme.restricted if k else s.theme.muted for k in groups]
            pointers.above(s, ax, middles, names, colours, spill=(0, 0))
        s.y += down + (0.07 if index != indices[-1] else 0)


def _colours(s: Sheet) -> np.ndarray:
    """The usual ramp, but a silent part of a tile still shows against the gaps around it."""
    return ramp((s.tint(s.theme.grid, 0.65), *s.theme.positive[1:]))


def _mosaic(
    s: Sheet, shades: np.ndarray, groups: dict[int, np.ndarray], rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """The picture, with the tiles going down each column in turn, and each group's middle from 0 to 1."""
    side, colours = shades.shape[1], np.round(255 * _colours(s)).astype(np.uint8)
    pitch = side + GROUT
    edges = np.cumsum([0, *(math.ceil(len(group) / rows) * pitch + GAP for group in groups.values())])
    pixels = np.empty((rows * pitch - GROUT, edges[-1] - GAP - GROUT, 3), np.uint8)
    pixels[:] = np.round(255 * rgb(s.theme.background))
    painted = colours[np.round(255 * np.nan_to_num(shades)).astype(int)]
    for start, group in zip(edges, groups.values(), strict=False):
        for place, tile in enumerate(group):
            left, top = start + place // rows * pitch, place % rows * pitch
            pixels[top : top + side, left : left + side] = painted[tile].transpose(1, 0, 2)
    return pixels, (edges[:-1] + edges[1:] - GAP - GROUT) / 2 / pixels.shape[1]


def _caption(s: Sheet, when: str) -> str:
    run, reference = s.run, s.run.at_step(s.run.reference)
    shown, total = len(run.wall.neurons), run.architecture.neurons
    which = f"All {total:,} neurons" if shown >= total else f"{shown:,} of the {total:,} neurons"
    order = "The most influential neurons come first."
    if run.has("ring"):
        order = (
            f"Tiles are sorted by each neuron’s strongest frequency $k$ {reference}; those that follow it "
            "closely come first, in order of phase. "
            f"Within a tile the numbers are in order of their place on that frequency’s {values.clock(run)}, "
            "so one period of its wave fills the tile."
        )
    return caption(
        f"{which} of {wording.model(run)}, {when}.",
        "Each tile is one neuron’s activation, with $a$ across and $b$ down, on a scale of its own that is "
        "the same at every step.",
        order,
    )
