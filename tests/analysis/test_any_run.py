"""Runs that lack something: a split, a ring, some pairs, the network itself, or everything but a log."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hand_built import analysed, ideal_clock, random_weights, task_of
from numpy.testing import assert_allclose
from other_networks import P, Quadratic
from scipy.special import log_softmax

from grokfilm import api
from grokfilm.analysis.evidence import evidence_at
from grokfilm.analysis.model import reader
from grokfilm.analysis.report import as_json
from grokfilm.api import UserError
from grokfilm.runs.architecture import LOG_ONLY, Architecture, StoredNetwork
from grokfilm.runs.networks.capture import capture
from grokfilm.runs.origin import Logged, Origin
from grokfilm.runs.run import Run
from grokfilm.training.settings import Settings
from grokfilm.training.task import Task

SMALL = Settings(modulus=P, d_model=16, neurons=24, steps=1)
A, B = np.divmod(np.arange(P * P), P)
SUMS = (A + B) % P


def of_logits(folder, logits, task=None, settings=SMALL):
    """A run that holds nothing but each pair's logits, [pair, answer]."""
    stored = StoredNetwork("arrays", Architecture(parts=("logits",), outputs=P))
    run = Run.create(folder, settings, task or task_of(settings), Origin("arrays", {})).with_network(stored)
    run.with_weights({1: {"logits": np.ascontiguousarray(logits, np.float32)}})
    return api.analyse(folder)


def of_log(folder, **columns):
    run = Run.create(folder, SMALL, Task(P, np.empty(0, np.int64)), Origin("log", {})).with_network(LOG_ONLY)
    logs = {name: Logged(*map(np.array, column)) for name, column in columns.items()}
    replace(run.with_logged(logs), step=max(int(log.steps[-1]) for log in logs.values())).commit()
    return api.analyse(folder)


def votes(strengths):
    angles = 2 * np.pi * (SUMS[:, None] - np.arange(P)) / P
    return sum(strength * np.cos(k * angles) for k, strength in strengths.items())


def loss(logits, answers):
    return -log_softmax(logits, axis=1)[np.arange(len(logits)), answers].mean()


def as_strict_json(run):
    return json.loads(json.dumps(as_json(run), allow_nan=False))


def test_without_the_papers_readout_the_keys_come_from_the_logits(tmp_path):
    # A wave that lifts all of a pair's logits alike changes no answer.
    alike = 100 * np.cos(2 * np.pi * 4 * SUMS / P)[:, None]
    run = of_logits(tmp_path, votes({2: 20, 5: 2.1, 6: 1.9}) + alike)
    assert run.key_frequencies == (2, 5)
    assert run.explained == pytest.approx({"products": 1, "logits": (400 + 2.1**2) / (400 + 2.1**2 + 1.9**2)})
    assert np.abs(run.star_errors(2)).max() < 0.01
    assert run.has("keys", "restricted_loss", "excluded_loss")
    assert run.lacks("filtered") == run.lacks("embedding") == "the network has no known embedding"
    assert (run.neurons, run.flow.neurons.size) == ((), 0)
    assert as_strict_json(run)["checkpoints"][0]["gini_embedding"] is None


def test_using_every_frequency_is_a_finding(tmp_path):
    run = of_logits(tmp_path, 9 * np.eye(P)[SUMS])
    assert run.key_frequencies == (1, 2, 3, 4, 5, 6)
    assert run.uses_every_frequency
    assert (run.control_frequency, run.control_frequencies, run.lead_step) == (None, (), None)


@pytest.mark.parametrize(("clocks", "source"), [((2, 5), "embedding"), ((1, 2, 3, 4, 5, 6), "logits")])
def test_sharpened_scores_do_not_hide_an_embeddings_few_clocks(tmp_path, clocks, source):
    angles = 2 * np.pi * np.outer(np.arange(P), clocks) / P
    arrays = {"logits": 9 * np.eye(P)[SUMS], "embedding": np.hstack([np.cos(angles), np.sin(angles)])}
    stored = StoredNetwork("arrays", Architecture(parts=tuple(arrays), outputs=P))
    run = Run.create(tmp_path, SMALL, task_of(SMALL), Origin("arrays", {})).with_network(stored)
    run.with_weights({1: {name: array.astype(np.float32) for name, array in arrays.items()}})
    run = api.analyse(tmp_path)
    assert (run.key_frequencies, run.key_source) == (clocks, source)
    assert run.spectrum is getattr(run.measures, f"spectrum_{source}")
    assert run.lacks("filtered") == "the run holds the network's outputs, and not the network"


