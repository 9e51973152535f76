"""Attention, close up: what each real head takes from each token of the featured sum."""

import numpy as np
from manim import LEFT, RIGHT

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box, dial
from ...story.words import text
from ..engine.marks import Shape
from ..panels.panel import Panel
from .network import tokens_of
from .ribbons import along, put_ribbons

SPARKS = 5


class Heads(Panel):
    """Each number is its hand on clock k. The last token ends up holding both hands."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box, k: int) -> None:
        super().__init__(analysis, theme)
        self.k, tokens = k, tokens_of(analysis)
        last, shares = tokens[-1][0], analysis.flow.attention[analysis.reference]
        # A sign that no head attends to would only be a puzzle.
        shown = [i for i, (_, colour) in enumerate(tokens) if colour != "ink" or shares[:, i].max() > 0.05]
        tokens, self.shares = [tokens[i] for i in shown], shares[:, shown]
        sources, middle, target = box.columns(1.3, 0.55, 1.6, gap=0.17 * box.width)
        heights = [1 if colour == "ink" else 4 for _, colour in tokens]
        rows = sources.rows(*heights, gap=20)
        cards = middle.rows(*[1] * len(self.shares), gap=min(36, 160 / len(self.shares)))
        self.full = min(0.8 * cards[0].height, 1.5 * rows[0].side / len(cards))

        self.inflows: list[tuple[Shape, np.ndarray, np.ndarray, np.ndarray]] = []
        widths = self.shares * self.full
        mouths = np.cumsum(widths, axis=1) - widths / 2 - self.full / 2
        for i, (row, (_, colour)) in enumerate(zip(rows, tokens, strict=True)):
            starts = row.point(RIGHT) - 1j * (
                np.cumsum(widths[:, i]) - (widths[:, i] + widths[:, i].sum()) / 2
            )
            ends = np.array([card.point(LEFT) for card in cards]) - 1j * mouths[:, i]
            self.inflows.append((self.shape(getattr(theme, colour), opacity=0.6), starts, ends, widths[:, i]))
        self.outflow = self.shape(theme.muted, opacity=0.35)
        self.outlets = np.array([card.point(RIGHT) for card in cards])
        self.mouth = target.point(LEFT) + 30
        self.sparks = self.shape(theme.ink)

        for row, (token, colour) in zip(rows, tokens, strict=True):
            self._add_token(row, token, colour)
        for number, card in enumerate(cards, 1):
            self._add_head(card, number)
        self._add_face(target.centre, 0.48 * target.width)
        self.arrived = [
            self._add_hand(target.centre, 0.48 * target.width, number, colour)
            for number, colour in zip(analysis.pair, (theme.first, theme.second), strict=True)
        ]
        self.label(last, target.centre + 0.6j * target.width, theme.ink, 110, bold=True)
        self.label(text("network.to_neurons"), target.centre - 0.6j * target.width, size=40)

    def flow(self, taken: float, passed: float, time: float) -> None:
        drift, sparks = (np.arange(SPARKS) / SPARKS + 0.3 * time) % 1, []
        for ribbons, starts, ends, widths in self.inflows:
            put_ribbons(ribbons, starts, ends, widths, widths, taken)
            busy = widths > 0.1 * self.full
            sparks.append(along(starts[busy, None], ends[busy, None], drift[drift < taken]).ravel())
        put_ribbons(self.outflow, self.outlets, self.mouth, self.full, 0.5 * self.full, passed)
        sparks.append(along(self.outlets[:, None], self.mouth, drift[drift < passed]).ravel())
        self.sparks.circles(np.concatenate(sparks), 5)

    def _add_token(self, row: Box, token: str, colour: str) -> None:
        ink = getattr(self.theme, colour)
        if colour == "ink":
            self.label(token, row.point(RIGHT) - 20, ink, 72, "right", bold=True)
            return
        radius = min(row.height / 2, 0.36 * row.width)
        centre = row.point(RIGHT) - radius - 10
        self._add_face(centre, radius)
        self._add_hand(centre, radius, int(token), ink)
        self.label(token, centre - radius - 16, ink, 72, "right", bold=True)

    def _add_head(self, card: Box, number: int) -> None:
        self.shape(self.theme.surface).boxes(*card.corners)
        self.shape(self.theme.grid, 3).boxes(*card.corners)
        if card.height > 44:
            self.label(text("network.head", number=number), card.centre, size=40)

    def _places(self, radius: float) -> np.ndarray:
        places, rim = self.analysis.clock(self.k)
        return dial(places[self.analysis.reference]) * 0.9 * radius / rim

    def _add_face(self, centre: complex, radius: float) -> None:
        self.shape(self.theme.surface).circles(centre, radius)
        self.number_dots(radius / 30).put(centre + self._places(radius))

    def _add_hand(self, centre: complex, radius: float, number: int, colour: str) -> Shape:
        return self.shape(colour, 9).arrow([centre, centre + 0.9 * self._places(radius)[number]], 24)
