"""Pictures that only the short cut has."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from ...analysis.results import Analysis
from ...assets.theme import Theme, rgb
from ...core.layout import Box, dial
from ...story.labels import percent
from ...story.words import text
from ..panels import Clock, Table
from ..panels.panel import Panel


class Gauge(Panel):
    """A share as a large number, with its name above and a bar below."""

    def __init__(self, analysis: Analysis, theme: Theme, name: str, colour: str, room: Box) -> None:
        super().__init__(analysis, theme)
        size, left = min(room.height - 70, room.width / 2.9, 170), -room.width / 2
        self.label(name, complex(left, size / 2 + 14), size=38, align="left").squeeze(room.width)
        self.number = self.label("", complex(left, -6), colour, size, "left", bold=True)
        self.corner, self.length = complex(left, -size / 2 - 26), room.width
        self.shape(theme.grid).boxes(self.corner, self.corner + self.length + 10j)
        self.bar = self.shape(colour)

    def tint(self, colour: np.ndarray) -> None:
        self.number.rgba[:3] = self.bar.rgba[:3] = colour

    def put(self, share: float) -> Self:
        self.number.write(percent(share))
        self.bar.boxes(self.corner, self.corner + share * self.length + 10j)
        return self


class TrainingTable(Table):
    """The table as answers, then as the split, then as what the network gets right."""

    def __init__(self, analysis: Analysis, theme: Theme, side: float) -> None:
        super().__init__(analysis, theme, side, axes=False)
        task = analysis.arithmetic
        answers = theme.number_colours(analysis.modulus)[task.answers]
        self.answers = np.where(task.present[..., None], answers, self.dark)
        self.training_only = np.where(analysis.trained[..., None], self.lit, self.dark)

    def draw(self, step: float, is_filled: float, is_split: float, is_training: float) -> None:
        answers = _mixed(self.dark, self.answers, _sweep(self.analysis.modulus, is_filled)[..., None])
        right = self.blend(self.analysis.measures.right, step)[..., None]
        before = _mixed(answers, self.training_only, _sweep(self.analysis.modulus, is_split)[..., None])
        self.cells.paint(_mixed(before, _mixed(self.dark, self.lit, right), is_training))


class UnseenTable(Panel):
    """The pairs that memory cannot answer, packed into a square and lit where the answer is right."""

    def __init__(self, analysis: Analysis, theme: Theme, side: float, freeze: int) -> None:
        super().__init__(analysis, theme)
        count = int(analysis.unaided.sum())
        self.across = math.ceil(math.sqrt(count))
        self.cells = self.heatmap(side, cells=self.across)
        edges = np.linspace(-side / 2, side / 2, self.across + 1)
        grout = self.shape(theme.background, 0.14 * side / self.across)
        grout.lines(
            [edges - 0.5j * side, 1j * edges - side / 2], [edges + 0.5j * side, 1j * edges + side / 2]
        )
        is_used = self._packed(np.ones(analysis.unaided.shape))[..., None]
        self.dark = _mixed(rgb(theme.background), rgb(theme.surface), is_used)
        self.filtered = self._packed(analysis.filtered_right(freeze))
        self.control = (
            self._packed(analysis.filtered_right(freeze, True)) if analysis.control_frequencies else 0
        )

    def draw(self, step: float, filtered: float, control: float) -> None:
        right = self._packed(self.blend(self.analysis.measures.right, step))
        right = _mixed(right, self.filtered, _sweep(self.across, filtered))
        right = _mixed(right, self.control, _sweep(self.across, control))
        self.cells.paint(_mixed(self.dark, verdict_colour(self.theme, filtered, control), right[..., None]))

    def _packed(self, table: np.ndarray) -> np.ndarray:
        values = table[self.analysis.unaided].astype(np.float32)
        return np.pad(values, (0, self.across**2 - len(values))).reshape(self.across, self.across).T


class FrequencyBars(Panel):
    """The spectrum, in which all but the key frequencies, or all but the control's, can be deleted."""

    def __init__(self, analysis: Analysis, theme: Theme, room: Box, first: int) -> None:
        super().__init__(analysis, theme)
        count = analysis.spectrum.shape[1]
        frequencies = np.arange(1, count + 1)
        self.is_key = np.isin(frequencies, analysis.key_frequencies)
        self.is_control = np.isin(frequencies, analysis.control_frequencies)
        floor = -room.height / 2 + 44
        self.feet = ((frequencies - 0.5) / count - 0.5) * room.width + 1j * floor
        self.half, self.gain = 0.38 * room.width / count, (room.height - 48) / analysis.spectrum[first:].max()
        self.shape(theme.grid, 2).lines(-room.width / 2 + 1j * floor, room.width / 2 + 1j * floor)
        self.label(text("short.frequencies"), complex(-room.width / 2, floor - 28), align="left").squeeze(
            room.width
        )
        self.others, self.keys = self.shape(theme.muted), self.shape(theme.restricted)

    def draw(self, step: float, filtered: float, control: float) -> None:
        kept = _mixed(_mixed(1.0, self.is_key, filtered), self.is_control, control)
        tops = self.feet + self.half + 1j * self.gain * self.blend(self.analysis.spectrum, step) * kept
        self.others.rgba[:3] = _mixed(rgb(self.theme.muted), rgb(self.theme.excluded), control)
        for shape, own in ((self.others, ~self.is_key), (self.keys, self.is_key)):
            shape.boxes(self.feet[own] - self.half, tops[own])


