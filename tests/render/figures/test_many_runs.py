"""Figures of a sweep: what they plot, what they own up to, and the files that they make."""

import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from figure_faults import faults
from pypdf import PdfReader

from grokfilm.api import Choices, FigureOptions, UserError, figure, plot
from grokfilm.render.figures.catalogue import SWEEP_FIGURES
from grokfilm.render.figures.cohort import Cohort
from grokfilm.render.figures.export import SweepExporter
from grokfilm.render.figures.options import VENUES
from grokfilm.runs.grid import PAPER, Grid
from grokfilm.runs.origin import Logged
from grokfilm.story.recipes import Group, Member


@pytest.fixture(scope="module")
def member(grokked):
    """Makes variants of a real run, with test accuracy scaled by `level`."""
    real = Member.of(grokked)

    def variant(groks=500, last=1200, level=1.0, **stated):
        curves = {
            name: Logged(steps[steps <= last], ys[steps <= last]) for name, (steps, ys) in real.curves.items()
        }
        steps, accuracy = curves["test_accuracy"]
        curves["test_accuracy"] = Logged(steps, level * accuracy)
        story = replace(real.story, grokking_step=groks)
        return replace(real, stated={**real.stated, **stated}, last=last, curves=curves, story=story)

    return variant


@pytest.fixture(scope="module")
def folder(grokked, memorised, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    shutil.copytree(grokked.folder, folder / "one $ & two")
    shutil.copytree(memorised.folder, folder / "other")
    return folder


def drawn(members, name, **options):
    exporter = SweepExporter(Cohort(Path(), members, 0, FigureOptions(**options)))
    return None if exporter.obstacle(name) else exporter.draw(name)[0]


@pytest.mark.parametrize(
    "runs, median",
    [
        ([(300, 1200), (500, 1200), (None, 1200)], 500),
        ([(300, 1200), (500, 1200), (700, 1200), (None, 1200)], 600),
        ([(300, 1200), (None, 1200), (None, 1200)], None),
        ([(300, 1200), (None, 1200)], None),
        # The third might have grokked at 400 or at 900.
        ([(300, 1200), (500, 1200), (None, 350)], None),
    ],
)
def test_a_median_step_counts_the_runs_that_never_got_there(member, runs, median):
    assert Group({}, [member(*run) for run in runs]).median_step("grokking_step") == median


def test_the_median_holds_every_run_and_ends_with_the_shortest(member):
    members = [member(seed=0), member(None, level=0.2, seed=1), member(None, 600, 0.5, seed=2)]
    page = drawn(members, "test-accuracy")
    *hairlines, median = page.axes[0].lines
    assert median.get_xdata()[-1] == 600
    np.testing.assert_allclose(median.get_ydata(), members[2].curves["test_accuracy"].values)
    assert [line.get_xdata()[[0, -1]].tolist() for line in hairlines] == [[600, 1200]] * 2
    band = page.axes[0].collections[0].get_paths()[0].vertices
    at_end = band[band[:, 0] == 600, 1]
    assert (at_end.min(), at_end.max()) == pytest.approx(np.array([0.4, 2]) * median.get_ydata()[-1])
    assert "hairlines" in page.caption and "1 run failed or stopped" in page.caption


def test_a_run_that_never_groks_is_a_hollow_mark_at_its_last_step(member):
    steps = {0.1: [None, None, 900], 1.0: [300, 400, None]}
    members = [member(step, seed=i, weight_decay=wd) for wd in steps for i, step in enumerate(steps[wd])]
    page = drawn(members, "grokking")
    marks = [line for line in page.axes[0].lines if line.get_marker() == "o"]
    assert [(mark.get_ydata()[0], mark.get_markerfacecolor() == "#ffffff") for mark in marks] == [
        (step or 1200, step is None) for each in steps.values() for step in each
    ]
    assert [text.get_text() for text in page.axes[0].texts] == ["1/3", "2/3"]
    assert page.caption.endswith("is 400 (weight decay 1).")


def test_one_seed_at_two_lengths_is_not_two_seeds(member):
    def recipes(*members):
        return [len(group.members) for group in Cohort(Path(), members, 0, FigureOptions()).recipes]

    assert recipes(member(seed=0, steps=600), member(seed=1)) == [2]
    assert recipes(member(seed=0, steps=600), member(seed=0)) == [1, 1]


@pytest.mark.parametrize("name", SWEEP_FIGURES)
def test_every_figure_lays_itself_out(member, name):
    recipes = [(0.0, 0.003, "A"), (0.3, 0.003, "A"), (0.3, 0.003, "A much longer name"), (None, 1e-4, "B")]
    members = [
        member(None if seed else 400, 1200 - 200 * i, seed=seed, weight_decay=wd, lr=lr, method=method)
        for wd, lr, method in recipes
        for i, seed in enumerate([0, 1, 2**32 - 1])
    ]
    for width in (3.03, 6.75):
        assert faults(drawn(members, name, width=width)) == []
    assert (alone := drawn(members[:1], name, log_steps=True)) is None or faults(alone) == []


@pytest.mark.parametrize("name", [name for name in SWEEP_FIGURES if name != "methods"])
def test_three_by_three_settings_give_every_figure_within_a_column_of_the_page(member, name):
    grid = product((0.1, 1.0, 3.0), (1e-3, 3e-3, 1e-2), range(2))
    members = [member(300 + seed, seed=seed, weight_decay=wd, lr=lr) for wd, lr, seed in grid]
    page = drawn(members, name, width="column")
    assert page.get_figheight() <= VENUES["icml"].height
    assert faults(page) == []


def test_a_phase_diagram_has_each_seed_in_its_cell(member):
    steps = {
        (0.1, 1e-3): [None, None],
        (0.1, 1e-2): [900, 700],
        (1.0, 1e-3): [500, None],
        (1.0, 1e-2): [100, 300],
    }
    members = [
        member(step, seed=seed, weight_decay=wd, lr=lr)
        for (wd, lr), each in steps.items()
        for seed, step in enumerate(each)
    ]
    ax = drawn(members, "steps-diagram", against=("lr", "weight-decay")).axes[0]
    cells = {tuple(np.floor(text.get_position())): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): ">1,200", (1, 0): "800", (0, 1): ">850", (1, 1): "200"}
    hollow = np.concatenate([line.get_xydata() for line in ax.lines if line.get_markerfacecolor() == "none"])
    assert np.floor(hollow).tolist() == [[0, 0], [0, 0], [0, 1]]
    ax = drawn(members, "phase-diagram", against=("lr", "weight-decay")).axes[0]
    assert ax.get_xlabel() == "learning rate" and sum(len(line.get_xdata()) for line in ax.lines) == 8


