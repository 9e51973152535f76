"""The user's names, logo, font, notes and chapters."""

import json
from pathlib import Path

import imageio.v3 as imageio
import matplotlib
import numpy as np
import pytest
from PIL import Image

from grokfilm import api
from grokfilm.api import UserError, VideoOptions
from grokfilm.assets.theme import load_theme
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.render.video.script import read_script
from grokfilm.story.facts import NO_RUN_YET

SERIF = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif.ttf")
CHAPTER = """
from manim import Square
from grokfilm.scenes.storyboard import Storyboard

class Detour(Storyboard):
    def construct(self):
        first, second = self.beats("first second")
        self.enter(Square(3, fill_opacity=1, color="{colour}"), second.first(), 0)
"""


def renderer(run, *names, **options):
    return VideoRenderer(run, VideoOptions(voice="none", quality="draft", **options), names=names)


def test_a_theme_finds_its_font_and_logo_beside_itself_and_options_go_over_it(tmp_path):
    (tmp_path / "serif.ttf").write_bytes(SERIF.read_bytes())
    Image.new("P", (40, 20)).save(tmp_path / "logo.png")
    path = tmp_path / "lab.toml"
    path.write_text('font = "serif.ttf"\nlogo = "logo.png"\nauthor = ["A", "B"]\ntitle = "Old"')
    theme = VideoOptions(theme=path, title="New").loaded_theme()
    assert theme.fonts == (tmp_path / "serif.ttf",) * 2
    assert (theme.credits.title, theme.credits.authors) == ("New", ("A", "B"))
    assert theme.credits.logo.pixels().shape == (20, 40, 4)
    path.write_text('font = "DejaVu Serif"')
    assert [file.name for file in load_theme(path).fonts] == ["DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('font = "DejaVu Serf"', "Did you mean 'DejaVu Serif'"),
        ('font = "lab.ttf"', "not a TrueType"),
        ('font = "gone.otf"', "no font file"),
        ("title = 3", "must be text"),
        (f'title = "{"x" * 101}"', "limit of 100"),
    ],
)
def test_a_mistake_in_a_theme_names_the_file(tmp_path, line, message):
    (tmp_path / "lab.ttf").write_text("<html>")
    (tmp_path / "lab.toml").write_text(line)
    with pytest.raises(UserError, match=f"lab.toml: .*{message}"):
        load_theme(tmp_path / "lab.toml")


def test_a_new_title_redraws_only_the_chapters_that_show_it(grokked):
    def keys(title):
        own = renderer(grokked, title=title)
        return {shot.scene: shot.key for shot in own.shots(own.timeline(["film"]))}

    one, other = keys("One"), keys("Another")
    assert {scene for scene in one if one[scene] != other[scene]} == {"opening", "summary"}


def test_notes_reach_the_scenes(grokked):
    (note,) = renderer(grokked, note="test_loss@1,000: <here>").staging.notes
    assert (note.step, note.text, note.measure) == (1000, "<here>", "test_loss")


def test_a_note_past_the_end_is_named(grokked):
    with pytest.raises(UserError, match="The note 'rate halved': step must be"):
        renderer(grokked, note="50000: rate halved")


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(CHAPTER.format(colour="#ff0000"))
    (tmp_path / "mine.txt").write_text(
        "[detour.first]\nOn {{ modulus }} hours.\n[detour.second 3s]\nA square."
    )
    return f"{tmp_path / 'mine.py'}:Detour", tmp_path / "mine.txt"


def test_a_chapter_of_ones_own_is_drawn_to_its_beats_and_again_when_it_is_edited(grokked, tmp_path, mine):
    def render(**options):
        return api.render(grokked, mine[0], script=mine[1], out=tmp_path, quality="draft", **options)[0]

    beats = json.loads(render(voice="none", fps=5).path.with_suffix(".beats.json").read_text())
    assert [(beat["beat"], beat["words"]) for beat in beats] == [
        ("detour.first", "On 31 hours."),
        ("detour.second", "A square."),
    ]
    assert np.array_equal(imageio.imread(render(format="png").path)[180, 320], [255, 0, 0])
    assert not render(format="png").made
    (tmp_path / "mine.py").write_text(CHAPTER.format(colour="#00ff00"))
    assert np.array_equal(imageio.imread(render(format="png").path)[180, 320], [0, 255, 0])


@pytest.mark.parametrize(
    ("after", "before"), [("task", "grokking"), ("logarithm", "clocks"), ((), "summary")]
)
def test_a_chapter_of_ones_own_takes_its_place_in_the_film(grokked, mine, after, before):
    film = renderer(grokked, chapter=mine[0], script=mine[1], after=after).timeline(["film"])
    scenes = [chapter.scene for chapter in film.chapters]
    assert scenes[scenes.index("detour") + 1] == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[detour.first]\nHi.", "add --chapter"),
        ("[clocks.zzzzzzzzzzzzzzzzzzzz]\nHi.", "writes out every beat"),
        ("[circuit.split]\nHi.", r"line 1: the film no longer has circuit\.split.*Delete this beat"),
    ],
)
def test_a_beat_that_no_scene_has_names_the_cure(tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        read_script(tmp_path / "mine.txt", NO_RUN_YET)
