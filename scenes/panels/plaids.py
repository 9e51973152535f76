"""Plaids: how strongly a neuron fires for every pair."""

from collections.abc import Sequence
from typing import Self

from ...analysis.results import Analysis
from ...assets.theme import Theme, ramp
from ...core.layout import grid
from ...story import values
from ...story.words import text
from .panel import Panel

CAPTION = 44


class Plaids(Panel):
    """The featured neurons, as large as fits in `width` × `height`, each on a scale fixed over the run.

    A high frequency is grey fuzz in natural order, so the numbers are sorted by their place on the
    neuron's clock unless `natural` is set. `slots` picks some of them, by their place in `analysis.neurons`.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        width: float = 1728,
        height: float = 700,
        natural: bool = False,
        captions: bool = True,
        slots: Sequence[int] | None = None,
    ) -> None:
        super().__init__(analysis, theme)
        self.require("neurons")
        slots = self.slots = list(slots or range(len(analysis.neurons)))
        captions = captions and grid(len(slots), width, height, CAPTION)[0] >= 180
        self.side, self.centres = grid(len(slots), width, height, *((CAPTION, 24) if captions else (0, 14)))
        self.orders = [analysis.plaid_order(s, natural) for s in slots]
        self.ramp = ramp(self.theme.positive)
        self.maps = [self.heatmap(self.side, centre, smooth=True) for centre in self.centres]
        self.captions = []
        for slot, centre in zip(slots if captions else (), self.centres, strict=False):
            k = analysis.plaid_frequency(slot)
            has_room = k in analysis.key_frequencies and self.side >= 320
            words = "panels.neuron_and_clock" if has_room else "panels.neuron"
            caption = text(words, neuron=str(analysis.neurons[slot]), k=k, clock=values.clock(analysis))
            self.captions.append(self.label(caption, centre - (self.side + CAPTION + 6) / 2 * 1j))
        self.show(analysis.steps[analysis.reference])

    def show(self, step: float) -> Self:
        shades = self.analysis.plaid_shades(self.blend(self.analysis.neuron_inputs, step))
        for heatmap, shade, order in zip(self.maps, shades[self.slots], self.orders, strict=True):
            heatmap.shade(shade[order][:, order], self.ramp)
        return self
