"""Manim's own mobjects, the camera and layers, on a bare stage."""

import manim as mn
import numpy as np
import pytest

from grokfilm.core.layout import ASPECTS, Box
from grokfilm.scenes.engine.camera import BatchCamera
from grokfilm.scenes.engine.cues import Span
from grokfilm.scenes.engine.marks import PIXEL, Label
from grokfilm.scenes.engine.stage import Stage
from grokfilm.scenes.loading import manim_set_for

SECOND = Span(0, 1)
STOCK = {
    "square": lambda: mn.Square(3, fill_opacity=0.7, color=mn.RED, stroke_width=20),
    "arrow": lambda: mn.Arrow(2 * mn.LEFT, 2 * mn.UR, stroke_width=20),
    "formula": lambda: mn.MathTypst("a^2 + frac(b, 2)", font_size=200),
    "gradient": lambda: mn.Circle(2, fill_opacity=1).set_fill([mn.RED, mn.BLUE]),
    "image": lambda: mn.ImageMobject(np.full((4, 4, 3), 200, np.uint8)).scale_to_fit_width(3).rotate(0.4),
}


@pytest.fixture
def stage():
    return Stage(ASPECTS["16:9"])


def drawn(stage, time):
    camera = BatchCamera(pixel_width=480, pixel_height=270)
    camera.draw(stage.pose(time))
    return camera.pixel_array[..., :3].astype(float)


def seen(stage, time):
    """The box of all that is drawn, in the frame's places."""
    rows, columns = np.nonzero(drawn(stage, time).any(2))
    return Box.around(4 * (columns + 0.5 - 240 - 1j * (rows + 0.5 - 135)))


def assert_near(box, centre, width):
    assert box.centre == pytest.approx(centre, abs=6)
    assert box.width == pytest.approx(width, abs=10)


@pytest.mark.parametrize("name", STOCK)
def test_a_stock_mobject_is_moved_scaled_and_faded_as_manim_would(stage, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with manim_set_for(stage.frame):
        mobject = STOCK[name]()
    assert list(tmp_path.iterdir()) == []
    expected = mobject.copy().scale(0.5).move_to(np.array([400, -200, 0]) * PIXEL)
    for part, original in zip(expected.get_family(), mobject.get_family(), strict=True):
        if isinstance(part, mn.VMobject):
            part.stroke_width = original.stroke_width / 2
    camera = mn.Camera(pixel_width=480, pixel_height=270)
    camera.capture_mobjects([expected])
    stock = camera.pixel_array[..., :3]

    stage.add(mobject, -300)
    stage.move(mobject, SECOND, 400 - 200j, 0.5)
    stage.fade(Span(1, 2), 0.4, mobject)
    assert np.abs(drawn(stage, 1) - stock).sum() < 0.25 * stock.sum()
    assert drawn(stage, 2).sum() / drawn(stage, 1).sum() == pytest.approx(0.4, abs=0.08)


def test_things_are_placed_by_each_other_and_by_the_frame():
    stage = Stage(ASPECTS["9:16"])
    with manim_set_for(stage.frame):
        assert stage.box(stage.add(mn.Square().to_edge(mn.UP, buff=0))).top == pytest.approx(960)
    square = stage.add(mn.Square(200 * PIXEL), 300 + 100j)
    label = stage.add(Label("1", "#ffffff").next_to(square, mn.DOWN, buff=0))
    assert stage.box(label.write("1")).point(mn.UP) == pytest.approx(300, abs=1)
    upper, lower = stage.safe.split(1, 1, gap=0)
    assert (upper.bottom, lower.top, lower.width) == pytest.approx((0, 0, 972))
    stage.fit(square, SECOND, lower)
    assert_near(stage.box(square), lower.centre, lower.height)


def test_manims_animations_can_be_jumped_through(stage):
    square = mn.Square(200 * PIXEL)
    stage.play(mn.Create(square), Span(1, 2))
    stage.play(square.animate.shift(300 * PIXEL * mn.RIGHT), Span(3, 4))
    frames = {time: drawn(stage, time) for time in (0, 1.5, 2.5, 3.5, 5)}
    assert 0 == frames[0].sum() < frames[1.5].sum() < frames[2.5].sum()
    assert_near(seen(stage, 5), 300, 200)
    for time in (1.5, 5, 0, 3.5, 2.5):
        assert np.array_equal(drawn(stage, time), frames[time])


def test_the_camera_moves_the_scenery_and_not_what_is_pinned(stage):
    small, sign = (
        stage.add(mn.Square(50 * PIXEL, stroke_width=0, fill_opacity=1), 700),
        mn.Square(100 * PIXEL),
    )
    stage.look_at(SECOND, small, into=Box(-200, 400, 400))
    stage.fade(Span(1, 2), 0, small)
    stage.pin(stage.enter(sign, Span(1, 2), 500j - 60j))
    assert_near(seen(stage, 0), 700, 50)
    assert_near(seen(stage, 1), -200, 400)
    assert_near(seen(stage, 2), 440j, 100)


def test_a_layer_is_a_frame_of_its_own_and_costs_nothing_out_of_sight(stage):
    layer, calls = stage.layer(3000, 0.1), []
    with stage.inside(layer):
        square = stage.add(mn.Square(200 * PIXEL), 500)
        stage.drive(square, calls.append, lambda time: time)
    stage.look_at(SECOND, layer)
    assert (stage.pose(0), calls) == ([], [])
    assert_near(stage.box(square), 3050, 20)
    assert_near(seen(stage, 1), 500, 200)
