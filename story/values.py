"""The words and numbers of a run that a script may say. Each is {shown|spoken} where those differ."""

from ..analysis.results import Analysis
from . import circuit_claims, speech
from .entries import fact
from .moments import Moments
from .words import term

# The task and the recipe.


@fact()
def modulus(run: Analysis) -> str | None:
    return None if run.stated("modulus") is None else speech.whole(run.modulus)


def _noun(run: Analysis) -> str:
    """A log alone does not say what the task was."""
    return run.arithmetic.words.noun if run.stated("operation") else "example"


@fact()
def sum(run: Analysis) -> str:
    return term(_noun(run))


@fact()
def sums(run: Analysis) -> str:
    return term(f"{_noun(run)}s")


@fact()
def add(run: Analysis) -> str:
    return term(run.arithmetic.words.verb if run.stated("operation") else "answer")


@fact()
def addition(run: Analysis) -> str:
    return term(run.arithmetic.words.subject if run.stated("operation") else "its task")


def _has_mere_circles(run: Analysis) -> bool:
    """A pizza lays the numbers round circles too, but does not turn them like a clock."""
    return circuit_claims.is_pizza(run) or circuit_claims.keys_miss(run)


@fact()
def clock(run: Analysis) -> str:
    return term("circle" if _has_mere_circles(run) else "clock")


@fact()
def clocks(run: Analysis) -> str:
    return term("circles" if _has_mere_circles(run) else "clocks")


@fact("logits", "ring")
def period(run: Analysis) -> str:
    return speech.whole(run.arithmetic.period)


@fact("logits", "ring")
def base(run: Analysis) -> str:
    return speech.whole(run.arithmetic.base) if run.arithmetic.is_logarithmic else ""


@fact("logits")
def pairs(run: Analysis) -> str:
    return speech.whole(run.arithmetic.present.sum())


@fact("logits", "split")
def train_share(run: Analysis) -> str:
    return speech.percent(run.trained.sum() / run.arithmetic.present.sum())


@fact("neurons")
def neurons(run: Analysis) -> str:
    return speech.whole(run.architecture.neurons)


@fact("embedding")
def width(run: Analysis) -> str:
    return speech.whole(run.architecture.width)


@fact()
def seed(run: Analysis) -> str | None:
    return None if run.stated("seed") is None else speech.whole(run.settings.seed)


@fact("logits")
def a(run: Analysis) -> str:
    return speech.whole(run.pair[0])


@fact("logits")
def b(run: Analysis) -> str:
    return speech.whole(run.pair[1])


@fact("logits")
def answer(run: Analysis) -> str:
    return speech.whole(run.answer)


# The course of training.


def _step(run: Analysis, step: int | None) -> str | None:
    return speech.whole(step) if step is not None and run.story.dated else None


@fact()
def steps(run: Analysis) -> str | None:
    return _step(run, run.story.phases[-1].end)


@fact("logits")
def reference_step(run: Analysis) -> str | None:
    return _step(run, run.steps[run.reference])


@fact()
def fitted_step(run: Analysis) -> str | None:
    return _step(run, Moments(run).fitted_step)


@fact()
def grokking_step(run: Analysis) -> str | None:
    return _step(run, run.story.grokking_step)


@fact("test_accuracy")
def fitted_test_accuracy(run: Analysis) -> str | None:
    accuracy = Moments(run).test_accuracy_when_fitted
    return None if accuracy is None else speech.percent(accuracy)


@fact("train_accuracy")
def final_train_accuracy(run: Analysis) -> str:
    return speech.percent(run.curve("train_accuracy").values[-1])


@fact("test_accuracy")
def final_test_accuracy(run: Analysis) -> str:
    return speech.percent(run.curve("test_accuracy").values[-1])


@fact("all_pairs_accuracy")
def final_accuracy(run: Analysis) -> str:
    """On the whole table, for a run with no split."""
    return speech.percent(run.curve("all_pairs_accuracy").values[-1])


def _final_loss(run: Analysis, name: str) -> str:
    # A curve leaves out a logged loss of zero, which a logarithmic axis cannot show.
    record = run.curve(name) if run.has("logits") else run.logged.get(name, run.curve(name))
    return speech.loss(record.values[-1])


@fact("train_loss")
def final_train_loss(run: Analysis) -> str:
    return _final_loss(run, "train_loss")


@fact("test_loss")
def final_test_loss(run: Analysis) -> str:
    return _final_loss(run, "test_loss")


@fact("logits")
def freeze_step(run: Analysis) -> str | None:
    return _step(run, run.steps[Moments(run).freeze])


@fact("logits")
def freeze_guess(run: Analysis) -> str:
    return speech.whole(run.logits[Moments(run).freeze].argmax())


@fact("logits", "split")
def freeze_test_loss(run: Analysis) -> str:
    return speech.loss(run.measures.test_loss[Moments(run).freeze])


@fact("keys", "split")
def freeze_restricted_loss(run: Analysis) -> str:
    return speech.loss(run.measures.restricted_loss_test[Moments(run).freeze])


@fact("logits", "split")
def cleanup_test_accuracy(run: Analysis) -> str:
    return speech.percent(run.measures.test_accuracy[Moments(run).phase("cleanup")[1]])


@fact("logits")
def cleanup_guess(run: Analysis) -> str:
    return speech.whole(run.logits[Moments(run).phase("cleanup")[1]].argmax())


# The finished network.


@fact()
def clock_count(run: Analysis) -> str:
    return speech.count(len(run.key_frequencies))


@fact()
def key_frequencies(run: Analysis) -> str:
    return speech.listed(run.key_frequencies)


@fact("keys")
def lead_frequency(run: Analysis) -> str:
    return speech.whole(Moments(run).lead_clock)


@fact("keys")
def vote_winner(run: Analysis) -> str:
    return speech.whole(run.logit_waves(run.reference).sum(0).argmax())


@fact("keys")
def rivals(run: Analysis) -> str:
    return speech.listed(sorted(Moments(run).neighbours()))


@fact("keys", "neurons")
def stripe_share(run: Analysis) -> str:
    return speech.percent(Moments(run).stripe_share)


@fact("keys", "neurons", "readout")
def pool_size(run: Analysis) -> str:
    return speech.whole(run.pools(Moments(run).plaid_clock)[0][-1])


@fact("ring", "neurons")
def tuned_neurons(run: Analysis) -> str:
    return speech.whole(run.measures.single_frequency_neurons[run.reference])
