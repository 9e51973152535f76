"""A method against the baseline: what is pooled, the results table, and the user's own measures and marks."""

import csv
import math
import shutil
import subprocess
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from figure_faults import faults
from logged_runs import logged_run
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text

from grokfilm.api import UserError, figure, plot, results_table
from grokfilm.runs.origin import Mark
from grokfilm.story.estimates import estimate

ODD = "=cmd $x$ & <b>λ_1"
STEPS = {"Grokfast": [540, 480, 700], "AdamW": [1120, 1000, 1400], ODD: [900, None, None]}


@pytest.fixture(scope="module")
def methods(tmp_path_factory):
    folder = tmp_path_factory.mktemp("methods")
    for place, (method, steps) in enumerate(STEPS.items()):
        for seed, step in enumerate(steps):
            marks = [(300, "colour filter on")] if method == "Grokfast" else []
            logged_run(folder / f"m{place}" / f"seed{seed}", step, method=method, seed=seed, marks=marks)
    return folder


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_each_method_has_its_colour_its_name_and_its_own_median(methods):
    page = plot(methods, "methods")
    ax = page.axes[0]
    assert set(legend(ax)) == {*STEPS, "training"}
    lines = {line.get_label(): line for line in ax.lines if line.get_label() in STEPS}
    assert len({line.get_color() for line in lines.values()}) == 3
    for method, step in (("AdamW", 1120), ("Grokfast", 540)):
        steps, values = lines[method].get_data()
        assert steps[values >= 0.99][0] == step
    assert (
        "1,120 (AdamW) and 540 (Grokfast)" in page.caption and "2.1× (1.4 to 3.0 over seeds)" in page.caption
    )
    assert "“Grokfast: colour filter on” at step 300" in page.caption
    assert faults(page) == []


def test_recordings_with_no_method_are_never_pooled(tmp_path, notes):
    for place, step in enumerate([*STEPS["AdamW"], *STEPS["Grokfast"]]):
        logged_run(tmp_path / f"run{place}", step, lr=1e-3, weight_decay=1, seed=place % 3)
    page = plot(tmp_path, "test-accuracy", reporter=notes)
    assert sorted(legend(page.axes[0])) == [f"run{place}" for place in range(6)]
    assert "median" not in page.caption and "method=" in notes.said[0]
    assert results_table(tmp_path).to_dataframe()["runs"].tolist() == [1] * 6


def test_one_method_at_two_rates_is_two_recipes_and_a_confound_is_named(tmp_path):
    for place, (method, lr) in enumerate([("A", 0.1), ("A", 0.1), ("B", 0.2)]):
        logged_run(tmp_path / f"run{place}", 500, method=method, lr=lr)
    assert "The recipes also differ in learning rate." in results_table(tmp_path).caption
    logged_run(tmp_path / "another", 500, method="A", lr=0.2)
    assert results_table(tmp_path).to_dataframe()["runs"].tolist() == [2, 1, 1]


def test_against_method_and_another_baseline(methods):
    ax = plot(methods, "grokking", against="method", baseline="grokfast").axes[0]
    assert [label.get_text() for label in ax.get_xticklabels()][:2] == ["Grokfast", "AdamW"]
    rows = results_table(
        methods, baseline="Grokfast", where=["method=AdamW", "method=Grokfast"]
    ).to_dataframe()
    assert rows["speed_up"].tolist()[1] == pytest.approx(540 / 1120)
    with pytest.raises(UserError, match="Did you mean 'AdamW'"):
        results_table(methods, baseline="adam")


def test_the_table_gives_only_bounds_where_runs_never_got_there(methods, tmp_path):
    figure(methods, out=tmp_path, format="png", dpi=50)
    adamw, odd, grokfast = csv.DictReader((tmp_path / "results.csv").read_text(encoding="utf-8").splitlines())
    assert [grokfast[f"steps_to_generalise{end}"] for end in ("", "_low", "_high")] == ["540", "480", "700"]
    assert [float(grokfast[f"speed_up{end}"]) for end in ("", "_low", "_high")] == pytest.approx(
        [1120 / 540, 1000 / 700, 1400 / 480]
    )
    assert (adamw["speed_up"], adamw["steps_to_fit"]) == ("", "100")
    assert (odd["method"], odd["generalised"], odd["steps_to_generalise"]) == (f"'{ODD}", "1", "")
    assert (odd["steps_to_generalise_at_least"], odd["speed_up_at_most"]) == ("2000", "0.56")
    table = results_table(methods)
    assert ">2,000 [900, ∞]" in repr(table) and "<b>" not in table._repr_html_()
    assert (tmp_path / "grad-norm.png").exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_table_and_captions_compile_and_fit_a_column(methods, tmp_path):
    table = results_table(methods)
    figure(methods, "methods", out=tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,times}\setlength{\textwidth}{3.4in}"
        + rf"\input{{captions/methods}}{table.to_macros()}\begin{{document}}\sloppy"
        + r"\grokCaptionSweepMethods \grokCaptionSweepResults \grokSpeedUpGrokfast"
        + rf"\par\noindent\small{table.to_latex()}"
        + r"\end{document}",
        encoding="utf-8",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-800:]


