"""What may be said of each phase. A claim is false for a run whose checkpoints do not show that phase."""

import math
from collections.abc import Callable

import numpy as np

from ..analysis.history import HIGH_ACCURACY
from ..analysis.results import Analysis
from . import circuit_claims, claims
from .entries import Claim, claim
from .moments import Moments

MEMORISATION, CIRCUIT, CLEANUP = "memorisation", "circuit formation", "cleanup"
PhaseTest = Callable[[Analysis, int, int], object]


def during(phase: str, *needs: str) -> Callable[[PhaseTest], Claim]:
    """A claim whose test is also given the phase's first and last checkpoint."""

    def as_claim(test: PhaseTest) -> Claim:
        def test_in_phase(run: Analysis) -> object:
            ends = Moments(run).shown(phase)
            return ends is not None and test(run, *ends)

        return Claim(test_in_phase, ("logits", "split", *needs))

    return as_claim


def _falls_steadily(run: Analysis, curve: np.ndarray, first: int, last: int, rebound: float) -> bool:
    """Whether it is seen often, and is never more than this share above the lowest that it has been."""
    steps, values = run.steps[first : last + 1], curve[first : last + 1]
    is_seen_often = np.diff(steps).max() <= np.ptp(steps) / 3
    return bool(is_seen_often and (values <= (1 + rebound) * np.minimum.accumulate(values)).all())


def blind_guess(run: Analysis) -> float:
    """The loss of giving every answer the same chance."""
    p = run.modulus
    return (p - 1) / p**2 if run.stated("loss") == "squared-error" else math.log(p)


def _sharpness(run: Analysis) -> np.ndarray:
    return run.measures.clock_sharpness[:, : len(run.key_frequencies)].mean(1)


def _purity(run: Analysis, index: int) -> float:
    """The featured neurons' mean share of variance in their own frequency."""
    return float(run.measures.neuron_shares[index, list(run.neurons)].sum(1).mean())


def _tuned_share(run: Analysis, index: int) -> float:
    return float(run.measures.single_frequency_neurons[index] / run.architecture.neurons)


def _key_share(run: Analysis, index: int) -> float:
    power = run.spectrum[index].astype(float) ** 2
    return float(power[np.array(run.key_frequencies) - 1].sum() / power.sum())


# Memorisation.


@during(MEMORISATION)
def has_memorisation(run: Analysis, first: int, last: int) -> object:
    return True


@during(MEMORISATION, "train_loss")
def loss_plunges(run: Analysis, first: int, last: int) -> object:
    return run.measures.train_loss[last] < run.measures.train_loss[first] / 10


@during(MEMORISATION, "test_loss")
def test_loss_climbs(run: Analysis, first: int, last: int) -> object:
    loss = run.measures.test_loss
    return loss[last] > 1.5 * max(loss[first], blind_guess(run))


@during(MEMORISATION, "train_loss", "test_loss")
def losses_far_apart(run: Analysis, first: int, last: int) -> object:
    return run.measures.test_loss[last] > 3 * run.measures.train_loss[last]


@during(MEMORISATION, "keys", "excluded_loss")
def clocks_unneeded(run: Analysis, first: int, last: int) -> object:
    return run.measures.excluded_loss[last] < 0.03 * blind_guess(run)


@during(MEMORISATION, "keys", "excluded_loss")
def leans_on_clocks(run: Analysis, first: int, last: int) -> object:
    least = max(0.15 * blind_guess(run), 3 * run.measures.train_loss[last])
    return circuit_claims.some_keys(run) and run.measures.excluded_loss[last] > least


@during(MEMORISATION, "sum_squared_weights")
def weights_swell(run: Analysis, first: int, last: int) -> object:
    squares = run.measures.sum_squared_weights
    return squares[first : last + 1].max() > 1.25 * squares[first]


@during(MEMORISATION, "ring", "neurons")
def _neurons_untuned(run: Analysis, first: int, last: int) -> object:
    return _tuned_share(run, last) < 0.1 and _purity(run, last) < 0.45


@during(MEMORISATION, "ring", "neurons")
def still_noise(run: Analysis, first: int, last: int) -> object:
    clouds = not run.key_frequencies or (_sharpness(run)[last] < 0.6 and not leans_on_clocks(run))
    return clouds and _neurons_untuned(run)


@during(MEMORISATION, "ring", "neurons")
def early_structure(run: Analysis, first: int, last: int) -> object:
    has_clocks = run.key_frequencies and (_sharpness(run)[last] >= 0.6 or leans_on_clocks(run))
    return has_clocks or _tuned_share(run, last) >= 0.1 or _purity(run, last) > 0.7


# Circuit formation.


@during(CIRCUIT, "keys")
def has_circuit(run: Analysis, first: int, last: int) -> object:
    return circuit_claims.keys_aim(run)


@during(CIRCUIT, "test_loss")
def worse_than_guessing(run: Analysis, first: int, last: int) -> object:
    return run.measures.test_loss[first : Moments(run).freeze + 1].min() > blind_guess(run)


@during(CIRCUIT, "keys", "restricted_loss")
def restricted_falls(run: Analysis, first: int, last: int) -> object:
    loss = run.measures.restricted_loss
    return loss[last] < loss[first] / 2 and _falls_steadily(run, loss, first, last, 0.25)


