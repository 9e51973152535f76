"""What is drawn is what the analysis found."""

import re
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import ndimage

from grokfilm import api
from grokfilm.analysis import fourier
from grokfilm.analysis.evidence import evidence_at
from grokfilm.api.figures import FigureOptions, plot
from grokfilm.assets.theme import load_theme, ramp, rgb
from grokfilm.story.labels import short

THEME = load_theme("light")


def drawn(analysis, name, **options):
    return plot(analysis, name, options=FigureOptions(**options))


def curves(ax):
    return {line.get_label(): line for line in ax.lines if line.get_label()[:1].isalpha()}


def cells(ax, rows, columns):
    """A heatmap's colours, [row, column, RGB]. Each cell must be one flat block of pixels."""
    pixels = np.asarray(ax.images[0].get_array())
    blocks = pixels.reshape(rows, len(pixels) // rows, columns, -1, 3)
    assert (blocks == blocks[:, :1, :, :1]).all()
    return blocks[:, 0, :, 0] / 255


def shades(ax, rows, columns):
    """A heatmap's values from 0 to 1, read back from its colours."""
    return np.abs(cells(ax, rows, columns)[..., None, :] - ramp(THEME.positive)).sum(-1).argmin(-1) / 255


@pytest.mark.parametrize(
    "name, panel, measures",
    [
        ("accuracies", 0, {"training": "train_accuracy", "test": "test_accuracy"}),
        ("progress", 0, {"restricted": "restricted_loss", "excluded": "excluded_loss", "test": "test_loss"}),
        ("losses", 0, {"training": "train_loss", "test": "test_loss"}),
        ("lag", 0, {"lag": "lag"}),
        ("restricted", 0, {"restricted, test": "restricted_loss_test"}),
        ("restricted", 0, {"worst frequency removed": "worst_excluded_loss"}),
        ("four-panel", 2, {"embedding": "gini_embedding", "readout": "gini_neuron_logit"}),
        ("four-panel", 3, {"total": "sum_squared_weights"}),
    ],
)
def test_curves_are_the_measures_and_stay_inside_the_axes(grokked, name, panel, measures):
    ax = drawn(grokked, name).axes[panel]
    for label, measure in measures.items():
        steps, values = curves(ax)[label].get_data()
        assert np.array_equal(steps, grokked.steps)
        assert np.array_equal(values, getattr(grokked.measures, measure))
        assert ax.get_ylim()[0] <= values.min() and values.max() <= ax.get_ylim()[1]


def test_families_of_curves_are_named_for_their_columns(grokked):
    m = grokked.measures
    excluded, sharpness = (curves(drawn(grokked, name).axes[0]) for name in ("excluded", "sharpness"))
    matrices = {name: line for ax in drawn(grokked, "matrices").axes for name, line in curves(ax).items()}
    for i, k in enumerate(grokked.key_frequencies):
        assert np.array_equal(excluded[f"k = {k}"].get_ydata(), m.excluded_loss_by_frequency[:, k - 1])
        assert np.array_equal(sharpness[f"k = {k}"].get_ydata(), m.clock_sharpness[:, i])
    assert list(matrices) == list(grokked.shapes)
    total = np.nansum([line.get_ydata() for line in matrices.values()], axis=0)
    np.testing.assert_allclose(total, m.sum_squared_weights)


@pytest.mark.parametrize("name", ["progress", "restricted", "sharpness"])
def test_curves_differ_without_their_colours(grokked, name):
    lines = curves(drawn(grokked, name).axes[0]).values()
    assert len({(line.get_linewidth(), line.get_linestyle(), line.get_marker()) for line in lines}) == len(
        lines
    )


def test_only_boundaries_that_the_run_reached_are_ruled(grokked, memorised):
    for run in (grokked, memorised):
        ax = drawn(run, "losses").axes[0]
        ruled = [line.get_xdata()[0] for line in ax.lines if line.get_transform() == ax.get_xaxis_transform()]
        assert ruled == list(run.story.boundaries)
    ax = drawn(grokked, "losses").axes[0]
    assert [text.get_text() for text in ax.texts] == [phase.name for phase in grokked.story.phases]
    assert [patch.get_x() for patch in ax.patches] == [phase.start for phase in grokked.story.phases]


def test_a_range_of_steps_on_a_log_axis(grokked):
    figure = drawn(grokked, "losses", between=(0, 200), log_steps=True)
    ax = figure.axes[0]
    assert (ax.get_xscale(), ax.get_xlim()) == ("log", (1, 200))
    assert np.array_equal(curves(ax)["test"].get_xdata(), grokked.steps[1 : grokked.nearest(200) + 1])
    assert f"{short(grokked.measures.test_loss[grokked.nearest(200)])} at step 200" in figure.caption


def test_without_key_frequencies_progress_shows_and_says_less(memorised):
    figure = drawn(memorised, "progress")
    assert list(curves(figure.axes[0])) == ["training", "test"]
    assert "no key frequencies" in figure.caption


def test_spectra_at_a_step_and_through_training(grokked):
    index, m = grokked.nearest(100), grokked.measures
    spectra = m.spectrum_embedding, m.spectrum_neuron_logit
    for ax, norms in zip(drawn(grokked, "spectra", step=100).axes, spectra, strict=True):
        assert [bar.get_height() for bar in ax.patches] == norms[index].tolist()
    for ax, norms in zip(drawn(grokked, "spectra-history").axes, spectra, strict=False):
        columns = ax.images[0].get_array().shape[1]
        steps = np.linspace(0, grokked.steps[-1], columns)[1:-1:7] + 1e-6
        expected = norms[[grokked.nearest(step) for step in steps]].T[::-1] / norms.max()
        np.testing.assert_allclose(shades(ax, norms.shape[1], columns)[:, 1:-1:7], expected, atol=0.01)


def test_clocks_turn_clockwise_from_the_top_and_include_a_control(grokked):
    figure, p = plot(grokked.folder, "clocks", choices=api.Choices(sum=(3, 5))), grokked.modulus
    for ax, k in zip(figure.axes, grokked.clocks, strict=False):
        x, y = np.asarray(ax.collections[0].get_offsets()).T
        np.testing.assert_allclose(
            np.exp(1j * np.arctan2(x, y)), fourier.turns(grokked.arithmetic, [k])[0], atol=0.6
        )
        ring, star = (complex(*line.get_xydata()[0][::-1]) for line in ax.lines[1:])
        assert ring == pytest.approx(np.exp(2j * np.pi * k * 8 / p))
        assert abs(np.angle(star / ring)) < 0.6
    assert f"k = {grokked.control_frequency} (control)" in [text.get_text() for text in figure.texts]
    assert "3 + 5 = 8" in figure.caption


def test_a_strip_of_clocks_has_one_scale_and_counts_what_it_leaves_out(grokked):
    figure = drawn(grokked, "clocks-strip", strip=(0, "memorisation", "end"))
    frames = [ax for ax in figure.axes if ax.collections]
    assert len(frames) == 3 * (len(grokked.clocks) + 1)
    assert len({ax.get_xlim() for ax in frames}) == 1
    strays = re.search(r"dots, (\d+) fall", figure.caption)
    shown = sum(len(ax.collections[0].get_offsets()) for ax in frames)
    assert shown + int(strays[1] if strays else 0) == len(frames) * grokked.modulus


def test_the_vernier_adds_the_real_waves(grokked):
    rows = [ax for ax in drawn(grokked, "vernier").axes if ax.collections]
    stems = [[segment[1, 1] for segment in ax.collections[0].get_segments()] for ax in rows]
    np.testing.assert_allclose(stems, grokked.logit_waves(grokked.reference).cumsum(0))


@pytest.mark.parametrize("natural", [False, True])
def test_plaids_have_a_across_and_b_down(grokked, natural):
    p, index = grokked.modulus, grokked.nearest(100)
    figure = drawn(grokked, "plaids", step=100, natural_order=natural)
    for slot, plaid in enumerate(grokked.plaid_shades(grokked.neuron_inputs[index])):
        order = np.arange(p) if natural else grokked.plaid_order(slot)
        np.testing.assert_allclose(shades(figure.axes[slot], p, p), plaid[order][:, order].T, atol=0.01)
    assert ("sorted" in figure.caption) != natural


def test_a_plaids_shares_are_those_that_were_measured(grokked):
    texts = [text.get_text() for text in drawn(grokked, "plaid-shares").texts]
    shares = [int(text[:-1]) for text in texts if text.endswith("%")]
    neuron = next(int(text.split()[1]) for text in texts if text.startswith("neuron"))
    measured = 100 * grokked.measures.neuron_shares[grokked.reference, neuron]
    np.testing.assert_allclose([shares[0] + shares[1], *shares[2:4]], measured, atol=1.01)
    assert sum(shares) == pytest.approx(100, abs=2.5)


def test_the_table_tells_training_from_test_and_right_from_wrong(grokked):
    p, step = grokked.modulus, grokked.story.fitted_step
    grey = cells(drawn(grokked, "table", step=step).axes[0], p, p).transpose(1, 0, 2) @ [0.3, 0.59, 0.11]
    right, trained = grokked.measures.right[grokked.nearest(step)], grokked.trained
    (training,), (test,), (wrong,) = (
        np.unique(grey[kind]) for kind in (right & trained, right & ~trained, ~right)
    )
    assert training + 0.2 < test < wrong - 0.2


def test_the_filtered_tables_light_what_was_measured_and_say_at_which_step(grokked):
    p, index = grokked.modulus, grokked.nearest_sampled(150)
    figure, m = drawn(grokked, "filtered", step=150), grokked.measures
    measured = m.unaided_accuracy, m.filtered_accuracy, m.control_accuracy
    for ax, accuracy in zip(figure.axes, measured, strict=False):
        lit = np.isclose(cells(ax, p, p), rgb(THEME.test), atol=0.01).all(-1).T
        assert not lit[~grokked.unaided].any()
        assert lit[grokked.unaided].mean() == pytest.approx(accuracy[index])
    assert f"step {grokked.steps[index]}" in [text.get_text() for text in figure.texts]


def test_the_table_says_its_step(grokked):
    assert drawn(grokked, "table", step=100).axes[0].get_legend().get_title().get_text() == "step 100"


def test_the_wall_has_a_tile_for_every_neuron(grokked):
    pixels = np.asarray(drawn(grokked, "wall").axes[0].images[0].get_array())
    assert ndimage.label((pixels != 255).any(-1))[1] == grokked.architecture.neurons


def test_a_run_is_placed_between_the_clock_and_the_pizza(grokked):
    names = "gradient_symmetricity", "distance_irrelevance"
    for ax, name in zip(drawn(grokked, "clock-or-pizza").axes, names, strict=True):
        places = {label: line.get_xdata()[0] for label, line in curves(ax).items()}
        assert places["this run"] == grokked.curve(name).values[-1]
        assert (places["pizza"] > places["clock"]) == (name == "gradient_symmetricity")


def test_a_tall_bar_is_named_even_if_it_is_no_key_frequency(grokked):
    tallest = int(grokked.measures.spectrum_embedding[-1].argmax()) + 1
    others = tuple(k for k in grokked.key_frequencies if k != tallest)
    ax = drawn(replace(grokked, key_frequencies=others), "spectra").axes[0]
    assert {text.get_text(): text.get_color() for text in ax.texts}[str(tallest)] == THEME.muted


def test_the_histogram_counts_the_neurons_that_the_analysis_does(grokked):
    bars, m = drawn(grokked, "neurons").axes[0].patches, grokked.measures
    assert sum(bar.get_height() for bar in bars) == np.count_nonzero(m.neuron_frequency[-1])
    assert sum(bar.get_height() for bar in bars if bar.get_x() > 0.849) == m.single_frequency_neurons[-1]


def test_the_evidence_is_that_of_the_chosen_step(grokked):
    p, evidence = grokked.modulus, evidence_at(grokked, grokked.nearest(100))
    heads = drawn(grokked, "attention", step=100, natural_order=True).axes[:-1]
    np.testing.assert_allclose([shades(ax, p, p).T for ax in heads], evidence.attention, atol=0.01)
    dots = drawn(grokked, "ablations", step=100).axes[0].collections[1].get_offsets()
    assert dots.tolist() == [[k, loss] for k, loss in enumerate(evidence.loss_without.tolist(), 1)]
    norms = evidence.logit_spectrum
    read = shades(drawn(grokked, "logit-spectrum", step=100).axes[0], *norms.shape).T
    np.testing.assert_allclose(read, (np.log10(norms / norms.max()) / 3 + 1).clip(0), atol=0.01)


def test_drawing_on_the_users_axes(grokked):
    own = Figure(figsize=(10, 3))
    left, middle, right = own.subplots(1, 3)
    assert plot(grokked, "losses", ax=left) is own
    plot(grokked, "plaids", ax=right)
    own.draw_without_rendering()
    assert np.array_equal(curves(left)["test"].get_ydata(), grokked.measures.test_loss)
    assert own.get_size_inches().tolist() == [10, 3]
    assert middle.axison and not middle.has_data() and not right.axison
    assert len(right.child_axes) == len(grokked.neurons) + 1
    assert all(right.bbox.contains(*corner) for ax in right.child_axes for corner in ax.bbox.corners())


def test_axes_that_are_too_small_get_a_warning(grokked):
    with pytest.warns(UserWarning, match="too small for the figure") as caught:
        plot(grokked, "plaids", ax=Figure(figsize=(4, 1)).subplots())
    assert caught[0].filename == __file__


def test_global_settings_are_neither_changed_nor_obeyed(grokked):
    plain = drawn(grokked, "losses")._repr_png_()
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "axes.grid": True}):
        before = dict(matplotlib.rcParams)
        assert drawn(grokked, "losses")._repr_png_() == plain
        assert dict(matplotlib.rcParams) == before