@pytest.mark.parametrize("values, seeds", [(1, 100), (20, 5), (100, 1)])
def test_a_hundred_runs_fit_one_figure(member, values, seeds):
    members = [
        member(300 + i, seed=i, weight_decay=0.1 * (1 + v)) for v in range(values) for i in range(seeds)
    ]
    for name in ("test-accuracy", "grokking"):
        page = drawn(members, name)
        assert faults(page) == [] and "100 one-layer transformers" in page.caption


def test_a_folder_of_runs_gives_exact_repeatable_files(folder, grokked, tmp_path):
    results = figure(folder)
    names = [name for name in SWEEP_FIGURES if name not in ("methods", "phase-diagram", "steps-diagram")]
    files = [*(f"{name}.pdf" for name in names), "results.csv", "results.tex", "results-numbers.tex"]
    assert [result.path for result in results] == [folder / "figures" / file for file in files]
    for result, name in zip(results, names, strict=False):
        assert PdfReader(result.path).pages[0].mediabox.width == 72 * (
            6.75 if SWEEP_FIGURES[name].wide else 3.25
        )
    tex = (folder / "figures/captions/grokking.tex").read_text()
    assert tex.isascii() and tex.startswith(r"\newcommand{\grokCaptionSweepGrokking}")
    assert "1 grokked and 1 memorised only" in tex
    assert not any(result.made for result in figure(folder))
    assert figure(folder, "losses", out=tmp_path)[0].path.read_bytes() == results[1].path.read_bytes()

    one = FigureOptions(where=["modulus=31"])
    assert figure(folder, "losses", options=one, out=tmp_path)[0].made
    (dots,) = plot(folder, "frequencies", options=one).axes[0].collections
    assert tuple(dots.get_offsets()[:, 0]) == grokked.key_frequencies


def test_a_sweeps_runs_that_have_not_started_are_counted(grokked, tmp_path):
    grid = Grid({}).changed({name: getattr(grokked.settings, name) for name in PAPER} | {"seed": [0, 1]})
    grid.save(tmp_path)
    with pytest.raises(UserError, match="can be shown yet"):
        figure(tmp_path)
    shutil.copytree(grokked.folder, tmp_path / next(iter(grid.runs)))
    assert "no checkpoints to analyse: 1 more run." in plot(tmp_path, "accuracies").caption


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("clocks", {}, "clocks is a figure of one run"),
        ("groking", {}, "Did you mean 'grokking'"),
        ("losses", {"step": 3}, "step applies only to the figures of one run"),
        ("losses", {"against": "lr"}, "against applies only to these figures: methods, .*grokking"),
        ("grokking", {"against": "heads"}, "Unknown swept setting 'heads'"),
        ("grokking", {"against": "method"}, "do not differ in method"),
        ("grokking", {"baseline": "7"}, "Unknown baseline modulus '7'. Choose from: 23, 31"),
        ("phase-diagram", {}, "do not differ in two settings"),
        ("losses", {"note": "grokking: here"}, "a note on many runs must be a whole number"),
        ("losses", {"where": "lr"}, "such as lr=0.01"),
        ("losses", {"where": "lr=0.5"}, "No run in"),
        ("losses", {"between": (5000, 6000)}, "no run has two checkpoints"),
        ("frequencies", {"where": "modulus=23"}, "no run has key frequencies"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(folder, tmp_path, name, options, message):
    with pytest.raises(UserError, match=message):
        figure(folder, name, options=FigureOptions(**options), out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_one_run_and_many_refuse_each_others_options(folder, grokked):
    with pytest.raises(UserError, match="grokking is a figure of a sweep"):
        figure(grokked.folder, "grokking")
    with pytest.raises(UserError, match="sum applies only to the figures of one run"):
        figure(folder, choices=Choices(sum=(1, 2)))
