"""The map of the film: the real network, with the featured sum's real numbers in it."""

import math
from collections.abc import Callable
from typing import Self

import numpy as np
from manim import LEFT, RIGHT, UL, UP, Mobject

from ...analysis.results import Analysis
from ...assets.theme import Theme, ramp, rgb
from ...core.layout import Box
from ...story.words import text
from ..engine.marks import Label, Shape
from ..panels import Table
from ..panels.panel import Panel
from .colours import signed_colours
from .ribbons import put_ribbons

STAGES = 5
"""The sum lights up, in turn: the embedding, attention, the neurons, the scores, and the test sums."""
NAME_HEIGHT = 92
SHADES = 7
MOST_NEURONS = 1024


def tokens_of(run: Analysis) -> list[tuple[str, str]]:
    """What a transformer reads, each with the name of its colour."""
    (a, b), sign = run.pair, run.arithmetic.words.sign
    first, second, equals = (str(a), "first"), (str(b), "second"), ("=", "ink")
    lengths = {3: [first, second, equals], 4: [first, (sign, "ink"), second, equals]}
    return lengths.get(run.architecture.tokens, [first, second])


class NetworkMap(Panel):
    """It has a station for each part that the run's network gives, and none if the run is only a log."""

    def __init__(self, analysis: Analysis, theme: Theme, box: Box) -> None:
        super().__init__(analysis, theme)
        self.names: list[Label] = []
        self.numbers: list[Shape] = []
        self._stations = {"all": box}
        self._painters: list[Callable[[float, np.ndarray], None]] = []
        self._parts: dict[str, list[Mobject]] = {}
        if not analysis.has("logits"):
            return
        widths = {"table": 3.65, "embedding": 2.3, "attention": 2.7, "neurons": 4.0, "scores": 3.1}
        if not analysis.architecture.heads:
            del widths["attention"]
        columns = box.inset(bottom=NAME_HEIGHT + 14).columns(*widths.values(), gap=66)
        self._columns = dict(zip(widths, columns, strict=True))
        self._name_level = (box.bottom + NAME_HEIGHT) * 1j
        outlets: list[complex] = []
        for name, column in self._columns.items():
            before = len(self.submobjects)
            outlets = self._add_station(name, column, outlets)
            self._parts[name] = self.submobjects[before:]
        self.show(analysis.steps[analysis.reference])

    def station(self, name: str) -> Box:
        """table, embedding, attention, neurons, scores or all; or `neuron N`."""
        return self._stations.get(name) or self._stations.get("neurons") or self._stations["all"]

    def outline(self, box: Box) -> Shape:
        edge = box.inset(-min(12, box.side / 4))
        return self.shape(self.theme.accent, 5).boxes(*edge.corners)

    def all_but(self, station: str) -> list[Mobject]:
        """The parts of the other stations. A single neuron keeps its neighbours."""
        kept = "neurons" if station.startswith("neuron") else station
        return [part for name, parts in self._parts.items() if name != kept for part in parts]

    def wires(self) -> Shape:
        """Lines from each part to the next, which stand for the weights."""
        parts = [box for name, box in self._columns.items() if name != "table"]
        heights = np.linspace(-0.9, 0.9, 7)
        ends = [np.array([box.point((0, height)) for height in heights]) for box in parts]
        return self.shape(self.theme.accent, 2, 0.3).lines(
            np.array(ends[:-1])[:, :, None], np.array(ends[1:])[:, None]
        )

    def show(self, step: float, lit: float = STAGES) -> Self:
        """`lit` says how many stages the sum has passed."""
        for paint in self._painters:
            paint(step, np.clip(lit - np.arange(STAGES), 0, 1))
        return self

    def _add_station(self, name: str, column: Box, outlets: list[complex]) -> list[complex]:
        """`outlets` are where the sum leaves the last station. Returns where it leaves this one."""
        match name:
            case "table":
                self._add_table(column)
            case "embedding":
                return self._add_embedding(column)
            case "attention":
                return self._add_attention(column, outlets)
            case "neurons":
                self._add_neurons(column, outlets)
            case _:
                self._add_scores(column)
        return []

    def _name(self, station: str, name: str, detail: str) -> None:
        column = self._columns[station]
        at, room = column.centre.real + self._name_level, column.width + 60
        self.names.append(self.label(name, at - 22j, self.theme.ink, 40, bold=True).squeeze(room))
        self.names.append(self.label(detail, at - 70j, size=32).squeeze(room))

    def _add_table(self, column: Box) -> None:
        run, theme = self.analysis, self.theme
        # Whole pixels to a cell keep the cells sharp.
        side = column.side - column.side % run.modulus if column.side >= 3 * run.modulus else column.side
        box = self._stations["table"] = Box(column.centre, side, side)
        table = Table(run, theme, box.side, axes=False)
        self.add(table.shift(self.anchor.place(box.centre)))
        self._cell = box.centre + table.position(*run.pair)
        self.shape(theme.background, 9).circles(self._cell, 13)
        self.shape(theme.accent, 4).circles(self._cell, 13)
        question = run.arithmetic.written(*run.pair)
        above = box.point(UP) + 56j
        self.numbers.append(self.label(question, above, theme.accent, 72, bold=True).squeeze(box.width))
        self._name("table", text("network.table"), text("network.pairs", count=run.arithmetic.present.sum()))

        def paint(step: float, lit: np.ndarray) -> None:
            right = self.blend(run.measures.right, step) * np.where(run.trained, 1, lit[4])
            table.cells.paint(table.dark + (table.lit - table.dark) * right[..., None])

        self._painters.append(paint)

    def _add_embedding(self, column: Box) -> list[complex]:
        """Returns where each number leaves it."""
        run, theme = self.analysis, self.theme
        colours, side = (theme.first, theme.second), column.width
        boxes = [Box(row.centre - 30j, side, side) for row in column.rows(1, 1)]
        self._stations["embedding"] = boxes[0]
        for number, box, colour in zip(run.pair, boxes, colours, strict=True):
            self._add_feed(colour, 0, self._cell + 15, box.point(LEFT), 3, 0.5 * side, 0.75)
            self.numbers.append(self.label(str(number), box.point(UP) + 46j, colour, 72, bold=True))
            self.shape(colour, 4).boxes(*box.corners)
        if run.has("embedding"):
            for which, box in enumerate(boxes):
                self._add_vector(run.flow.embeddings[:, which], box)
            one_hot = run.architecture.inputs == "one-hot"
            name = text("network.first_weights" if one_hot else "network.embedding")
            self._name("embedding", name, text("network.width", count=run.flow.embeddings.shape[-1]))
        else:
            self._name("embedding", text("network.inputs"), "")
        return [box.point(RIGHT) for box in boxes]

    def _add_vector(self, series: np.ndarray, box: Box) -> None:
        count, theme = series.shape[1], self.theme
        across = math.ceil(math.sqrt(count))
        down = math.ceil(count / across)
        cells = self.heatmap(box.side, box.centre, cells=(across, down))
        limit = np.quantile(np.abs(series[self.analysis.reference]), 0.95) or 1

        def paint(step: float, lit: np.ndarray) -> None:
            colours = np.tile(rgb(theme.background), (across * down, 1))
            colours[:count] = signed_colours(theme, np.tanh(self.blend(series, step) * lit[0] / limit))
            cells.paint(colours.reshape(down, across, 3).transpose(1, 0, 2))

        self._painters.append(paint)

    def _add_attention(self, column: Box, outlets: list[complex]) -> list[complex]:
        run, theme, count = self.analysis, self.theme, self.analysis.architecture.heads
        self._stations["attention"] = column.inset(top=0.12 * column.height, bottom=0.12 * column.height)
        rows = self._stations["attention"].rows(*[1] * count, gap=0)
        radius = min(0.36 * rows[0].height, 44)
        heads = np.array([row.point((-0.05, 0)) for row in rows])
        last = column.point(RIGHT) - 22
        tokens = tokens_of(run)
        for outlet, colour in zip(outlets, ("first", "second"), strict=True):
            place = [name for _, name in tokens].index(colour)
            self._add_attending(getattr(theme, colour), place, outlet, heads, 2 * radius)
        self._add_feed(theme.muted, 2, heads, last, radius, 20, 0.4)
        self.shape(theme.surface).circles(heads, radius)
        self.shape(theme.ink, 3).circles(heads, radius)
        self.shape(theme.surface).circles(last, 42)
        self.shape(theme.ink, 3).circles(last, 42)
        self.numbers.append(self.label(tokens[-1][0], last, theme.ink, 48, bold=True).squeeze(70))
        self._name("attention", text("network.attention"), text("network.heads", count=count))
        return [last + 42]

    def _add_attending(self, colour: str, token: int, start: complex, heads: np.ndarray, full: float) -> None:
        """A ribbon to each head, as wide as its attention to this token."""
        put_ribbons(self.shape(self.theme.grid), start, heads, 3, 3)
        run, ribbons = self.analysis, self.shape(colour, opacity=0.75)

        def paint(step: float, lit: np.ndarray) -> None:
            shares = self.blend(run.flow.attention, step)[:, token] if run.has("attention") else 0.1
            widths = np.broadcast_to(shares * full, heads.shape)
            stacked = start - 1j * (np.cumsum(widths) - widths / 2 - widths.sum() / 2)
            put_ribbons(ribbons, stacked, heads, widths, widths, lit[1])

        self._painters.append(paint)

    def _add_neurons(self, column: Box, outlets: list[complex]) -> None:
        run, theme, shape = self.analysis, self.theme, self.analysis.architecture
        self._stations["neurons"] = column
        for outlet in outlets:
            self._add_feed(theme.muted, 2, outlet, column.point(LEFT), 30, column.height, 0.16)
        for behind in reversed(range(1, min(shape.layers, 4))):
            card = Box(column.centre + behind * (14 + 14j), column.width, column.height)
            self.shape(theme.grid).boxes(*card.corners)
        self.shape(theme.surface).boxes(*column.corners)
        if not run.has("neurons"):
            self._name("neurons", text("network.unseen"), text("network.not_recorded"))
            return
        self._name("neurons", text("network.neurons", count=len(run.wall.neurons)), self._neuron_detail())
        shown = run.wall.neurons[:: math.ceil(len(run.wall.neurons) / MOST_NEURONS)]
        centres, pitch = _pack(len(shown), column.inset(10))
        for neuron, centre in zip(shown, centres, strict=True):
            self._stations[f"neuron {neuron}"] = Box(centre, 0.8 * pitch, 0.8 * pitch)
        # A few flat shades draw several times as fast as a colour for each dot.
        shades = [self.shape(theme.grid) for _ in range(SHADES)]
        for dots, colour in zip(shades[1:], ramp(theme.positive, SHADES + 2)[3:], strict=True):
            dots.rgba[:3] = colour
        limit = np.quantile(np.abs(run.flow.neurons[run.reference]), 0.97) or 1
        late = (np.real(centres) - column.left) / column.width

        def paint(step: float, lit: np.ndarray) -> None:
            firing = self.blend(run.flow.neurons, step)[shown].clip(0) * np.clip(2 * lit[2] - late, 0, 1)
            levels = np.rint(np.tanh(1.3 * firing / limit) * (SHADES - 1))
            for level, dots in enumerate(shades):
                dots.circles(centres[levels == level], pitch * (0.44 if level else 0.26))

        self._painters.append(paint)

    def _neuron_detail(self) -> str:
        shape = self.analysis.architecture
        details = [shape.activation, shape.norm]
        if len(shape.hidden) > 1:
            details.append(text("network.layer", layer=shape.neuron_layer, layers=len(shape.hidden)))
        return " · ".join(filter(None, details))

    def _add_scores(self, column: Box) -> None:
        run, theme, p = self.analysis, self.theme, self.analysis.modulus
        series = run.logits - run.logits.mean(1, keepdims=True)
        pitch, gain = column.height / p, column.width / (np.ptp(series) or 1)
        feet = column.point(UL) - gain * series.min() - 1j * pitch * (run.arithmetic.places + 0.5)
        self._stations["scores"] = column
        source = self._columns["neurons"]
        self._add_feed(theme.muted, 3, source.point(RIGHT), feet.mean(), source.height, column.height, 0.08)
        bars, best = self.shape(theme.weights), self.shape(theme.accent)
        halo = self.shape(theme.background, 12)
        guess = self.label("", 0, theme.accent, 80, "right", bold=True)
        self.numbers += [halo, guess]
        self._name("scores", text("network.scores"), text("network.answers", count=p))

        def paint(step: float, lit: np.ndarray) -> None:
            scores = self.blend(series, step)
            ends, top = feet + gain * scores * lit[3] + 0.5, int(scores.argmax())
            bars.boxes(feet - 0.38j * pitch, ends + 0.38j * pitch)
            best.boxes(feet[top] - 0.5j * pitch, ends[top] + 0.5j * pitch)
            towards_middle = 48 if ends[top].imag < column.centre.imag else -48
            guess.write(str(top), complex(column.right, ends[top].imag + towards_middle))
            halo.points, halo.is_straight, halo.rgba[3] = guess.points, False, lit[3] ** 4
            colour = rgb(theme.accent if top == run.answer else theme.muted)
            best.rgba[:] = guess.rgba[:] = (*colour, lit[3] ** 4)

        self._painters.append(paint)

    def _add_feed(
        self,
        colour: str,
        stage: int,
        start: complex | np.ndarray,
        end: complex,
        first: float,
        last: float,
        opacity: float,
    ) -> None:
        """A ribbon that grows as the sum passes this stage."""
        put_ribbons(self.shape(self.theme.surface), start, end, first, last)
        ribbon = self.shape(colour, opacity=opacity)
        self._painters.append(
            lambda _, lit: put_ribbons(ribbon, start, end, first, last, min(3 * lit[stage], 1))
        )


def _pack(count: int, box: Box) -> tuple[np.ndarray, float]:
    """The centres of `count` squares that fill `box` column by column, and their side."""
    across = max(range(1, count + 1), key=lambda n: min(box.width / n, box.height / math.ceil(count / n)))
    down = math.ceil(count / across)
    column, row = np.divmod(np.arange(count), down)
    centres = box.point(UL) + (column + 0.5) * box.width / across - 1j * (row + 0.5) * box.height / down
    return centres, min(box.width / across, box.height / down)
