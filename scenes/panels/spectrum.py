"""How much of a weight matrix lies at each frequency."""

from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.errors import as_choice
from ...core.layout import Box, round_ticks, spread
from ...story.charts import named_keys
from ...story.labels import localised
from ...story.words import text
from .panel import Panel

NEEDS = {"embedding": "embedding", "neuron_logit": "readout", "logits": "logits"}


def spectra_of(run: Analysis) -> list[str]:
    """The values of `matrix` that suit this run. The last is the one that chose its key frequencies."""
    wanted = dict.fromkeys(("embedding", run.key_source))
    return [matrix for matrix in wanted if run.has("ring", NEEDS[matrix])]


class Spectrum(Panel):
    """Bars on a scale fixed over the run. The key frequencies are coloured and named.

    `matrix` is "neuron_logit" for W_L, "embedding" for W_E, or "logits". The default is the one from which
    the key frequencies were chosen.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        width: float = 1600,
        height: float = 560,
        matrix: str | None = None,
    ) -> None:
        super().__init__(analysis, theme)
        matrix = as_choice("matrix", matrix or analysis.key_source, NEEDS)
        self.require("ring", NEEDS[matrix])
        norms = np.nan_to_num(getattr(analysis.measures, f"spectrum_{matrix}"))
        count, self.floor = norms.shape[1], -height / 2 * 1j
        self.heights = norms / norms.max() * height
        self.feet = (np.arange(count) + 0.5) * width / count - width / 2 + self.floor
        self.half = 0.36 * width / count
        self.is_key = np.isin(np.arange(1, count + 1), analysis.key_frequencies)
        marks = round_ticks(0, norms.max(), max(int(height / 110), 2) + 1)
        levels = self.floor + 1j * marks / norms.max() * height
        self.shape(self.theme.grid).boxes(levels - width / 2 - 0.75j, levels + width / 2 + 0.75j)
        self.scale_labels = [
            self.label(localised(f"{mark:,g}"), level - width / 2 - 16, align="right")
            for mark, level in zip(marks, levels, strict=True)
        ]
        self.others, self.keys = self.shape(self.theme.muted, opacity=0.7), self.shape(self.theme.restricted)
        self.label(
            text(f"panels.spectrum_{matrix}"), -width / 2 + (height / 2 + 42) * 1j, self.theme.ink, 36, "left"
        )

        keys = [] if analysis.uses_every_frequency else named_keys(analysis)
        named = sorted(
            {*keys, *(k for k in (1, count) if all(abs(k - key) * width / count > 60 for key in keys))}
        )
        places = spread(
            self.feet[np.array(named) - 1].real, 16 * len(str(count)) + 14, -width / 2 - 16, width / 2 + 16
        )
        for k, x in zip(named, places, strict=True):
            self.label(
                str(k), x + self.floor - 30j, self.theme.restricted if k in keys else None, bold=k in keys
            )
        self.show(analysis.steps[analysis.reference])

    @classmethod
    def within(cls, analysis: Analysis, theme: Theme | None, box: Box, matrix: str | None = None) -> Self:
        """The largest that fits `box` with its labels, and already in it."""
        left = max(label.span for label in cls(analysis, theme, 400, box.height - 110, matrix).scale_labels)
        bars = box.inset(left=left + 16, right=16, top=62, bottom=48)
        panel = cls(analysis, theme, bars.width, bars.height, matrix)
        return panel.shift(panel.anchor.place(bars.centre))

    def show(self, step: float) -> Self:
        return self.put(self.blend(self.heights, step))

    def put(self, heights: np.ndarray) -> Self:
        tops = self.feet + 1j * heights
        for bars, chosen in ((self.keys, self.is_key), (self.others, ~self.is_key)):
            bars.boxes(self.feet[chosen] - self.half, tops[chosen] + self.half)
        return self
