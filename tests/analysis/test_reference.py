"""Agreement with float64 answers for saved weights, where those files lie beside the checkout."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from grokfilm.analysis.analyse import analyse
from grokfilm.analysis.phases import Curves, tell_story
from grokfilm.analysis.report import as_json
from grokfilm.training.run import Run
from grokfilm.training.settings import Settings
from grokfilm.training.task import Task

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"
pytestmark = pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference weights are not present")


def load(name):
    return torch.load(REFERENCE / f"{name}.pth", map_location="cpu", weights_only=True)


def analysed(name, folder):
    expected, saved = json.loads((REFERENCE / f"{name}.json").read_text()), load(name)
    steps = [row["step"] for row in expected["checkpoints"]]
    settings = Settings(
        seed=expected["split_seed"], train_fraction=expected["train_fraction"], steps=steps[-1]
    )
    series = {
        step: {key.split(".")[-1]: w.numpy() for key, w in state.items() if not key.endswith("mask")}
        for step, state in zip(steps, saved.get("state_dicts") or [saved["model"]], strict=True)
    }
    task = Task.shuffled(113, settings.train_fraction, settings.seed)
    return expected, analyse(Run.create(folder, settings, task).with_weights(series))


def tolerance(name, value, analysis):
    if name.endswith("accuracy"):
        return 2.01 / (analysis.trained if name == "train_accuracy" else ~analysis.trained).sum()
    if name.startswith("gini"):
        return 1e-4
    exact = {"step": 0, "single_frequency_neurons": 1, "sum_squared_weights": 1e-4 * value}
    return exact.get(name, value * (1e-2 if value < 1e-4 else 1e-3))


@pytest.mark.parametrize("name", ["seed0_series", "mod_addition_no_wd", "wd_10-1_mod_addition_loss_curve"])
def test_every_figure_agrees(name, tmp_path):
    expected, analysis = analysed(name, tmp_path)
    found = as_json(analysis)
    for wanted, row in zip(expected.pop("checkpoints"), found["checkpoints"], strict=True):
        for key in wanted:
            for value, ours in zip(np.atleast_1d(wanted[key]), np.atleast_1d(row[key]), strict=True):
                assert abs(ours - value) <= tolerance(key, value, analysis), (row["step"], key)
    assert {key: found[key] for key in expected} == expected


def test_clocks_and_plaids_match_the_published_description(tmp_path):
    _, analysis = analysed("seed0_series", tmp_path)
    m = analysis.measures
    sharpness = [m.clock_sharpness[analysis.nearest(step), 0] for step in (5000, 8000)]
    assert sharpness == pytest.approx([0.55, 0.87], abs=0.01)
    assert all(2.5 < error < 7.5 for error in m.clock_error_degrees[-1, :5])
    assert np.median(m.neuron_shares[-1], axis=0) == pytest.approx([0.77, 0.14, 0.07], abs=0.015)


def test_phase_boundaries():
    with (REFERENCE / "seed0_curves.csv").open() as file:
        steps, train, test, squares = np.array(list(csv.reader(file))[1:], dtype=float).T
    log = np.array(load("seed0_series")["train_losses"])
    # The file has no accuracies; a loss this low stands in for 99%.
    story = tell_story(Curves(steps, 1.0 * (train < 0.04), 1.0 * (test < 0.04), test, squares, log), True)
    assert (story.boundaries, story.rule) == ((1567, 9220, 12460), "standard")
