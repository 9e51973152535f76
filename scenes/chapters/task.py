"""Clock arithmetic in one example, the table of sums, and the network with that sum flowing through it."""

from contextlib import AbstractContextManager
from itertools import pairwise

import numpy as np

from ...core.layout import Box
from ...story.words import text
from ..engine.cues import Span, Track, steady
from ..engine.stage import Layer
from ..panels import Table
from ..panels.panel import Panel
from ..props.hours import Hours
from ..props.lens import Lens
from .journey import ZOOM, Journey

FLOW = (0, 0.3, 0.45, 0.6, 0.8, 0.97)
"""The shares of its beat at which the voice moves on from one stage of the network to the next."""


class Task(Journey):
    chapter = "task"

    def construct(self) -> None:
        title, table, network, flow = self.beats("title table network flow")
        left, right = self.safe.columns(1.1, 1, gap=70)
        side = left.inset(left=66, top=56, bottom=40).side
        square = Box(left.centre + 30 - 10j, side, side)
        above, below = right.rows(1, 3.6, gap=16)

        with self._arrive(title, square):
            equation = self._pose_the_sum(right, above, table)
            sums = self.add(Table(self.analysis, self.theme, side), square.centre)
            if self.beat("clock"):
                self._count_on_a_clock(equation, sums, square, table)
            self._tabulate(sums, square, below, table)
        self._meet_the_network(square, network, flow)
        self.close(None)

    def _arrive(self, title: Span, square: Box) -> AbstractContextManager[Layer]:
        """Through the middle of the opening's wall, if there is one."""
        if not self.analysis.has("neurons"):
            self.open_on_map()
            return self.dive(title, "table", square)
        self.open_on_wall()
        self.fade(title.last(ZOOM).first(), 0, self.title)
        return self.zoom(title.last(ZOOM), Box(0, square.side / 3, square.side / 3), square)

    def _pose_the_sum(self, box: Box, later: Box, table: Span) -> Panel:
        run, theme = self.analysis, self.theme
        equation = self.add(Panel(run, theme), box.centre + 30j)
        colours = {"{a}": theme.first, "{b}": theme.second}
        pieces = run.arithmetic.words.pattern.split()
        parts = [
            (piece.format(a=run.pair[0], b=run.pair[1]), colours.get(piece, theme.ink)) for piece in pieces
        ]
        parts += [(run.arithmetic.words.equals, theme.ink), (str(run.answer), theme.accent)]
        size = min(132, 1.75 * box.width / sum(len(words) + 0.5 for words, _ in parts))
        *_, answer = equation.phrase(parts, size=size)
        modulo = (
            [equation.label(text("task.modulo", p=run.modulus), -0.9j * size, size=56)]
            if run.arithmetic.is_modular
            else []
        )
        if land := self.beat("land"):
            mark = equation.label("?", answer.at, theme.muted, size, "left", bold=True)
            self.fade(land.at(0.2), 0, mark)
            self.reveal(land.at(0.35), answer, *modulo)
        self.move(equation, table.first(1), later.centre + 30j, 0.66)
        return equation

    def _count_on_a_clock(self, equation: Panel, sums: Table, square: Box, table: Span) -> None:
        run = self.analysis
        clock, add, land = self.beats("clock add land")
        hours = self.add(Hours(run, self.theme, square.side), square.centre)
        legs = add.part(0.05, 0.4), add.part(0.45, 0.98)
        self.drive(hours, hours.walk, *(Track().to(1, leg) for leg in legs))
        self.reveal(land.first(), hours.landing)

        # The clock's dots become the row of the table that holds our sum.
        firsts = [int((run.answers[:, run.pair[1]] == n).argmax()) for n in range(run.modulus)]
        hours.row = np.array([sums.position(a, run.pair[1]) for a in firsts])
        self.drive(
            hours, hours.unroll, Track().to(1, clock, steady), Track().to(1, table.part(0, 0.36), steady)
        )
        self.fade(table.part(0, 0.15), 0, *hours.face, hours.landing)
        self.reveal(table.part(0, 0.25), sums)
        self.fade(table.part(0.36, 0.46), 0, hours)

    def _tabulate(self, sums: Table, square: Box, beside: Box, table: Span) -> None:
        run, theme, p = self.analysis, self.theme, self.analysis.modulus
        split, ours = self.beat("split"), self.beat("ours")
        a, b = np.indices((p, p))
        by_answer = np.where(
            run.arithmetic.present[..., None], theme.number_colours(p)[run.answers], sums.dark
        )
        by_split = np.where(run.trained[..., None], sums.lit, sums.dark)

        def paint(filled: float, divided: float) -> None:
            colours = sums.dark + (by_answer - sums.dark) * _front(filled, np.abs(b - run.pair[1]) / p)
            sums.cells.paint(colours + (by_split - colours) * _front(divided, (a + b) / (2 * p)))

        filled = Track().to(1, table.part(0.3, 0.8), steady) if self.beat("clock") else Track(1.0)
        self.drive(sums, paint, filled, Track().to(1, split.part(0.05, 0.5)) if split else Track())

        lens = self.enter(Lens(run, theme, beside), table.at(0.5), 0)
        corner, opposite = (square.centre + sums.position(*cell) for cell in lens.corners)
        lens.shape(theme.background, 9).boxes(corner, opposite)
        lens.shape(theme.ink, 4).boxes(corner, opposite)
        ends = [lens.window.point((-1, side)) - 76 for side in (1, -1)]
        lens.shape(theme.ink, 2, 0.7).lines([complex(opposite.real, corner.imag), opposite], ends)
        self.hide(*lens.trained, *lens.kept_back, lens.ours)
        if split and ours:
            self.fade(split.part(0.2, 0.4), 0, *lens.answers)
            self.reveal(split.part(0.3, 0.5), *lens.trained)
            self.reveal(split.part(0.6, 0.8), *lens.kept_back)
            self.reveal(ours.first(), lens.ours)
            self.drive(lens, lens.close_in, Track().to(1, ours.first(1.2)))

    def _meet_the_network(self, square: Box, network: Span, flow: Span) -> None:
        run = self.analysis
        lit = Track()
        for stage, (start, end) in enumerate(pairwise(FLOW), 1):
            lit.to(stage, flow.part(start, end), steady)
        self.return_to_map(network.first(ZOOM), "table", square, lit)
        self.poster_time = flow.end
        wires = self.map.wires()
        self.reveal(network.part(0.3, 0.7), wires)
        self.fade(flow.part(0, 0.6), 0, wires)
        if run.has("weights"):
            count = text("network.weights", count=run.parameters)
            weights = self.say(count, network.at(0.6), self.heading_at, self.theme.accent, 56, "left", True)
            self.pin(weights)
            self.fade(flow.at(0.3), 0, weights)


def _front(share: float, lateness: np.ndarray) -> np.ndarray:
    """[a, b, 1]: how far a change that sweeps across the table has come at each cell."""
    return np.clip(share * 6 - 5 * lateness, 0, 1)[..., None]
