"""Runs side by side under one step counter: first from outside, then from within."""

import numpy as np
from manim import Mobject

from ...analysis.phases import Outcome
from ...analysis.results import Analysis, nearest_index
from ...assets.theme import Theme
from ...story import values
from ...story.labels import capitalised, whole
from ...story.moments import Moments
from ...story.settings import SETTINGS
from ...story.warp import phase_by_phase, slow_start
from ...story.words import term, text
from ..catalogue import Staging
from ..comparing.side_by_side import SideBySide
from ..engine.cues import Cues, Span, Track, ease, steady
from ..engine.marks import TEXT, Label
from ..panels import Clock, StepCounter, Table
from ..panels.among_peers import ColumnBars, ColumnCurves, Notice
from ..panels.panel import Panel
from ..storyboard import Storyboard

# Rows: the names, the remark under a narrow column's picture, the foot of the charts, and their caption.
NAME, REMARK, FLOOR, CAPTION = 382j, -98j, -380j, -468j
OPENING_PICTURE, LARGEST_OPENING = -10j, 640
ACCURACIES = ("train_accuracy", "test_accuracy")


class Compare(Storyboard):
    def __init__(self, comparison: SideBySide, theme: Theme, cues: Cues, staging: Staging) -> None:
        self.comparison, self.runs, self.columns = comparison, comparison.runs, comparison.columns
        self.middle = float(np.mean(self.columns.centres))
        self._caption: list[Label] = []
        # The longest run sizes the step counter.
        super().__init__(max(self.runs, key=lambda run: run.steps[-1]), theme, cues, staging)

    def stored(self, step: float) -> float:
        return float(self.comparison.steps[nearest_index(self.comparison.steps, step)])

    def construct(self) -> None:
        comparison, beats, columns = self.comparison, self.cues.beats, self.columns
        title, setup, cells, fit, lesson = self.beats("title setup cells fit lesson")
        topic = (
            capitalised(SETTINGS[comparison.varied].noun)
            if comparison.varied
            else text("compare.side_by_side")
        )
        heading = self.open_with(
            topic, title, kicker=text("compare.runs_on_one_timeline", count=columns.count)
        )
        # The runs' names come just below, and must not compete with it.
        self.fade(setup.last(), 0.6, heading)
        self.start_at(comparison.steps[0])

        tables = [self._introduce(column, setup, cells, fit) for column in range(columns.count)]
        self._explain(text("compare.answers"), setup, 0)
        self._explain(text("compare.lit"), cells.part(0.5), 0)
        arrival = fit.after(0.8)
        counter = self.enter(StepCounter(self.analysis, self.theme), arrival.first(), self.counter_at)
        self.drive(counter, lambda step: counter.number.write(whole(self.stored(step))), self.step)
        # Imported runs may have fitted from the outset. Then the charts' arrival fills the beat.
        charts = self._charts(ACCURACIES, arrival, one_by_one=comparison.fitted == comparison.steps[0])
        accuracy = text("compare.accuracy")
        self._explain(accuracy, arrival, self.middle)
        self.train_to(comparison.fitted, arrival.part(0.08, 0.85), slow_start)
        if "wait" in beats:
            self.train_to(comparison.stirring, beats["wait"])
        verdicts = self._judge(tables, charts)
        if "finish" in beats:
            self.train_to(comparison.steps[-1], beats["finish"].part(0, 0.9))

        if later := [beats[name] for name in ("inside", "weights") if name in beats]:
            self._step_aside(later[0], lesson, *charts, *verdicts)
            self.leave(lesson, *self._look_inside(tables, lesson))
            self._explain(accuracy, lesson, self.middle)
        for run, centre in zip(self.runs, columns.centres, strict=True):
            low = centre + columns.picture - (columns.side / 2 - 44) * 1j
            notice = Notice(run, self.theme, comparison.rests)
            self.follow(notice, arrival.first(), low)
            if "inside" in beats:
                # It may cover a strip of the table, but not the clock.
                self.move(notice, beats["inside"].first(), low - 38j)
                self.move(notice, lesson.first(), low)
        for verdict, during in zip(verdicts, lesson.part(0.1, 0.95).split(columns.count), strict=True):
            self._underline(verdict, during)

    def _introduce(self, column: int, setup: Span, cells: Span, fit: Span) -> Table:
        """A table of answers parts from the others, is named, and goes dark."""
        run, theme, columns = self.runs[column], self.theme, self.columns
        centre, side, corner = columns.centres[column], columns.side, columns.side / 2 * (1 + 1j)
        large, apart = min(columns.width, LARGEST_OPENING), centre - self.middle + OPENING_PICTURE
        table = Table(run, theme, side, axes=False)
        colours = theme.number_colours(run.modulus)[run.answers]
        answers = table.heatmap(side).paint(np.where(run.arithmetic.present[..., None], colours, table.dark))
        table.shape(theme.grid, 2).boxes(-corner, corner)
        self._track(self.enter(table, setup.first(), OPENING_PICTURE, LARGEST_OPENING / side))
        self.move(table, setup.part(0.15), apart, large / side)
        self.move(table, fit.first(0.9), centre + columns.picture, 1)
        self.reveal(setup.after(0.6).first(), table.cells)
        self.fade(cells.part(0.3, 0.95), 0, answers)
        formula = self.say(
            term(run.arithmetic.formula), setup.last(), apart - (large / 2 + 40) * 1j, size=TEXT + 2
        )
        self.leave(fit, formula)

        name, named = Panel(run, theme), self.cues.beats[f"name-{column + 1}"]
        lines, size = self.comparison.names[column].lines, min(name.size for name in self.comparison.names)
        rows = 1.12j * size * ((len(lines) - 1) / 2 - np.arange(len(lines)))
        span = max(
            name.label(line, y, theme.ink, size, bold=True).span for line, y in zip(lines, rows, strict=True)
        )
        self.enter(name, named.first(), apart + (large / 2 + 62) * 1j)
        self.move(
            name, fit.first(0.9), centre + NAME + min(columns.picture.real + max(span - side, 0) / 2, 0)
        )
        self.fade(named.last(0.3), 0, self._underline(name, named.part(0.1, 0.85)))
        return table

    def _judge(self, tables: list[Table], charts: list[ColumnCurves]) -> list[Panel]:
        """Play on to each run's deciding step in turn, and write its outcome by its table."""
        theme, verdicts, reached = self.theme, {}, self.comparison.stirring
        words = [_verdict(run) for run in self.runs]
        size = (
            self.columns.fitting_size(
                [lines.replace("\n", " ") for lines in words], self.columns.width, (40, 36)
            )
            or TEXT
        )
        for step, column in self.comparison.verdicts:
            run, chart, beat = self.runs[column], charts[column], self.cues.beats[f"verdict-{column + 1}"]
            self.train_to(step, beat.part(0, 0.55))
            arrived, reached = beat.at(0.55 if step > reached else 0.1), step
            colour = theme.muted if run.story.grokking_step is None else theme.test
            verdicts[column] = self._remark(column, words[column], colour, size, arrived)

            corner = (self.columns.side / 2 + 8) * (1 + 1j)
            frame, ring = tables[column].shape(theme.accent, 4), chart.shape(theme.accent, 3)
            frame.boxes(-corner, corner)
            measure = "train_accuracy" if run.story.outcome == Outcome.NEVER_FITTED else "test_accuracy"
            spot = complex(chart.x(step), chart.y(chart.traces[measure].value_at(step)))
            self.drive(
                chart,
                lambda phase, ring=ring, spot=spot: ring.circles(spot, 15 + 2.5 * np.sin(phase)),
                Track(0.0).to(4 * (beat.end - beat.start), beat, steady),
            )
            self.reveal(beat.first(), frame)
            self.reveal(arrived, ring)
            self.fade(beat.last(0.3), 0, frame, ring)
        return [verdicts[column] for column in sorted(verdicts)]

    def _look_inside(self, tables: list[Table], lesson: Span) -> list[Panel]:
        """Replay the runs for their frequencies and then their weights. Returns the row left on show."""
        beats, (first, last) = self.cues.beats, self.comparison.steps[[0, -1]]
        row: list[Panel] = []
        if "inside" in beats:
            inside, clocks = self.beats("inside clocks")
            self._explain(text("compare.frequencies"), inside, self.middle)
            self._step_aside(inside, lesson, *tables)
            size = complex(self.columns.width, 225)
            for column, centre in enumerate(self.columns.centres):
                row.append(ColumnBars(self.runs[column], self.theme, size, self.runs))
                self._track(
                    self.enter(row[-1], inside.after(0.2).first(), centre + FLOOR + size.imag / 2 * 1j)
                )
                self.leave(lesson, *self._dial(column, inside.after(0.2).first(), clocks.at(0.3)))
            story = next(run.story for run in self.runs if run.clocks)
            self.train_to(first, inside.part(0.08, 0.45), ease)
            self.train_to(
                last, inside.part(0.6).through(clocks.part(0, 0.9)), phase_by_phase(story, first, last)
            )
        if "weights" in beats:
            weights = beats["weights"]
            self.leave(weights, *row)
            row = [*self._charts(("sum_squared_weights",), weights.after(0.2))]
            self._explain(text("compare.weights"), weights, self.middle)
            self.train_to(first, weights.first(0.9), ease)
            self.train_to(last, weights.after(1.0).part(0, 0.9))
        return row

    def _dial(self, column: int, during: Span, named: Span) -> tuple[Panel, Panel]:
        """The run's lead clock and its name. A run without key frequencies has a bare face."""
        run, theme, side = self.runs[column], self.theme, self.columns.side
        if run.clocks:
            dial = Clock(run, theme, Moments(run).lead_clock, side)
            self.hide(dial.ring, *dial.pointer)
            words, colour = text("compare.clock_of", clock=values.clock(run), k=dial.k), theme.restricted
        else:
            dial = Panel(run, theme)
            dial.shape(theme.grid, 2).circles(0, 0.33 * side)
            dial.label(text("compare.no_clock", clock=values.clock(run)), size=36)
            words, colour = text("compare.no_keys"), theme.muted
        self._track(self.enter(dial, during, self.columns.centres[column] + self.columns.picture))
        return dial, self._remark(column, words, colour, 36, named, lift=self.columns.side / 2 - 95)

    def _charts(self, measures: tuple[str, ...], beat: Span, one_by_one: bool = False) -> list[ColumnCurves]:
        columns, beside = self.columns, self.columns.wide and measures == ACCURACIES
        size = complex(columns.width, 225 if beside else 180)
        centre, above = FLOOR + size.imag / 2 * 1j, -size.real / 2 + (size.imag / 2 + 40) * 1j
        places, text_size = (
            [above, above + min(0.58 * size.real, 280)],
            TEXT + 4 if columns.count < 4 else TEXT,
        )
        if beside:
            places, text_size = [columns.beside + y - centre for y in (285j, 215j)], 48
        charts = []
        for run, x, turn in zip(self.runs, columns.centres, beat.split(columns.count), strict=True):
            charts.append(ColumnCurves(run, self.theme, measures, size, self.runs, places, text_size))
            self._track(self.enter(charts[-1], turn if one_by_one else beat.first(), x + centre))
        return charts

    def _remark(
        self, column: int, words: str, colour: str, size: float, during: Span, lift: float = 0
    ) -> Panel:
        """On two lines beside the picture if there is room, and else on one line of this `size` below it."""
        columns, remark = self.columns, Panel(self.runs[column], self.theme)
        if not columns.wide:
            remark.label(words.replace("\n", " "), 0, colour, size, bold=True)
            return self.enter(remark, during, columns.centres[column] + REMARK, rise=12j)
        for line, y in zip(words.split("\n", 1), (29j, -29j), strict=False):
            fitted = (
                self.columns.fitting_size([line], columns.width / 2 - columns.beside, (48, 44, 40, 36))
                or TEXT
            )
            remark.label(line, y, colour, fitted, "left", bold=True)
        return self.enter(
            remark, during, columns.centres[column] + columns.beside + (lift - 8) * 1j, rise=12j
        )

    def _underline(self, words: Panel, during: Span) -> Mobject:
        last = [part for part in words.submobjects if isinstance(part, Label)][-1]
        left = last.at - (last.span / 2 if last.align == "centre" else 0) - 0.66j * last.size
        line = words.shape(self.theme.accent)
        self.reveal(during.first(0.1), line)
        self.drive(
            words, lambda length: line.boxes(left, left + length - 3j), Track(0.0).to(last.span, during)
        )
        return line

    def _explain(self, words: str, beat: Span, x: float) -> None:
        """Say at the foot of the frame what is now shown, in place of what was said before."""
        self.fade(beat.first(0.2), 0, *self._caption)
        self._caption = [
            self.enter(
                self.label(words, self.theme.muted, TEXT), beat.after(0.2).first(), x + CAPTION, rise=0
            )
        ]

    def _step_aside(self, beat: Span, until: Span, *mobjects: Mobject) -> None:
        self.leave(beat, *mobjects)
        self.fade(until.after(0.2).first(), 1, *mobjects)

    def _track(self, panel: Panel) -> None:
        own_step = self.comparison.own_step(panel.analysis)
        self.drive(panel, panel.show, lambda time: own_step(self.step(time)))


def _verdict(run: Analysis) -> str:
    """On two lines."""
    story = run.story
    if story.grokking_step is None:
        return term(story.outcome.value).replace(" ", "\n", 1)
    return text(
        "compare.grokked" if story.outcome == Outcome.GROKKED else "compare.learned", step=story.grokking_step
    )