class Turns(Panel):
    """Drawn over a clock: the turn for a, and from its end the turn for b."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock.analysis, clock.theme)
        run, theme, task = self.analysis, self.theme, self.analysis.arithmetic
        a, b = (clock.k * task.places[n] % task.period / task.period for n in run.pair)
        self.starts, self.turns = (0, a), (a, task.direction * b)
        self.radii = 0.8 * clock.radius, 0.56 * clock.radius
        colours = theme.first, theme.second
        self.fills = [self.shape(colour, opacity=0.18) for colour in colours]
        self.rims = [self.shape(colour, 8) for colour in colours]
        self.names = [
            self.label(str(number), complex(_at(start + turn / 2)) * (radius - 52), colour, 48, bold=True)
            for number, colour, start, turn, radius in zip(
                run.pair, colours, self.starts, self.turns, self.radii, strict=True
            )
        ]
        outside = clock.answer * (1 + 84 / clock.radius)
        self.answer = self.label(str(run.answer), outside, theme.accent, 56, bold=True)

    def draw(self, *shares: float) -> None:
        for which, share in enumerate(shares):
            turned = np.linspace(0, share * self.turns[which], 80)
            arc = _at(self.starts[which] + turned) * self.radii[which]
            self.fills[which].path([0, *arc, 0])
            self.rims[which].arrow(arc, 24)


def verdict_colour(theme: Theme, filtered: float, control: float) -> np.ndarray:
    """The colours that the film gives the network as it is, the filtered one and the control."""
    return _mixed(_mixed(rgb(theme.test), rgb(theme.restricted), filtered), rgb(theme.excluded), control)


def _at(turn: np.ndarray | float) -> np.ndarray:
    return dial(np.exp(2j * np.pi * np.asarray(turn)))


def _mixed(old: np.ndarray | float, new: np.ndarray | float, share: np.ndarray | float) -> np.ndarray:
    return np.add(old, np.subtract(new, old, dtype=np.float32) * share)


def _sweep(side: int, share: float) -> np.ndarray:
    """[a, b]: how far each cell has changed, as a soft edge crosses the table."""
    across = np.add.outer(np.arange(side), np.arange(side)) / (2 * side)
    return np.clip((1.25 * share - across) * 4, 0, 1)


def between(series: Sequence[np.ndarray] | np.ndarray, place: float) -> np.ndarray:
    """The entry at `place`, which may lie between two."""
    index = min(int(place), len(series) - 1)
    return _mixed(series[index], series[min(index + 1, len(series) - 1)], place - index)
