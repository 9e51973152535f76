"""Files, paths and options as people really give them."""

import subprocess

import numpy as np
import pytest
from scipy.io import wavfile

from grokfilm import api
from grokfilm.api import FigureOptions, UserError, VideoOptions
from grokfilm.assets.theme import load_theme
from grokfilm.core.progress import Reporter
from grokfilm.render.video import captions, encoder, script, voices
from grokfilm.runs.grid import Grid
from grokfilm.runs.importers.pair_files import read_pairs
from grokfilm.story.facts import NO_RUN_YET, facts_of
from grokfilm.training.options import gather_options
from grokfilm.training.settings import Settings

TONE = (0.3 * np.sin(np.arange(8000) / 3)).astype(np.float32)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="it's [1] 100%: é.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def test_toml_from_a_word_processor(saved):
    text = "\ufeffOperation\u00a0=\u00a0“Subtract”\r\nSteps = 2e3\r\nlr = 3e−3 # it’s fast\r\n"
    assert Settings(**gather_options(saved(text), {})) == Settings(operation="subtract", steps=2000, lr=3e-3)
    assert [*Grid({}).changed(gather_options(saved("seed = [‘0 – 1’]"), {})).runs] == ["seed0", "seed1"]
    assert load_theme(saved("Base = „Light“")) == load_theme("light")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = 1\nlr = 0,003\n", "line 2.*in 'lr = 0,003'"),
        ("seed = 1\nSeed = 2", "sets seed twice"),
        ("SEDE = 1", "Did you mean 'seed'"),
        ("seed = " + "[" * 5000, "not valid TOML"),
        ("\r\n", "is empty"),
        ("steps = true", "steps must be"),
        ("lr = inf", "lr must be"),
        ("modulus = 509\nlayers = 4", "needs about 11.0 GB of memory"),
    ],
    ids=lambda text: text[:20],
)
def test_a_settings_files_mistake_is_named(saved, text, message):
    with pytest.raises(UserError, match=message):
        Settings(**gather_options(saved(text), {})).check_memory()


def test_options_from_python_equal_those_from_the_command_line(tmp_path):
    assert repr(Settings(seed=np.int64(3), steps=2e4, weight_decay=1)) == repr(Settings(seed=3))
    typed = VideoOptions(
        format="GIF", quality="4K", between=np.array([1, 5]), voice=tmp_path, script=str(tmp_path)
    )
    assert typed == VideoOptions("gif", quality="4k", between=(1, 5), voice=str(tmp_path), script=tmp_path)
    assert FigureOptions("PNG", "ICML", step=5e3) == FigureOptions("png", step=5000)
    for bad in ({"between": (1,)}, {"between": (1.5, 3)}, {"burn_captions": "no"}, {"max_size": "0MB"}):
        with pytest.raises(UserError, match=next(iter(bad))):
            VideoOptions("gif", **bad)


def test_a_tilde_is_the_home_folder(memorised, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert api.write_script("~/mine.txt") == tmp_path / "mine.txt"
    assert api.export(memorised.folder, out="~/last.pth").path == tmp_path / "last.pth"
    assert api.write_script("~draft.txt").resolve() == tmp_path / "~draft.txt"


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n10 5\n",
        '\ufeff"a";"b"\r\n"1";"2"\r\n\r\n"10";"5";;\r\n',
        ",a,b\n0,1,2\n1,10,5\n",
        "b\ta\tanswer\n2\t1\t3\n5\t10\t4\n",
        "# train\n1.000000000000000000e+00 2.000000000000000000e+00\n1.0e+01 5.0e+00\n",
        "[(1, 2),\n (10, 5)]",
    ],
)
def test_a_split_as_other_programs_save_it(saved, text):
    assert read_pairs(saved(text)).tolist() == [[1, 2], [10, 5]]


@pytest.mark.parametrize("row", ["3,", "3,nan", "3,4.5", "3,1e99", "a,b", "#REF!,4"])
def test_a_bad_row_of_a_split_is_named(saved, row):
    with pytest.raises(UserError, match=f"line 2: '{row}'"):
        read_pairs(saved(f"1,2\n{row}\n"))


def said(path):
    return {beat.name: captions.shown(beat.words) for beat in script.read_script(path, NO_RUN_YET)}


