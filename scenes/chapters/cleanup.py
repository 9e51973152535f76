"""The third phase: weight decay sheds what was memorised, and the circuit shows through."""

from ..engine.cues import Span, Track
from ..panels import Spectrum, Table
from .replay import Replay


class Cleanup(Replay):
    def construct(self) -> None:
        run, theme, steps = self.analysis, self.theme, self.analysis.steps
        title, decay, shed, inside, collapse, ours = self.beats("title decay shed inside collapse ours")
        first, last = self.open_phase("cleanup", "The circuit shows through", title, decay)
        # A short run-up shows what the phase changes.
        run_up = run.nearest(steps[first] - 0.4 * (steps[last] - steps[first]))

        self.start_at(steps[self.moments.phase("circuit formation")[0]])
        squares = self.chart(
            ("sum_squared_weights",), last, decay, 620, "Size of the weights: sum of squares"
        )
        bars = Spectrum(run, theme, 680, 530)
        self.follow(bars, decay.first(), 515 + 50j)
        gini, score = bars.label("", -375j, theme.readout, 40, bold=True), run.measures.gini_neuron_logit
        self.drive(
            bars, lambda step: gini.write(f"unevenness (Gini): {score[run.nearest(step)]:.2f}"), self.step
        )
        self.train_to(steps[first], decay.part(0.08))
        self.train_to(steps[last], shed.part(0, 0.9))

        self.leave(inside, squares, bars)
        self.leave(collapse, *self.look_inside(inside))
        self.replay(run_up, last, inside)
        self.poster_time = inside.end - 0.4

        self.chart(("train_loss", "test_loss"), last, collapse, 780)
        self.replay(run_up, last, collapse)
        self._answer(self.table(collapse), int(run.logits[last].argmax()), ours)

    def _answer(self, table: Table, guess: int, beat: Span) -> None:
        theme, (a, b), right = self.theme, self.analysis.pair, guess == self.analysis.answer
        rings, at = (table.shape(theme.background, 11), table.shape(theme.ink, 5)), table.position(a, b)
        self.drive(
            table, lambda radius: [r.circles(at, radius) for r in rings], Track(70.0).to(15, beat.first(1))
        )
        self.reveal(beat.first(), *rings)
        parts = [
            (str(a), theme.first),
            (self.analysis.arithmetic.words.sign, theme.ink),
            (str(b), theme.second),
            ("=" if right else "≠", theme.ink),
        ]
        self.reveal(
            beat.at(0.35),
            *table.phrase([*parts, (str(guess), theme.accent if right else theme.muted)], 335j, 64),
        )
