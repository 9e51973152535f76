from dataclasses import replace
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from manim import LEFT, Camera, FadeIn

from grokfilm.api import UserError
from grokfilm.assets.identity import find_font
from grokfilm.assets.theme import load_theme, rgb
from grokfilm.core.layout import Box, blocks, grid, spread
from grokfilm.scenes import panels
from grokfilm.scenes.engine.camera import BatchCamera
from grokfilm.scenes.engine.marks import PIXEL, flat
from grokfilm.scenes.engine.typeface import outline
from grokfilm.story.notes import Note

OF_A_RUN = [name for name in panels.__all__ if name != "Formula"]


def picture(camera_class, mobject):
    camera = camera_class(pixel_width=960, pixel_height=540)
    camera.capture_mobjects([mobject])
    return camera.pixel_array[..., :3].astype(int)


@pytest.mark.parametrize("name", OF_A_RUN)
def test_the_batch_camera_draws_what_manims_own_does(grokked, name):
    panel = getattr(panels, name)(grokked).scale(0.8).shift(0.3 * LEFT).show(207)
    fade = FadeIn(panel)
    fade.begin()
    fade.interpolate(0.6)
    ours, stock = picture(BatchCamera, panel), picture(Camera, panel)
    assert stock.any()
    assert np.abs(ours - stock).sum() < 0.2 * stock.sum()


@pytest.mark.parametrize("name", OF_A_RUN)
def test_a_panel_shows_a_step_wherever_it_has_been_moved(grokked, name):
    def make():
        return getattr(panels, name)(grokked)

    moved_first = make().scale(0.5, about_point=np.zeros(3)).shift(LEFT).copy().show(100)
    shown_first = make().show(100).scale(0.5, about_point=np.zeros(3)).shift(LEFT)
    np.testing.assert_allclose(moved_first.get_all_points(), shown_first.get_all_points(), atol=1e-6)


def test_a_clock_shows_the_analysis(grokked):
    clock, index = panels.Clock(grokked, side=500), grokked.reference
    drawn = np.array([flat(dot.get_center()) for dot in clock.dots]) / PIXEL
    measured = grokked.measures.clock_dots[index, clock.k - 1].astype(float)
    # Zero is at the top and the hand turns clockwise, so x and y swap.
    ratios = drawn / (measured[:, 1] + 1j * measured[:, 0])
    np.testing.assert_allclose(ratios, abs(ratios[0]), rtol=1e-4)


@pytest.mark.parametrize("panel", [panels.Clock, panels.Clocks])
def test_a_run_without_key_frequencies_has_no_clocks(memorised, panel):
    with pytest.raises(UserError, match="no clocks"):
        panel(memorised)


def test_printed_numbers_come_from_a_stored_checkpoint(grokked):
    assert panels.StepCounter(grokked).show(511.3).number.text == "500"
    label = (
        panels.Curves(grokked, measures=["sum_squared_weights"])
        .show(511.3)
        .traces["sum_squared_weights"]
        .label
    )
    assert label.text == f"total {grokked.measures.sum_squared_weights[grokked.nearest(500)]:,.0f}"


def test_spread_things_keep_apart_and_grids_fit():
    rng = np.random.default_rng(0)
    for count in range(1, 65):
        sizes = rng.uniform(1, 10, count)
        centres = spread(rng.normal(0, 200, count), sizes, -320, 320)
        edges = np.array(sorted(zip(centres - sizes / 2, centres + sizes / 2, strict=True))).ravel()
        assert (np.diff([-320, *edges, 320]) > -1e-9).all()
        side, places = grid(count, 1700, 800, caption=10)
        assert np.abs(places.real).max() + side / 2 <= 850 + 1e-9
        assert np.abs(places.imag).max() + side / 2 <= 400 + 1e-9
        for width, height in ((1700, 800), (800, 1700)):
            pitch, tiles = blocks(rng.integers(1, 90, count % 8 + 1).tolist(), width, height, caption=40)
            assert np.abs(tiles.real).max() + pitch / 2 <= width / 2 + 1e-6
            assert np.abs(tiles.imag).max() + pitch / 2 <= height / 2 + 1e-6


