"""Runs that are nothing but their curves, for testing what is said of them."""

import csv
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from grokfilm.analysis.history import History
from grokfilm.analysis.phases import tell_story
from grokfilm.runs.origin import Logged

HARD_RUNS = Path(__file__).parents[2] / "shared" / "hard-runs"


def from_corners(last, every=10, pace=1.0, **corners):
    """Straight lines between (step, value) corners; losses are straight on a log scale."""
    steps = np.arange(0, last + 1, every)
    columns = {"step": steps}
    for name, points in corners.items():
        at, values = np.array(points, float).T
        is_loss = name.endswith("loss") and name != "test_loss"
        line = np.interp(steps / pace, at, np.log(values) if is_loss else values)
        columns[name] = np.exp(line) if is_loss else line
    return columns


def textbook(last=20_000, pace=1.0, every=10):
    return from_corners(
        last,
        every,
        pace,
        train_accuracy=[(0, 0), (200, 1)],
        train_loss=[(0, 4.7), (150, 1), (200, 0.02), (1500, 1e-7)],
        test_accuracy=[(0, 0), (200, 0.03), (7000, 0.1), (8000, 0.2), (10_000, 1)],
        test_loss=[
            (0, 4.7),
            (200, 15),
            (1500, 25),
            (3500, 20),
            (7000, 14),
            (9400, 2),
            (10_000, 1e-2),
            (10_500, 1e-5),
        ],
        restricted_loss=[(0, 4.7), (1500, 2.7), (7000, 0.4), (10_000, 1e-7)],
        excluded_loss=[(0, 4.7), (1500, 1e-4), (9000, 9)],
        sum_squared_weights=[(0, 1800), (200, 3600), (9000, 2000), (11_000, 1000)],
    )


def hard_run(name):
    if not HARD_RUNS.is_dir():
        pytest.skip("the curves of the hard runs are not here")
    with (HARD_RUNS / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {key: np.array([float(row[key] or "nan") for row in rows]) for key in rows[0]}


def kept(columns, which):
    return {name: values[which] for name, values in columns.items()}


def cut(columns, last):
    return kept(columns, columns["step"] <= last)


def thinned(columns, every):
    return kept(columns, columns["step"] % every == 0)


def as_logs(columns, *names):
    return {name: Logged(columns["step"].astype(int), columns[name]) for name in names}


class CurvesOnly:
    """As much of an `Analysis` as the claims about curves read. Any other claim is false for it."""

    origin, marks, modulus, reference = None, (), 31, -1

    def __init__(self, columns, logged=None, has_keys=True, has_rule=True, dated=True):
        self.steps = columns["step"].astype(int)
        measured = {name: values for name, values in columns.items() if np.isfinite(values).any()}
        self.measures = SimpleNamespace(**measured, clock_error_degrees=np.zeros((len(self.steps), 2)))
        self.history = History(self.steps, measured, logged or {}, dated=dated)
        self.story = tell_story(self.history, has_keys, has_rule=has_rule)
        self.key_frequencies = (1, 2) if has_keys else ()
        self.uses_every_frequency = False
        self._parts = {*measured, *(logged or {}), "logits", "split", *(["keys"] if has_keys else [])}

    def has(self, *needs):
        return self._parts.issuperset(needs)

    def curve(self, name):
        return self.history.record(name)

    def stated(self, setting):
        return {"weight_decay": 1.0}.get(setting)
