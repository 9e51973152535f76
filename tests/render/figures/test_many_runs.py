"""Figures of a sweep: what they plot, what they own up to, and the files that they make."""

import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from grokfilm.api import Choices, FigureOptions, UserError, figure, plot
from grokfilm.render.figures.catalogue import SWEEP_FIGURES
from grokfilm.render.figures.cohort import Cohort, Group, Member
from grokfilm.render.figures.export import SweepExporter
from grokfilm.runs.grid import Grid

faults = runpy.run_path(str(Path(__file__).with_name("test_layout.py")))["faults"]


@pytest.fixture(scope="module")
def member(grokked):
    """Makes variants of a real run, with test accuracy scaled by `level`."""
    real = Member.of(grokked)

    def variant(groks=500, last=1200, level=1.0, **stated):
        kept = real.steps <= last
        curves = {name: values[kept] for name, values in real.curves.items()}
        curves["test_accuracy"] = level * curves["test_accuracy"]
        story = replace(real.story, grokking_step=groks)
        return replace(
            real, stated={**real.stated, **stated}, steps=real.steps[kept], curves=curves, story=story
        )

    return variant


@pytest.fixture(scope="module")
def folder(grokked, memorised, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    shutil.copytree(grokked.folder, folder / "one $ & two")
    shutil.copytree(memorised.folder, folder / "other")
    return folder


def drawn(members, name, **options):
    return SweepExporter(Cohort(Path(), members, 0, FigureOptions(**options))).draw(name)[0]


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
    np.testing.assert_allclose(median.get_ydata(), members[2].curves["test_accuracy"])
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
    assert page.caption.endswith("at step 400 (weight decay 1).")


def test_one_seed_at_two_lengths_is_not_two_seeds(member):
    def recipes(*members):
        return [len(group.members) for group in Cohort(Path(), members, 0, FigureOptions()).recipes]

    assert recipes(member(seed=0, steps=600), member(seed=1)) == [2]
    assert recipes(member(seed=0, steps=600), member(seed=0)) == [1, 1]


@pytest.mark.parametrize("name", SWEEP_FIGURES)
def test_every_figure_lays_itself_out(member, name):
    recipes = [(0.0, 0.003, "add"), (0.3, 0.003, "subtract"), (None, 1e-4, "add")]
    members = [
        member(None if seed else 400, 1200 - 200 * i, seed=seed, weight_decay=wd, lr=lr, operation=operation)
        for wd, lr, operation in recipes
        for i, seed in enumerate([0, 1, 2**32 - 1])
    ]
    for width in (3.03, 6.75):
        assert faults(drawn(members, name, width=width)) == []
    assert faults(drawn(members[:1], name, log_steps=True)) == []


def test_a_folder_of_runs_gives_exact_repeatable_files(folder, grokked, tmp_path):
    results = figure(folder)
    assert [result.path for result in results] == [folder / "figures" / f"{n}.pdf" for n in SWEEP_FIGURES]
    for result, entry in zip(results, SWEEP_FIGURES.values(), strict=True):
        assert PdfReader(result.path).pages[0].mediabox.width == 72 * (6.75 if entry.wide else 3.25)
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
    grid = Grid({}).changed({**vars(grokked.settings), "seed": [0, 1]})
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
        ("losses", {"against": "lr"}, "against applies only to these figures: grokking"),
        ("grokking", {"against": "heads"}, "Unknown swept setting 'heads'"),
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
