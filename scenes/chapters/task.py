"""Clock arithmetic in one example, the table of sums, and the network."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme
from ..cues import Span, Track, steady
from ..layout import round_ticks
from ..panels import Scores, Table
from ..panels.panel import Panel
from ..storyboard import Storyboard

RADIUS = 320


class Task(Storyboard):
    def construct(self) -> None:
        run, theme, (a, b) = self.analysis, self.theme, self.analysis.pair
        title, clock, add, land, table, split, ours, network = self.beats(
            "title clock add land table split ours network"
        )
        self.open_with("The task", title, kicker="Adding on a clock")

        hours = self.enter(Hours(run, theme), clock.first(), -400 - 45j)
        shown, walked = Track().to(1, clock.part(0, 0.85)), Track().to(a, add.part(0.05, 0.4))
        self.drive(hours, hours.walk, shown, walked.to(a + b, add.part(0.5).through(land.part(0, 0.3))))
        self.reveal(add.first(), hours.hand, hours.count)
        self.reveal(land.at(0.3), hours.landing)

        equation = self.add(Panel(run, theme), 440 + 20j)
        parts = [(str(a), theme.first), ("+", theme.ink), (str(b), theme.second), ("=", theme.ink)]
        first, plus, second, equals, answer = equation.phrase(
            [*parts, (str(run.answer), theme.accent)], size=112
        )
        self.reveal(add.at(0.05), first)
        self.reveal(add.at(0.45), plus, second)
        self.reveal(land.at(0.3), equals, answer, equation.label(f"modulo {run.modulus}", -112j, size=56))

        self.leave(table, hours)
        self.move(equation, table.first(1), 450 + 345j, 0.6)
        self._tabulate(table, split, ours, network)
        self.leave(network, equation)
        self._introduce(network)
        self.poster_time = ours.end - 0.4

    def _tabulate(self, table: Span, split: Span, ours: Span, until: Span) -> None:
        run, theme, p = self.analysis, self.theme, self.analysis.modulus
        sums = self.enter(Table(run, theme), table.first(), -455 - 40j)
        a, b = np.indices((p, p))
        by_answer = theme.number_colours(p)[(a + b) % p]
        by_split = np.where(run.trained[..., None], sums.lit, sums.dark)

        def paint(filled: float, divided: float) -> None:
            def front(share: float) -> np.ndarray:
                return np.clip(share * 5 - 2 * (a + b) / p, 0, 1)[..., None]

            colours = sums.dark + (by_answer - sums.dark) * front(filled)
            sums.cells.paint(colours + (by_split - colours) * front(divided))

        self.drive(sums, paint, Track().to(1, table.part(0, 0.6)), Track().to(1, split.part(0.05, 0.5)))

        lens = self.enter(Lens(run, theme), table.at(0.4), 470 - 85j)
        corner, opposite = (sums.position(*cell) for cell in lens.corners)
        frame = sums.shape(theme.ink, 3).boxes(corner, opposite)
        reach = 925 - 45j - lens.size.real / 2 - 76
        ends = [reach + lens.size.imag / 2 * 1j, reach - lens.size.imag / 2 * 1j]
        rays = sums.shape(theme.ink, 2, 0.5).lines([complex(opposite.real, corner.imag), opposite], ends)
        self.reveal(table.at(0.4), frame, rays)
        self.fade(split.part(0.2, 0.4), 0, *lens.answers)
        self.reveal(split.part(0.3, 0.5), *lens.trained)
        self.reveal(split.part(0.6, 0.8), *lens.kept_back)
        self.reveal(ours.first(), lens.ours)
        self.drive(lens, lens.close_in, Track().to(1, ours.first(1.2)))
        self.leave(until, sums, lens)

    def _introduce(self, beat: Span) -> None:
        run, theme = self.analysis, self.theme
        network = self.enter(Network(run, theme), beat.first(), -20j)
        for group, span in zip(network.layers, beat.part(0, 0.4).split(len(network.layers)), strict=True):
            self.reveal(span, *group)
        self.drive(network, network.pulse, Track().to(1, beat.part(0.42, 0.8), steady))
        scores = Scores(run, theme, 500)
        scores.gain = 190 / np.abs(scores.series[0]).max()
        self.enter(scores, beat.at(0.35), 600 - 20j)
        self.drive(
            scores, lambda grown: scores.put(scores.series[0] * grown), Track().to(1, beat.part(0.75, 0.92))
        )


class Hours(Panel):
    """An ordinary clock face, and a walk around it."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        p = analysis.modulus
        self.dots = self.number_dots(min(700 / p, 14))
        for n in round_ticks(0, p * 0.95, 12):
            self.label(f"{n:.0f}", complex(self.hour(n)) * (RADIUS + 48))
        self.arcs = self.shape(theme.first, 9), self.shape(theme.second, 9)
        self.hand = self.shape(theme.ink, 4)
        self.count = self.label("", 0, theme.ink, 96, bold=True)
        self.landing = self.shape(theme.accent, 5).circles(self.hour(analysis.answer) * RADIUS, 20)

    def hour(self, n: np.ndarray | float) -> np.ndarray:
        return 1j * np.exp(-2j * np.pi * np.asarray(n) / self.analysis.modulus)

    def walk(self, shown: float, walked: float) -> None:
        p, a = self.analysis.modulus, self.analysis.pair[0]
        self.dots.put(self.hour(np.arange(p)) * RADIUS, np.clip((shown * 1.1 - np.arange(p) / p) * 10, 0, 1))
        for arc, (start, end) in zip(self.arcs, ((0, min(walked, a)), (a, max(walked, a))), strict=True):
            n = np.linspace(start, end, 90)
            arc.arrow(self.hour(n) * (RADIUS - 50 - 55 * n / p), 22)
        self.hand.lines(*self.hour(walked) * np.array([110, RADIUS - 22]))
        self.count.write(str(round(walked) % p))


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
            at, answer = centre(i, j), (i + j) % p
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
            f"{analysis.modulus} scores, untrained",
        )
        for layer, name, x in zip(self.layers, names, (-780, -530, -250, 50, 600), strict=True):
            layer.append(self.label(name, x - 350j, theme.ink, 40))

    def pulse(self, share: float) -> None:
        stage, along = divmod(share * len(self.wires), 1)
        starts, ends = self.wires[min(int(stage), len(self.wires) - 1)]
        self.sparks.circles(starts + (ends - starts) * along, 7 * np.sin(np.pi * along) ** 0.5)
