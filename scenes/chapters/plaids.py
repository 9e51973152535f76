"""One real neuron: two waves make a plaid, the ReLU bends it, and the bend holds the sum."""

import numpy as np

from ...analysis import fourier
from ...story.labels import percent
from ..engine.cues import Span, Track, glide, steady
from ..engine.marks import Label
from ..panels import Plaids
from ..props.tiles import SIDE, Relu, SameSum, Shuffle, Tile, signed_colours
from ..storyboard import Storyboard

STAGE, ASIDE = -400 - 50j, 460
# Three tiles in a row.
THIRD, PLACES, ABOVE, BELOW = 470 / SIDE, (-620 - 30j, -30j, 620 - 30j), 290j, -290j


class PlaidsChapter(Storyboard):
    def construct(self) -> None:
        run, at = self.analysis, self.moments
        title, across, down, weave, sort = self.beats("title across down weave sort")
        bend, split, stripe, pool, wall = self.beats("bend split stripe pool wall")
        self.open_with("Plaids", title, kicker="Inside one neuron")
        self.limit = at.lead_limit
        self.order = run.plaid_order(at.lead_slot, self.staging.natural_order)

        plaid = self._weave(across, down, weave, sort)
        bent = self._sort(plaid, sort, bend)
        self._bend(bent, bend, split)
        stripes = self._split(bent, split, stripe)
        self._follow_a_stripe(stripes, stripe, pool)
        self._pool(pool, wall)
        self._wall(wall)

    def _tile(self, values: np.ndarray, limit: float | None = None) -> Tile:
        return Tile(self.analysis, self.theme, values / (limit or self.limit))

    def _sorted(self, values: np.ndarray) -> np.ndarray:
        return values[self.order][:, self.order]

    def _on_ring(self, values: np.ndarray) -> np.ndarray:
        return values[self.analysis.arithmetic.order][:, self.analysis.arithmetic.order]

    def _axes(self, during: Span, centre: complex) -> list[Label]:
        a = self.say("a", during, centre + 388j, self.theme.first, bold=True)
        return [a, self.say("b", during, centre - 392, self.theme.second, bold=True)]

    def _weave(self, across: Span, down: Span, weave: Span, until: Span) -> Tile:
        run, theme, at = self.analysis, self.theme, self.moments
        (in_a, in_b, *_), shares = at.lead_parts(at.lead_input)
        plaid, aside = (
            self.enter(self._tile(self._on_ring(at.lead_input)), across.first(), -30j),
            across.part(0.45, 0.62),
        )
        name = self.say(f"input to neuron {run.neurons[at.lead_slot]}", across.first(), -440j)
        if run.arithmetic.multiplies:
            self.leave(
                until,
                self.say(
                    "in order of logarithm", across.first(), self.counter_at, theme.muted, align="right"
                ),
            )
        signs = (("above zero", theme.positive[-2], 0), ("below zero", theme.negative[-2], -60j))
        key = [self.say(text, across.at(0.1), 410 + y, colour, align="left") for text, colour, y in signs]
        self.leave(aside, *key, *self._axes(across.first(), -30j))
        self.move(plaid, aside, PLACES[2], THIRD)
        self.move(name, aside, PLACES[2] + BELOW)
        self.fade(across.part(0.55, 0.7), 0.3, plaid)
        self.fade(weave.part(0.45, 0.7), 1, plaid)

        notes: list[Tile | Label] = [name]
        waves = (
            (in_a, across.at(0.6), "wave in a", theme.first),
            (in_b, down.first(), "wave in b", theme.second),
        )
        for (values, span, text, colour), place in zip(waves, PLACES, strict=False):
            notes += [
                self.enter(self._tile(self._on_ring(values)), span, place, THIRD),
                self.say(text, span, place + BELOW, colour, bold=True),
            ]
            copy = self.add(self._tile(self._on_ring(values)), place, THIRD)
            self.hide(copy)
            self.fade(weave.first(0.2), 0.6, copy)
            self.move(copy, weave.part(0, 0.55), PLACES[2])
            self.fade(weave.part(0.5, 0.75), 0, copy)
        plus = self.say("+", down.first(), -310 - 30j, size=88)
        equals = self.say("≈", weave.first(), 310 - 30j, size=88)
        share = self.say(
            f"The two waves hold {percent(shares[:2].sum())} of it", weave.at(0.5), ABOVE, theme.muted
        )
        self.leave(until, *notes, plus, equals, share)
        return plaid

    def _sort(self, plaid: Tile, sort: Span, until: Span) -> Tile:
        at = self.moments
        self.move(plaid, sort.part(0, 0.2), STAGE, 1)
        colours = signed_colours(self.theme, self._on_ring(at.lead_input) / self.limit)
        goals = self.analysis.arithmetic.places[self.order]
        shuffle = self.add(Shuffle(self.analysis, self.theme, colours, goals), STAGE)
        self.reveal(sort.part(0.2, 0.24), shuffle)
        self.fade(sort.part(0.24, 0.25), 0, plaid)
        self.drive(
            shuffle, shuffle.slide, Track().to(1, sort.part(0.25, 0.6)), Track().to(1, sort.part(0.6, 0.92))
        )
        if (goals != np.arange(len(goals))).any():
            lines = (("The same values, reordered", 0), ("to show three slow waves", -70j))
            self.leave(until, *(self.say(line, sort.at(0.2), ASIDE + y, size=52) for line, y in lines))
        ordered = self.add(self._tile(self._sorted(at.lead_input)), STAGE)
        self.reveal(sort.part(0.93), ordered)
        self.fade(until.first(0.05), 0, shuffle)
        return ordered

    def _bend(self, plaid: Tile, bend: Span, until: Span) -> None:
        cut = Track().to(1, bend.part(0.45, 0.88))
        graph = self.enter(Relu(self.analysis, self.theme), bend.first(), ASIDE - 50j)
        self.drive(plaid, plaid.bend, cut)
        self.drive(graph, graph.bend, cut)
        self.leave(until, graph, *self._axes(bend.first(), STAGE))

    def _split(self, bent: Tile, split: Span, until: Span) -> Tile:
        theme = self.theme
        (in_a, in_b, in_sum, _), shares = self.moments.lead_parts(self.moments.lead_input.clip(0))
        limit = np.abs(in_a + in_b).max() or 1
        gain = max(int(limit / (np.abs(in_sum).max() or limit)), 1)
        waves, stripes = (self._tile(self._sorted(part), limit) for part in (in_a + in_b, gain * in_sum))
        self.move(bent, split.first(0.8), PLACES[0], THIRD)
        notes = [self.say("output", split.at(0.1), PLACES[0] + BELOW)]
        pieces = (
            (waves, shares[:2].sum(), "≈", "the same two waves", theme.ink, split.at(0.2)),
            (
                stripes,
                shares[2],
                "+",
                f"stripes in {self.analysis.arithmetic.line_names[2]}" + f", shown ×{gain}" * (gain > 1),
                theme.accent,
                split.at(0.45),
            ),
        )
        for (tile, share, sign, text, colour, span), place in zip(pieces, PLACES[1:], strict=True):
            self.enter(tile, span, place, THIRD)
            notes.append(self.say(sign, span, place - 310, size=88))
            notes.append(self.say(text, span, place + BELOW, colour))
            notes.append(self.say(percent(share), span, place + ABOVE, colour, 72, bold=True))
        rest = f"Shares of the output’s variance. Other patterns hold {percent(1 - shares[:3].sum())}."
        notes.append(self.say(rest, split.at(0.62), -430j, theme.muted, 36))
        self.leave(until, bent, waves, *notes)
        self.poster_time = split.end - 0.4
        return stripes

    def _follow_a_stripe(self, stripes: Tile, beat: Span, until: Span) -> None:
        self.move(stripes, beat.first(0.8), STAGE, 1)
        line = self.add(SameSum(self.analysis, self.theme, self.order), STAGE)
        self.reveal(beat.after(0.8).first(0.3), line)
        self.drive(line, line.slide, Track(0.1).to(0.9, beat.part(0.15, 0.95), glide))
        self.leave(until, stripes, line)

    def _pool(self, beat: Span, until: Span) -> None:
        run, theme, k = self.analysis, self.theme, self.moments.plaid_clock
        counts, pools = run.pools(k)
        order = run.number_order(k, self.staging.natural_order)
        shades = pools[:, order][:, :, order] / np.abs(pools).max((1, 2), keepdims=True).clip(1e-12)
        shares = [fourier.plaid_parts(run.arithmetic, pool, k)[1][2] for pool in pools]
        tile = self.enter(Tile(run, theme, shades[0]), beat.first(), STAGE, rise=0)
        column = ASIDE - STAGE.real
        tile.label(
            f"Clock {k}’s vote for {run.answer}, for every {run.arithmetic.words.noun}",
            column + 230j,
            size=42,
        )
        count = tile.label("", column + 110j, theme.ink, 96, bold=True)
        share = tile.label("", column - 70j, theme.accent, 96, bold=True)

        def add_up(stage: float) -> None:
            tile.put(np.clip(1 - np.abs(stage - np.arange(len(counts))), 0, 1) @ shades.transpose(1, 0, 2))
            count.write(f"{counts[round(stage)]} neuron{'s' * int(counts[round(stage)] != 1)}")
            share.write(f"{percent(shares[round(stage)])} stripes")

        self.drive(tile, add_up, Track().to(len(counts) - 1, beat.part(0.12, 0.72), steady))
        self.leave(until, tile)

    def _wall(self, beat: Span) -> None:
        run = self.analysis
        plaids = self.add(Plaids(run, self.theme, 1728, 850, self.staging.natural_order), -50j)
        self.reveal(beat.first(0.1), plaids)
        for i, span in enumerate(beat.part(0.03, 0.6).split(len(plaids.maps))):
            self.reveal(span, plaids.maps[i], *plaids.captions[i : i + 1])
        tuned = f"{run.measures.single_frequency_neurons[run.reference]} of {run.settings.neurons}"
        self.say(f"{tuned} are tuned to one clock", beat.at(0.5), self.counter_at, align="right")
