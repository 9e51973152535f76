import shutil

import numpy as np
import pytest
from hand_built import analysed, ideal_clock

from grokfilm import api
from grokfilm.analysis.featured import choose_sum
from grokfilm.analysis.model import scan
from grokfilm.analysis.model.reference import choose_neurons
from grokfilm.api import Choices, UserError
from grokfilm.training.operations import Arithmetic
from grokfilm.training.settings import Settings


@pytest.fixture
def copy(grokked, tmp_path):
    return shutil.copytree(
        grokked.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("videos", "figures")
    )


def test_the_small_run_really_groks(grokked):
    m, story = grokked.measures, grokked.story
    assert story.outcome == "grokked"
    assert m.test_accuracy[grokked.nearest(story.fitted_step)] < 0.5
    assert m.test_accuracy.max() == 1
    assert [phase.name for phase in story.phases[:3]] == ["memorisation", "circuit formation", "cleanup"]


def test_the_featured_sum_is_unseen_both_ways_round(grokked):
    a, b = grokked.pair
    assert not grokked.trained[a, b]
    assert not grokked.trained[b, a]
    assert a + b > grokked.modulus


def test_the_featured_sum_is_learnt_at_the_median_time():
    trained, right = np.ones((16, 16), bool), np.ones((9, 16, 16), bool)
    for (a, b), learnt in {(9, 11): 2, (10, 13): 5, (11, 14): 8}.items():
        trained[a, b] = trained[b, a] = right[:learnt, a, b] = right[:learnt, b, a] = False
    assert choose_sum(Arithmetic(len(trained)), trained, right) == (13, 10)


def test_the_featured_sums_star_is_typical_on_every_clock(grokked):
    for k in grokked.key_frequencies:
        errors = np.abs(grokked.star_errors(k))
        assert 0.2 < (errors[grokked.unaided] < errors[grokked.pair]).mean() < 0.8
        own = np.angle(grokked.stars(k)[grokked.reference] / grokked.ring(k), deg=True)
        assert grokked.star_errors(k)[grokked.pair] == pytest.approx(own, abs=0.01)


def test_chosen_neurons_get_their_own_plaids_and_reuse_the_other_measures(copy, grokked):
    chosen = api.analyse(copy, neurons=grokked.neurons[2:4])
    assert chosen.measures_folder.relative_to(copy) == grokked.measures_folder.relative_to(grokked.folder)
    np.testing.assert_allclose(chosen.plaids(40), grokked.plaids(40)[2:4], atol=0.01)


def test_a_long_series_is_sampled_for_the_dear_measures(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "SAMPLING_WORK", 0)
    settings = Settings(modulus=11, d_model=16, neurons=24, steps=29)
    run = analysed(tmp_path, settings, dict.fromkeys(range(30), ideal_clock(settings, (1, 4))), reference=17)
    assert (len(run.sampled), {0, 17, 29} - set(run.sampled)) == (13, set())
    assert run.curve("filtered_accuracy").steps.tolist() == run.wall.steps.tolist() == run.sampled.tolist()
    assert run.curve("gradient_symmetricity").steps.tolist() == [17]
    index = run.nearest_sampled(19)
    assert run.filtered_right(index)[run.unaided].mean() == run.measures.filtered_accuracy[index]


def test_featured_neurons_take_turns_by_frequency():
    frequency, influence = np.array([5] * 10 + [9, 9, 2]), np.arange(13.0, 0, -1)
    assert choose_neurons(frequency, influence, [5, 9]) == (0, 1, 2, 3, 4, 5, 10, 11)


def test_choices_are_remembered_only_when_asked(copy, grokked):
    chosen = Choices(sum=(3, 4), neurons=(1, 2), boundaries=(20, 100, 400))
    once = api.analyse(copy, chosen)
    assert (once.pair, once.neurons, once.story.boundaries) == ((3, 4), (1, 2), (20, 100, 400))
    assert api.analyse(copy).key == grokked.key != once.key
    api.analyse(copy, chosen, remember=True)
    assert api.analyse(copy).key == once.key
    api.analyse(copy, remember=True, reset=True)
    assert api.analyse(copy).key == grokked.key


def test_an_early_reference_has_its_own_key_frequencies(copy):
    usual, early = api.analyse(copy), api.analyse(copy, Choices(reference=1))
    assert usual.measures.restricted_loss[-1] < 1
    assert (early.steps[early.reference], early.key_frequencies) == (1, ())


def test_a_run_retrained_in_place_is_analysed_afresh(tmp_path):
    def final_loss(seed):
        for name in ("checkpoints", "resume"):
            shutil.rmtree(tmp_path / name, ignore_errors=True)
        api.train(tmp_path / str(seed), modulus=11, d_model=16, neurons=16, steps=3, seed=seed)
        shutil.copytree(tmp_path / str(seed), tmp_path, dirs_exist_ok=True)
        return float(api.analyse(tmp_path).measures.train_loss[-1])

    assert final_loss(0) != final_loss(1)
    assert len(list((tmp_path / "cache/analysis").iterdir())) == 1


@pytest.mark.parametrize(
    "choices",
    [
        {"sum": (3, 31)},
        {"neurons": (128,)},
        {"frequencies": (0,)},
        {"boundaries": (90, 20)},
        {"reference": -1},
    ],
)
def test_choices_out_of_range_are_refused_by_name(grokked, choices):
    with pytest.raises(UserError, match=next(iter(choices))):
        api.analyse(grokked.folder, Choices(**choices), remember=True)
    assert not (grokked.folder / "choices.json").exists()
