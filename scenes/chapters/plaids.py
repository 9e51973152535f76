"""One real neuron: two waves make a plaid, the ReLU bends it, and the bend holds the sum."""

import numpy as np

from ...analysis.results import Analysis
from ...assets.labels import percent
from ...assets.theme import Theme, ramp
from ..cues import Span, Track, glide
from ..panels import Plaids
from ..panels.panel import Panel
from ..storyboard import Storyboard

SIDE, SMALL, QUARTER = 720, 470, 360
STAGE = -400 - 50j


class Weave(Storyboard):
    def construct(self) -> None:
        run, theme, at = self.analysis, self.theme, self.moments
        title, across, down, weave, sort, bend, split, stripe, wall = self.beats(
            "title across down weave sort bend split stripe wall"
        )
        self.open_with("Plaids", title, kicker="Where the adding happens")
        self.limit = np.abs(at.lead_input).max() or 1
        self.order = np.arange(run.modulus) if self.staging.natural_order else run.plaid_order(at.lead_slot)

        plaid = self._weave(across, down, weave, sort)
        self.move(plaid, sort.first(0.9), STAGE, 1)
        shuffle = Shuffle(run, theme, at.lead_input / self.limit, self.order)
        self.reveal(sort.part(0.2, 0.24), self.add(shuffle, STAGE))
        self.drive(
            shuffle, shuffle.slide, Track().to(1, sort.part(0.25, 0.6)), Track().to(1, sort.part(0.6, 0.92))
        )
        self.fade(sort.part(0.24, 0.25), 0, plaid)
        axes = [
            self.say("a", sort.at(0.15), STAGE + 388j, theme.first, bold=True),
            self.say("b", sort.at(0.15), STAGE - 392, theme.second, bold=True),
        ]
        if not self.staging.natural_order:
            lines = (
                "Same values.",
                "Rows and columns sorted",
                f"by place on clock {run.plaid_frequency(at.lead_slot)}.",
            )
            self.leave(
                bend,
                *(
                    self.say(line, sort.at(0.25), 130 + (20 - 70 * i) * 1j, size=52, align="left")
                    for i, line in enumerate(lines)
                ),
            )

        bent = self._bend(sort, bend, split)
        self.fade(bend.first(0.05), 0, shuffle)
        self.leave(split, *axes)
        self._split(bent, split, stripe, wall)
        self.poster_time = split.end - 0.4

        plaids = self.add(Plaids(run, theme, 1728, 850, self.staging.natural_order), -50j)
        self.reveal(wall.at(0.05), plaids)
        for i, span in enumerate(wall.part(0.03, 0.7).split(len(plaids.maps))):
            self.reveal(span, plaids.maps[i], *plaids.captions[i : i + 1])

    def _tile(self, values: np.ndarray, sorted_: bool = False, limit: float | None = None) -> "Tile":
        values = values[self.order][:, self.order] if sorted_ else values
        return Tile(self.analysis, self.theme, values / (limit or self.limit))

    def _weave(self, across: Span, down: Span, weave: Span, until: Span) -> "Tile":
        run, theme, at = self.analysis, self.theme, self.moments
        (in_a, in_b, *_), shares = at.lead_parts(at.lead_input)
        scale, notes = SMALL / SIDE, []
        plaid = self.enter(self._tile(at.lead_input), across.first(), -30j, 1)
        self.move(plaid, across.part(0.4, 0.6), 620 - 30j, scale)
        self.fade(across.part(0.5, 0.65), 0.25, plaid)
        self.fade(weave.part(0.45, 0.7), 1, plaid)
        name = self.say(f"neuron {run.neurons[at.lead_slot]}, input", across.first(), -440j)
        self.move(name, across.part(0.4, 0.6), 620 - 320j)
        for values, span, x, text, colour in (
            (in_a, across.at(0.58), -620, "a wave across a", theme.first),
            (in_b, down.first(), 0, "a wave down b", theme.second),
        ):
            tile, copy = self.enter(self._tile(values), span, x - 30j, scale), self._tile(values)
            self.hide(self.add(copy, x - 30j, scale))
            self.fade(weave.first(0.2), 0.6, copy)
            self.move(copy, weave.part(0, 0.55), 620 - 30j)
            self.fade(weave.part(0.5, 0.75), 0, copy)
            notes += [tile, self.say(text, span, x - 320j, colour, bold=True)]
        notes += [
            self.say("+", down.first(), -310 - 30j, size=88),
            self.say("≈", weave.first(), 310 - 30j, size=88),
        ]
        notes.append(
            self.say(
                f"The two waves hold {percent(shares[:2].sum())} of it", weave.at(0.5), 290j, theme.muted
            )
        )
        self.leave(until, name, *notes)
        return plaid

    def _bend(self, after: Span, bend: Span, until: Span) -> "Tile":
        cut = Track().to(1, bend.part(0.4, 0.85))
        bent = self.add(self._tile(self.moments.lead_input, sorted_=True), STAGE)
        self.reveal(after.last(0.25), bent)
        self.drive(bent, bent.bend, cut)
        graph = self.enter(Relu(self.analysis, self.theme), bend.first(), 460 - 50j)
        self.drive(graph, graph.bend, cut)
        self.leave(until, graph)
        return bent

    def _split(self, bent: "Tile", split: Span, stripe: Span, until: Span) -> None:
        run, theme, at = self.analysis, self.theme, self.moments
        (in_a, in_b, in_sum, in_difference), shares = at.lead_parts(at.lead_input.clip(0))
        scale, start = QUARTER / SIDE, -675 - 30j
        self.move(bent, split.first(0.9), start, scale)
        notes = [bent, self.say("output", split.at(0.1), start - 225j)]
        pieces = (
            (in_a + in_b, shares[:2].sum(), "≈", "waves in a, b", split.part(0.18, 0.34)),
            (in_difference, shares[3], "+", "stripes of a − b", split.part(0.52, 0.68)),
            (in_sum, shares[2], "+", "stripes of a + b", split.part(0.68, 0.84)),
        )
        limit = np.abs(in_a + in_b).max() or 1
        tiles = [self._tile(piece[0], sorted_=True, limit=limit) for piece in pieces]
        for i, (tile, (_, share, sign, text, span)) in enumerate(zip(tiles, pieces, strict=True), 1):
            place, colour = start + 450 * i, theme.accent if tile is tiles[-1] else theme.ink
            self.reveal(span.first(0.3), self.add(tile, place - 450, scale))
            self.move(tile, span, place)
            notes += [
                self.say(sign, span.last(0.4), place - 225, size=64),
                self.say(text, span.last(0.4), place - 225j, colour),
                self.say(percent(share), span.last(0.4), place + 235j, colour, 64, bold=True),
            ]
        self.leave(stripe, *notes, *tiles[:-1])
        self.move(tiles[-1], stripe.first(0.9), STAGE, 1)
        brightest = 0.85 / (np.abs(tiles[-1].values).max() or 1)
        self.drive(
            tiles[-1], lambda gain: tiles[-1].bend(0, gain), Track(1.0).to(brightest, stripe.first(0.9))
        )

        line = self.add(SameSum(run, theme, self.order), STAGE)
        self.reveal(stripe.at(0.1), line)
        self.drive(line, line.slide, Track(0.1).to(0.9, stripe.part(0.1, 0.95), glide))
        share = self.say(
            f"{percent(shares[2])} of the neuron’s output", stripe.at(0.4), 460 - 200j, theme.muted, 48
        )
        self.leave(until, tiles[-1], line, share)