def test_an_interval_holds_the_true_median_whichever_runs_were_cut_short():
    dice, held = np.random.default_rng(0), 0
    for _ in range(300):
        true, lasts = dice.lognormal(7, 0.5, 15).astype(int), dice.integers(1000, 4000, 15)
        whole = estimate([(step, 10**6) for step in true])
        cut = estimate(
            [(step if step <= last else None, last) for step, last in zip(true, lasts, strict=True)]
        )
        assert cut.median.least <= whole.median.exact == np.median(true) <= cut.median.most
        assert cut.interval.least <= whole.interval.least and whole.interval.most <= cut.interval.most
        held += whole.interval.least <= math.exp(7) <= whole.interval.most
    assert whole.confidence >= 0.95 and held / 300 == pytest.approx(whole.confidence, abs=0.03)


def test_a_log_alone_gets_its_curves_and_its_own_measure_everywhere(methods, tmp_path, notes):
    run = methods / "m0" / "seed0"
    results = figure(run, out=tmp_path, reporter=notes)
    assert [result.path.stem for result in results if result.path.suffix == ".pdf"] == [
        "accuracies",
        "losses",
        "progress",
        "grad-norm",
    ]
    assert any(note.endswith("poster: the run has only a log.") for note in notes.said)
    assert "\n2000,training,grad_norm" in (tmp_path / "curves.csv").read_text().replace(
        "afterwards", "training"
    )
    macros = (tmp_path / "numbers.tex").read_text()
    assert r"{\grokPeakGradNorm}{3.0}" in macros and r"{\grokModulus}{\textbf{??}}" in macros
    ax = plot(run, "grad_norm").axes[0]
    assert (ax.get_ylabel(), ax.get_yscale(), ax.lines[0].get_ydata()[0]) == ("grad_norm", "log", 3)
    with pytest.raises(UserError, match="Did you mean 'grad-norm'"):
        plot(run, "grad_nrm")


def test_marks_are_on_every_step_axis_and_a_note_points_at_its_curve(grokked):
    marked = replace(grokked, marks=[Mark(600, "weight decay off")])
    for name in ("four-panel", "spectra-history", "matrices"):
        axes = [ax for ax in plot(marked, name).axes if ax.get_xlabel() == "training step"]
        assert axes and all(any(list(line.get_xdata()) == [600, 600] for line in ax.lines) for ax in axes)
    assert "under weight decay 1" in plot(grokked, "weights").caption
    assert not any("weight decay 1" in plot(marked, name).caption for name in ("weights", "four-panel"))
    assert "weight decay 1" not in " ".join(text.get_text() for text in plot(marked, "poster").texts)

    page = plot(grokked, "four-panel", note="gini_embedding@300: $5 & up")
    (arrow,) = page.findobj(Annotation)
    tip = (arrow.axes.transAxes + arrow.axes.transData.inverted()).transform(arrow.xy)
    assert arrow.axes is page.axes[2] and arrow.get_text() == "$5 & up"
    assert tip == pytest.approx([300, grokked.measures.gini_embedding[grokked.nearest(300)]])


def test_american_spelling_leaves_the_users_words_alone(methods):
    page = plot(methods / "m0" / "seed0", "losses", spelling="american")
    words = " ".join([page.caption, *(text.get_text() for text in page.findobj(Text))])
    assert "memorization" in words and "colour filter on" in page.caption and "isation" not in words
    assert "generalis" not in results_table(methods, spelling="american").to_latex().lower()


def test_phase_bands_can_be_lines_or_left_out(grokked):
    lines, none = (plot(grokked, "losses", phases=choice) for choice in ("lines", False))
    assert not lines.axes[0].patches and len(lines.axes[0].texts) == len(grokked.story.phases)
    assert len(none.axes[0].lines) == 2 and not none.axes[0].texts and "phase" not in none.caption


@pytest.mark.parametrize("name", ["accuracies", "test-accuracy"])
def test_two_calls_on_one_axes_get_two_colours(methods, tmp_path, name):
    ax, short = Figure().subplots(), logged_run(tmp_path / "short", 400, last=600)
    for run in (methods / "m1", short):
        plot(run, name, ax=ax)
    handles = ax.get_legend().legend_handles
    assert len({line.get_color() for line in handles}) == 2
    assert [label.split(":")[0] for label in legend(ax)][:: len(handles) - 1] == ["AdamW", "short"]
    assert ax.get_xlim() == (0, 2000) and not ax.patches


def test_pyplot_shows_a_plot_and_not_the_figures_that_are_written(methods, tmp_path):
    figure(methods, "grokking", out=tmp_path)
    assert not plt.get_fignums()
    assert plot(methods, "grokking") is plt.gcf()
