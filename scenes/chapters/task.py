"""Clock arithmetic in one example, the table of sums, and the network."""

import numpy as np

from ..engine.cues import Span, Track, steady
from ..panels import Scores, Table
from ..panels.panel import Panel
from ..props.hours import Hours
from ..props.lens import Lens
from ..props.network import Network
from ..storyboard import Storyboard


class Task(Storyboard):
    def construct(self) -> None:
        run, theme, (a, b) = self.analysis, self.theme, self.analysis.pair
        words = run.arithmetic.words
        title, clock, add, land, table, split, ours, network = self.beats(
            "title clock add land table split ours network"
        )
        self.open_with(
            "The task", title, kicker=words.subject.capitalize() + " on a clock" * run.arithmetic.has_rule
        )

        hours = self.enter(Hours(run, theme), clock.first(), -45j)
        self.move(hours, clock.last(0.7), -400 - 45j)
        legs = clock.part(0, 0.85), add.part(0.05, 0.4), add.part(0.5).through(land.part(0, 0.3))
        self.drive(hours, hours.walk, *(Track().to(1, leg) for leg in legs))
        self.reveal(add.first(), hours.hand, hours.count)
        self.reveal(land.at(0.3), hours.landing)

        equation = self.add(Panel(run, theme), 440 + 20j)
        parts = [
            (str(a), theme.first),
            (words.sign, theme.ink),
            (str(b), theme.second),
            (words.equals, theme.ink),
        ]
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
        by_answer = theme.number_colours(p)[run.answers]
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
        for group, span in zip(network.layers, beat.part(0, 0.3).split(len(network.layers)), strict=True):
            self.reveal(span, *group)
        self.hide(network.weights)
        self.fade(beat.at(0.36), 1, network.weights)
        self.fade(beat.at(0.58), 0, network.weights)
        self.drive(network, network.pulse, Track().to(1, beat.part(0.58, 0.85), steady))
        scores = Scores(run, theme, 500)
        scores.gain = 190 / np.abs(scores.series[0]).max()
        self.enter(scores, beat.at(0.25), 600 - 20j)
        self.drive(
            scores, lambda grown: scores.put(scores.series[0] * grown), Track().to(1, beat.part(0.82, 0.95))
        )
