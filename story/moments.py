"""The steps, clock and neuron that the film dwells on. Picture and voice both take them from here."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis import fourier
from ..analysis.results import Analysis


@dataclass(frozen=True)
class Moments:
    """Properties named for a moment are checkpoint indices."""

    analysis: Analysis

    def phase(self, name: str) -> tuple[int, int]:
        """Its first and last checkpoint; those of the whole run if there is no such phase."""
        run, phase = self.analysis, self.analysis.story.phase(name)
        return (run.nearest(phase.start), run.nearest(phase.end)) if phase else (0, len(run.steps) - 1)

    @cached_property
    def fitted(self) -> int:
        step = self.analysis.story.fitted_step
        return len(self.analysis.steps) - 1 if step is None else self.analysis.nearest(step)

    @cached_property
    def grokked(self) -> int:
        step = self.analysis.story.grokking_step
        return len(self.analysis.steps) - 1 if step is None else self.analysis.nearest(step)

    @cached_property
    def settled(self) -> int:
        """A little after the last thing that happens."""
        run = self.analysis
        if run.story.grokking_step is None or not run.story.phases[-1].name.startswith(
            ("stable", "training")
        ):
            return len(run.steps) - 1
        return run.nearest(max(1.15 * run.story.phases[-1].start, 1.3 * run.story.grokking_step, 50))

    @cached_property
    def stirring(self) -> int:
        """The end of the wait: test accuracy has made a fifth of its climb since fitting."""
        accuracy = self.analysis.measures.test_accuracy[self.fitted : max(self.grokked, self.fitted) + 1]
        return self.fitted + int(np.flatnonzero(accuracy <= 0.8 * accuracy[0] + 0.2)[-1])

    @cached_property
    def freeze(self) -> int:
        """Late on the plateau: the last checkpoint at which test loss has not yet halved, or the nearest
        in the phase at which the circuit gets the featured sum right and the whole model does not."""
        run, (first, last) = self.analysis, self.phase("circuit formation")
        loss = run.measures.test_loss[first : last + 1]
        late = first + int(np.flatnonzero(loss >= loss[0] / 2)[-1])
        nearby = sorted(range(first, last + 1), key=lambda index: abs(index - late))
        hidden = (i for i in nearby if run.circuit_logits(i).argmax() == run.answer != run.logits[i].argmax())
        return next(hidden, late)

    def star_error(self, k: int, index: int) -> float:
        """How far the featured sum's star is from its ring, in degrees."""
        return abs(float(np.angle(self.analysis.stars(k)[index] / self.analysis.ring(k), deg=True)))

    @cached_property
    def lead_clock(self) -> int:
        """Of the clocks whose wave is slow enough to follow, the one that aims best; else the slowest."""
        run = self.analysis
        shown = [k for k in run.clocks if k in run.key_frequencies] or run.key_frequencies or [1]
        slow = [k for k in shown if 5 * k <= run.arithmetic.period] or [min(shown)]
        # A frequency that shares a factor with the period heaps the numbers on a few hours.
        return min(
            slow, key=lambda k: (math.gcd(k, run.arithmetic.period), self.star_error(k, run.reference))
        )

    @cached_property
    def lead_slot(self) -> int:
        """The featured neuron to take apart: of the lead clock if possible, with the clearest stripe."""
        run = self.analysis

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

    def neighbours(self) -> np.ndarray:
        """The wrong answers that the lead clock scores highest, best first."""
        run = self.analysis
        votes = run.logit_waves(run.reference)[run.key_frequencies.index(self.lead_clock)]
        order = np.argsort(-votes)
        return order[order != run.answer][:2]

    def loss(self, logits: np.ndarray) -> float:
        """Of these logits for the featured sum."""
        others = np.delete(logits - logits[self.analysis.answer], self.analysis.answer)
        return float(np.logaddexp(0, np.logaddexp.reduce(others)))
