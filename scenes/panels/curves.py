"""Measures against training steps, drawn as far as a cursor and labelled at their tips."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from manim import Group

from ...analysis.results import Analysis, nearest_index
from ...assets.theme import Theme
from ...core.errors import UserError, unknown
from ...core.layout import Box, spread
from ...story.curves import Chart, Curve, chart_of, limits_for
from ...story.measures import MEASURES, film_label, film_title
from ...story.notes import Note, notes_of
from ...story.words import term
from ..engine.marks import TEXT, Shape
from .chart_frame import ChartFrame
from .notes import NoteMark

DRAWN_LOSSES = ("train_loss", "test_loss", "all_pairs_loss", "restricted_loss", "excluded_loss")
LINE, LABEL_HEIGHT, LABEL_GAP = 5, 38, 20
LONGEST_NAME = 26
# The length of a dash with its gap, and the share of that which is drawn.
DASHES = {"dashed": (24, 0.6), "dotted": (13, 0.16)}


class Trace(Group):
    """One curve with its tip and its label."""

    def __init__(self, chart: ChartFrame, curve: Curve, line: float = LINE, opacity: float = 1) -> None:
        colour = self.colour = curve.colour_in(chart.theme)
        title = film_label(curve.name) if _has_usual_label(curve) else curve.label
        self.title = title if len(title) <= LONGEST_NAME else title[: LONGEST_NAME - 1] + "…"
        self.steps, self.values = curve.steps, curve.values
        self.line, self.tip = chart.shape(colour, line, opacity), chart.shape(colour)
        self.label = chart.label("", 0, colour, align="left", bold=True)
        chart.remove(self.line, self.tip, self.label)
        super().__init__(self.line, self.tip, self.label)

        self.corners = chart.x(self.steps) + 1j * chart.y(self.values)
        if curve.dashed:
            self.starts, self.ends = _dashes(self.corners, *DASHES[curve.stroke])
        else:
            corners = _thinned(self.corners)
            self.starts, self.ends = corners[:-1], corners[1:]

    def value_at(self, step: float) -> float:
        return self.values[nearest_index(self.steps, step)]

    def height_at(self, x: float) -> float:
        return float(np.interp(x, self.corners.real, self.corners.imag))

    def has_begun(self, x: float) -> bool:
        return x >= self.corners[0].real - 1e-6

    def draw_to(self, x: float) -> complex:
        tip = complex(min(x, self.corners[-1].real), self.height_at(x))
        count = int(np.searchsorted(np.real(self.starts), x))
        self.line.lines(self.starts[:count], np.where(np.real(self.ends[:count]) > x, tip, self.ends[:count]))
        self.tip.circles([tip] if self.has_begun(x) else [], 8)
        return tip


class Curves(ChartFrame):
    """`measures` are any of `analysis.curve_names`, or a chart from `story.charts`.

    Measures that the run lacks are left out. `width` and `height` are those of the axes; `within` makes
    room for the labels too. The axes also hold any `peers`, so that those runs' charts have the same scales.
    `faint` curves are drawn thinly behind the others, with no labels.
    """

    def __init__(
        self,
        analysis: Analysis,
        theme: Theme | None = None,
        measures: Sequence[str] | Chart | None = None,
        width: float = 1200,
        height: float = 600,
        steps: tuple[float, float] | None = None,
        title: str | None = None,
        numbers: bool = True,
        phases: bool = True,
        peers: Sequence[Analysis] = (),
        log_steps: bool = False,
        faint: Sequence[Curve] = (),
    ) -> None:
        chart = self.chart = measures if isinstance(measures, Chart) else _chart(analysis, measures)
        names = [curve.name for curve in chart.curves]
        others = [chart_of(run, names).curves for run in peers if any(map(run.has, names))]
        everything = [*chart.curves, *faint, *(curve for curves in others for curve in curves)]
        stored = np.unique(np.concatenate([curve.steps for curve in everything]))
        first, last = (float(stored[nearest_index(stored, step)]) for step in steps or stored[[0, -1]])
        if first < 0.01 * last:
            # A log that starts at step 1 still gets an axis from 0.
            first = 0.0
        values = np.concatenate([curve.within((first, last)).values for curve in everything])
        limits = limits_for(values, chart.scale, chart.decades)
        title = _title(chart) if title is None else title
        size = complex(width, height)
        super().__init__(analysis, theme, size, (first, last), limits, chart.scale, title, phases, log_steps)

        self.numbers = numbers
        self.curves = [shown for curve in chart.curves if len((shown := curve.within((first, last))).steps)]
        self.order = names if isinstance(measures, Chart) or measures is None else list(measures)
        self.cursor = self.shape(self.theme.muted, 2, 0.6)
        faint = [curve.within((first, last)) for curve in faint]
        self.faint = [Trace(self, curve, 2, 0.45) for curve in faint if len(curve.steps)]
        self.add(*(trace.line for trace in self.faint))
        self.traces = {curve.name: Trace(self, curve) for curve in self.curves}
        self.add(*self.traces.values())
        self.notes: dict[Note, NoteMark] = {}
        self.annotate(notes_of(analysis))
        self.show(self.last)

    @classmethod
    def within(
        cls, analysis: Analysis, theme: Theme | None, box: Box, *measures: Any, **options: Any
    ) -> Self:
        """The largest chart that fits `box` with all its labels, and already in it."""
        trial = cls(analysis, theme, *measures, width=box.width, height=max(box.height - 120, 100), **options)
        left = max((label.span for label in trial.scale_labels), default=0) + 16
        right = max(trial.label_room(), trial.unit.span + 90)
        axes = box.inset(left=left, right=right, top=62 if trial.title.text else 30, bottom=54)
        chart = cls(analysis, theme, *measures, width=axes.width, height=axes.height, **options)
        return chart.shift(chart.anchor.place(axes.centre))

    def label_room(self) -> float:
        """How far the curves' labels may reach beyond the axes."""
        widths = [0.0]
        for trace in self.traces.values():
            late = trace.values[trace.corners.real > self.size.real / 2 - 120][::-1]
            samples = [trace.values[-1], *late[:: len(late) // 8 + 1]]
            widths += [trace.label.write(self._caption(trace, value)).span for value in samples]
        self.show(self.last)
        return max(widths) + LABEL_GAP

    def show(self, step: float, *drawn: float) -> Self:
        """`drawn` says, for each measure in turn, what share of the way to the cursor it has come."""
        step = min(max(step, self.first), self.last)
        x, left, half = float(self.x(step)), -self.size.real / 2, self.size.imag / 2
        self.cursor.lines(x - half * 1j, x + half * 1j)
        for trace in self.faint:
            trace.draw_to(x)
        shares = dict(zip(self.order, drawn, strict=False))
        pitch = max(min(LABEL_HEIGHT, (2 * half + 17) / max(len(self.traces), 1)), TEXT)
        heights = spread([trace.height_at(x) for trace in self.traces.values()], pitch, -half + 2, half + 19)
        for (name, trace), y in zip(self.traces.items(), heights, strict=True):
            share = shares.get(name, 1)
            trace.draw_to(left + (x - left) * share)
            caption = self._caption(trace, trace.value_at(step)) if trace.has_begun(x) else ""
            trace.label.write(caption, complex(x + LABEL_GAP, y))
            if drawn:
                trace.tip.rgba[3], trace.label.rgba[3] = min(10 * share, 1), max(5 * share - 4, 0)
        for note in self.notes.values():
            note.follow(x)
        return self

    def annotate(self, notes: Iterable[Note]) -> Self:
        """Add an arrow for each note that is about these curves. It appears as the cursor passes."""
        for note in notes:
            if note not in self.notes and (target := note.target(self.curves)):
                inked = np.concatenate([_spaced(trace.corners, 10) for trace in self.traces.values()])
                taken = [mark.box for mark in self.notes.values() if mark.box]
                self.notes[note] = NoteMark(
                    self, note.text, self.position(note.step, target[1]), inked, taken
                )
                self.add(self.notes[note])
        return self

    def ghosts(self) -> list[Shape]:
        """Add a faint copy of each whole curve, which stays when the cursor goes back."""
        return [self.shape(t.colour, 3, 0.35).lines(t.starts, t.ends) for t in self.traces.values()]

    def _caption(self, trace: Trace, value: float) -> str:
        between = ": " if trace.title[-1:].isdigit() else " "
        return trace.title + between + self.chart.written(value) if self.numbers else trace.title


def _chart(run: Analysis, measures: Sequence[str] | None) -> Chart:
    if measures is None:
        # The loss on all pairs stands in only where training and test cannot be told apart.
        measures = [name for name in DRAWN_LOSSES if name != "all_pairs_loss" or not run.has("test_loss")]
        measures = measures if any(map(run.has, measures)) else run.curve_names[:1]
    if isinstance(measures, str):
        raise UserError(f"Give the measures as a list, such as [{measures!r}].")
    for name in measures:
        if name not in MEASURES and name not in run.curve_names:
            raise UserError(unknown("measure of this run", name, run.curve_names))
    if not any(map(run.has, measures)):
        raise UserError(f"There are no curves to draw: {run.lacks(*measures)}.")
    return chart_of(run, measures)


def _title(chart: Chart) -> str:
    first = chart.curves[0].name
    is_usual = first in MEASURES and MEASURES[first].axis == chart.axis
    return film_title(first) if is_usual else term(chart.title)


def _has_usual_label(curve: Curve) -> bool:
    return curve.name in MEASURES and curve.label == MEASURES[curve.name].label


def _thinned(corners: np.ndarray, tolerance: float = 0.25) -> np.ndarray:
    """Only the corners that the eye would miss (Ramer–Douglas–Peucker)."""
    keep, stretches = {0, len(corners) - 1}, [(0, len(corners) - 1)]
    while stretches:
        i, j = stretches.pop()
        misses = np.abs(((corners[i:j] - corners[i]) * np.exp(-1j * np.angle(corners[j] - corners[i]))).imag)
        if j > i + 1 and misses.max() > tolerance:
            worst = i + int(misses.argmax())
            keep.add(worst)
            stretches += [(i, worst), (worst, j)]
    return corners[sorted(keep)]


def _lengths(corners: np.ndarray) -> np.ndarray:
    return np.append(0, np.abs(np.diff(corners)).cumsum())


def _spaced(corners: np.ndarray, gap: float) -> np.ndarray:
    """Points at even distances along the curve."""
    along = _lengths(corners)
    return np.interp(np.arange(0, along[-1] + gap, gap), along, corners)


def _dashes(corners: np.ndarray, period: float, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of straight pieces, two to a dash so that it can bend."""
    along = _lengths(corners)
    stops = np.add.outer(np.arange(0, along[-1], period), np.array([0, 0.5, 1]) * share * period)
    points = np.interp(stops, along, corners)
    return points[:, :2].ravel(), points[:, 1:].ravel()
