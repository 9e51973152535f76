"""Into the neurons: two waves make a landscape, the activation bends it, and the bend holds the sum."""

import numpy as np
from manim import UL, UR, Mobject

from ...core.layout import Box
from ...story import film_facts, values
from ...story.words import text
from ..engine.cues import Span, Track, glide, steady
from ..engine.marks import Label
from ..panels import Formula, Landscape, Wall
from ..props.terrain import Bend, SameSum, ShapedLandscape
from .journey import Journey

MIDDLE = 0.5 + 0.5j
SMALL = 0.45
"""The size of a landscape that is one of three."""
FAR = 0.94
"""The flat plaid's size at first. The camera then draws nearer."""


class PlaidsChapter(Journey):
    chapter = "plaids"

    def construct(self) -> None:
        run, at = self.analysis, self.moments
        title, sort, lift, bend, stripe, wall = self.beats("title sort lift bend stripe wall")
        self.neuron = run.neurons[at.lead_slot]
        self.ground = self.safe.inset(bottom=70)
        self.square = Box(self.ground.centre, self.ground.side, self.ground.side)
        # Once tilted, the landscape sinks to leave the top of the frame to the words.
        self.sunk = self.safe.point((0, -0.07))
        self.tilt, self.turn, self.near, self.focus = Track(), Track(), Track(FAR), Track(MIDDLE)
        self.caption: list[Mobject] = []

        self.open_on_map()
        with self.dive(title, f"neuron {self.neuron}", self.square.inset((1 - FAR) / 2 * self.square.side)):
            land = self._lay_out(sort, lift)
            if self.beat("weave"):
                self._weave(land, *self.beats("across down weave"))
            self._bend(land, bend)
            if self.beat("split"):
                split, formula = self.beats("split formula")
                self._find_the_ridges(land, split, formula, self.beat("pool") or stripe)
            if pool := self.beat("pool"):
                self._pool(land, pool)
            self._walk_a_ridge(land, stripe, wall)
        self._pull_back(wall)
        self.close("neurons")

    def _note(self, beat: Span, words: str, colour: str | None = None) -> Label:
        """Words in the top left corner, in place of the last beat's."""
        self.leave(beat, *self.caption)
        corner = self.safe.point(UL)
        label = self.label(words, colour, 48, "left", bold=True, width=0.31 * self.safe.width)
        self.caption = [self.enter(label, beat.after(0.3).first(), corner - 30j * label.line_count)]
        return label

    def _formula(self, during: Span, source: str, colours: dict[str, str]) -> Formula:
        formula = Formula(self.theme, source, colours, 72, "right", 0.66 * self.safe.width)
        return self.enter(formula, during, self.safe.point(UR) - 38j)

    def _lay_out(self, sort: Span, lift: Span) -> ShapedLandscape:
        run, natural = self.analysis, self.staging.natural_order
        land = self.add(ShapedLandscape(run, self.theme, self.ground, natural), self.ground.centre)
        sorting = Track().to(1, sort.part(0.5, 0.73)), Track().to(1, sort.part(0.73, 0.96))
        self.drive(land, land.morph, land.stage, *sorting, land.water)
        self.drive(land, land.view, self.tilt, self.turn, self.near, self.focus)
        self.axes = land.name_axes(56)
        self._note(sort, text("plaids.input", neuron=self.neuron))
        self.near.to(0.92, sort, glide)
        self.tilt.to(1, lift.part(0.25, 0.9))
        self.turn.to(28, lift.part(0.25), glide)
        self.near.to(1.02, lift.part(0.25))
        self.move(land, lift.part(0.25), self.sunk)
        return land

    def _weave(self, land: ShapedLandscape, across: Span, down: Span, weave: Span) -> None:
        theme, at = self.theme, self.moments
        (in_a, in_b, *_), _ = at.lead_parts(at.lead_input)
        land.reshape(in_a / at.lead_limit, across.part(0, 0.45))
        land.reshape(in_b / at.lead_limit, down.part(0, 0.55))
        land.reshape(at.lead_input / at.lead_limit, weave.part(0, 0.5))
        self.turn.to(42, across.through(weave), glide)
        self._note(across, text("plaids.wave_in_a"), theme.first)
        self._note(down, text("plaids.wave_in_b"), theme.second)
        self._note(weave, text("plaids.two_waves"))
        source = "{{A cos alpha : a}} + {{B cos beta : b}}"
        formula = self._formula(across.at(0.2), source, {"a": theme.first, "b": theme.second})
        self.reveal(down.at(0.1), formula.terms["b"])
        self.reveal(weave.at(0.1), formula.rest)
        angles = self.say(
            text("plaids.angles"), across.at(0.2), self.safe.point(UR) - 112j, theme.muted, 32, "right"
        )
        self.caption += [formula, angles]

    def _bend(self, land: ShapedLandscape, beat: Span) -> None:
        run, at, during = self.analysis, self.moments, beat.part(0.35, 0.95)
        self._note(beat, text("plaids.output"))
        if film_facts.cuts_off(run):
            land.water.to(1, during, glide)
        else:
            output = run.activate(at.lead_input)
            land.reshape(output / np.abs(output[run.arithmetic.pairs_on_ring]).max(), during)
        side = 0.26 * self.safe.height
        graph = self.enter(
            Bend(run, self.theme, side), beat.at(0.08), self.safe.point(UR) - 0.55 * side * (1 + 1j)
        )
        self.drive(graph, graph.bend, Track().to(1, during, glide))
        self.turn.to(32, beat, glide)
        self.caption.append(graph)
        self.poster_time = beat.end

    def _find_the_ridges(self, land: ShapedLandscape, split: Span, formula: Span, after: Span) -> None:
        """The output is laid out as a sum of landscapes, and then so is one of those."""
        run, theme, at = self.analysis, self.theme, self.moments
        (in_a, in_b, in_sum, other_way), _ = at.lead_parts(
            run.plaids(run.reference)[at.lead_slot].astype(float)
        )
        left, middle, right = self.safe.columns(1, 1, 1, gap=0)
        limit = np.abs(in_sum + other_way).max() or 1

        self.leave(split, *self.caption, *self.axes)
        self.move(land, split.part(0.3, 0.45), left.centre, SMALL)
        waves = self._lift_out(land, (in_a + in_b) / at.lead_limit, left, middle, split.part(0.45, 0.65))
        product = self._lift_out(land, (in_sum + other_way) / limit, left, right, split.part(0.68, 0.88))
        words = [
            self._name(text("plaids.output"), left, split.at(0.4)),
            self._name(text("plaids.two_waves"), middle, split.at(0.6)),
            self._name(text("plaids.product"), right, split.at(0.82)),
            self.say("≈", split.at(0.6), middle.point((-1, -0.68)), size=96),
            self.say("+", split.at(0.82), right.point((-1, -0.68)), size=96),
        ]

        self.leave(formula, land, waves, *words)
        self.move(product, formula.part(0, 0.15), left.centre)
        ridges = self._lift_out(land, in_sum / limit, left, middle, formula.part(0.35, 0.55))
        rest = self._lift_out(land, other_way / limit, left, right, formula.part(0.15, 0.35))
        sign, other = ("+", "-") if run.arithmetic.direction > 0 else ("-", "+")
        terms = (
            ("2 cos alpha cos beta", theme.ink, left, 0.1),
            (f"= cos(alpha {sign} beta)", theme.accent, middle, 0.5),
            (f"+ cos(alpha {other} beta)", theme.muted, right, 0.3),
        )
        self.caption = [product, rest]
        for source, colour, box, share in terms:
            term = Formula(theme, source, {"": colour}, 76, width=0.94 * box.width)
            self.caption.append(self.enter(term, formula.at(share), box.point((0, -0.68))))
        self.fade(formula.at(0.7), 0.4, rest)

        # Unseen, the main landscape takes the place of the ridges. It then grows back.
        unseen = formula.part(0.2, 0.3)
        land.reshape(in_sum / limit, unseen)
        land.water.to(0, unseen)
        self.move(land, unseen, middle.centre)
        self.fade(after.first(1e-3), 1, land)
        self.fade(after.first(1e-3), 0, ridges)
        self.move(land, after.first(0.8), self.sunk, 1)

    def _lift_out(
        self, land: ShapedLandscape, part: np.ndarray, start: Box, end: Box, during: Span
    ) -> Landscape:
        piece = Landscape(self.analysis, self.theme, self.ground.width, self.ground.height)
        piece.put(part[land.order][:, land.order]).view(1, self.turn(during.start), self.near(during.start))
        self.reveal(during.part(0, 0.3), self.add(piece, start.centre, SMALL))
        self.move(piece, during, end.centre)
        return piece

    def _name(self, words: str, box: Box, during: Span) -> Label:
        return self.say(words, during, box.point((0, -0.68)), size=52, bold=True, width=0.8 * box.width)

    def _pool(self, land: ShapedLandscape, beat: Span) -> None:
        run, theme, k = self.analysis, self.theme, self.moments.plaid_clock
        counts, pools = run.pools(k)
        land.reshape(pools[0] / np.abs(pools[0]).max(), beat.part(0.12, 0.26))
        land.water.to(0, beat.part(0, 0.15))
        first = len(land.shapes) - 1
        for pool, span in zip(pools[1:], beat.part(0.3, 0.85).split(len(pools) - 1), strict=True):
            land.reshape(pool / (np.abs(pool).max() or 1), span, steady)
        self.turn.to(24, beat, glide)
        self._note(beat, text("plaids.vote", clock=values.clock(run), k=k, answer=run.answer))
        corner = self.safe.point(UR)
        count = self.say("", beat.at(0.1), corner - 40j, theme.ink, 80, "right", bold=True)

        def tally(stage: float) -> None:
            reached = int(np.clip(round(stage) - first, 0, len(counts) - 1))
            count.write(text("network.neurons", count=int(counts[reached])))

        self.drive(count, tally, land.stage)
        self.caption.append(count)

    def _walk_a_ridge(self, land: ShapedLandscape, beat: Span, until: Span) -> None:
        """The camera flies in, and follows the line."""
        self.leave(beat, *self.caption, *self.axes)
        walker = self.add(SameSum(land, self.safe.point(UL) - self.sunk), self.sunk)
        self.reveal(beat.after(0.3).first(), walker)
        walked = Track(0.2).to(0.7, beat, glide)
        self.turn.to(34, beat, glide)
        self.near.to(2.1, beat, glide)
        self.focus.to(walker.spot(0.6), beat, glide)
        self.drive(walker, lambda share, *_: walker.walk(share), walked, self.turn, self.near)
        self.leave(until, walker)

    def _pull_back(self, beat: Span) -> None:
        """The ridges lie down, and break up into the neurons that made them."""
        run, theme, flatten = self.analysis, self.theme, beat.part(0, 0.2)
        for track, value in ((self.tilt, 0), (self.turn, 0), (self.near, 1), (self.focus, MIDDLE)):
            track.to(value, flatten)
        wall = Wall(run, theme, self.safe.width, self.safe.height)
        team = run.wall.neurons[run.wall.frequencies == self.moments.plaid_clock]
        group = wall.groups.get(self.moments.plaid_clock, self.safe)
        here, there = (
            Box(self.sunk, self.square.side, self.square.side),
            Box(group.centre, group.side, group.side),
        )
        with self.zoom(beat.part(0.15, 0.6), here, there):
            self.add(wall, 0)
            self.drive(
                wall, lambda others: wall.highlight(team, others), Track(0.25).to(1, beat.part(0.55, 0.85))
            )
            self.reveal(beat.at(0.5), *wall.captions)
            self.reveal(beat.at(0.4), wall.shape(theme.ink, 4).boxes(*wall.tile(self.neuron).corners))
