"""What became of a run, and the phases that it went through. docs/phases.md states each rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from ..training.settling import HIGH_ACCURACY
from .boundaries import STIRRING, Delay
from .history import STILL_WRONG, History, Interval, between

MOSTLY = 0.5
CLOSE_BEHIND = 0.8
"""A network with this much of the test right when it fits has not kept anyone waiting."""
DELAY = 3
"""Grokking takes at least this many times the steps that fitting took."""
PHASE_NAMES = ("memorisation", "circuit formation", "cleanup", "stable")


class Outcome(StrEnum):
    GROKKED = "grokked"
    NO_DELAY = "generalised with no delay"
    UNSEEN = "generalised between checkpoints"
    MEMORISED = "memorised only"
    PART_WAY = "stopped part-way"
    NEVER_FITTED = "never fitted"
    UNJUDGED = "could not be judged"


@dataclass(frozen=True)
class Phase:
    name: str
    start: int
    end: int
    finished: bool
    """False where the run stopped inside the phase, so that `end` is no boundary."""


@dataclass(frozen=True)
class Story:
    outcome: Outcome
    fitted_step: int | None
    """By this step it had 99% of the training pairs right. It may be a logged step with no checkpoint."""
    grokking_step: int | None
    """The same for the test pairs. Both are None if the run's steps are not known."""
    boundaries: tuple[int, ...]
    """The ends of as many phases as the run finished."""
    rule: str
    phases: tuple[Phase, ...]
    wait_end: int | None = None
    """The last step at which test accuracy had hardly moved since fitting. None if it had no such plateau."""
    improving: bool = False
    """The run has not generalised, and its test loss was falling steadily when it ended."""
    replayable: bool = True
    """False if there is one checkpoint, or they start after the learning, or they skip a logged wait."""
    dated: bool = True
    """False for a lone checkpoint whose step is not known."""

    @property
    def fitted(self) -> bool:
        return self.outcome not in (Outcome.NEVER_FITTED, Outcome.UNJUDGED) or self.fitted_step is not None

    @property
    def generalised(self) -> bool:
        return self.outcome == Outcome.UNSEEN or self.grokking_step is not None

    def phase(self, name: str) -> Phase | None:
        return next((phase for phase in self.phases if phase.name == name), None)


def tell_story(history: History, has_keys: bool, by_hand: Sequence[int] = (), has_rule: bool = True) -> Story:
    fit, leap = history.reaching("train"), history.reaching("test")
    improving = has_rule and fit is not None and leap is None and _is_improving(history, fit.by)
    outcome = _classify(history, fit, leap, has_rule, improving)
    delay = None
    if fit and outcome in (Outcome.GROKKED, Outcome.PART_WAY) and _seen_memorising(history, fit, leap):
        delay = Delay(history, fit.by, leap.by if leap else None)

    if by_hand:
        names, ends, rule = PHASE_NAMES, list(by_hand), "by hand"
    elif delay:
        names, ends, rule = _phases_of(delay, has_keys)
    else:
        names, ends, rule = ("memorisation" if outcome == Outcome.MEMORISED else "training",), [], "none"
    first, last = history.span
    edges = pairwise(max(edge, first) for edge in (first, *ends, last))
    phases = [Phase(names[i], start, end, i < len(ends)) for i, (start, end) in enumerate(edges)]
    return Story(
        outcome,
        fitted_step=fit.by if fit and history.dated else None,
        grokking_step=leap.by if leap and history.dated else None,
        boundaries=tuple(ends),
        rule=rule,
        phases=tuple([phase for phase in phases if phase.end > phase.start] or phases[:1]),
        wait_end=delay.wait_end() if delay else None,
        improving=improving,
        replayable=_is_replayable(history, outcome, fit, leap),
        dated=history.dated,
    )


def _classify(
    history: History, fit: Interval | None, leap: Interval | None, has_rule: bool, improving: bool
) -> Outcome:
    if fit is None:
        return Outcome.NEVER_FITTED if _falls_short(history, "train") else Outcome.UNJUDGED
    if leap is None:
        if not _falls_short(history, "test"):
            return Outcome.UNJUDGED
        return Outcome.PART_WAY if improving or (has_rule and _partly_learnt(history)) else Outcome.MEMORISED
    # Each verdict must hold wherever in its interval the network fitted, and wherever it generalised.
    if leap.by <= DELAY * fit.after or _kept_pace(history, fit):
        return Outcome.NO_DELAY
    if leap.after >= DELAY * fit.by and _seen_behind(history, fit, leap):
        return Outcome.GROKKED
    return Outcome.UNSEEN


def _falls_short(history: History, part: str) -> bool:
    """With no proof of 99%, whether there is evidence against it."""
    loss = history.cross_entropy(part).values
    return len(history.record(f"{part}_accuracy").steps) > 0 or (len(loss) > 0 and loss.min() > STILL_WRONG)


def _partly_learnt(history: History) -> bool:
    # Memory alone can answer a pair whose mirror was trained on, so plain test accuracy must show more.
    bars = ((history.at_checkpoints("unaided_accuracy"), 0.25), (history.record("test_accuracy"), MOSTLY))
    return next((bool(record.values[-1] >= bar) for record, bar in bars if len(record.steps)), False)


