"""Claims and facts for the film's map of the network, its typical case, its race and its experiment."""

import numpy as np

from ..analysis import fourier
from ..analysis.results import Analysis
from . import circuit_claims, phase_claims, speech
from .entries import claim, fact
from .moments import Moments

# The task and the network.


@claim("logits", "ring")
def walks_a_clock(run: Analysis) -> object:
    """The answer can be reached by counting on a clock face, which a quotient cannot."""
    ring = run.arithmetic
    return ring.is_modular and not (ring.is_logarithmic and ring.direction < 0)


@claim("embedding")
def has_embedding(run: Analysis) -> object:
    return True


@claim("neurons")
def has_neurons(run: Analysis) -> object:
    return True


@claim("attention")
def has_attention(run: Analysis) -> object:
    return True


@claim("weights")
def has_weights(run: Analysis) -> object:
    return True


@claim("keys", "neurons", "readout")
def has_pools(run: Analysis) -> object:
    return run.pools(Moments(run).plaid_clock)[0][-1] > 1


@claim("logits")
def is_transformer(run: Analysis) -> object:
    return run.architecture.family == "transformer"


@claim("logits")
def has_heads(run: Analysis) -> object:
    return run.architecture.heads


@claim("logits")
def is_deep(run: Analysis) -> object:
    return run.architecture.layers > 1


@fact("logits")
def layers(run: Analysis) -> str:
    return speech.count(run.architecture.layers)


@claim("neurons")
def cuts_off(run: Analysis) -> object:
    return run.architecture.activation == "ReLU"


@claim("neurons")
def squares_input(run: Analysis) -> object:
    return run.architecture.activation == "square"


@claim("keys", "neurons")
def plaid_is_shuffled(run: Analysis) -> object:
    """Sorting the numbers by their clock changes their order."""
    return (run.plaid_order(Moments(run).lead_slot) != run.arithmetic.order).any()


@claim("keys", "neurons")
def input_is_ridges(run: Analysis) -> object:
    """As in a later layer, where the adding has been done already."""
    at = Moments(run)
    return at.lead_parts(at.lead_input)[1][2] > 0.4


@claim("logits")
def finished_right(run: Analysis) -> object:
    return run.logits[run.reference].argmax() == run.answer


@fact("logits")
def finished_guess(run: Analysis) -> str:
    return speech.whole(run.logits[run.reference].argmax())


@claim("keys", "neurons")
def wall_crystallises(run: Analysis) -> object:
    """Few neurons keep to one frequency when the training pairs are learnt, and most do later."""
    at = Moments(run)
    tuned = run.measures.single_frequency_neurons / len(run.wall.neurons)
    return run.can_replay and tuned[at.fitted] < 0.2 and tuned[at.settled] > 0.5


# The typical case.


def judged_pairs(run: Analysis) -> np.ndarray:
    """[a, b]: the pairs on the ring that are unseen in both orders; all of them where there is no split."""
    pairs = run.arithmetic.pairs_on_ring & run.arithmetic.present
    return pairs & run.unaided if run.has("split") and (pairs & run.unaided).any() else pairs


def median_miss(run: Analysis) -> int:
    """In whole degrees, on the lead clock."""
    errors = run.star_errors(Moments(run).lead_clock)[judged_pairs(run)]
    return int(np.ceil(np.median(np.abs(errors))))


@fact("keys")
def typical_miss(run: Analysis) -> str:
    return speech.whole(median_miss(run))


@claim("keys")
def misses_by_one(run: Analysis) -> object:
    return median_miss(run) == 1


@claim("keys")
def stars_gather(run: Analysis) -> object:
    return median_miss(run) < circuit_claims.ON_TARGET


# The race and the experiment.


def _roundness(run: Analysis, k: int) -> float:
    """From 0 to 1: how near clock k's dots are to their hours at the end of circuit formation."""
    dots = run.clock(k)[0][Moments(run).phase(phase_claims.CIRCUIT)[1]][run.arithmetic.on_ring]
    hours = fourier.turns(run.arithmetic, [k])[0][run.arithmetic.on_ring]
    return float(np.abs(np.vdot(hours, dots)) / (np.linalg.norm(dots) * np.linalg.norm(hours) or 1))


def roundest_clock(run: Analysis) -> int:
    return max(run.key_frequencies, key=lambda k: _roundness(run, k))


@claim("keys", "embedding")
def cloud_becomes_clock(run: Analysis) -> object:
    """Round enough for the eye to see."""
    return phase_claims.clocks_sharpen(run) and _roundness(run, roundest_clock(run)) > 0.8


@fact("keys")
def lead_step(run: Analysis) -> str | None:
    return None if run.lead_step is None else speech.whole(run.lead_step)


@claim("filtered")
def can_filter(run: Analysis) -> object:
    """Deleting frequencies shows nothing in a network that uses them all."""
    shows_phase = phase_claims.has_circuit(run) and Moments(run).freeze in run.sampled
    return shows_phase and circuit_claims.some_keys(run)


@claim("filtered", "control_accuracy")
def can_control(run: Analysis) -> object:
    return can_filter(run)


@fact("filtered")
def freeze_accuracy(run: Analysis) -> str:
    return speech.percent(run.measures.unaided_accuracy[Moments(run).freeze])


@fact("filtered")
def filtered_accuracy(run: Analysis) -> str:
    return speech.percent(run.measures.filtered_accuracy[Moments(run).freeze])


@fact("control_accuracy")
def control_accuracy(run: Analysis) -> str:
    return speech.percent(run.measures.control_accuracy[Moments(run).freeze])
