"""What a script may say about a run: numbers, and claims that the run does or does not bear out."""

import math
import unicodedata
from collections.abc import Sequence

import numpy as np
from num2words import num2words

from ..analysis.phases import MOSTLY, Outcome
from ..analysis.results import MAX_CLOCKS, Analysis
from . import labels
from .moments import Moments

Facts = dict[str, str | bool]

_WORDS = """
    modulus sum sums add addition period base pairs train_share neurons width seed steps a b answer
    reference_step fitted_step grokking_step fitted_test_accuracy final_train_accuracy final_test_accuracy
    final_train_loss final_test_loss clock_count key_frequencies lead_frequency vote_winner stripe_share
    rivals pool_size tuned_neurons freeze_step freeze_guess freeze_test_loss freeze_restricted_loss
    cleanup_test_accuracy cleanup_guess
"""
_CLAIMS = """
    subtracts multiplies random_labels has_decay sum_wraps sum_unseen fitted generalised grokked no_delay
    part_way mostly_right delay_unseen replayed memorised_first waits long_wait has_keys one_clock
    few_keys lead_repeats star_on_ring votes_pick_answer bend_makes_stripes pool_is_stripes
    has_memorisation has_circuit has_cleanup test_loss_climbs clocks_unneeded weights_swell still_noise
    worse_than_guessing restricted_falls excluded_rises keys_grow clocks_sharpen has_control freeze_right
    circuit_right circuit_better weights_drop decay_all_along gini_jumps plaids_snap stars_settle
    test_collapses cleanup_right natural_order relapses random_split loss_plunges
"""
NO_RUN_YET: Facts = {**dict.fromkeys(_WORDS.split(), "0"), **dict.fromkeys(_CLAIMS.split(), True)}
"""Stands in for `facts_of`, so that a script is checked before training. A test holds the two together."""


def _both(shown: str, spoken: str) -> str:
    return "{" + shown + "|" + spoken.replace(",", "") + "}"


def whole(number: int | np.integer) -> str:
    return _both(f"{number:,}", num2words(int(number)))


def loss(value: float) -> str:
    if not math.isfinite(value):
        return "unknown"
    shown = labels.as_said(value)
    digits, _, power = unicodedata.normalize("NFKC", shown).partition("×10−")
    return _both(shown, num2words(digits.replace(",", "")) + (power and f" times ten to the minus {power}"))


def percent(share: float) -> str:
    shown = labels.percent(share)
    return _both(shown, f"{num2words(shown[:-1])} percent")


def listed(numbers: Sequence[int]) -> str:
    return labels.listed(map(whole, numbers)) or "none"


def facts_of(run: Analysis, natural_order: bool = False) -> Facts:
    moments = Moments(run)
    groups = (_of_the_run(run, moments), _of_the_circuit(run, moments), _of_the_phases(run, moments))
    facts = {name: value for group in groups for name, value in group.items()}
    facts["natural_order"] = natural_order
    return {name: value if isinstance(value, str) else bool(value) for name, value in facts.items()}


def _of_the_run(run: Analysis, at: Moments) -> dict[str, object]:
    m, story, ring, (a, b) = run.measures, run.story, run.arithmetic, run.pair
    return {
        "modulus": whole(run.modulus),
        "subtracts": ring.direction < 0,
        "multiplies": ring.multiplies,
        "random_labels": not ring.has_rule,
        "sum": ring.words.noun,
        "sums": f"{ring.words.noun}s",
        "add": ring.words.verb,
        "addition": ring.words.subject,
        "period": whole(ring.period),
        "base": whole(ring.base) if ring.multiplies else "",
        "pairs": whole(run.modulus**2),
        "train_share": percent(run.trained.mean()),
        "neurons": whole(run.settings.neurons),
        "width": whole(run.settings.d_model),
        "seed": "unknown" if run.stated("seed") is None else whole(run.settings.seed),
        "steps": whole(run.steps[-1]),
        "has_decay": run.stated("weight_decay"),
        "a": whole(a),
        "b": whole(b),
        "answer": whole(run.answer),
        "sum_wraps": run.answer != ring.unwrapped(a, b),
        "sum_unseen": not run.trained[a, b],
        "fitted": story.fitted_step is not None,
        "generalised": story.grokking_step is not None,
        "grokked": story.outcome == Outcome.GROKKED,
        "no_delay": story.outcome == Outcome.NO_DELAY,
        "part_way": story.outcome == Outcome.PART_WAY,
        "mostly_right": m.unaided_accuracy[-1] >= MOSTLY,
        "relapses": story.grokking_step is not None and m.test_accuracy[-1] < 0.9,
        "random_split": run.origin is None or run.origin.split_seed is not None,
        "delay_unseen": story.outcome == Outcome.UNSEEN,
        "replayed": run.can_replay,
        "memorised_first": m.test_accuracy[at.fitted] < MOSTLY,
        "waits": m.test_accuracy[at.fitted] < MOSTLY and run.steps[at.stirring] >= 2 * run.steps[at.fitted],
        "reference_step": whole(run.steps[run.reference]),
        "long_wait": run.steps[at.stirring] - run.steps[at.fitted] >= 2000,
        "fitted_step": "" if story.fitted_step is None else whole(story.fitted_step),
        "grokking_step": "" if story.grokking_step is None else whole(story.grokking_step),
        "fitted_test_accuracy": percent(m.test_accuracy[at.fitted]),
        "final_train_accuracy": percent(m.train_accuracy[-1]),
        "final_test_accuracy": percent(m.test_accuracy[-1]),
        "final_train_loss": loss(m.train_loss[-1]),
        "final_test_loss": loss(m.test_loss[-1]),
    }