def test_a_formula_colours_its_terms_and_fits_its_width():
    theme = load_theme()
    formula = panels.Formula(
        theme, "cos(w {{a}}) + frac({{b : below}}, {{a}})", {"a": theme.first}, width=200
    )
    assert set(formula.terms) == {"a", "below"}
    np.testing.assert_allclose(formula.terms["a"].rgba[:3], rgb(theme.first), atol=1e-6)
    np.testing.assert_allclose(formula.terms["below"].rgba[:3], rgb(theme.ink), atol=1e-6)
    assert formula.width / PIXEL == pytest.approx(200, abs=1)
    # A capital is 0.683 of the size of this typeface.
    assert panels.Formula(theme, "T", size=100).height / PIXEL == pytest.approx(68, abs=2)
    with pytest.raises(UserError, match="Typst cannot set"):
        panels.Formula(theme, "frac(1")


def test_a_chart_gives_the_point_of_a_step_and_value_wherever_it_is(grokked):
    chart = panels.Curves(grokked, measures=["test_loss"], log_steps=True).scale(0.5).shift(LEFT)
    step, value = (series[20] for series in grokked.curve("test_loss"))
    chart.show(step)
    np.testing.assert_allclose(
        chart.traces["test_loss"].tip.get_center(), chart.point(step, value), atol=1e-6
    )
    with pytest.raises(UserError, match="test_loss"):
        panels.Curves(grokked, measures=["test_los"])


def test_notes_keep_apart_and_appear_only_after_their_step(grokked):
    notes = [Note(step, f"a note at {step}") for step in (0, 300, 320, 1200)]
    chart = panels.Curves(grokked).annotate([*notes, Note(50, "not here", "test_accuracy")])
    boxes = [chart.notes[note].box for note in chart.notes]
    assert list(chart.notes) == notes
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(
        Box(0, 1200, 600).holds(np.array([box.point((-1, -1)), box.point((1, 1))])).all() for box in boxes
    )
    assert [chart.show(299).notes[note].label.rgba[3] for note in notes[1:]] == [0, 0, 0]
    assert [chart.show(1200).notes[note].label.rgba[3] for note in notes] == [1, 1, 1, 1]


def test_the_wall_has_each_neuron_once_under_its_clock(grokked):
    wall = panels.Wall(grokked)
    assert len(set(wall.centres)) == grokked.settings.neurons
    for neuron, k in enumerate(grokked.measures.neuron_frequency[grokked.reference]):
        assert wall.groups[k if k in grokked.key_frequencies else 0].holds(np.array(wall.position(neuron)))
    unsorted = dict(zip(grokked.wall.neurons, wall.put_in_order(0).tiles.centres, strict=True))
    assert [unsorted[n] for n in range(len(unsorted))] == list(wall.centres)


def test_a_flooded_landscape_is_the_neuron_after_its_relu(grokked):
    land = panels.Landscape(grokked).flood(1)
    a, b = (np.indices((grokked.modulus,) * 2) + 0.5) / grokked.modulus
    active = grokked.plaids(grokked.reference)[land.slot][land.order][:, land.order]
    np.testing.assert_allclose(land.relief.terrain.height_at(a, b) * land.limit, active, atol=1e-4)


def test_text_uses_the_themes_font_and_borrows_what_that_lacks(grokked):
    other = Path(matplotlib.get_data_path()) / "fonts/ttf/cmr10.ttf"
    own, width = outline("1✓", fonts=(other, other))
    assert width == pytest.approx(outline("1", fonts=(other, other))[1] + outline("✓")[1])
    assert not np.array_equal(own, outline("1✓")[0])
    theme = replace(load_theme(), font=find_font(str(other), None, Path()))
    assert panels.StepCounter(grokked, theme).number.fonts == theme.fonts


def test_the_water_does_not_depend_on_the_order_of_drawing(grokked):
    early, late = (
        panels.Landscape(grokked).flood(0.5).show(100),
        panels.Landscape(grokked).show(100).flood(0.5),
    )
    assert early.relief.terrain.level == late.relief.terrain.level < 0
