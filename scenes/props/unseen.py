"""The unseen sums, packed together, as the network answers them with and without some frequencies."""

import math

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme, rgb
from ...core.layout import Box
from ...story import values
from ...story.labels import percent
from ...story.words import text
from ..panels.panel import Panel


class UnseenSums(Panel):
    """A cell for each sum that is unseen in both orders, and the share that checkpoint `index` gets right."""

    def __init__(self, analysis: Analysis, theme: Theme, index: int, box: Box, readout: Box) -> None:
        super().__init__(analysis, theme)
        tables = analysis.measures.right[index], *(analysis.filtered_right(index, c) for c in (False, True))
        self.right = np.array([table[analysis.unaided] for table in tables], float)
        count = self.right.shape[1]
        self.down = max(round(math.sqrt(count * box.height / box.width)), 1)
        self.across = math.ceil(count / self.down)
        self.cells = self.heatmap(complex(box.width, box.height), box.centre, cells=(self.across, self.down))
        xs, ys = (
            np.linspace(box.left, box.right, self.across + 1),
            np.linspace(box.bottom, box.top, self.down + 1),
        )
        grout = self.shape(theme.background)
        grout.boxes(
            [*(xs - 1 + 1j * box.bottom), *(box.left + 1j * (ys - 1))],
            [*(xs + 1 + 1j * box.top), *(box.right + 1j * (ys + 1))],
        )
        # The change spreads from the middle, with a ragged edge.
        column, row = np.divmod(np.arange(count), self.down)
        distance = np.hypot(column - self.across / 2, row - self.down / 2)
        self.late = 0.7 * distance / distance.max() + 0.3 * np.random.default_rng(0).random(count)

        stages = {"as_it_is": theme.test, "filtered": theme.restricted, "control": theme.excluded}
        self.colours = np.array([rgb(colour) for colour in stages.values()])
        number, words = readout.columns(1, 1.35, gap=24)
        self.share = self.label("", number.centre, theme.ink, 170, bold=True)
        self.mystery = self.label("?", number.centre, theme.ink, 170, bold=True)
        unseen = text("circuit.unseen", count=count, sums=values.sums(analysis))
        self.meaning = self.label(unseen, words.point((-1, -0.55)), size=32, align="left", width=words.width)
        self.captions = [
            self.label(text(f"circuit.{name}"), words.point((-1, 0.4)), colour, 46, "left", True, words.width)
            for name, colour in stages.items()
        ]

    def light(self, filtered: float, swapped: float) -> None:
        """The shares of the way to the filtered network, and from there to the control."""
        kept, control = (np.clip(5 * share - 4 * self.late, 0, 1) for share in (filtered, swapped))
        weights = np.array([1 - kept, kept * (1 - control), kept * control]) * self.right
        colours = np.tile(rgb(self.theme.background), (self.across * self.down, 1))
        dark = (rgb(self.theme.surface) + rgb(self.theme.grid)) / 2
        colours[: len(self.late)] = dark + weights.T @ (self.colours - dark)
        self.cells.paint(colours.reshape(self.across, self.down, 3))
        self.share.write(percent(weights.sum(0).mean()))
        self.share.rgba[:3] = (
            np.array([1 - filtered, filtered * (1 - swapped), filtered * swapped]) @ self.colours
        )