def _of_the_circuit(run: Analysis, at: Moments) -> dict[str, object]:
    m, keys, end = run.measures, run.key_frequencies, run.reference
    before, after = at.lead_parts(at.lead_input)[1], at.lead_parts(at.lead_input.clip(0))[1]
    counts, pools = run.pools(at.plaid_clock) if keys else ([0], [at.lead_input])
    winner = run.logit_waves(end).sum(0).argmax()
    return {
        "has_keys": keys,
        "one_clock": len(keys) == 1,
        "few_keys": 1 < len(keys) <= MAX_CLOCKS,
        "lead_repeats": at.lead_clock > 1,
        "clock_count": num2words(len(keys)),
        "key_frequencies": listed(keys),
        "lead_frequency": whole(at.lead_clock),
        "star_on_ring": at.star_error(at.lead_clock, end) < 20,
        "vote_winner": whole(winner),
        "votes_pick_answer": winner == run.answer,
        "bend_makes_stripes": after[2] > 3 * before[2],
        "stripe_share": percent(after[2]),
        "rivals": listed(sorted(at.neighbours()) if keys else []),
        "pool_size": whole(counts[-1]),
        "pool_is_stripes": at.lead_parts(pools[-1])[1][2] > 0.6,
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
        "loss_plunges": m.train_loss[memorised] < run.curve("train_loss").values[0] / 10,
        "test_loss_climbs": m.test_loss[memorised] > 1.5 * m.test_loss[0],
        "clocks_unneeded": m.excluded_loss[memorised] < 0.1,
        "weights_swell": m.sum_squared_weights[: memorised + 1].max() > 1.25 * m.sum_squared_weights[0],
        "still_noise": tuned[memorised] < 0.1
        and purity[memorised] < 0.45
        and (not keys or sharpness[memorised] < 0.6),
        "worse_than_guessing": m.test_loss[forming : freeze + 1].min() > math.log(run.modulus),
        "restricted_falls": m.restricted_loss[formed] < m.restricted_loss[forming] / 2,
        "excluded_rises": m.excluded_loss[formed] > 2 * m.excluded_loss[forming],
        "keys_grow": key_norms[formed] > 1.1 * key_norms[forming],
        "clocks_sharpen": sharpness[formed] > sharpness[forming] + 0.15,
        "has_control": run.control_frequency,
        "freeze_step": whole(run.steps[freeze]),
        "freeze_guess": whole(run.logits[freeze].argmax()),
        "freeze_right": run.logits[freeze].argmax() == run.answer,
        "freeze_test_loss": loss(m.test_loss[freeze]),
        "freeze_restricted_loss": loss(m.restricted_loss_test[freeze]),
        "circuit_right": run.circuit_logits(freeze).argmax() == run.answer,
        "circuit_better": m.restricted_loss_test[freeze] < m.test_loss[freeze] / 2,
        "weights_drop": m.sum_squared_weights[clean] < 0.9 * m.sum_squared_weights[cleaning],
        "decay_all_along": m.sum_squared_weights[formed] < 0.9 * m.sum_squared_weights[forming],
        "gini_jumps": m.gini_neuron_logit[clean] > m.gini_neuron_logit[cleaning] + 0.1,
        "plaids_snap": purity[clean] > max(0.85, purity[cleaning] + 0.02),
        "stars_settle": max([at.star_error(k, clean) if k in keys else 180 for k in run.clocks] or [180])
        < 20,
        "test_collapses": m.test_accuracy[clean] >= 0.99,
        "cleanup_test_accuracy": percent(m.test_accuracy[clean]),
        "cleanup_guess": whole(run.logits[clean].argmax()),
        "cleanup_right": run.logits[clean].argmax() == run.answer,
    }
