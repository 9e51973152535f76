import re
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from manim import LEFT, Camera, FadeIn

from grokfilm.api import UserError
from grokfilm.core.layout import grid, spread
from grokfilm.scenes import panels
from grokfilm.scenes.engine.camera import BatchCamera
from grokfilm.scenes.engine.marks import PIXEL, flat


def picture(camera_class, mobject):
    camera = camera_class(pixel_width=960, pixel_height=540)
    camera.capture_mobjects([mobject])
    return camera.pixel_array[..., :3].astype(int)


@pytest.mark.parametrize("name", panels.__all__)
def test_the_batch_camera_draws_what_manims_own_does(grokked, name):
    panel = getattr(panels, name)(grokked).scale(0.8).shift(0.3 * LEFT).show(207)
    fade = FadeIn(panel)
    fade.begin()
    fade.interpolate(0.6)
    ours, stock = picture(BatchCamera, panel), picture(Camera, panel)
    assert stock.any()
    assert np.abs(ours - stock).sum() < 0.2 * stock.sum()


@pytest.mark.parametrize("name", panels.__all__)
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


def test_the_documented_scene_renders_with_plain_manim(grokked, tmp_path):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "(Scene)" in block)
    (tmp_path / "mine.py").write_text(
        code.replace('"output/run"', repr(str(grokked.folder))), encoding="utf-8"
    )
    subprocess.run([sys.executable, "-m", "manim", "-ql", "--fps", "5", "mine.py"], cwd=tmp_path, check=True)
    (video,) = tmp_path.glob("media/videos/mine/*/*.mp4")
    with av.open(video) as container:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]
    colourful = (np.ptp(frames[-1], axis=2) > 60).sum()
    assert colourful > 500
    assert np.abs(frames[-1] - frames[len(frames) // 3]).max() > 100
