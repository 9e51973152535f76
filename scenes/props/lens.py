"""A magnified window on the table of sums."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ...core.layout import Box
from ...story.words import text
from ..panels.panel import Panel

ACROSS, DOWN = 7, 5


class Lens(Panel):
    """The cells around the featured sum, close enough to read."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme)
        p, (a, b) = analysis.modulus, analysis.pair
        across = np.arange(ACROSS) + np.clip(a - ACROSS // 2, 0, p - ACROSS)
        down = np.arange(DOWN) + np.clip(b - DOWN // 2, 0, p - DOWN)
        self.corners = (across[0] - 0.5, down[0] - 0.5), (across[-1] + 0.5, down[-1] + 0.5)
        room = box.inset(left=70, top=50, bottom=70)
        self.cell = min(room.width / ACROSS, room.height / DOWN)
        self.window = Box(room.centre, ACROSS * self.cell, DOWN * self.cell)
        self.answers, self.trained, self.kept_back = [], [], []

        def centre(i: float, j: float) -> complex:
            return room.centre + complex(i - across.mean(), down.mean() - j) * self.cell

        for i in across:
            self.label(str(i), centre(i, down[0] - 0.78), theme.first, 36, bold=i == a)
        for j in down:
            self.label(str(j), centre(across[0] - 0.62, j), theme.second, 36, "right", bold=j == b)
        for i in across:
            for j in down[analysis.arithmetic.present[i, down]]:
                self._add_cell(centre(i, j), int(analysis.answers[i, j]), bool(analysis.trained[i, j]))
        shown = int(analysis.trained.sum())
        hidden = int(analysis.arithmetic.present.sum()) - shown
        left, right = (self.window.point((side, -1)) - 48j for side in (-1, 1))
        self.trained.append(
            self.label(text("task.training", count=shown), left, theme.train, 40, "left", True)
        )
        self.kept_back.append(
            self.label(text("task.test", count=hidden), right, theme.test, 40, "right", True)
        )
        self.target, self.ours = centre(a, b), self.shape(theme.accent, 8)

    def close_in(self, share: float) -> None:
        half = self.cell * (1.5 - share) * (1 + 1j)
        self.ours.boxes(self.target - half, self.target + half)

    def _add_cell(self, at: complex, answer: int, is_trained: bool) -> None:
        theme, half = self.theme, (self.cell / 2 - 3) * (1 + 1j)
        self.shape(theme.surface).boxes(at - half, at + half)
        tile = self.shape(theme.ink).boxes(at - half, at + half)
        tile.rgba[:3] = theme.number_colours(self.analysis.modulus)[answer]
        self.answers.append(tile)
        if is_trained:
            self.trained.append(self.shape(theme.train).boxes(at - half, at + half))
        number = self.label(str(answer), at, theme.background, 46, bold=True)
        if not is_trained:
            self.answers.append(number)
            self.kept_back.append(self.label("?", at, theme.test, 46, bold=True))
