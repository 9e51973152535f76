"""The frequencies as runners, and the experiment of deleting some of them."""

import numpy as np
from manim import DL, DR, UL

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box, spread
from ...story.words import text
from ..engine.cues import mix
from ..panels.panel import Panel

MOST_NAMED = 12


class Race(Panel):
    """A bar for each frequency, on one scale for the checkpoints `shown`. It can shrink into `corner`."""

    def __init__(
        self, analysis: Analysis, theme: Theme, box: Box, shown: tuple[int, int], corner: Box | None = None
    ) -> None:
        super().__init__(analysis, theme)
        self.boxes = box.inset(top=84, bottom=52), (corner or box).inset(top=24, bottom=48)
        self.heights = np.minimum(analysis.spectrum / analysis.spectrum[shown[0] : shown[1] + 1].max(), 1)
        ks = np.arange(1, self.heights.shape[1] + 1)
        self.is_key, self.is_control = (
            np.isin(ks, analysis.key_frequencies),
            np.isin(ks, analysis.control_frequencies),
        )
        self.ghosts, self.others = self.shape(theme.grid, opacity=0.6), self.shape(theme.muted, opacity=0.75)
        self.keys, self.controls = self.shape(theme.restricted), self.shape(theme.excluded)
        self.cut_off = self.shape(theme.accent, 3)
        self.crowns = self.shape(theme.accent)
        self.pulls, self.pushes = self.shape(theme.ink, opacity=0.8), self.shape(theme.restricted)
        self.title = self.label(text("circuit.spectrum"), 0, theme.ink, 36, "left")
        self.named = [
            (k, self.label(str(k), 0, theme.restricted, 34, bold=True))
            for k in (analysis.key_frequencies if len(analysis.key_frequencies) <= MOST_NAMED else ())
        ]

    def run(self, step: float, shrunk: float = 0, deleted: float = 0, swapped: float = 0) -> None:
        """`deleted` takes away all but the key frequencies, and `swapped` keeps the control's instead."""
        first, last = self.boxes
        sizes = (mix(a, b, shrunk) for a, b in ((first.width, last.width), (first.height, last.height)))
        box = Box(mix(first.centre, last.centre, shrunk), *sizes)
        count = len(self.is_key)
        share = (np.arange(count) + 0.5) / count
        feet, half = box.point(DL) + share * box.width, 0.4 * box.width / count
        whole = 1j * box.height * self.blend(self.heights, step)
        kept = np.where(self.is_key, 1 - swapped, 1 - np.clip(3 * deleted - 2 * share, 0, 1))
        groups = (
            (self.ghosts, kept < 1, whole),
            (self.others, ~self.is_key, whole * kept),
            (self.keys, self.is_key, whole * kept),
            (self.controls, self.is_control, whole * swapped),
        )
        for bars, chosen, heights in groups:
            bars.boxes(feet[chosen] - half, (feet + heights)[chosen] + half)

        tops, size = feet + whole + 8j, min(half, 7)
        self.pulls.path(tops[:, None] + size * np.array([0, 1 + 2j, -1 + 2j, 0]))
        self.pushes.path(tops[self.is_key, None] + 2j * size + 4j + size * np.array([3j, 1.8, -1.8, 3j]))

        ranked, places = np.argsort(-np.imag(whole)), int(self.is_key.sum())
        self.crowns.circles((feet + whole)[ranked[:places]] + 20j, 9)
        level = whole[ranked[min(places, count - 1)]]
        self.cut_off.lines(box.point(DL) + level, box.point(DR) + level)
        self.title.write(self.title.text, box.point(UL) + 72j)
        if self.named:
            xs = spread([feet[k - 1].real for k, _ in self.named], 50, box.left - 4, box.right + 4)
            for (_, label), x in zip(self.named, xs, strict=True):
                label.write(label.text, complex(x, box.bottom - 32)).rgba[3] = 1 - swapped