def _signed_ramp(theme: Theme) -> np.ndarray:
    return ramp((*theme.negative[::-1], *theme.positive[1:]), 255)


class Tile(Panel):
    """Values from −1 to 1 over every pair."""

    def __init__(self, analysis: Analysis, theme: Theme, values: np.ndarray) -> None:
        super().__init__(analysis, theme)
        self.values, self.cells = values, self.heatmap(SIDE, smooth=True)
        self.bend(0)

    def bend(self, share: float, gain: float = 1) -> None:
        bent = gain * np.maximum(self.values, self.values * (1 - share))
        self.cells.shade((bent + 1) / 2, _signed_ramp(self.theme))


class Shuffle(Panel):
    """The columns, and then the rows, slide from natural order into `order`."""

    def __init__(self, analysis: Analysis, theme: Theme, values: np.ndarray, order: np.ndarray) -> None:
        super().__init__(analysis, theme)
        # One more row and column, at zero, show through the gaps.
        self.shades, self.goals = (np.pad(values, (0, 1)) + 1) / 2, np.argsort(order)
        self.cells = self.heatmap(SIDE, cells=SIDE)

    def slide(self, columns: float, rows: float) -> None:
        self.cells.shade(
            self.shades[self._sources(columns)][:, self._sources(rows)], _signed_ramp(self.theme)
        )

    def _sources(self, share: float) -> np.ndarray:
        p = len(self.goals)
        places = (np.arange(p) * (1 - share) + self.goals * share + 0.5) * SIDE / p
        distances = np.abs(np.arange(SIDE)[:, None] + 0.5 - places)
        return np.where(distances.min(1) <= SIDE / p, distances.argmin(1), p)


class Relu(Panel):
    """Output against input, in the plaid's own colours."""

    def __init__(self, analysis: Analysis, theme: Theme) -> None:
        super().__init__(analysis, theme)
        self.shape(theme.grid, 3).lines([-290, -290j], [290, 290j])
        self.label("input", 290 - 34j, align="right")
        self.label("output", -16 + 276j, align="right")
        self.label("the bend: ReLU", -345j, theme.ink, 40)
        self.below = self.shape(theme.negative[-2], 10)
        self.shape(theme.positive[-2], 10).lines(0, 260 + 260j)

    def bend(self, share: float) -> None:
        self.below.lines(-260 - 260j * (1 - share), 0)


class SameSum(Panel):
    """Marks every pair with the featured answer, and reads out one after another."""

    def __init__(self, analysis: Analysis, theme: Theme, order: np.ndarray) -> None:
        super().__init__(analysis, theme)
        p = analysis.modulus
        self.firsts, self.seconds = order, (analysis.answer - order) % p
        self.places = ((np.arange(p) + 0.5) - 1j * (np.argsort(order)[self.seconds] + 0.5)) * SIDE / p
        self.places -= SIDE / 2 * (1 - 1j)
        self.shape(theme.ink).circles(self.places, 3)
        self.marker = self.shape(theme.accent, 6)
        self.first = self.label("", 690 + 60j, theme.first, 96, "right", bold=True)
        self.label("+", 738 + 60j, theme.ink, 96, bold=True)
        self.second = self.label("", 786 + 60j, theme.second, 96, "left", bold=True)
        self.total = self.label("", 0, theme.accent, 96, "left", bold=True)

    def slide(self, share: float) -> None:
        # A few stops, so that each sum can be read.
        stop = int(round(share * 10) / 10 * (len(self.places) - 1))
        self.marker.circles(self.places[stop], 20)
        self.first.write(str(self.firsts[stop]))
        self.second.write(str(self.seconds[stop]))
        self.total.write(f"= {self.analysis.answer}", self.second.at + self.second.span + 24)
