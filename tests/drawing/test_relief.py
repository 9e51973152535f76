import numpy as np
import pytest

from grokfilm.assets.theme import load_theme, ramp
from grokfilm.drawing.relief import Terrain, Viewpoint, palette_of

THEME = load_theme()
PALETTE = palette_of(ramp(THEME.negative), ramp(THEME.positive))


def test_seen_from_above_it_is_a_heatmap_with_a_across_and_b_down():
    values = np.random.default_rng(0).uniform(-0.9, 0.9, (5, 3))
    picture = Terrain(values, PALETTE).picture(600, 600, Viewpoint(tilt=0, turn=0))
    shades = PALETTE.land[np.rint((values + 1) / 2 * (len(PALETTE.land) - 1)).astype(int)]
    np.testing.assert_allclose(picture[100::200, 60::120, :3], 255 * shades.transpose(1, 0, 2), atol=6)
    assert (picture[1:-1, :, 3] == 255).all()


@pytest.mark.parametrize("view", [Viewpoint(), Viewpoint(0.6, 200), Viewpoint(1, -70, 3, (0.3, 0.65))])
def test_a_peak_is_drawn_where_it_is_projected(view):
    values = np.full((41, 41), -0.5)
    values[12, 27] = 1
    red, _, blue, _ = Terrain(values, PALETTE).picture(800, 500, view).astype(int).transpose(2, 0, 1)
    rows, columns = np.nonzero(red > blue + 60)
    tip = view.project(12.5 / 41, 27.5 / 41, 1) * view.side_in(800, 500)
    assert rows.min() == pytest.approx(250 - tip.imag, abs=6 * view.zoom)
    assert columns[rows.argmin()] == pytest.approx(400 + tip.real, abs=6 * view.zoom)


def test_it_fits_its_picture_however_it_is_turned():
    for turn in range(0, 360, 15):
        for width, height in ((300, 100), (200, 300)):
            view, pixels = Viewpoint(turn=turn), np.zeros((400, 400, 4), np.uint8)
            Terrain(np.ones((4, 4)), PALETTE).paint(pixels, view, 200 + 200j, view.side_in(width, height))
            rows, columns = np.nonzero(pixels[..., 3])
            reach = max(np.abs(columns - 199.5).max() / width, np.abs(rows - 199.5).max() / height)
            assert 0.35 < reach < 0.51, (turn, width)


def test_any_camera_and_any_values_stay_inside_the_picture():
    """The compiled loops do not check their bounds, so a guard row lies on each side."""
    rng = np.random.default_rng(1)
    for _ in range(200):
        values = rng.normal(0, rng.choice([0.3, 30]), rng.integers(1, 40, 2))
        values[0, 0] = rng.choice([np.nan, np.inf, -np.inf, 0])
        view = Viewpoint(
            rng.uniform(-0.2, 1.6), rng.uniform(-400, 400), rng.choice([0, 0.1, 1, 60]), rng.random(2)
        )
        pixels = np.zeros((42, 50, 4), np.uint8)
        centre, side = complex(*rng.normal(20, 40, 2)), rng.choice([0, 1e-3, 40, 900])
        Terrain(values, PALETTE, rng.uniform(-2, 1)).paint(pixels[1:-1], view, centre, side, rng.random())
        assert not pixels[[0, -1]].any()