def _kept_pace(history: History, fit: Interval) -> bool:
    """Whether most of the test was right by the time that the network fitted."""
    accuracy = between(history.unaided_accuracy(), 0, fit.by if fit.by <= 1.5 * fit.after else fit.after)
    if len(accuracy.steps) and accuracy.values[-1] >= CLOSE_BEHIND:
        return True
    if len(between(history.record("test_accuracy"), fit.by / 1.5, fit.by).steps) > 1:
        return False
    train, test = history.cross_entropy("train"), history.cross_entropy("test")
    nearly_fitted = train.steps[(train.steps < fit.by) & (train.values > 0.05) & (train.values < 0.5)]
    meanwhile = test.values[np.isin(test.steps, nearly_fitted)]
    return len(meanwhile) > 0 and bool(meanwhile.max() <= STILL_WRONG)


def _seen_behind(history: History, fit: Interval, leap: Interval | None) -> bool:
    """Whether the network was ever seen to know its training pairs and to be far from knowing the test."""
    end = leap.by - 1 if leap else np.inf
    accuracy = between(history.unaided_accuracy(), fit.by, end)
    if len(accuracy.steps) and accuracy.values[0] < CLOSE_BEHIND:
        return True
    before_that = accuracy.steps[0] - 1 if len(accuracy.steps) else end
    return bool((between(history.cross_entropy("test"), fit.by, before_that).values > STILL_WRONG).any())


def _seen_memorising(history: History, fit: Interval, leap: Interval | None) -> bool:
    """A network that already knows half of the rule when it is first seen to fit has no phases to mark."""
    unaided = between(history.at_checkpoints("unaided_accuracy"), fit.by, 1.5 * fit.by).values
    return _seen_behind(history, fit, leap) and not (len(unaided) > 0 and unaided[0] >= MOSTLY)


def _is_improving(history: History, fitted: int) -> bool:
    """Whether the test loss fell all through the last two fifths of the run, and for the right reason."""
    start = 0.6 * history.span[1]
    test, train = (
        between(history.record(name), start, np.inf).values for name in ("test_loss", "train_loss")
    )
    if start < 2 * fitted or len(test) < 3:
        return False
    levels = np.array([np.median(part) for part in np.array_split(test, min(4, len(test)))])
    falls = (np.diff(levels) < 0).all() and max(levels[-1], test[-1]) < 0.98 * levels[0]
    # After a spike the network is less sure of everything. That lowers the test loss, and teaches it nothing.
    spiked = len(train) > 0 and train[-1] > 3 * train[0]
    accuracy = between(history.record("test_accuracy"), start, np.inf).values
    return bool(falls and not spiked and (len(accuracy) < 2 or accuracy[-1] > accuracy[0]))


def _phases_of(delay: Delay, has_keys: bool) -> tuple[list[str], list[int], str]:
    """The phases' names, the ends of those that are over, and the rule that found them."""
    ends, rule = delay.memorisation_and_circuit()
    if not ends:
        # The test loss has not turned yet.
        return ["training" if _partly_learnt(delay.history) else "memorisation"], [], rule
    names = ["memorisation"]
    if has_keys:
        names.append("circuit formation")
        if len(ends) == 2 and delay.weights_fall(ends[1]):
            if (cleaned := delay.cleanup_end(ends[1])) is None:
                return [*names, "cleanup"], ends, rule
            return [*names, "cleanup", _last_name(delay.history, cleaned)], [*ends, cleaned], rule
    else:
        # Without key frequencies there is no evidence of a circuit, so the names follow the accuracy.
        ends, wait_end = ends[:1], delay.wait_end()
        if wait_end is not None and wait_end > ends[0]:
            names.append("plateau")
            ends += [wait_end] if delay.climbed(STIRRING) else []
        elif not delay.climbed(STIRRING) and delay.generalised is None:
            names.append("later training")
    if len(names) == len(ends):
        names.append("generalisation")
        if delay.generalised is not None:
            names.append("afterwards")
            ends.append(max(delay.generalised, ends[-1]))
    return names, ends, rule


def _last_name(history: History, start: int) -> str:
    """What follows cleanup is called stable only if it is, apart from brief spikes."""
    squares = between(history.record("sum_squared_weights"), start, np.inf).values
    accuracy = between(history.record("test_accuracy"), start, np.inf).values
    steady = np.mean(np.abs(squares / squares[0] - 1) <= 0.15) >= 0.9
    return "stable" if steady and (len(accuracy) == 0 or np.mean(accuracy >= 0.9) >= 0.9) else "afterwards"


def _is_replayable(history: History, outcome: Outcome, fit: Interval | None, leap: Interval | None) -> bool:
    steps, accuracy = history.steps, history.at_checkpoints("test_accuracy").values
    if len(steps) < 2 or (len(accuracy) > 0 and accuracy[0] >= HIGH_ACCURACY):
        return False
    if outcome == Outcome.GROKKED and fit and leap:
        return bool(((steps >= fit.by) & (steps < leap.by)).any())
    return True
