import av
import imageio.v3 as imageio
import media
import numpy as np
import pytest
from logged_runs import logged_run
from PIL import Image, ImageSequence
from pptx import Presentation
from scipy.io import wavfile

from grokfilm import api
from grokfilm.api import UserError, VideoOptions
from grokfilm.assets.theme import load_theme, rgb
from grokfilm.core.progress import Reporter


class Listener(Reporter):
    def __init__(self):
        self.notes, self.totals = [], {}

    def task(self, label, total, done=0):
        self.totals[label] = total
        return super().task(label, total, done)

    def note(self, message):
        self.notes.append(message)


def render(run, scene, out, reporter=None, **options):
    options = VideoOptions(**{"quality": "draft", "voice": "none"} | options)
    return api.render(run.folder, scene, options=options, out=out, reporter=reporter or Reporter())[0]


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_an_mp4_is_tagged_and_decodes_to_the_themes_colours(grokked, tmp_path, theme):
    out = tmp_path / "it's a: földer"
    path = render(
        grokked, "table-loop", out, theme=theme, quality="720p", duration=1, between=(900, 1200)
    ).path
    with av.open(path) as container:
        (stream,) = container.streams.video
        codec = stream.codec_context
        assert (codec.name, codec.profile, codec.pix_fmt) == ("h264", "High", "yuv420p")
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 1, 1)
        assert (stream.width, stream.height, stream.average_rate, stream.frames) == (1280, 720, 30, 30)
        assert not container.streams.audio
    content, frame, colours = path.read_bytes(), media.first_frame(path), load_theme(theme)
    assert content.index(b"moov") < content.index(b"mdat")
    assert np.abs(frame[5, 5] - 255 * rgb(colours.background)).max() <= 2.01
    for colour in colours.cell_colours()[:2]:
        assert (np.abs(frame - 255 * colour).max(2) <= 4).mean() > 0.02
    assert imageio.imread(path.with_suffix(".poster.png")).shape == (720, 1280, 3)


def test_without_a_voice_the_captions_remain(grokked, tmp_path):
    path = render(grokked, "task.title", tmp_path).path
    ((start, end, text),) = media.subtitles(path.with_suffix(".srt"))
    with av.open(path) as container:
        assert (len(container.streams.audio), len(container.streams.subtitles)) == (0, 1)
        assert 0 < start < 0.5 < end < container.duration / av.time_base
    assert text in path.with_suffix(".vtt").read_text()
    render(grokked, "task.title", tmp_path, burn_captions=True)
    assert sorted(file.suffix for file in tmp_path.glob("task*")) == [".json", ".mp4", ".png"]


def test_only_what_is_stale_is_made_again(grokked, tmp_path):
    theme = tmp_path / "mine.toml"

    def made(colour):
        theme.write_text(f'background = "{colour}"')
        return render(grokked, "spectrum-loop", tmp_path, theme=str(theme), duration=1).made

    assert [made("#102030"), made("#102030"), made("#302010")] == [True, False, True]
    assert np.abs(media.first_frame(tmp_path / "spectrum-loop.mp4")[5, 5] - [48, 32, 16]).max() <= 3
    (tmp_path / "spectrum-loop.mp4").unlink()
    assert made("#302010")


