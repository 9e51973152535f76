"""What a script may say about a run: numbers, and claims that the run does or does not bear out."""

import math
from collections.abc import Sequence

import numpy as np
from num2words import num2words

from ..analysis.phases import Outcome
from ..analysis.results import Analysis
from ..assets import labels
from ..scenes.catalogue import Staging
from ..scenes.moments import Moments

Facts = dict[str, str | bool]


def _both(shown: str, spoken: str) -> str:
    return "{" + shown + "|" + spoken.replace(",", "") + "}"


def whole(number: int | np.integer) -> str:
    return _both(f"{number:,}", num2words(int(number)))


def about(step: int | np.integer) -> str:
    """As a person would round it: 140, 1,600, 10,700."""
    digits = len(str(step))
    unit = 10 ** max(digits - (3 if digits > 4 else 2), 0)
    return whole((int(step) + unit // 2) // unit * unit)


def loss(value: float) -> str:
    if not math.isfinite(value):
        return "unknown"
    if value >= 0.01:
        shown = f"{round(value):,}" if value >= 3 else f"{value:.2g}" if value >= 1 else f"{value:.1g}"
        return _both(shown, num2words(shown.replace(",", "")))
    digit, exponent = f"{value:.0e}".split("e")
    return _both(
        f"{digit}×{labels.power_of_ten(int(exponent))}", f"{digit} times ten to the minus {-int(exponent)}"
    )


def percent(share: float) -> str:
    shown = labels.percent(share)
    return _both(shown, f"{num2words(shown[:-1])} percent")


def listed(numbers: Sequence[int]) -> str:
    words = [whole(number) for number in numbers] or ["none"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def facts_of(run: Analysis, staging: Staging) -> Facts:
    moments = Moments(run)
    groups = (_of_the_run(run, moments), _of_the_circuit(run, moments), _of_the_phases(run, moments))
    facts = {name: value for group in groups for name, value in group.items()}
    facts["natural_order"] = staging.natural_order
    return {name: value if isinstance(value, str) else bool(value) for name, value in facts.items()}


def _of_the_run(run: Analysis, at: Moments) -> dict[str, object]:
    m, story, (a, b) = run.measures, run.story, run.pair
    return {
        "modulus": whole(run.modulus),
        "pairs": whole(run.modulus**2),
        "train_share": percent(run.trained.mean()),
        "neurons": whole(run.settings.neurons),
        "seed": whole(run.settings.seed),
        "steps": whole(run.steps[-1]),
        "has_decay": run.settings.weight_decay > 0,
        "a": whole(a),
        "b": whole(b),
        "answer": whole(run.answer),
        "sum_wraps": a + b >= run.modulus,
        "sum_unseen": not run.trained[a, b],
        "fitted": story.fitted_step is not None,
        "generalised": story.grokking_step is not None,
        "grokked": story.outcome == Outcome.GROKKED,
        "no_delay": story.outcome == Outcome.NO_DELAY,
        "part_way": story.outcome == Outcome.PART_WAY,
        "long_wait": run.steps[at.stirring] - run.steps[at.fitted] >= 2000,
        "fitted_step": "never" if story.fitted_step is None else about(story.fitted_step),
        "grokking_step": "never" if story.grokking_step is None else about(story.grokking_step),
        "fitted_test_accuracy": percent(m.test_accuracy[at.fitted]),
        "final_train_accuracy": percent(m.train_accuracy[-1]),
        "final_test_accuracy": percent(m.test_accuracy[-1]),
        "final_train_loss": loss(m.train_loss[-1]),
        "final_test_loss": loss(m.test_loss[-1]),
    }


def _of_the_circuit(run: Analysis, at: Moments) -> dict[str, object]:
    m, keys, end = run.measures, run.key_frequencies, run.reference
    before, after = at.lead_parts(at.lead_input)[1], at.lead_parts(at.lead_input.clip(0))[1]
    winner = run.logit_waves(end).sum(0).argmax()
    return {
        "has_keys": keys,
        "one_clock": len(keys) == 1,
        "clock_count": num2words(len(keys)),
        "key_frequencies": listed(keys),
        "lead_frequency": whole(at.lead_clock),
        "star_on_ring": _star_error(run, at.lead_clock, end) < 15,
        "vote_winner": whole(winner),
        "votes_pick_answer": winner == run.answer,
        "plaid_mostly_waves": after[:2].sum() > 0.5,
        "bend_makes_stripes": after[2] > 3 * before[2],
        "stripe_share": percent(after[2]),
        "circuit_suffices": m.restricted_loss[end] < 0.1,
        "tuned_neurons": whole(m.single_frequency_neurons[end]),
    }


def _of_the_phases(run: Analysis, at: Moments) -> dict[str, object]:
    m, keys = run.measures, run.key_frequencies
    memorised, freeze = at.phase("memorisation")[1], at.freeze
    forming, formed = at.phase("circuit formation")
    cleaning, clean = at.phase("cleanup")
    tuned = m.single_frequency_neurons / run.settings.neurons
    sharpness = m.clock_sharpness[:, : max(len(keys), 1)].mean(1)
    key_norms = m.spectrum_neuron_logit[:, [k - 1 for k in keys]].sum(1)
    purity = m.neuron_shares[:, run.neurons].sum(2).mean(1)
    return {
        "has_memorisation": run.story.phase("memorisation"),
        "has_circuit": run.story.phase("circuit formation") and keys,
        "has_cleanup": run.story.phase("cleanup"),
        "test_loss_climbs": m.test_loss[memorised] > 1.5 * m.test_loss[0],
        "clocks_unneeded": m.excluded_loss[memorised] < 0.1,
        "weights_swell": m.sum_squared_weights[: memorised + 1].max() > 1.25 * m.sum_squared_weights[0],
        "still_noise": tuned[memorised] < 0.1 and (not keys or sharpness[memorised] < 0.6),
        "worse_than_guessing": m.test_loss[forming : freeze + 1].min() > math.log(run.modulus),
        "restricted_falls": m.restricted_loss[formed] < m.restricted_loss[forming] / 2,
        "excluded_rises": m.excluded_loss[formed] > 2 * m.excluded_loss[forming],
        "keys_grow": key_norms[formed] > 1.1 * key_norms[forming],
        "clocks_sharpen": sharpness[formed] > sharpness[forming] + 0.15,
        "freeze_step": whole(run.steps[freeze]),
        "freeze_guess": whole(run.logits[freeze].argmax()),
        "freeze_right": run.logits[freeze].argmax() == run.answer,
        "freeze_test_loss": loss(m.test_loss[freeze]),
        "freeze_restricted_loss": loss(m.restricted_loss_test[freeze]),
        "circuit_right": run.circuit_logits(freeze).argmax() == run.answer,
        "circuit_better": m.restricted_loss_test[freeze] < m.test_loss[freeze] / 2,
        "weights_drop": m.sum_squared_weights[clean] < 0.9 * m.sum_squared_weights[cleaning],
        "gini_jumps": m.gini_neuron_logit[clean] > m.gini_neuron_logit[cleaning] + 0.1,
        "plaids_snap": purity[clean] > max(0.85, purity[cleaning] + 0.02),
        "stars_settle": all(_star_error(run, k, clean) < 20 for k in run.clocks if k in keys),
        "test_collapses": m.test_accuracy[clean] >= 0.99,
        "cleanup_test_accuracy": percent(m.test_accuracy[clean]),
        "cleanup_guess": whole(run.logits[clean].argmax()),
        "cleanup_right": run.logits[clean].argmax() == run.answer,
    }


def _star_error(run: Analysis, k: int, index: int) -> float:
    """In degrees."""
    return abs(float(np.angle(run.stars(k)[index] / run.ring(k), deg=True)))
