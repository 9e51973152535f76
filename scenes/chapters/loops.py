"""Silent loops: the whole run, or the steps asked for, with a hold at the end."""

from ..catalogue import SCENES
from ..engine.marks import Label
from ..panels import Clocks, Curves, Plaids, Spectrum, Table
from ..panels.panel import Panel
from ..storyboard import HEADING_SIZE, Storyboard


class Loop(Storyboard):
    def begin(self, title: str) -> tuple[int, int]:
        """Returns the first and last step."""
        first, last = self.staging.between or (0, int(self.analysis.steps[-1]))
        self.add(Label(title, self.theme.ink, size=HEADING_SIZE, align="left", bold=True), self.heading_at)
        self.keep_time(None)
        self.train_through(first, last, self.whole.part(0.02, 0.92))
        return first, last


class Overview(Loop):
    def construct(self) -> None:
        run, theme, (a, b) = self.analysis, self.theme, self.analysis.pair
        steps = self.begin(
            f"Learning {run.arithmetic.formula}" if run.arithmetic.has_rule else "Random labels"
        )
        if run.clocks:
            clocks = Clocks(run, theme, 1728, 365)
            clocks.shape(theme.accent).star(-420 - 221j, 15)
            clocks.label("output", -396 - 221j, align="left")
            clocks.shape(theme.ink, 3).circles(-250 - 221j, 13)
            clocks.label("right answer", -226 - 221j, align="left")
            self.follow(clocks, None, 228j)
        else:
            self.follow(Spectrum(run, theme, 1620, 230), None, 40 + 225j)
        plaids = Plaids(run, theme, 720, 350, self.staging.natural_order, captions=False)
        plaids.label(
            "Neurons, over every (a, b)",
            plaids.centres[0].real - plaids.side / 2 + 217j,
            theme.ink,
            36,
            "left",
        )
        self.follow(plaids, None, 504 - 210j)
        self.follow(Curves(run, theme, width=690, height=300, steps=steps, numbers=False), None, -435 - 185j)

        readout = self.add(Panel(run, theme), 180 + self.heading_at.imag * 1j)
        readout.label(f"{run.arithmetic.written(a, b)} →", 0, size=HEADING_SIZE, align="right")
        right, wrong = (
            readout.label("", 14, c, HEADING_SIZE, "left", True) for c in (theme.accent, theme.muted)
        )

        def read_out(step: float) -> None:
            guess = int(run.logits[run.nearest(step)].argmax())
            right.write(f"{guess} ✓" * (guess == run.answer))
            wrong.write(f"{guess}" * (guess != run.answer))

        self.drive(readout, read_out, self.step)


class ClocksLoop(Loop):
    def construct(self) -> None:
        self.begin(SCENES["clocks-loop"].title)
        self.follow(Clocks(self.analysis, self.theme, 1728, 790), None, 10j)


class PlaidsLoop(Loop):
    def construct(self) -> None:
        self.begin(SCENES["plaids-loop"].title)
        self.follow(Plaids(self.analysis, self.theme, 1728, 790, self.staging.natural_order), None, 10j)


class TableLoop(Loop):
    def construct(self) -> None:
        self.begin(self.analysis.arithmetic.score_title)
        noun = self.analysis.arithmetic.words.noun
        table = Table(self.analysis, self.theme, 740)
        table.label(f"training {noun}s", 420 + 30j, self.theme.train, 40, "left", bold=True)
        table.label(f"test {noun}s", 420 - 30j, self.theme.test, 40, "left", bold=True)
        self.follow(table, None, -15j)


class SpectrumLoop(Loop):
    def construct(self) -> None:
        self.begin(SCENES["spectrum-loop"].title)
        self.follow(Spectrum(self.analysis, self.theme, 1620, 620), None, 40 + 5j)


class CurvesLoop(Loop):
    def construct(self) -> None:
        steps = self.begin(SCENES["curves-loop"].title)
        self.follow(Curves(self.analysis, self.theme, width=1340, height=620, steps=steps), None, -95 + 5j)
