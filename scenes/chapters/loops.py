"""Silent loops: the whole run, or the steps asked for, with a hold at the end, in a frame of any shape."""

from collections.abc import Callable

import numpy as np
from manim import DL, RIGHT, UL

from ...core.layout import Box
from ...story import values
from ...story.labels import capitalised
from ...story.moments import Moments
from ...story.words import term, text
from ..catalogue import chart_for
from ..engine.cues import Track, glide
from ..engine.marks import LEADING, SMALLEST, TEXT
from ..panels import Clocks, Curves, Landscape, Plaids, Spectrum, Table, Wall
from ..panels.panel import Panel
from ..panels.signature import Signature
from ..panels.spectrum import spectra_of
from ..storyboard import Storyboard


class Loop(Storyboard):
    def begin(self, title: str) -> Box:
        """Set training going under a heading and the user's credits. Returns the room that is left."""
        run, credits = self.analysis, self.theme.credits
        self.steps = self.staging.between or (int(run.steps[0]), int(run.steps[-1]))
        self.keep_time(None)
        self.train_through(*self.steps, self.whole.part(0.02, 0.92))
        heading = self.heading(credits.title or title)
        room = self.body.inset(top=max(self.body.top + 24 - self.box(heading).bottom, 0))
        return self._credit(room)

    def _credit(self, room: Box) -> Box:
        signature = Signature(self.analysis, self.theme, room.width, small=True)
        if not signature.tallness:
            return room
        self.add(signature, complex(0, room.top + 8 - signature.tallness))
        return room.inset(top=signature.tallness + 8)

    def fill(self, kind: Callable[..., Panel], box: Box, **options: object) -> None:
        """Add a panel of this kind that fills `box` and follows training."""
        self.follow(kind(self.analysis, self.theme, box.width, box.height, **options), None, box.centre)

    def landscape(self, box: Box) -> Landscape:
        land = Landscape(self.analysis, self.theme, box.width, box.height, natural=self.staging.natural_order)
        return self.follow(land, None, box.centre)

    def spectrum(self, box: Box) -> None:
        self.follow(Spectrum.within(self.analysis, self.theme, box), None)

    def curves(self, box: Box, **options: object) -> None:
        self.follow(Curves.within(self.analysis, self.theme, box, steps=self.steps, **options), None)


class Overview(Loop):
    """Whatever the run has of: clocks or a spectrum or the table; a neuron; and the losses."""

    def construct(self) -> None:
        run = self.analysis
        room = self.begin(self._title())
        if not run.has("logits"):
            self._logs(room)
            return
        outside, answer, inside, chart = self._lay_out(room)
        self._outside(outside)
        self._answer(answer)
        if inside:
            self._neurons(inside)
        self.curves(chart, numbers=False)

    def _lay_out(self, room: Box) -> tuple[Box, Box, Box | None, Box]:
        """Boxes for the clocks, the line under them, the neurons and the chart."""
        inside = None
        if not self.analysis.has("neurons"):
            above, chart = room.rows(1, 1, gap=24)
        elif self.frame.is_wide:
            above, below = room.rows(0.46, 0.54, gap=12)
            chart, inside = below.columns(950, 0.41 * below.width, gap=24)
        elif self.frame.height > self.frame.width:
            above, inside, chart = room.rows(0.38, 0.33, 0.29, gap=24)
        else:
            above, chart = room.rows(0.58, 0.42, gap=12)
        outside, answer = above.rows(above.height - 52, 48, gap=4)
        if self.analysis.has("neurons") and inside is None:
            outside, inside = outside.columns(0.56, 0.44, gap=16)
        return outside, answer, inside, chart

    def _title(self) -> str:
        task = self.analysis.arithmetic
        if not self.analysis.stated("operation"):
            return text("loops.training")
        if not task.has_rule:
            return text("loops.random_labels")
        return text("loops.learning", task=task.formula if task.is_modular else term(task.formula))

    def _logs(self, room: Box) -> None:
        accuracies = [name for name in ("train_accuracy", "test_accuracy") if self.analysis.has(name)]
        if accuracies and any(map(self.analysis.has, ("train_loss", "test_loss"))):
            upper, room = room.rows(1, 1, gap=24)
            self.curves(upper, measures=accuracies, numbers=False)
        self.curves(room, numbers=False)

    def _outside(self, box: Box) -> None:
        run = self.analysis
        if run.clocks:
            self.fill(Clocks, box)
        elif spectra_of(run):
            self.spectrum(box)
        else:
            self.follow(Table(run, self.theme, box.side - 16, axes=False), None, box.centre)

    def _neurons(self, box: Box) -> None:
        run = self.analysis
        title = text("loops.one_neuron" if run.key_frequencies else "loops.neurons")
        if run.key_frequencies and box.width > 1.5 * box.height and box.width > 680:
            hills, beside = box.columns(box.width - 184, 184, gap=0)
            self.add(
                self.label(title, self.theme.muted, TEXT, "right", width=beside.width), beside.point(RIGHT)
            )
            self.landscape(hills.inset(8, top=8))
            return
        label = self.label(title, size=36, align="left").squeeze(box.width)
        self.add(label, box.point(UL) - 20j * label.line_count)
        below = box.inset(top=40 * label.line_count + 4)
        if run.key_frequencies:
            self.landscape(below.inset(top=0.07 * below.height))
        else:
            self.fill(Plaids, below.inset(top=12), natural=self.staging.natural_order, captions=False)

    def _answer(self, line: Box) -> None:
        """The featured sum with the network's answer, and what the marks on the clocks mean."""
        run, theme = self.analysis, self.theme
        row = Panel(run, theme)
        question = row.label(f"{run.arithmetic.written(*run.pair)} →", 0, size=36, align="left")
        right, wrong = (
            row.label("", question.span + 12, c, 36, "left", True) for c in (theme.accent, theme.ink)
        )
        end = question.span + 12 + right.write(f"{run.modulus - 1} ✓").span
        if run.clocks:
            row.shape(theme.accent).star(end + 56, 15)
            output = row.label(text("loops.output"), end + 80, align="left")
            end += 80 + output.span
            row.shape(theme.ink, 3).circles(end + 48, 13)
            end += 72 + row.label(text("loops.right_answer"), end + 72, align="left").span
        self.add(row, line.centre - end / 2)

        def read_out(step: float) -> None:
            guess = int(run.logits[run.nearest(step)].argmax())
            right.write(f"{guess} ✓" if guess == run.answer else "")
            wrong.write("" if guess == run.answer else str(guess))

        self.drive(row, read_out, self.step)