@during(CIRCUIT, "keys", "restricted_loss", "test_loss")
def restricted_leads(run: Analysis, first: int, last: int) -> object:
    """The restricted loss halves while the test loss has not."""
    restricted, test = (v[first : last + 1] for v in (run.measures.restricted_loss, run.measures.test_loss))
    ahead = (restricted < restricted[0] / 2) & (test > test[0] / 2)
    return restricted[-1] < restricted[0] / 2 and ahead.any()


@claim()
def hidden_progress(run: Analysis) -> object:
    """A circuit was forming while test accuracy stayed level."""
    return claims.waits(run) and restricted_leads(run)


@during(CIRCUIT, "keys", "excluded_loss")
def excluded_rises(run: Analysis, first: int, last: int) -> object:
    loss = run.measures.excluded_loss
    # A loss that doubles and is still tiny shows no reliance.
    return circuit_claims.some_keys(run) and loss[last] > max(2 * loss[first], 0.03 * blind_guess(run))


@during(CIRCUIT, "keys")
def keys_grow(run: Analysis, first: int, last: int) -> object:
    return circuit_claims.some_keys(run) and _key_share(run, last) > 1.2 * _key_share(run, first)


@during(CIRCUIT, "keys")
def keys_led_early(run: Analysis, first: int, last: int) -> object:
    """The key frequencies were the tallest, for good, by the step at which the film freezes."""
    step = run.lead_step
    return circuit_claims.some_keys(run) and step is not None and step <= run.steps[Moments(run).freeze]


@during(CIRCUIT, "keys")
def clocks_sharpen(run: Analysis, first: int, last: int) -> object:
    return _sharpness(run)[last] > _sharpness(run)[first] + 0.15


@during(CIRCUIT, "keys")
def control_stays_cloud(run: Analysis, first: int, last: int) -> object:
    return run.control_frequency and run.measures.clock_sharpness[last, -1] < _sharpness(run)[last] / 2


@during(CIRCUIT)
def freeze_right(run: Analysis, first: int, last: int) -> object:
    return run.logits[Moments(run).freeze].argmax() == run.answer


@during(CIRCUIT, "keys")
def circuit_right(run: Analysis, first: int, last: int) -> object:
    return run.circuit_logits(Moments(run).freeze).argmax() == run.answer


@during(CIRCUIT, "keys", "restricted_loss_test")
def circuit_better(run: Analysis, first: int, last: int) -> object:
    freeze = Moments(run).freeze
    return run.measures.restricted_loss_test[freeze] < run.measures.test_loss[freeze] / 2


@during(CIRCUIT, "filtered")
def filter_helps(run: Analysis, first: int, last: int) -> object:
    """At the freeze, keeping only the key frequencies gets far more unseen pairs right."""
    m, freeze = run.measures, Moments(run).freeze
    plain = m.unaided_accuracy[freeze]
    return m.filtered_accuracy[freeze] >= max(1.5 * plain, plain + 0.1)


@during(CIRCUIT, "filtered", "control_accuracy")
def control_stays_dark(run: Analysis, first: int, last: int) -> object:
    m, freeze = run.measures, Moments(run).freeze
    limit = min(m.filtered_accuracy[freeze] / 3, max(0.05, 3 / run.modulus))
    return m.control_accuracy[freeze] <= limit


# Cleanup.


@during(CLEANUP)
def has_cleanup(run: Analysis, first: int, last: int) -> object:
    return True


@during(CLEANUP, "sum_squared_weights")
def weights_drop(run: Analysis, first: int, last: int) -> object:
    squares = run.measures.sum_squared_weights
    return squares[last] < 0.9 * squares[first]


@during(CLEANUP, "sum_squared_weights")
def decay_all_along(run: Analysis, first: int, last: int) -> object:
    """Under one weight decay, the weights have shrunk since memorisation, and they do not grow back."""
    start, squares = Moments(run).phase(CIRCUIT)[0], run.measures.sum_squared_weights
    shrinks = squares[first] < 0.9 * squares[start] and _falls_steadily(run, squares, start, last, 0.05)
    stays_small = np.median(squares[last:]) <= 1.1 * squares[last]
    return claims.has_decay(run) and not run.marks and has_circuit(run) and shrinks and stays_small


@during(CLEANUP, "gini_neuron_logit")
def gini_jumps(run: Analysis, first: int, last: int) -> object:
    return run.measures.gini_neuron_logit[last] > run.measures.gini_neuron_logit[first] + 0.1


@during(CLEANUP, "keys")
def few_remain(run: Analysis, first: int, last: int) -> object:
    is_few = circuit_claims.few_keys(run) or circuit_claims.one_clock(run)
    return is_few and _key_share(run, last) > 0.9


@during(CLEANUP, "ring", "neurons")
def plaids_snap(run: Analysis, first: int, last: int) -> object:
    return _purity(run, last) > max(0.85, _purity(run, first) + 0.02)


@during(CLEANUP, "keys")
def stars_settle(run: Analysis, first: int, last: int) -> object:
    errors = (Moments(run).star_error(k, last) if k in run.key_frequencies else 180 for k in run.clocks)
    return max(errors, default=180) < circuit_claims.ON_TARGET


@during(CLEANUP, "test_loss", "test_accuracy")
def test_collapses(run: Analysis, first: int, last: int) -> object:
    m = run.measures
    return m.test_accuracy[last] >= HIGH_ACCURACY and m.test_loss[last] < m.test_loss[first] / 5


@during(CLEANUP)
def cleanup_right(run: Analysis, first: int, last: int) -> object:
    return run.logits[last].argmax() == run.answer
