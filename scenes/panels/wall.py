"""The wall: every neuron's plaid at once, sorted by clock and phase."""

from collections.abc import Collection
from typing import Self

import numpy as np

from ...analysis.results import MAX_CLOCKS, Analysis
from ...analysis.views.wall import SETTLED_SHADE
from ...assets.theme import Theme, ramp
from ...core.layout import Box, blocks, spread
from ...story import values
from ...story.words import text
from ..engine.marks import Label
from ..engine.pictures import Tiles
from .panel import Panel

CAPTION = 48
GROUT = 0.09
"""The share of each tile's place that is left as a gap."""


class Wall(Panel):
    """As large as fits in `width` × `height`. Each tile shows one period of its own neuron's clock.

    `groups` has the box of each key frequency's block of tiles, and under 0 that of all the others. A run
    with no clocks, or with too many to name, has the one block 0. Without `gaps` the blocks run
    into each other, which fills a frame better.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        width: float = 1728,
        height: float = 800,
        captions: bool = True,
        gaps: bool = True,
    ) -> None:
        super().__init__(analysis, theme)
        self.require("neurons")
        keys = analysis.key_frequencies if len(analysis.key_frequencies) <= MAX_CLOCKS else ()
        frequencies = np.asarray(analysis.wall.frequencies)
        self.clock_of = np.where(np.isin(frequencies, keys), frequencies, 0)
        names = list(dict.fromkeys(self.clock_of.tolist()))
        counts = [int((self.clock_of == k).sum()) for k in names]
        captions = captions and names != [0]
        self.pitch, self.centres = blocks(
            counts if gaps else [sum(counts)], width, height, CAPTION if captions else 0
        )
        self.side = self.pitch * (1 - GROUT)
        self.groups = {k: Box.around(self.centres[self.clock_of == k]).inset(-self.side / 2) for k in names}
        self.tiles = Tiles(self.centres, self.side, self._ramp(), width, height, self.anchor)
        self.add(self.tiles)
        self.captions = self._name_groups(width, height) if captions else []
        self.show(analysis.steps[analysis.reference])

    def show(self, step: float) -> Self:
        self.tiles.shades = self.analysis.wall.shades(step)
        return self

    def tile(self, neuron: int) -> Box:
        """Where a neuron's tile lies, from the panel's origin, once the wall is sorted."""
        return Box(self.position(neuron), self.side, self.side)

    def position(self, neuron: int) -> complex:
        return complex(self.centres[np.flatnonzero(self.analysis.wall.neurons == neuron)[0]])

    def put_in_order(self, share: float) -> Self:
        """At 0 the tiles are in the network's own order. They then fly to their sorted places."""
        neurons = np.asarray(self.analysis.wall.neurons)
        starts = self.centres[np.argsort(np.argsort(neurons))]
        # One after another, so that the wall is never all in the air.
        flown = np.clip(3 * share - 2 * np.linspace(0, 1, len(neurons)), 0, 1)
        self.tiles.centres = starts + (self.centres - starts) * flown**2 * (3 - 2 * flown)
        return self

    def highlight(self, neurons: Collection[int], others: float = 0.25) -> Self:
        """Give all the other tiles this opacity."""
        self.tiles.opacities = np.where(np.isin(self.analysis.wall.neurons, list(neurons)), 1.0, others)
        return self

    def _ramp(self) -> np.ndarray:
        """A finished neuron should glow, and a silent one still show as a tile."""
        picks = np.interp(np.linspace(0, 1, 256), [0, SETTLED_SHADE, 1], [0, 0.78, 0.97])
        colours = ramp(self.theme.positive)[np.rint(255 * picks).astype(int)]
        empty = ramp((self.theme.surface, self.theme.grid), 5)[1]
        return colours + (empty - colours[0]) * np.linspace(1, -4, len(colours)).clip(0)[:, None]

    def _name_groups(self, width: float, height: float) -> list[Label]:
        labels = [
            self.label(
                text("panels.clock", k=k, clock=values.clock(self.analysis)),
                colour=self.theme.restricted,
                bold=True,
            )
            if k
            else self.label(text("panels.other_neurons"))
            for k in self.groups
        ]
        boxes = list(self.groups.values())
        if height > width:
            for label, box in zip(labels, boxes, strict=True):
                label.write(label.text, complex(box.left + label.span / 2, box.top + 22))
            return labels
        if sum(label.span + 24 for label in labels) > width:
            labels = [
                label.write(str(k) if k else label.text) for k, label in zip(self.groups, labels, strict=True)
            ]
        wanted, sizes = [box.centre.real for box in boxes], [label.span + 24 for label in labels]
        top = max(box.top for box in boxes)
        for label, x in zip(labels, spread(wanted, sizes, -width / 2 - 12, width / 2 + 12), strict=True):
            label.write(label.text, complex(x, top + 26))
        return labels