class ClocksLoop(Loop):
    def construct(self) -> None:
        self.fill(Clocks, self.begin(capitalised(values.clocks(self.analysis))))


class PlaidsLoop(Loop):
    def construct(self) -> None:
        self.fill(Plaids, self.begin(text("loops.plaids")), natural=self.staging.natural_order)


class WallLoop(Loop):
    def stored(self, step: float) -> float:
        """The wall is kept for only some checkpoints, and a held frame must be one of them."""
        return float(self.analysis.steps[self.analysis.nearest_sampled(step)])

    def construct(self) -> None:
        self.fill(Wall, self.begin(text("loops.wall", count=len(self.analysis.wall.neurons))))


class SurfaceLoop(Loop):
    def construct(self) -> None:
        run, slot = self.analysis, Moments(self.analysis).lead_slot
        room = self.begin(text("loops.surface", neuron=str(run.neurons[slot])))
        is_sorted = not np.array_equal(
            run.plaid_order(slot, self.staging.natural_order), run.arithmetic.order
        )
        words = text(
            "loops.sorted" if is_sorted else "loops.unsorted",
            k=run.plaid_frequency(slot),
            clock=values.clock(run),
        )
        if room.is_wide:
            note = self.label(words, self.theme.muted, SMALLEST + 2, "left", width=0.24 * room.width)
            self.add(note, room.point(DL) + 1j * (8 + note.line_count * LEADING * note.size / 2))
        else:
            room, foot = room.rows(room.height - 90, 90, gap=0)
            self.add(self.label(words, self.theme.muted, width=foot.width), foot.centre)
        land = self.landscape(room.inset(16, top=20))
        land.name_axes()
        turn = Track(18.0).to(62, self.whole.part(0, 0.96), glide)
        self.drive(land, lambda angle: land.view(turn=angle), turn)


class TableLoop(Loop):
    def construct(self) -> None:
        room = self.begin(text("loops.table")).inset(top=44, bottom=60, left=64, right=64)
        table = Table(self.analysis, self.theme, room.side)
        table.key()
        self.follow(table, None, room.centre)


class SpectrumLoop(Loop):
    def construct(self) -> None:
        room, matrices = self.begin(text("loops.spectrum")), spectra_of(self.analysis)
        if room.height < 1200:
            self.spectrum(room)
            return
        for matrix, box in zip(matrices, room.rows(*[1] * len(matrices)), strict=True):
            self.follow(Spectrum.within(self.analysis, self.theme, box, matrix), None)


class CurvesLoop(Loop):
    def construct(self) -> None:
        title = "loops.progress" if self.analysis.has("restricted_loss") else "loops.training"
        self.curves(self.begin(text(title)))


class ChartLoop(Loop):
    """Any chart that figures and the page have, the user's own measures included."""

    def construct(self) -> None:
        room = self.begin(text("loops.training"))
        self.curves(room, measures=chart_for(self.staging.scene, self.analysis))
