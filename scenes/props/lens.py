"""A magnified window on the table of sums."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..panels.panel import Panel


class Lens(Panel):
    """The cells around the featured sum, close enough to read."""

    CELL = 96

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        p, (a, b) = analysis.modulus, analysis.pair
        across = np.arange(7) + np.clip(a - 3, 0, p - 7)
        down = np.arange(5) + np.clip(b - 2, 0, p - 5)
        self.corners = (across[0] - 0.5, down[0] - 0.5), (across[-1] + 0.5, down[-1] + 0.5)
        self.size, half = complex(7, 5) * self.CELL, (self.CELL / 2 - 3) * (1 + 1j)
        self.answers, self.trained, self.kept_back = [], [], []

        def centre(i: float, j: float) -> complex:
            return complex(i - across[3], down[2] - j) * self.CELL

        for i in across:
            self.label(str(i), centre(i, down[0] - 0.8), theme.first, bold=i == a)
        for j in down:
            self.label(str(j), centre(across[0] - 0.65, j), theme.second, align="right", bold=j == b)
        for i, j in ((i, j) for i in across for j in down):
            at, answer = centre(i, j), analysis.answers[i, j]
            self.shape(theme.surface).boxes(at - half, at + half)
            tile = self.shape(theme.ink).boxes(at - half, at + half)
            tile.rgba[:3] = theme.number_colours(p)[answer]
            self.answers.append(tile)
            if analysis.trained[i, j]:
                self.trained.append(self.shape(theme.train).boxes(at - half, at + half))
                self.label(str(answer), at, theme.background, 40, bold=True)
            else:
                self.answers.append(self.label(str(answer), at, theme.background, 40, bold=True))
                self.kept_back.append(self.label("?", at, theme.test, 40, bold=True))
        count = int(analysis.trained.sum())
        self.trained.append(self.label(f"{count:,} for training", -336 - 290j, theme.train, 40, "left", True))
        self.kept_back.append(
            self.label(f"{p * p - count:,} for the test", 336 - 290j, theme.test, 40, "right", True)
        )
        self.target, self.ours = centre(a, b), self.shape(theme.accent, 7)

    def close_in(self, share: float) -> None:
        half = self.CELL * (1.5 - share) * (1 + 1j)
        self.ours.boxes(self.target - half, self.target + half)
