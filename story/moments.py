"""The steps, clock and neuron that the film dwells on. Picture and voice both take them from here."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis import fourier
from ..analysis.boundaries import STIRRING
from ..analysis.history import HIGH_ACCURACY
from ..analysis.results import Analysis


@dataclass(frozen=True)
class Moments:
    """Properties named for a moment are checkpoint indices."""

    analysis: Analysis

    def shown(self, name: str) -> tuple[int, int] | None:
        """A phase's first and last checkpoint, or None unless they span at least half of it."""
        run, phase = self.analysis, self.analysis.story.phase(name)
        if phase is None or not run.story.replayable:
            return None
        length = phase.end - phase.start
        near = np.flatnonzero(
            (run.steps >= phase.start - length / 10) & (run.steps <= phase.end + length / 10)
        )
        if len(near) < 2:
            return None
        first, last = (
            int(near[np.abs(run.steps[near] - edge).argmin()]) for edge in (phase.start, phase.end)
        )
        return (first, last) if run.steps[last] - run.steps[first] >= length / 2 else None

    def phase(self, name: str) -> tuple[int, int]:
        """Its first and last checkpoint; those of the whole run if the checkpoints show no such phase."""
        return self.shown(name) or (0, len(self.analysis.steps) - 1)

    def _first_from(self, step: int | None) -> int:
        """The first checkpoint at or after a step. With no step, the last."""
        steps = self.analysis.steps
        return len(steps) - 1 if step is None else min(int(np.searchsorted(steps, step)), len(steps) - 1)

    @cached_property
    def fitted(self) -> int:
        """The first checkpoint that shows the training pairs learnt, or else the last."""
        run = self.analysis
        first = self._first_from(run.story.fitted_step)
        if run.story.fitted_step is None:
            return first
        return first + int((run.measures.train_accuracy[first:] >= HIGH_ACCURACY).argmax())

    @cached_property
    def fitted_step(self) -> int | None:
        """The step to quote for fitting: that of the checkpoint shown, if training can be replayed."""
        run = self.analysis
        if run.story.fitted_step is None or not run.story.replayable:
            return run.story.fitted_step
        shows_it = run.measures.train_accuracy[self.fitted] >= HIGH_ACCURACY
        return int(run.steps[self.fitted]) if shows_it else run.story.fitted_step

    @property
    def test_accuracy_when_fitted(self) -> float | None:
        return self.measured("test_accuracy", self.fitted_step)

    def measured(self, name: str, step: int | None) -> float | None:
        """A curve's value at exactly this step, or None if it has none there."""
        if step is None or not self.analysis.has(name):
            return None
        steps, values = self.analysis.curve(name)
        return float(values[steps == step][0]) if step in steps else None

    def at_reference(self, name: str) -> float | None:
        return self.measured(name, int(self.analysis.steps[self.analysis.reference]))

    @cached_property
    def grokked(self) -> int:
        return self._first_from(self.analysis.story.grokking_step)

    @cached_property
    def settled(self) -> int:
        """A little after the last thing that happens."""
        run = self.analysis
        last = run.story.phases[-1]
        if run.story.grokking_step is None or last.name not in ("stable", "afterwards", "training"):
            return len(run.steps) - 1
        if run.curve("test_accuracy").values[-1:].min(initial=1) < 0.9:
            # It relapsed, which must be seen.
            return len(run.steps) - 1
        return max(run.nearest(max(1.15 * last.start, 1.3 * run.story.grokking_step, 50)), self.grokked)

    @cached_property
    def stirring(self) -> int:
        """The last checkpoint before test accuracy has made a fifth of its climb since fitting."""
        accuracy = self.analysis.measures.test_accuracy[self.fitted : max(self.grokked, self.fitted) + 1]
        risen = np.flatnonzero(accuracy > accuracy[0] + STIRRING * (1 - accuracy[0]))
        return self.fitted + (int(risen[0]) if len(risen) else len(accuracy)) - 1

    @cached_property
    def freeze(self) -> int:
        """Late on the plateau, where filtering helps most while hardly any unseen pair is right.

        With no filtered network, the last checkpoint of circuit formation whose test loss has not halved.
        """
        run, (first, last) = self.analysis, self.phase("circuit formation")
        if not run.story.replayable or run.story.fitted_step is None:
            return last
        m = run.measures
        if run.has("filtered"):
            sampled = np.array([index for index in run.sampled if first <= index <= last], int)
            plain = m.unaided_accuracy[sampled]
            for limit in (0.05, 0.25, 1):
                gain = np.where(plain <= limit, m.filtered_accuracy[sampled] - plain, -np.inf)
                if len(gain) and (gain.max() >= 0.1 or limit == 1):
                    return int(sampled[gain.argmax()])
        loss = m.test_loss[first : last + 1]
        return first + int(np.flatnonzero(loss >= loss[0] / 2).max(initial=0))

    def star_error(self, k: int, index: int) -> float:
        """How far the featured sum's star is from its ring, in degrees."""
        return abs(float(np.angle(self.analysis.stars(k)[index] / self.analysis.ring(k), deg=True)))

    @cached_property
    def lead_clock(self) -> int:
        """The slowest of the clocks that aim at least as well as the median clock does."""
        run = self.analysis
        shown = [k for k in run.clocks if k in run.key_frequencies] or run.key_frequencies
        if not shown:
            return 1
        errors = {
            k: run.measures.clock_error_degrees[run.reference, run.key_frequencies.index(k)] for k in shown
        }
        typical = np.median(list(errors.values()))
        # A frequency that shares a factor with the period heaps the numbers on a few hours.
        return min(shown, key=lambda k: (math.gcd(k, run.arithmetic.period), bool(errors[k] > typical), k))

    @cached_property
    def lead_slot(self) -> int:
        """The featured neuron to take apart: of the lead clock if possible, with the clearest stripe."""
        run = self.analysis
        if not run.has("ring"):
            return 0

        def rank(slot: int) -> tuple[bool, bool, float]:
            k, stripe = (
                run.plaid_frequency(slot),
                run.measures.neuron_shares[run.reference, run.neurons[slot], 1],
            )
            return k != self.lead_clock, k not in run.key_frequencies, -stripe

        return min(range(len(run.neurons)), key=rank)

    @cached_property
    def plaid_clock(self) -> int:
        """That neuron's frequency, unless it has no key one."""
        k = self.analysis.plaid_frequency(self.lead_slot)
        return k if k in self.analysis.key_frequencies else self.lead_clock

    @cached_property
    def lead_input(self) -> np.ndarray:
        """[a, b]: that neuron's input at the reference checkpoint."""
        return self.analysis.neuron_inputs[self.analysis.reference, self.lead_slot].astype(float)

    @cached_property
    def lead_limit(self) -> float:
        """The largest size of that input on the ring."""
        return np.abs(self.lead_input[self.analysis.arithmetic.pairs_on_ring]).max() or 1

    def lead_parts(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The four waves of that neuron's frequency in `values`, and their shares of its variance."""
        run = self.analysis
        return fourier.plaid_parts(
            run.arithmetic, values, run.plaid_frequency(self.lead_slot) or self.lead_clock
        )

    @cached_property
    def stripe_share(self) -> float:
        """The share of that neuron's output which is a wave in the answer."""
        run = self.analysis
        return float(self.lead_parts(run.plaids(run.reference)[self.lead_slot].astype(float))[1][2])

    def neighbours(self) -> np.ndarray:
        """The wrong answers that the lead clock scores highest, best first."""
        run = self.analysis
        votes = run.logit_waves(run.reference)[run.key_frequencies.index(self.lead_clock)]
        order = np.argsort(-votes)
        return order[order != run.answer][:2]
