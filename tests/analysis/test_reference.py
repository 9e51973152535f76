"""Agreement with float64 answers for saved weights, where those files lie beside the checkout."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from grokfilm import api
from grokfilm.analysis.history import History
from grokfilm.analysis.phases import tell_story
from grokfilm.cli.app import main
from grokfilm.runs.run import Run

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"
pytestmark = pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference weights are not present")


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """The folder of each file's run, imported with no options."""

    @cache
    def folder_of(name):
        folder = tmp_path_factory.mktemp("imported")
        assert main(["import", str(REFERENCE / f"{name}.pth"), str(folder)]) == 0
        return folder

    return folder_of


def tolerance(name, value, analysis):
    if name.endswith("accuracy"):
        return 2.01 / (analysis.trained if name == "train_accuracy" else ~analysis.trained).sum()
    if name.startswith("gini"):
        return 1e-4
    exact = {"step": 0, "single_frequency_neurons": 1, "sum_squared_weights": 1e-4 * value}
    return exact.get(name, value * (1e-2 if value < 1e-4 else 1e-3))


@pytest.mark.parametrize("name", ["seed0_series", "mod_addition_no_wd", "wd_10-1_mod_addition_loss_curve"])
def test_every_figure_agrees(name, imported, capsys):
    expected, folder = json.loads((REFERENCE / f"{name}.json").read_text()), imported(name)
    capsys.readouterr()
    assert main(["analyse", str(folder), "--json"]) == 0
    found, analysis = json.loads(capsys.readouterr().out), api.analyse(folder)
    for wanted, row in zip(expected.pop("checkpoints"), found["checkpoints"], strict=True):
        for key in wanted:
            for value, ours in zip(np.atleast_1d(wanted[key]), np.atleast_1d(row[key]), strict=True):
                assert abs(ours - value) <= tolerance(key, value, analysis), (row["step"], key)
    assert {key: found[key] for key in expected} == expected


def test_clocks_and_plaids_match_the_published_description(imported):
    analysis = api.analyse(imported("seed0_series"))
    m = analysis.measures
    sharpness = [m.clock_sharpness[analysis.nearest(step), 0] for step in (5000, 8000)]
    assert sharpness == pytest.approx([0.55, 0.87], abs=0.01)
    assert all(2.5 < error < 7.5 for error in m.clock_error_degrees[-1, :5])
    assert np.median(m.neuron_shares[-1], axis=0) == pytest.approx([0.77, 0.14, 0.07], abs=0.015)


def test_the_optimiser_outranks_the_config(imported):
    names = "wd_10-1_mod_addition_loss_curve", "mod_addition_no_wd"
    assert [Run.open(imported(name)).settings.weight_decay for name in names] == [0.1, 0]


def test_phase_boundaries(imported):
    with (REFERENCE / "seed0_curves.csv").open() as file:
        steps, train, test, squares = np.array(list(csv.reader(file))[1:], dtype=float).T
    log = Run.open(imported("seed0_series")).loss_log()
    measured = {"train_loss": train, "test_loss": test, "sum_squared_weights": squares}
    story = tell_story(History(steps.astype(int), measured, loss_log=log), has_keys=True)
    assert (story.boundaries, story.rule) == ((1567, 9220, 12460), "standard")
