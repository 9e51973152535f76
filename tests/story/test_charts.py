"""The charts' sentences quote only what was measured, and a note finds its curve."""

import re

import lacking
import numpy as np
import pytest

from grokfilm.story.charts import CHARTS, charts_of
from grokfilm.story.curves import chart_of
from grokfilm.story.measures import MEASURES, measure_of
from grokfilm.story.notes import Note, notes_of


def steps_in(sentence):
    quoted = re.findall(r"steps? ([\d,]*\d)(?: and ([\d,]*\d))?", sentence)
    return {int(number.replace(",", "")) for pair in quoted for number in pair if number}


def test_a_finding_quotes_only_steps_that_its_curves_have_in_any_range(grokked):
    dice = np.random.default_rng(0)
    for _ in range(25):
        span = tuple(sorted(dice.integers(0, 1300, 2)))
        for name, entry in CHARTS.items():
            if not entry.obstacle(grokked, span):
                chart = entry.build(grokked, span)
                measured = {int(step) for curve in chart.curves for step in curve.steps}
                assert span[0] <= min(measured) and max(measured) <= span[1]
                assert steps_in(chart.finding) <= measured, (name, span, chart.finding)
    assert steps_in(charts_of(grokked)["progress"].finding)


def test_a_lone_checkpoint_with_no_step_is_given_none(tmp_path):
    charts = charts_of(lacking.no_split(tmp_path))
    assert {"accuracies", "losses", "progress"} <= charts.keys()
    assert not any(steps_in(chart.finding) for chart in charts.values())


def test_every_measure_of_grokfilms_has_an_entry(grokked):
    assert set(grokked.curve_names) <= MEASURES.keys()


@pytest.mark.parametrize(
    "name, values, scale",
    [
        ("top5_acc", [0, 0.9], "percent"),
        ("accumulated", [0, 7], "linear"),
        ("acceleration", [0.2, 0.9], "linear"),
        ("grad_norm", [1e-4, 3], "log"),
        ("cosine", [-1, 1e-4, 1], "linear"),
    ],
)
def test_a_users_measure_gets_a_scale_to_suit_its_values(name, values, scale):
    assert measure_of(name, np.array(values)).scale == scale


def test_a_note_points_at_the_test_curve_unless_it_names_another(grokked):
    curves = chart_of(grokked, ["train_loss", "test_loss"]).curves
    plain, named = notes_of(grokked, ["Train-Loss@1,000: a: b @ c", "start:  hello "])
    assert (plain, named) == (Note(0, "hello"), Note(1000, "a: b @ c", "train_loss"))
    assert plain.target(curves) == (curves[1], curves[1].values[0])
    assert named.target(curves)[0] is curves[0] and named.target(curves[1:]) is None