def test_a_script_from_a_word_processor(saved):
    text = "[Task.add\u00a03S]\x0b{%\u00a0if grokked\u00a0%}Cafe\u0301 hy\u00adphen\u200b\x00.{% endif %}\x1a"
    assert said(saved(text))["task.add"] == "Café hyphen."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{% if sum == “sum” %}{% endif %}", "line 2: .*a script takes only"),
        ("{{ not grokked }}", "a script takes only"),
        ("{{ lipsum }}", "Unknown placeholder"),
        ("{% include 'x' %}", "a script takes only"),
        ("{{ a|attr('__class__') }}", "a script takes only"),
        ("{{ " + "(" * 1000 + "a" + ")" * 1000 + " }}", "nested too deeply"),
        ("{%if a%}" * 150 + "{%endif%}" * 150, "nested too deeply"),
        ("{" + "long " * 20 + "|short}", "too long for a caption"),
    ],
    ids=lambda text: text[:20],
)
def test_what_a_script_cannot_do(saved, text, message):
    with pytest.raises(UserError, match=message):
        said(saved(f"[task.add]\n{text}"))


def test_a_film_has_a_longest_length(saved):
    with pytest.raises(UserError, match="the limit is 30"):
        said(saved("".join(f"[{name} 120s]\n" for name in list(said(None))[:15])))


def test_the_facts_known_before_training_are_those_of_a_run(grokked, memorised):
    for run in (grokked, memorised):
        kinds = {name: type(value) for name, value in facts_of(run).items()}
        assert kinds == {name: type(value) for name, value in NO_RUN_YET.items()}


@pytest.mark.parametrize(
    ("text", "message"),
    [("{{ modulos }}", "Did you mean 'modulus'"), ("時計", "no '時', for the beat task.add")],
)
def test_make_finds_a_scripts_mistake_before_training(saved, tmp_path, text, message):
    options = VideoOptions(script=saved(f"[task.add]\n{text}"), voice="none", burn_captions=True)
    with pytest.raises(UserError, match=message):
        api.make(tmp_path / "run", options=options, steps=1)
    assert not (tmp_path / "run").exists()


def test_make_hears_the_recordings_before_training(saved, tmp_path):
    class Stop(Reporter):
        def note(self, message):
            raise InterruptedError(message)

    words = {
        "task.title": "Always.",
        "task.add": "{% if grokked %}Maybe.{% endif %}",
        "clocks.count": "Maybe.",
    }
    own = saved("".join(f"[{name}]\n{words.get(name, '')}\n" for name in said(None)))
    options = VideoOptions(script=own, voice=tmp_path)
    for name, sound, error, message in (
        ("tsak.title.wav", TONE, UserError, r"for task.title\. Is tsak.title.wav meant for task.title"),
        ("Task title.wav", 0 * TONE, UserError, "is silent"),
        ("Task title.wav", TONE, InterruptedError, r"may need recordings for task.add, clocks.count\."),
    ):
        wavfile.write(tmp_path / name, 8000, sound)
        with pytest.raises(error, match=message):
            api.make(tmp_path / "run", options=options, reporter=Stop(), steps=1)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("ending", "rate", "channels"),
    [("WAV", 96_000, 6), ("mp3", 22_050, 1), ("m4a", 44_100, 2), ("opus", 48_000, 2), ("flac.flac", 8000, 1)],
)
def test_a_recording_keeps_its_length_and_pitch(tmp_path, ending, rate, channels):
    wavfile.write(tmp_path / "tone", 8000, TONE)
    form = ["-ar", str(rate), "-ac", str(channels), tmp_path / f"task_add.{ending}"]
    subprocess.run([encoder.binary(), "-v", "error", "-i", tmp_path / "tone", *form], check=True)
    heard = voices.Recordings(tmp_path).listen("task.add")
    seconds = len(heard) / encoder.SAMPLE_RATE
    assert seconds == pytest.approx(1, abs=0.06)
    assert np.abs(np.fft.rfft(heard)).argmax() / seconds == pytest.approx(8000 / 3 / 2 / np.pi, abs=2)


def test_braces_survive_in_an_mp4s_own_subtitles(saved):
    subtitles = saved(captions.as_srt([captions.Caption(0, 1, r"{y:i}<b>\N{\an8}")]), "in.srt")
    command = [
        encoder.binary(),
        "-v",
        "error",
        "-i",
        subtitles,
        "-map",
        "0",
        "-c:s",
        "mov_text",
        "-f",
        "data",
        "-",
    ]
    track = subprocess.run(command, check=True, capture_output=True).stdout
    assert rb"{y:i}<b>\N{\an8}" in track.replace("\u2060".encode(), b"")
