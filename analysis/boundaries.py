"""Where each phase of a delayed run ends. docs/phases.md states the rules.

Each boundary is settled by the steps up to some point and by none after it, so that a boundary which has
been drawn stays put as the run grows.
"""

from dataclasses import dataclass

import numpy as np

from ..runs.origin import Logged
from ..training.settling import LEVELLED, LOOK_BACK, levelling_off
from .history import History, between, first_step

STIRRING = 0.2
"""The wait is over when test accuracy has made this share of the climb that was left at fitting."""


@dataclass(frozen=True)
class Delay:
    """A run that knew its training pairs well before its test pairs."""

    history: History
    fitted: int
    generalised: int | None

    def within(self, record: Logged) -> Logged:
        return between(record, self.fitted, self.generalised or np.inf)

    def climbed(self, share: float) -> int | None:
        """The first step at which test accuracy has made this share of its climb since fitting."""
        accuracy = self.within(self.history.record("test_accuracy"))
        if len(accuracy.steps) == 0:
            return None
        start = accuracy.values[0]
        return first_step(accuracy, accuracy.values > start + share * (1 - start))

    def wait_end(self) -> int | None:
        """The last step of the plateau in test accuracy, or None if no plateau was seen.

        A steady climb makes its first fifth in 40% of the time that its first half takes; a plateau, 60%.
        """
        accuracy = self.within(self.history.record("test_accuracy"))
        flat = accuracy.steps[accuracy.steps < (self.climbed(STIRRING) or np.inf)]
        if len(flat) < 2 or self.within(self.history.unaided_accuracy()).values[0] >= 0.35:
            return None
        end, halfway = int(flat[-1]), self.climbed(0.5) or accuracy.steps[-1]
        return end if end >= 3 * self.fitted and end - flat[0] >= 0.6 * (halfway - self.fitted) else None

    def memorisation_and_circuit(self) -> tuple[list[int], str]:
        """The ends of as many of those two phases as are over, and the name of the rule that found them."""
        loss = self.within(self.history.cross_entropy("test"))
        if len(loss.steps) == 0:
            halfway = self.climbed(0.5) or self.generalised
            return [self.fitted] + ([halfway] if halfway else []), "accuracy"
        stall, turn = self._stall(), self._turn()
        if stall is not None and (turn is None or stall + 100 <= turn):
            plateau = between(loss, stall, stall + 2000).values
            level = np.median(plateau) if len(plateau) else np.interp(stall, *loss)
            memorised, rule = stall, "standard"
        elif turn is not None:
            before = between(loss, 0, max(turn, loss.steps[0]))
            level, memorised = before.values.max(), int(before.steps[before.values.argmax()])
            rule = "scale-free"
            if memorised == loss.steps[0]:
                # The peak may lie anywhere before the first value that is known since fitting.
                memorised = self.fitted
        else:
            return [], "none"
        # A spike lowers the test loss too, by making the network less sure of its wrong answers.
        has_accuracy = len(self.within(self.history.record("test_accuracy")).steps) > 1
        earliest = (self.climbed(STIRRING) or np.inf) if has_accuracy else 0
        collapsed = (loss.steps > memorised) & (loss.steps >= earliest) & (loss.values <= level / 5)
        circuit = first_step(loss, collapsed) or self.generalised
        return [memorised] + ([circuit] if circuit else []), rule

    def cleanup_end(self, circuit: int) -> int | None:
        """Where the squared weights have made 95% of their fall since `circuit`, once that fall is over."""
        squares = between(self.history.record("sum_squared_weights"), circuit, np.inf)
        if self.generalised is None or len(squares.steps) == 0:
            return None
        generalised, top = self.generalised, squares.values[0]
        levelled = levelling_off(*squares, top, generalised)
        if levelled is None:
            return None

        def end_for(level: float) -> int | None:
            fallen = squares.values <= top - 0.95 * (top - level)
            return first_step(squares, fallen & (squares.steps >= generalised))

        step = int(squares.steps[levelled])
        lowest = between(squares, generalised, step).values.min()
        # The fall has a long tail, worth about a third of what was lost over the last stretch.
        level = lowest - max(np.interp(step / LOOK_BACK, *squares) - squares.values[levelled], 0) / 3
        first = end_for(max(level, lowest - LEVELLED * abs(top - lowest)))
        # The published rule takes the level from the run's last 5,000 steps. They may only refine the end.
        last_steps = between(squares, max(step, squares.steps[-1] - 5000), np.inf)
        later = end_for(min(level, np.median(last_steps.values)))
        return later if first and later and later <= 1.04 * first else first

    def weights_fall(self, circuit: int) -> bool:
        """Whether the squared weights lose a twentieth after `circuit`, or may yet do so."""
        squares = between(self.history.record("sum_squared_weights"), circuit, np.inf)
        if len(squares.steps) < 2:
            return False
        end = self.cleanup_end(circuit)
        if end is None:
            return bool(squares.values[-1] <= squares.values[0])
        return bool(between(squares, circuit, end).values[-1] < 0.95 * squares.values[0])

    def _stall(self) -> int | None:
        """The first step after which the training loss falls by under 1% in 100 steps, with no spike."""
        record = self.history.cross_entropy("train")
        record = between(record, self.fitted, (self.generalised or np.inf) + 100)
        gaps = np.diff(record.steps)
        if len(gaps) == 0 or gaps.max() > 100 or record.steps[-1] - record.steps[0] <= 100:
            return None
        steps = np.arange(record.steps[0], record.steps[-1] + 1)
        loss = np.interp(steps, *record)
        for start in np.flatnonzero(loss[100:] > 0.99 * loss[:-100]):
            stretch = loss[start : start + 101]
            if stretch.max() <= 1.25 * stretch.min():
                return int(steps[start])
        return None

    def _turn(self) -> int | None:
        """The first step, once fitted, by which the test loss has plainly passed its peak."""
        loss = between(self.history.cross_entropy("test"), 0, self.generalised or np.inf)
        peak = np.maximum.accumulate(loss.values)
        peak_step = np.maximum.accumulate(np.where(loss.values == peak, loss.steps, 0))
        fitted = loss.steps >= self.fitted
        halved = first_step(loss, fitted & (loss.values <= peak / 2))
        lower = np.flatnonzero(fitted & (loss.steps >= 5 * peak_step) & (loss.values <= 0.9 * peak))
        # A loss that dipped and is climbing again has its true peak ahead.
        new_lows = (
            i for i in lower if loss.values[i] <= between(loss, peak_step[i], loss.steps[i]).values.min()
        )
        sinking = next((int(loss.steps[i]) for i in new_lows), None)
        signs = (halved, sinking, self.climbed(STIRRING), self.generalised)
        return min((step for step in signs if step is not None), default=None)
