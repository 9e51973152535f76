"""The examples of docs/scenes.md, as a user would run them."""

import re
import runpy
from pathlib import Path

import av
import numpy as np
import pytest
from inspection import beat_times, layout_faults, painter, texts
from manim import tempconfig

from grokfilm import api

PAGE = (Path(__file__).parents[2] / "docs/scenes.md").read_text(encoding="utf-8")


def block(containing):
    (code,) = (code for code in re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL) if containing in code)
    return code


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(block("(Storyboard)"), encoding="utf-8")
    Path("mine.txt").write_text(block("[detour.train"), encoding="utf-8")


@pytest.mark.parametrize("aspect", ["16:9", "9:16"])
def test_the_tutorials_chapter_is_drawn_with_its_own_beats(grokked, mine, aspect):
    drawn = painter(grokked, "mine.py:Detour", script="mine.txt", aspect=aspect)
    beats = drawn.shot.cues.beats
    assert list(beats) == ["train", "point", "close"]
    assert layout_faults(drawn, beat_times(drawn.shot.cues)) == {}
    assert "worst" in [text for text, *_ in texts(drawn.pose(beats["point"].end - 0.1))]
    start, end = (drawn.board.view(time) for time in (beats["close"].start, beats["close"].end))
    assert start.zoom == 1 < end.zoom


def test_a_mistake_in_the_users_chapter_names_its_line(grokked, mine):
    with pytest.raises(api.UserError, match=r"mine.py, line 10: The script has no beat \[detour.train\]"):
        painter(grokked, "mine.py:Detour")
    Path("mine.py").write_text(
        block("(Storyboard)").replace("self.heading", "self.haeding"), encoding="utf-8"
    )
    with pytest.raises(api.UserError, match=r"line 11: AttributeError.*haeding"):
        painter(grokked, "mine.py:Detour", script="mine.txt")


def test_panels_and_a_chapter_play_in_a_plain_manim_scene(grokked, mine):
    Path("plain.py").write_text(block("(Scene)").replace('"output/run"', repr(str(grokked.folder))), "utf-8")
    with tempconfig({"pixel_width": 640, "pixel_height": 360, "frame_rate": 3, "disable_caching": True}):
        runpy.run_path("plain.py")["MyClock"]().render()
    (video,) = Path().glob("media/videos/*/*.mp4")
    with av.open(video) as container:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]
    assert len(frames) == 3 * (1 + 3 + 3)
    assert all(frame[0, 0].min() > 245 for frame in frames)
    assert (np.ptp(frames[11], axis=2) > 60).sum() > 300
    wall = painter(grokked, "wall-loop", theme="light", duration=3).frame(3 - 1 / 3)[..., :3]
    assert np.abs(frames[-1] - wall).mean() < 6