def test_a_network_that_uses_every_frequency_has_nothing_to_filter(tmp_path):
    settings = Settings(modulus=7, d_model=16, neurons=36, steps=1)
    run = analysed(tmp_path, settings, {1: ideal_clock(settings, (1, 2, 3))})
    assert "would delete nothing" in run.lacks("filtered")
    assert not run.has("filtered_accuracy")


def test_a_diverged_network_gets_nothing_right(tmp_path):
    weights = random_weights(SMALL)
    run = analysed(tmp_path, SMALL, {0: weights, 1: {name: w * np.nan for name, w in weights.items()}})
    assert "nan (accuracy 0.0%)" in run.summary()
    assert as_strict_json(run)["checkpoints"][1]["test_loss"] is None


def test_a_pizzas_logits_depend_on_the_distance_and_a_clocks_do_not(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.01, (P * P, P))
    distance = np.abs(np.cos(2 * np.pi * (A - B) / P))[:, None] + 0.1
    clock, pizza = (
        of_logits(tmp_path / name, votes({1: 9, 2: 9}) * scale + noise).measures.distance_irrelevance[0]
        for name, scale in (("clock", 1), ("pizza", distance))
    )
    assert pizza < 0.05 < 0.9 < clock


def test_a_run_with_no_split_gets_only_the_measures_over_all_pairs(tmp_path):
    logits = votes({1: 3, 4: 3})
    run = of_logits(tmp_path, logits, Task(P, np.empty(0, np.int64)))
    assert set(run.curve_names) >= {"all_pairs_loss", "all_pairs_accuracy", "restricted_loss"}
    assert not any(name.startswith(("train", "test", "excluded", "lag")) for name in run.curve_names)
    assert as_strict_json(run)["checkpoints"][0]["all_pairs_loss"] == pytest.approx(
        loss(logits, SUMS), rel=1e-4
    )
    assert "cannot be told apart" in run.lacks("split")
    assert "cannot be told apart" in repr(run)


def test_holes_are_in_no_measure(tmp_path):
    settings = replace(SMALL, pairs="a-le-b")
    task = Task.shuffled(P, 0.5, 0, pairs="a-le-b")
    logits = votes({1: 3, 4: 3})
    spoilt = np.where((A > B)[:, None], np.random.default_rng(0).normal(0, 50, logits.shape), logits)
    run = of_logits(tmp_path, spoilt, task, settings)
    assert (run.key_frequencies, run.measures.test_accuracy[0]) == ((1, 4), 1)
    for name in ("train_loss", "test_loss", "restricted_loss"):
        assert getattr(run.measures, name)[0] == pytest.approx(loss(logits, SUMS), rel=1e-4)
    assert run.pair[0] < run.pair[1]
    assert (run.measures.right[0] == (A <= B).reshape(P, P)).all()
    with pytest.raises(UserError, match="not in this run's table"):
        api.analyse(tmp_path, sum=(5, 2))


def test_a_task_with_no_ring_is_not_measured_as_addition(tmp_path):
    settings = replace(SMALL, operation="quadratic")
    run = analysed(tmp_path, settings, {0: random_weights(settings), 1: ideal_clock(SMALL, (2,))})
    done = Run.open(tmp_path).network.at(0).forward()
    answers = (A * A + A * B + B * B) % P
    test = ~run.trained.ravel()
    assert run.measures.test_loss[0] == pytest.approx(
        loss(done.logits.numpy()[test], answers[test]), rel=1e-5
    )
    assert (run.key_frequencies, run.clocks, run.plaid_frequency(0)) == ((), (), 0)
    assert "no ring" in run.lacks("keys")
    assert not run.has("gini_embedding")
    assert_allclose(run.plaids(0)[0].ravel(), done.neurons[:, run.neurons[0]], atol=2e-3)
    assert_allclose(
        run.wall.activations(0).reshape(24, -1).T, done.neurons.numpy()[:, run.wall.neurons], atol=0.01
    )
    assert evidence_at(run, 0).logit_spectrum.size == 0
    assert as_strict_json(run)["checkpoints"][0]["clock_sharpness"] == []
    with pytest.raises(UserError, match=r"Leave out frequencies: .* no ring"):
        api.analyse(tmp_path, frequencies=[1])


