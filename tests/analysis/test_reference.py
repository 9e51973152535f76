"""Agreement with float64 answers for saved weights, where those files lie beside the checkout."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hand_built import analysed
from safetensors.torch import load_file

from grokfilm import api
from grokfilm.analysis.history import History
from grokfilm.analysis.measures.filtered import FilteredNetwork
from grokfilm.analysis.model.reader import Reader
from grokfilm.analysis.model.reference import Reference
from grokfilm.analysis.phases import tell_story
from grokfilm.cli.app import main
from grokfilm.runs.layouts import from_state_dict
from grokfilm.runs.run import Run
from grokfilm.training.settings import Settings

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


def test_the_filtered_network_and_the_race(imported):
    analysis = api.analyse(imported("seed0_series"))
    rows = analysis.to_dataframe().loc[[200, 1400, 5000, 8000, 9400]]
    two_pairs = 2.01 / analysis.unaided.sum()
    as_it_is, filtered = [0.0005, 0.0006, 0.0037, 0.0342, 0.4041], [0.0471, 0.0748, 0.1839, 0.4495, 0.8347]
    assert rows["unaided_accuracy"].tolist() == pytest.approx(as_it_is, abs=two_pairs)
    assert rows["filtered_accuracy"].tolist() == pytest.approx(filtered, abs=two_pairs)
    assert rows["filtered_loss"].tolist() == pytest.approx([4.43, 4.962, 3.795, 2.141, 0.5486], rel=1e-3)
    assert rows["control_accuracy"].max() < 0.03
    assert analysis.lead_step == 1400

    reference = Reference(Reader(Run.open(analysis.folder)), 25_000)
    reference.controls = [5, 19, 22, 27, 47]
    controls = [
        FilteredNetwork(reference)(reference.reader.read(step))["control_accuracy"] for step in rows.index
    ]
    assert controls == pytest.approx([0.0177, 0.0213, 0.0277, 0.0260, 0.0178], abs=two_pairs)


def test_a_small_run_with_four_clocks_is_not_denied_them(tmp_path):
    weights = from_state_dict(load_file(REFERENCE.parent / "hard-runs" / "clocks_denied.safetensors"), "It")
    settings = Settings(seed=1, modulus=31, train_fraction=0.55, d_model=64, neurons=128, steps=1200)
    analysis = analysed(tmp_path, settings, {1200: weights})
    assert analysis.measures.test_accuracy[0] == pytest.approx(0.94, abs=0.01)
    assert len(analysis.key_frequencies) == 4
    assert analysis.explained["readout"] == pytest.approx(0.97, abs=0.01)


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