def test_a_gif_has_a_flat_background_and_even_delays(grokked, tmp_path):
    with Image.open(render(grokked, "clocks-loop", tmp_path, format="gif", duration=2).path) as gif:
        frames = [(np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
        assert gif.info["loop"] == 0
    assert [delay for _, delay in frames] == [80] * 25
    (margin,) = np.unique(np.array([frame[:, :20] for frame, _ in frames]).reshape(-1, 3), axis=0)
    assert np.abs(margin - 255 * rgb(load_theme().background)).max() <= 2


def test_a_gif_meets_its_budget_and_says_what_it_gave_up(grokked, tmp_path):
    def plaids(max_size, listener=None):
        return render(
            grokked, "plaids-loop", tmp_path, listener, format="gif", duration=1, max_size=max_size
        ).path

    budget, listener = plaids("5MB").stat().st_size // 2000, Listener()
    assert plaids(f"{budget}kB", listener).stat().st_size <= budget * 1000
    assert "colours (not 256)" in listener.notes[0]
    before = (tmp_path / "plaids-loop.gif").read_bytes()
    with pytest.raises(UserError, match="over the budget"):
        plaids("1kB")
    assert [file.read_bytes() for file in tmp_path.glob("[!.]*")] == [before]


def test_a_deck_has_a_chapter_a_slide(memorised, tmp_path):
    slides = Presentation(render(memorised, "film", tmp_path, format="pptx", fps=5).path).slides
    titles = ["Opening", "The task", "Training", "Memorisation", "The whole run"]
    assert [slide.shapes.title.text for slide in slides] == titles
    assert "Picture a clock with 23 hours." in slides[1].notes_slide.notes_text_frame.text
    clips = [
        {r.target_part.blob for r in s.part.rels.values() if r.reltype.endswith("video")} for s in slides
    ]
    assert len(set.union(*clips)) == 5
    assert all(slide.shapes[1].poster_frame.size == (640, 360) for slide in slides)


def test_a_log_alone_gives_a_film_and_one_reason_for_what_it_lacks(tmp_path):
    run, listener = api.analyse(logged_run(tmp_path / "run", groks=1500)), Listener()
    assert render(run, "film", tmp_path, listener, fps=5).made
    (note,) = listener.notes
    assert note.endswith("cleanup: the run has only a log.")


def test_one_changed_sentence_redraws_only_its_chapter(memorised, tmp_path):
    render(memorised, "film", tmp_path, fps=5)
    script, listener = api.write_script(tmp_path / "script.txt"), Listener()
    script.write_text(
        script.read_text().replace("[grokking.fit", "Now, at long last, we get to train it.\n[grokking.fit")
    )
    path = render(memorised, "film", tmp_path, listener, fps=5, script=script).path
    with av.open(path) as container:
        (chapter,) = (c for c in container.chapters() if c["metadata"]["title"] == "Training")
    # A chapter's mark runs from its first beat to the next chapter's, so it holds one whole join.
    frames = round((chapter["end"] - chapter["start"]) * chapter["time_base"] * 5)
    assert listener.totals["Drawing film"] == frames
    assert "at long last" in path.with_suffix(".srt").read_text()
    with pytest.raises(UserError, match="already exists"):
        api.write_script(script)


def test_recordings_set_the_length_and_are_levelled(grokked, tmp_path):
    folder = tmp_path / "my voice"
    folder.mkdir()
    with pytest.raises(UserError, match=r"no recording for opening\.title"):
        render(grokked, "opening.title", tmp_path, voice=str(folder))
    quiet_tone = np.pad(0.02 * np.sin(np.arange(9 * 44_100) / 20), 44_100)
    wavfile.write(folder / "opening.title.wav", 44_100, np.stack([quiet_tone] * 2, axis=1).astype(np.float32))
    path = render(grokked, "opening.title", tmp_path, voice=str(folder)).path
    sound, lines = media.sound(path), media.subtitles(path.with_suffix(".srt"))
    assert media.loudness(sound) == pytest.approx(-16, abs=0.5)
    assert len(lines) > 1
    span = lines[0][0], lines[-1][1]
    assert span[1] - span[0] > 9
    assert media.speech_edges(sound[0], *span) == pytest.approx(span, abs=len(lines) / 15)


@pytest.mark.parametrize(
    ("scene", "options", "message"),
    [
        ("cirkuit", {}, "Did you mean 'circuit'"),
        ("task", {"quality": "8k"}, "Unknown quality"),
        ("task", {"theme": "lite"}, "Did you mean 'light'"),
        ("task", {"voice": "bob"}, "Unknown voice"),
        ("task", {"voice": "missing.onnx"}, "no file missing.onnx"),
        ("task", {"fps": float("nan")}, "fps must be"),
        ("task", {"format": "gif", "fps": 30}, "must be one of 25"),
        ("task", {"max_size": "big"}, "like 3MB"),
        ("task", {"duration": 5}, "only to the silent loops"),
        ("film", {"format": "gif"}, "Choose a chapter"),
        ("overview", {"between": (5000, 6000)}, "not two checkpoints"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(grokked, tmp_path, scene, options, message):
    with pytest.raises(UserError, match=message):
        render(grokked, scene, tmp_path, **options)
    assert not list(tmp_path.iterdir())
