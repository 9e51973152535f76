"""What the short cut can show of a run."""

from ..analysis.results import Analysis
from . import circuit_claims, claims
from .entries import claim
from .moments import Moments


@claim("logits", "ring")
def counts_on_a_clock(run: Analysis) -> object:
    return claims.has_ring(run) and not claims.multiplies(run)


@claim("logits", "split")
def shows_training(run: Analysis) -> object:
    return claims.replayed(run)


@claim("logits", "split")
def shows_wait(run: Analysis) -> object:
    """It waited, and a checkpoint lies within the wait."""
    wait_end = run.story.wait_end
    return wait_end and Moments(run).fitted < run.nearest(wait_end) < Moments(run).grokked


@claim("test_accuracy")
def knows_test_accuracy(run: Analysis) -> object:
    return True


@claim("keys", "embedding")
def shows_clocks(run: Analysis) -> object:
    return run.clocks and circuit_claims.works_by_clocks(run)


@claim("keys", "embedding")
def clouds_become_clocks(run: Analysis) -> object:
    sharpness = run.measures.clock_sharpness[:, : len(run.key_frequencies)].mean(1)
    return claims.replayed(run) and sharpness[Moments(run).fitted] < 0.6 < sharpness[run.reference]


@claim("keys", "neurons", "neuron_inputs")
def shows_neuron(run: Analysis) -> object:
    return circuit_claims.works_by_clocks(run) and circuit_claims.input_is_plaid(run)
