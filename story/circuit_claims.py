"""What may be said of the network at the reference checkpoint."""

import numpy as np

from ..analysis.results import MAX_CLOCKS, Analysis
from .entries import claim
from .moments import Moments

ON_TARGET = 20
"""Degrees between a star and its ring."""


@claim("keys")
def has_keys(run: Analysis) -> object:
    return True


@claim("logits", "ring")
def no_keys(run: Analysis) -> object:
    """Key frequencies were looked for, and there are none. A task with no ring is not searched."""
    return not run.key_frequencies


@claim("keys")
def every_frequency(run: Analysis) -> object:
    return run.uses_every_frequency


@claim("keys")
def some_keys(run: Analysis) -> object:
    """Some frequencies stand out from the rest. Only then does keeping or removing them show anything."""
    return not every_frequency(run)


@claim("keys")
def one_clock(run: Analysis) -> object:
    return len(run.key_frequencies) == 1


@claim("keys")
def few_keys(run: Analysis) -> object:
    return some_keys(run) and 1 < len(run.key_frequencies) <= MAX_CLOCKS


@claim("keys")
def many_keys(run: Analysis) -> object:
    """More than can be drawn, though not all."""
    return some_keys(run) and len(run.key_frequencies) > MAX_CLOCKS


@claim("keys")
def keys_aim(run: Analysis) -> object:
    """On the typical key frequency, the scores point near the answer. By chance they would miss by 90°.

    A tall frequency in the weights is no clock unless it does.
    """
    return np.median(run.measures.clock_error_degrees[run.reference, : len(run.key_frequencies)]) < 60


@claim("keys")
def keys_miss(run: Analysis) -> object:
    return not keys_aim(run)


@claim("keys")
def works_by_clocks(run: Analysis) -> object:
    """It gets nearly everything right, and its key frequencies are what it does that with."""
    accuracy = run.measures.test_accuracy if run.has("split") else run.measures.all_pairs_accuracy
    return accuracy[run.reference] >= 0.9 and keys_aim(run)


@claim("keys", "distance_irrelevance")
def is_pizza(run: Analysis) -> object:
    """By the measures of Zhong et al. (2023), it averages the two points in place of adding their angles."""
    moments = Moments(run)
    distance = moments.at_reference("distance_irrelevance")
    symmetry = moments.at_reference("gradient_symmetricity")
    is_symmetric = symmetry is None or symmetry > 0.9
    return works_by_clocks(run) and distance is not None and distance < 0.4 and is_symmetric


@claim("keys")
def has_control(run: Analysis) -> object:
    return run.control_frequency


@claim("keys")
def lead_repeats(run: Analysis) -> object:
    return Moments(run).lead_clock > 1


@claim("keys")
def star_on_ring(run: Analysis) -> object:
    moments = Moments(run)
    return moments.star_error(moments.lead_clock, run.reference) < ON_TARGET


@claim("keys")
def adds_angles(run: Analysis) -> object:
    return star_on_ring(run) and not is_pizza(run)


@claim("keys")
def votes_pick_answer(run: Analysis) -> object:
    return run.logit_waves(run.reference).sum(0).argmax() == run.answer


@claim("keys", "neurons")
def input_is_plaid(run: Analysis) -> object:
    """The featured neuron's input is mostly a wave in a plus a wave in b."""
    moments = Moments(run)
    return moments.lead_parts(moments.lead_input)[1][:2].sum() > 0.6


@claim("keys", "neurons")
def has_stripes(run: Analysis) -> object:
    return Moments(run).stripe_share > 0.02


@claim("keys", "neurons")
def bend_makes_stripes(run: Analysis) -> object:
    moments = Moments(run)
    return has_stripes(run) and moments.stripe_share > 3 * moments.lead_parts(moments.lead_input)[1][2]


@claim("keys", "neurons", "readout")
def pool_is_stripes(run: Analysis) -> object:
    moments = Moments(run)
    return moments.lead_parts(run.pools(moments.plaid_clock)[1][-1])[1][2] > 0.6


@claim("keys", "neurons")
def each_clock_has_neurons(run: Analysis) -> object:
    m = run.measures
    tuned = m.neuron_frequency[run.reference, m.neuron_shares[run.reference].sum(1) > 0.5]
    return np.isin(run.key_frequencies, tuned).all()
