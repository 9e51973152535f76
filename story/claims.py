"""What may be said of a run's task and outcome. Film, captions and page all ask these same tests.

Claims about the finished network are in circuit_claims.py, and those about each phase in phase_claims.py.
"""

import numpy as np

from ..analysis.history import between
from ..analysis.phases import CLOSE_BEHIND, MOSTLY, Outcome
from ..analysis.results import Analysis
from .entries import claim
from .moments import Moments

# The task and the recipe.


@claim("logits", "ring")
def subtracts(run: Analysis) -> object:
    return run.arithmetic.direction < 0


@claim("logits", "ring")
def multiplies(run: Analysis) -> object:
    """The ring is in order of logarithm, as it is for division too."""
    return run.arithmetic.is_logarithmic


@claim("logits")
def random_labels(run: Analysis) -> object:
    return not run.arithmetic.has_rule


@claim("logits", "ring")
def has_ring(run: Analysis) -> object:
    return run.arithmetic.has_rule


@claim("logits")
def modular(run: Analysis) -> object:
    return run.arithmetic.is_modular


@claim("logits", "split")
def has_split(run: Analysis) -> object:
    return True


@claim()
def log_only(run: Analysis) -> object:
    return not has_network(run)


@claim("logits")
def has_network(run: Analysis) -> object:
    return True


@claim("logits", "split")
def random_split(run: Analysis) -> object:
    return run.origin is None or run.origin.split_seed is not None


@claim("logits")
def sum_wraps(run: Analysis) -> object:
    return run.arithmetic.wraps(*run.pair)


@claim("logits", "split")
def sum_unseen(run: Analysis) -> object:
    return not run.trained[run.pair]


@claim()
def has_decay(run: Analysis) -> object:
    return run.stated("weight_decay")


@claim()
def dated(run: Analysis) -> object:
    """False for a lone checkpoint with no step, of which no step may be named."""
    return run.story.dated


@claim()
def replayed(run: Analysis) -> object:
    return run.story.replayable


# The outcome.


@claim()
def fitted(run: Analysis) -> object:
    return run.story.fitted


@claim()
def generalised(run: Analysis) -> object:
    return run.story.generalised


@claim()
def grokked(run: Analysis) -> object:
    return run.story.outcome == Outcome.GROKKED


@claim()
def no_delay(run: Analysis) -> object:
    return run.story.outcome == Outcome.NO_DELAY


@claim()
def delay_unseen(run: Analysis) -> object:
    return run.story.outcome == Outcome.UNSEEN


@claim()
def part_way(run: Analysis) -> object:
    return run.story.outcome == Outcome.PART_WAY


@claim()
def only_memorised(run: Analysis) -> object:
    return run.story.outcome == Outcome.MEMORISED


@claim()
def never_fitted(run: Analysis) -> object:
    return run.story.outcome == Outcome.NEVER_FITTED


@claim()
def unjudged(run: Analysis) -> object:
    """There is no split, or a log has nothing that shows accuracy."""
    return run.story.outcome == Outcome.UNJUDGED


@claim()
def still_improving(run: Analysis) -> object:
    return run.story.improving


@claim("test_accuracy")
def mostly_right(run: Analysis) -> object:
    """At the end, on pairs that memory cannot answer, where those are known."""
    name = "unaided_accuracy" if run.has("unaided_accuracy") else "test_accuracy"
    return run.curve(name).values[-1] >= MOSTLY


@claim("test_accuracy")
def relapses(run: Analysis) -> object:
    return run.story.generalised and run.curve("test_accuracy").values[-1] < 0.9


@claim("test_accuracy")
def fit_measured(run: Analysis) -> object:
    """Test accuracy was measured at the step by which the network is said to have fitted."""
    return Moments(run).test_accuracy_when_fitted is not None


@claim("test_accuracy")
def test_lags(run: Analysis) -> object:
    accuracy = Moments(run).test_accuracy_when_fitted
    return accuracy is not None and accuracy < CLOSE_BEHIND


@claim("test_accuracy")
def memorised_first(run: Analysis) -> object:
    accuracy = Moments(run).test_accuracy_when_fitted
    return accuracy is not None and accuracy < MOSTLY


@claim()
def waits(run: Analysis) -> object:
    """Test accuracy was seen to stay level for a good while after fitting."""
    return run.story.wait_end is not None


@claim()
def long_wait(run: Analysis) -> object:
    story = run.story
    return story.wait_end and story.wait_end - (Moments(run).fitted_step or 0) >= 2000


@claim("test_accuracy")
def sudden_leap(run: Analysis) -> object:
    """It grokked, and the climb took less time than the wait before it."""
    story = run.story
    if not (grokked(run) and story.wait_end and story.fitted_step):
        return False
    climb = between(run.curve("test_accuracy"), story.wait_end, np.inf)
    mostly_done = climb.steps[climb.values >= 0.9]
    return len(mostly_done) and mostly_done[0] - story.wait_end < story.wait_end - story.fitted_step


@claim("test_loss")
def test_loss_stays_high(run: Analysis) -> object:
    """Well after fitting, it had not halved from where it began."""
    fit, loss = run.story.fitted_step or 0, run.curve("test_loss")
    late = loss.steps[loss.steps >= 3 * fit]
    if not (grokked(run) and len(late) and loss.steps[0] <= fit / 10):
        return False
    return between(loss, 0, late[0]).values.min() > loss.values[0] / 2 > loss.values[-1]
