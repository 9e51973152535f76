"""The third phase: weight decay sheds what was memorised, and the circuit shows through."""

from ..cues import Track
from ..panels import Spectrum
from .replay import Replay


class Cleanup(Replay):
    def construct(self) -> None:
        run, theme, (a, b) = self.analysis, self.theme, self.analysis.pair
        title, decay, gini, inside, collapse, ours = self.beats("title decay gini inside collapse ours")
        first, last = self.open_phase("cleanup", "The circuit shows through", title, decay)
        # A short run-up shows what the phase changes.
        run_up = run.nearest(run.steps[first] - 0.4 * (run.steps[last] - run.steps[first]))
        self.start_at(run.steps[run_up])

        squares = self.chart(("sum_squared_weights",), last, decay, 620, "Sum of squared weights")
        bars = Spectrum(run, theme, 680, 620)
        self.follow(bars, decay.first(), 515 + 5j)
        self.play(run.steps[last], decay.part(0.08, 0.97))

        self.leave(gini, squares)
        sweep = Track().to(1, gini.part(0.1, 0.9))
        measures = ("gini_neuron_logit", "gini_embedding")
        scores = self.chart(measures, last, gini, 590, "Gini: how concentrated the weights are", sweep, sweep)

        self.leave(inside, scores, bars)
        clocks, plaids = self.look_inside(inside)
        self.replay(run_up, last, inside)
        self.poster_time = inside.end - 0.4

        self.leave(collapse, clocks, plaids)
        self.chart(("train_loss", "test_loss"), last, collapse, 780)
        table = self.table(collapse)
        self.replay(run_up, last, collapse)

        guess, at = int(run.logits[last].argmax()), table.position(a, b)
        halo, ring = table.shape(theme.background, 11), table.shape(theme.ink, 5)
        self.drive(
            table, lambda r: (halo.circles(at, r), ring.circles(at, r)), Track(70.0).to(15, ours.first(1))
        )
        self.reveal(ours.first(), halo, ring)
        verdict = ("=", theme.accent) if guess == run.answer else ("≠", theme.muted)
        parts = [(str(a), theme.first), ("+", theme.ink), (str(b), theme.second), (verdict[0], theme.ink)]
        self.reveal(ours.at(0.35), *table.phrase([*parts, (str(guess), verdict[1])], 335j, 64))
