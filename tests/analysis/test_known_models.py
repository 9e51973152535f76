import math
import shutil

import numpy as np
import pytest
from hand_built import PHASES_PER_CLOCK, analysed, ideal_clock, lookup_table, random_weights

from grokfilm import api
from grokfilm.analysis.report import as_json
from grokfilm.training.settings import Settings

KEYS = (3, 7, 11, 16)
SETTINGS = Settings(modulus=37, d_model=32, neurons=64, steps=1)


@pytest.fixture(scope="module")
def clock(tmp_path_factory):
    """Random weights at step 0 and an ideal clock at step 1."""
    series = {0: random_weights(SETTINGS), 1: ideal_clock(SETTINGS, KEYS)}
    return analysed(tmp_path_factory.mktemp("clock"), SETTINGS, series)


def test_an_ideal_clock_is_recognised(clock):
    m = clock.measures
    assert clock.key_frequencies == KEYS
    assert m.test_accuracy[1] == 1
    assert m.restricted_loss[1] < 1e-3
    assert m.excluded_loss[1] > math.log(37)
    assert m.gini_embedding[1] == pytest.approx(1 - 2 * len(KEYS) / 37, abs=1e-5)
    assert m.clock_sharpness[1, : len(KEYS)] == pytest.approx(1, abs=0.01)
    assert m.single_frequency_neurons[1] == len(KEYS) * PHASES_PER_CLOCK
    dead = [0] * (64 - len(KEYS) * PHASES_PER_CLOCK)
    assert m.neuron_frequency[1].tolist() == [*np.repeat(KEYS, PHASES_PER_CLOCK), *dead]


def test_its_dots_stars_and_votes_fall_where_they_should(clock):
    for k in KEYS:
        dots, radius = clock.clock(k)
        np.testing.assert_allclose(dots[1] / radius, np.exp(2j * np.pi * k * np.arange(37) / 37), atol=2e-3)
        assert abs(np.angle(clock.stars(k)[1] / clock.ring(k))) < 0.1
    assert clock.logit_waves(1).sum(0).argmax() == clock.circuit_logits(1).argmax() == clock.answer
    assert sorted(clock.plaid_frequency(slot) for slot in range(8)) == sorted(KEYS * 2)


def test_random_weights_show_no_clock_on_the_reference_planes(clock):
    m = clock.measures
    assert m.restricted_loss[0] == pytest.approx(math.log(37), abs=0.2)
    assert m.gini_embedding[0] < 0.15
    assert m.single_frequency_neurons[0] == 0
    assert np.abs(m.clock_sharpness[0]).max() < 0.2
    for k in KEYS:
        dots = clock.clock(k)[0][0]
        assert np.cos(np.angle(dots) - 2 * np.pi * k * np.arange(37) / 37).mean() < 0.4


def test_random_weights_alone_have_no_key_frequencies(tmp_path):
    run = analysed(tmp_path, SETTINGS, {0: random_weights(SETTINGS)})
    assert (run.key_frequencies, run.story.outcome, run.story.boundaries) == ((), "never fitted", ())


def test_a_lookup_table_has_memorised_and_nothing_more(tmp_path):
    settings = Settings(modulus=13, d_model=48, heads=2, neurons=50, steps=1)
    run = analysed(tmp_path, settings, {0: random_weights(settings), 1: lookup_table(settings)})
    last = as_json(run)["checkpoints"][-1]
    assert (run.key_frequencies, run.story.outcome, run.story.boundaries) == ((), "memorised only", ())
    assert last["train_loss"] == pytest.approx(12 * math.exp(-20), rel=1e-3, abs=0)
    assert last["test_loss"] == pytest.approx(math.log(13))
    assert last["restricted_loss"] is None
    assert last["single_frequency_neurons"] == 0
    # With every logit equal, an unseen pair gets the answer 0.
    assert (run.measures.right[1] == run.trained | (np.add.outer(range(13), range(13)) % 13 == 0)).all()


def test_stars_are_the_same_when_taken_a_clock_at_a_time(clock, tmp_path, monkeypatch):
    monkeypatch.setattr("grokfilm.analysis.measures.stars.STARS_PER_BLOCK", 1)
    folder = shutil.copytree(clock.folder, tmp_path / "run", ignore=shutil.ignore_patterns("cache"))
    again = api.analyse(folder).measures
    for name in (
        "reference_stars",
        "star_reach",
        "explained_products",
        "explained_logits",
    ):
        expected = getattr(clock.measures, name)[-1]
        np.testing.assert_allclose(getattr(again, name)[-1], expected, atol=1e-4 * np.abs(expected).max())
