"""The film cut to a length, in every shape."""

import json

import av
import numpy as np
import pytest
from inspection import beat_times, layout_faults
from PIL import Image

from grokfilm import api
from grokfilm.api import UserError, VideoOptions
from grokfilm.core.layout import ASPECTS
from grokfilm.render.video import captions
from grokfilm.render.video.frames import Painter
from grokfilm.render.video.length import SHORT_CUT
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.render.video.script import DEFAULT, english_beats
from grokfilm.story.language import in_language


def renderer(run, **options):
    return VideoRenderer(run, VideoOptions(voice="none", quality="draft", **options))


def faults(run, **options):
    own = renderer(run, **options)
    (shot,) = own.shots(own.timeline(["film"]))
    with in_language(own.language):
        return layout_faults(Painter(shot), beat_times(shot.cues))


def test_every_beat_of_the_script_has_a_rank():
    written = {name.removeprefix("short.") for name in english_beats(DEFAULT) if name.startswith("short.")}
    assert written == set(" ".join(SHORT_CUT).split())


@pytest.mark.parametrize("length", [20, 27.5, 45, 60, 90, 140])
def test_a_cut_lasts_as_long_as_asked_with_the_whole_story_at_the_usual_pace(grokked, length):
    own = renderer(grokked, length=length)
    timeline = own.timeline(["film"])
    assert timeline.frames == round(length * 15)
    (chapter,) = timeline.chapters
    assert {"hook", "fit", "leap", "clocks", "end"} <= set(chapter.beats)
    speaking = sum(caption.end - caption.start for caption in timeline.captions())
    assert speaking >= sum(captions.reading_time(beat.words) for beat in own.beats(["film"])) - 0.5
    assert speaking > 0.5 * length


def test_a_long_cut_keeps_the_films_own_chapters(grokked):
    whole = renderer(grokked).timeline(["film"])
    length = round(whole.seconds - 20)
    cut = renderer(grokked, length=length).timeline(["film"])
    assert cut.seconds == length
    assert (
        {"opening", "grokking", "summary"}
        < {c.scene for c in cut.chapters}
        < {c.scene for c in whole.chapters}
    )


def test_words_that_cannot_fit_are_refused_and_not_hurried(grokked, tmp_path):
    (tmp_path / "long.txt").write_text("[short.hook]\n" + "This goes on and on. " * 30)
    with pytest.raises(UserError, match="Raise --length"):
        renderer(grokked, length=20, script=tmp_path / "long.txt").timeline(["film"])


def test_a_run_that_only_memorised_is_not_said_to_grok(memorised):
    said = " ".join(captions.shown(beat.words) for beat in renderer(memorised, length=30).beats(["film"]))
    assert said.endswith("This time, it only memorised.")
    assert not any(word in said for word in ("grok", "uddenly", "clocks", "found the rule"))
    assert faults(memorised, length=30, aspect="1:1") == {}


@pytest.mark.parametrize("aspect", ASPECTS)
def test_text_is_large_and_clear_of_other_text_in_every_shape(grokked, tmp_path, aspect):
    Image.new("RGB", (300, 100), "red").save(tmp_path / "logo.png")
    longest = {
        "title": "A very long title " * 5,
        "author": ["A. Author"] * 12,
        "affiliation": "A long name " * 9,
    }
    assert faults(grokked, length=140, aspect=aspect, logo=tmp_path / "logo.png", **longest) == {}


def test_an_upright_cut_is_written_with_its_beats_times(grokked, tmp_path):
    options = {"length": 20, "aspect": "9:16", "quality": "draft", "fps": 5, "voice": "none"}
    (result,) = api.render(grokked, out=tmp_path, **options)
    with av.open(result.path) as container:
        frames = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
    assert (result.path.name, len(frames), frames[0].shape) == ("film-20s-9x16.mp4", 100, (640, 360))
    assert min((np.abs(frame.astype(int) - frame[0, 0]) > 8).mean() for frame in frames) > 0.01
    beats = json.loads(result.path.with_suffix(".beats.json").read_text(encoding="utf-8"))
    assert (beats[0]["beat"], beats[0]["start"], beats[-1]["end"]) == ("short.hook", 0, 20)
    assert not api.render(grokked, out=tmp_path, **options)[0].made


def test_a_length_that_cannot_be_filled_leaves_the_film_as_it_is(memorised):
    whole = renderer(memorised).timeline(["film"])
    assert renderer(memorised, length=1000).timeline(["film"]).frames == whole.frames
