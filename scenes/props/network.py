"""The network as a diagram."""

import numpy as np
from manim import Group

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..panels.panel import Panel


class Network(Panel):
    """A diagram: the layers are in their true order, with far fewer units drawn than there are."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        settings, (a, b) = analysis.settings, analysis.pair

        def column(x: float, count: int, gap: float) -> np.ndarray:
            return x + 1j * gap * ((count - 1) / 2 - np.arange(count))

        tokens, vectors = column(-780, 3, 190), column(-530, 3, 190)
        heads, neurons = column(-250, settings.heads, min(120, 520 / settings.heads)), column(50, 13, 44)
        wires = [
            (tokens + 62, vectors - 20),
            np.meshgrid(vectors + 20, heads),
            np.meshgrid(heads, neurons),
            np.meshgrid(neurons, column(330, 3, 110)),
        ]
        self.wires = [(np.ravel(starts), np.ravel(ends)) for starts, ends in wires]
        lines = [self.shape(theme.muted, 1.5, 0.4).lines(*wire) for wire in self.wires]
        lit = self.shape(theme.accent, 2, 0.7).lines(*map(np.concatenate, zip(*self.wires, strict=True)))
        tally = self.label(f"{analysis.parameters:,} weights", -120 + 350j, theme.accent, 48, bold=True)
        self.weights = Group(lit, tally)
        self.remove(lit, tally).add(self.weights)
        self.sparks = self.shape(theme.accent)
        self.layers = [[], [lines[0]], [lines[1]], [lines[2]], [lines[3]]]
        inputs = zip(tokens, vectors, (a, b, "="), (theme.first, theme.second, theme.ink), strict=True)
        for token, vector, text, colour in inputs:
            box = self.shape(colour, 4).boxes(token - 62 - 50j, token + 62 + 50j)
            self.layers[0] += [box, self.label(str(text), token, colour, 60, bold=True)]
            cells = vector + column(0, 6, 24)
            self.layers[1].append(self.shape(colour).boxes(cells - 20 - 10j, cells + 20 + 10j))
        for layer, units, radius in ((2, heads, min(36, 200 / settings.heads)), (3, neurons, 15)):
            fill, rim = self.shape(theme.surface), self.shape(theme.ink, 3)
            self.layers[layer] += [fill.circles(units, radius), rim.circles(units, radius)]
        names = (
            "input",
            "embedding",
            "attention",
            f"{settings.neurons} neurons",
            f"{analysis.modulus} scores" + ", untrained" * int(analysis.steps[0] <= 1 < analysis.steps[-1]),
        )
        for layer, name, x in zip(self.layers, names, (-780, -530, -250, 50, 600), strict=True):
            layer.append(self.label(name, x - 350j, theme.ink, 40))

    def pulse(self, share: float) -> None:
        stage, along = divmod(share * len(self.wires), 1)
        starts, ends = self.wires[min(int(stage), len(self.wires) - 1)]
        self.sparks.circles(starts + (ends - starts) * along, 7 * np.sin(np.pi * along) ** 0.5)
