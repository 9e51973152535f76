"""No label is small, cut off or on top of another, whatever the run and the width."""

from dataclasses import replace

import pytest
from figure_faults import faults

from grokfilm import api
from grokfilm.api.figures import FIGURES, FigureOptions, plot
from grokfilm.render.figures.options import VENUES


@pytest.mark.parametrize("width", [3.25, 6.75])
@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_lays_itself_out(grokked, name, width):
    figure = plot(grokked, name, options=FigureOptions(width=width))
    assert faults(figure) == []
    assert figure.get_figwidth() == width
    assert figure.get_figheight() <= VENUES["icml"].height


@pytest.mark.parametrize(
    "name, options",
    [
        ("four-panel", {"width": 2.5, "log_steps": True}),
        ("four-panel", {"venue": "neurips", "between": (0, 3)}),
        ("spectra-history", {"venue": "acl", "width": "column", "between": (40, 400), "log_steps": True}),
        ("table-strip", {"width": 2.5, "strip": range(0, 1200, 100)}),
        ("ablations", {"step": 0}),
        ("poster", {"venue": "ieee", "width": "column", "font": "venue"}),
        (
            "progress",
            {"note": ["0: start", "300: a few more words, which need two lines", "301: next", "end: last"]},
        ),
        ("vernier", {"step": 0, "theme": "dark"}),
    ],
)
def test_awkward_options_lay_themselves_out(grokked, name, options):
    assert faults(plot(grokked, name, options=FigureOptions(**options))) == []


def test_a_slide_has_large_text_and_fits_the_screen(grokked):
    figure = plot(grokked, "four-panel", options=FigureOptions(venue="slide"))
    assert faults(figure, least_points=12) == []
    assert figure.get_figwidth() == 12
    assert figure.get_figheight() < 7.5


@pytest.mark.parametrize("name", ["poster", "clocks-strip", "vernier", "wall-strip"])
def test_the_tallest_figures_fit_a_slide(grokked, name):
    figure = plot(grokked, name, venue="slide")
    assert figure.get_figheight() <= VENUES["slide"].height
    assert faults(figure) == []


@pytest.mark.parametrize(
    "name, height", [("losses", 1.5), ("losses", 4), ("four-panel", 2.9), ("plaids", 2), ("table", 4)]
)
def test_a_figure_has_exactly_the_height_asked_for(grokked, name, height):
    figure = plot(grokked, name, height=f"{height * 25.4}mm")
    assert figure.get_figheight() == pytest.approx(height)
    assert faults(figure) == []
    if name == "losses":
        assert figure.axes[0].get_position().height * height > height - 0.9


@pytest.mark.parametrize("options", [{}, {"width": 2.5}, {"log_steps": True}])
def test_each_phase_is_named_over_its_own_band(grokked, options):
    figure = plot(grokked, "losses", **options)
    figure.set_dpi(600)
    figure.draw_without_rendering()
    ax = figure.axes[0]
    assert len(ax.texts) == len(grokked.story.phases)
    for text, band in zip(ax.texts, ax.patches, strict=True):
        name, middle = text.get_window_extent(), band.get_window_extent().intervalx.mean()
        assert name.x0 - 1 <= middle <= name.x1 + 1


@pytest.mark.parametrize("count", [1, 8])
def test_any_number_of_clocks_fits(grokked, count):
    figure = plot(replace(grokked, clocks=tuple(range(1, count + 1))), "clocks")
    assert faults(figure) == []
    assert sum(bool(ax.collections) for ax in figure.axes) >= count


def test_an_even_modulus_with_two_checkpoints_fits(tmp_path):
    tiny = {"modulus": 8, "d_model": 8, "heads": 1, "neurons": 8, "steps": 2, "checkpoint_every": 2}
    api.train(tmp_path, device="cpu", **tiny)
    for name in ("poster", "logit-spectrum", "ablations", "plaid-shares", "table-strip"):
        assert faults(plot(tmp_path, name)) == [], name


def test_the_check_itself_finds_faults(grokked):
    figure = plot(grokked, "losses")
    figure.text(0.99, 0.5, "beyond", size=6)
    figure.text(0.5, 0.03, "intruder")
    figure.text(0.5, 0.5, "inside")
    assert {
        "'beyond' is small",
        "'beyond' is cut off",
        "'training step' touches 'intruder'",
        "'inside' covers a panel",
    } <= set(faults(figure))