def test_a_run_trained_on_squared_error_is_scored_by_it(tmp_path):
    wanted = np.eye(P)[SUMS]
    logits = wanted + np.random.default_rng(0).normal(0, 0.05, wanted.shape)
    run = of_logits(tmp_path, logits, settings=replace(SMALL, loss="squared-error"))
    train = run.trained.ravel()
    assert run.measures.train_loss[0] == pytest.approx(np.square(logits - wanted)[train].mean(), rel=1e-4)
    basis = np.stack([wave(2 * np.pi * 3 * SUMS / P) for wave in (np.cos, np.sin)], axis=1)
    without = logits - basis @ np.linalg.lstsq(basis, logits)[0]
    expected = np.square(without - wanted)[train].mean()
    assert run.measures.excluded_loss_by_frequency[0, 2] == pytest.approx(expected, rel=1e-4)


def test_a_log_alone_gives_its_curves_and_nothing_else(tmp_path):
    every, tenth = np.arange(0, 5001), np.arange(0, 5001, 10)
    run = of_log(
        tmp_path,
        train_accuracy=(every, np.minimum(every / 100, 1)),
        test_accuracy=(tenth, np.clip((tenth - 2000) / 1000, 0.01, 1)),
        drift=(tenth, np.sin(tenth)),
    )
    assert set(run.curve_names) == {"train_accuracy", "test_accuracy", "drift"}
    assert run.steps.tolist() == tenth.tolist()
    assert run.curve("drift").values.tolist() == np.sin(tenth).tolist()
    assert (len(run.curve("train_accuracy").steps), run.curve("train_accuracy").steps[-1]) == (2000, 5000)
    assert run.to_dataframe()["train_accuracy"].count() == 5001
    assert (run.story.outcome, run.story.grokking_step) == ("grokked", 2990)
    assert run.lacks("keys") == run.lacks("neurons") == "the run has only a log"
    assert as_strict_json(run)["featured_sum"] is None
    assert "a log to step 5,000" in repr(run)


def test_a_users_network_is_measured_as_its_module_computes(tmp_path):
    torch.manual_seed(0)
    module = Quadratic()
    captured = capture(module, P, Quadratic.logits)
    run = Run.create(tmp_path, SMALL, task_of(SMALL), Origin("a loop", {}))
    run.with_network(captured.stored, captured.graph).with_weights({1: captured.arrays(module)})
    run, (a, b) = api.analyse(tmp_path), torch.from_numpy(np.stack([A, B]))
    with torch.no_grad():
        logits = Quadratic.logits(module, a, b).numpy()
        hidden = ((module.first[:, a] + module.first[:, P + b]) / 2).square().numpy()
    train, pair = run.trained.ravel(), run.pair[0] * P + run.pair[1]
    assert run.measures.train_loss[0] == pytest.approx(loss(logits[train], SUMS[train]), rel=1e-5)
    assert run.measures.sum_squared_weights[0] == pytest.approx(
        sum(w.square().sum().item() for w in module.parameters())
    )
    assert_allclose(run.plaids(0).reshape(8, -1), hidden[list(run.neurons)], rtol=3e-3, atol=1e-4)
    assert_allclose(run.flow.neurons[0], hidden[:, pair], rtol=1e-4, atol=1e-6)
    assert not run.has("attention")


def test_blocks_of_pairs_give_what_the_whole_table_gives(tmp_path, monkeypatch):
    settings = replace(SMALL, operation="multiply")
    clock, noise = ideal_clock(settings, (1, 5)), random_weights(settings)
    series = {0: {name: clock[name] + noise[name] for name in clock}, 1: clock}
    whole = analysed(tmp_path / "whole", settings, series)
    monkeypatch.setattr(reader, "CELLS_PER_BLOCK", 700)
    assert len(reader.Reader(Run.open(whole.folder)).blocks) > 4
    split = analysed(tmp_path / "split", settings, series)
    assert whole.has("filtered")
    names = [*whole.curve_names, "neuron_shares", "neuron_spread", "neuron_frequency", "filtered_right"]
    for name in names:
        assert_allclose(
            getattr(split.measures, name)[0], getattr(whole.measures, name)[0], 1e-4, 1e-5, err_msg=name
        )
    by_neuron = [run.wall.activations(0)[run.wall.neurons.argsort()] for run in (split, whole)]
    assert_allclose(*by_neuron, atol=0.05)
