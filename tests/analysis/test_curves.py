"""Logs and the user's own functions as curves, and an analysis in a notebook."""

from dataclasses import replace

import numpy as np
import pytest
from hand_built import random_weights, task_of

from grokfilm import api
from grokfilm.analysis.report import as_json
from grokfilm.api import UserError
from grokfilm.core.progress import Reporter
from grokfilm.runs.origin import Logged, Mark, Origin
from grokfilm.runs.run import Run
from grokfilm.training.settings import Settings

TINY = Settings(modulus=7, d_model=8, neurons=8, steps=20)


def series(*steps, seed=0):
    return {step: random_weights(replace(TINY, seed=seed + step)) for step in steps}


@pytest.fixture
def run(tmp_path):
    origin = Origin("a loop", TINY.weight_shapes())
    return Run.create(tmp_path, TINY, task_of(TINY), origin).with_weights(series(0, 10, 20))


def with_log(run, **columns):
    run.with_logged({name: Logged(np.arange(21), values) for name, values in columns.items()}).commit()
    return api.analyse(run.folder)


def test_a_log_fills_in_between_checkpoints_only_if_it_is_of_the_same_thing(run):
    before = api.analyse(run.folder)
    same = np.interp(np.arange(21), *before.curve("test_loss")) * 1.01
    after = with_log(run, test_loss=same, train_loss=np.full(21, 0.02), drift=np.arange(-10.0, 11))
    assert after.key != before.key
    assert after.curve("test_loss").values[[5, 10]].tolist() == [same[5], before.measures.test_loss[1]]
    assert after.curve("train_loss").steps.tolist() == [0, 10, 20]
    assert after.curve("logged_train_loss").values.tolist() == [0.02] * 21
    assert after.curve("drift").values.tolist() == list(range(-10, 11))
    assert [row["drift"] for row in as_json(after)["checkpoints"]] == [-10, 0, 10]
    with pytest.raises(UserError, match="drift"):
        after.curve("drfit")


def test_method_and_marks_are_passed_on(run):
    before = api.analyse(run.folder)
    replace(run, marks=(Mark(10, "decay off"),), settings=replace(TINY, method="Grokfast")).commit()
    after = api.analyse(run.folder)
    assert (after.method, list(after.marks)) == ("Grokfast", [(10, "decay off")])
    assert after.key != before.key
    assert after.measures_folder == before.measures_folder


def test_the_users_function_becomes_a_curve_and_stays_one(run):
    before = api.analyse(run.folder)
    api.measure(run.folder, top=lambda checkpoint: checkpoint.parameters["W_E"].max(), gap=lambda _: None)
    after = api.analyse(run.folder)
    expected = [weights["W_E"].max() for weights in series(0, 10, 20).values()]
    assert after.curve("top").values.tolist() == expected == after.to_dataframe()["top"].tolist()
    assert [row["top"] for row in as_json(after)["checkpoints"]] == expected
    assert after.key != before.key
    assert not after.has("gap")
    assert api.measure(after, top=None).key == before.key


def test_its_values_do_not_outlive_their_checkpoints(run):
    class Listener(Reporter):
        def warn(self, message):
            warnings.append(message)

    api.measure(run.folder, top=lambda checkpoint: checkpoint.logits().max())
    run.with_weights(series(10, 30, seed=5))
    warnings = []
    assert api.analyse(run.folder, reporter=Listener()).curve("top").steps.tolist() == [0, 20]
    assert "(top)" in warnings[0]


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({"test_loss": lambda _: 1}, "is taken"),
        ({"a b": lambda _: 1}, "letters, digits"),
        ({"top": 3}, "must be a function"),
        ({"top": lambda checkpoint: checkpoint.logits()}, r"one number.*shape \(49, 7\)"),
        ({}, "Name a function"),
    ],
)
def test_a_mistaken_measure_is_refused_and_nothing_is_kept(run, functions, message):
    with pytest.raises(UserError, match=message):
        api.measure(run.folder, **functions)
    assert not (run.folder / "computed.json").exists()


def test_an_analysis_prints_as_a_short_summary_and_gives_a_data_frame(grokked):
    assert len(repr(grokked)) < 1000
    assert f"by step {grokked.story.grokking_step:,}" in repr(grokked)
    table = grokked.to_dataframe()
    assert (table.index.tolist(), tuple(table.columns)) == (grokked.steps.tolist(), grokked.curve_names)
    assert table["restricted_loss"].tolist() == grokked.measures.restricted_loss.tolist()
