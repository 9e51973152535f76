"""The unseen sums, packed into a square, as the network answers them with and without some frequencies."""

import math

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme, rgb
from ...core.layout import Box
from ...story.labels import percent
from ...story.words import text
from ..panels.panel import Panel


class UnseenSums(Panel):
    """A cell for each sum that is unseen in both orders, and the share that checkpoint `index` gets right."""

    def __init__(self, analysis: Analysis, theme: Theme, index: int, box: Box, readout: Box) -> None:
        super().__init__(analysis, theme)
        tables = analysis.measures.right[index], *(analysis.filtered_right(index, c) for c in (False, True))
        self.right = np.array([table.T[analysis.unaided.T] for table in tables], float)
        count = self.right.shape[1]
        self.across = math.ceil(math.sqrt(count))
        self.square = Box(box.centre, box.side, box.side)
        self.cells = self.heatmap(box.side, box.centre, cells=self.across)
        # The change sweeps across with a ragged edge, in step with the bars that fall.
        ragged = np.random.default_rng(0).random(count)
        self.late = 0.65 * (np.arange(count) % self.across) / self.across + 0.35 * ragged
        self.colours = np.array([rgb(colour) for colour in (theme.test, theme.restricted, theme.excluded)])

        self.label(text("circuit.unseen", count=count), readout.point((0, 0.85)), size=40).squeeze(
            readout.width
        )
        self.share = self.label("", readout.point((0, 0.1)), theme.ink, 210, bold=True)
        self.captions = [
            self.label(text(f"circuit.{name}"), readout.point((0, -0.75)), colour, 48, bold=True).squeeze(
                readout.width
            )
            for name, colour in (
                ("as_it_is", theme.test),
                ("filtered", theme.restricted),
                ("control", theme.excluded),
            )
        ]

    def light(self, deleted: float, swapped: float) -> None:
        theme = self.theme
        filtered, control = (np.clip(5 * share - 4 * self.late, 0, 1) for share in (deleted, swapped))
        weights = np.array([1 - filtered, filtered * (1 - control), filtered * control]) * self.right
        colours = np.tile(rgb(theme.background), (self.across**2, 1))
        dark = rgb(theme.surface)
        colours[: len(self.late)] = dark + weights.T @ (self.colours - dark)
        self.cells.paint(colours.reshape(self.across, self.across, 3).transpose(1, 0, 2))
        self.share.write(percent(weights.sum(0).mean()))
        self.share.rgba[:3] = (
            np.array([1 - deleted, deleted * (1 - swapped), deleted * swapped]) @ self.colours
        )
