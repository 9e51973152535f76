import json
import shutil
import subprocess
import sys
from pathlib import Path

import av
import media
import pytest
from conftest import GROKS
from PIL import Image

from grokfilm.api import UserError
from grokfilm.cli.app import main
from grokfilm.core import system
from grokfilm.render.video.options import DEFAULT_VOICE
from grokfilm.render.video.voices import voice_files
from grokfilm.scenes.catalogue import CHAPTERS

FPS = 15
SMALL = [word for name, value in GROKS.items() for word in (f"--{name.replace('_', '-')}", str(value))]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A run taken from nothing to its files by the installed program."""
    try:
        voice_files(DEFAULT_VOICE)
    except UserError as error:
        pytest.skip(str(error))
    folder = tmp_path_factory.mktemp("made") / "run"
    command = [Path(sys.executable).with_name("grokfilm"), "make", folder, *SMALL, "--quality", "draft"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert [line.split()[0] for line in printed.splitlines()] == ["made"] * 4
    return folder


def test_make_leaves_a_film_that_decodes_whole(made):
    titles = [entry.title for name, entry in CHAPTERS.items() if not name.startswith("log")]
    with av.open(made / "videos/film.mp4") as film:
        audio, seconds = film.streams.audio[0], film.duration / av.time_base
        assert (audio.codec_context.name, audio.rate, audio.channels) == ("aac", 48_000, 2)
        assert len(film.streams.subtitles) == 1
        assert [c["metadata"]["title"] for c in film.chapters()] == titles
        times = [frame.time for frame in film.decode(video=0)]
    assert 300 <= seconds <= 420
    assert times == pytest.approx([i / FPS for i in range(round(seconds * FPS))], abs=1e-3)
    assert media.first_frame(made / "videos/film.mp4").max() > 200
    with Image.open(made / "videos/overview.gif") as gif:
        assert gif.n_frames * gif.info["duration"] == pytest.approx(15_000, abs=100)
    assert (made / "figures/progress.pdf").read_bytes().startswith(b"%PDF")


def test_the_sound_is_at_broadcast_level(made):
    sound = media.sound(made / "videos/film.mp4")
    assert media.loudness(sound) == pytest.approx(-16, abs=1)
    assert media.true_peak(sound) <= -1


@pytest.mark.parametrize("scene", ["film", "circuit"])
def test_each_caption_matches_its_speech_in_the_film_and_in_a_second_render(made, scene):
    assert main(["render", str(made), scene, "--quality", "draft"]) == 0
    sound, lines = media.sound(made / f"videos/{scene}.mp4")[0], media.subtitles(made / f"videos/{scene}.srt")
    assert lines[0][0] < 0.5
    for start, end, text in lines:
        assert 5 / 6 - 1e-3 <= end - start <= 7, text
        assert media.speech_edges(sound, start, end) == pytest.approx((start, end), abs=2 / FPS), text


def test_a_second_make_does_nothing_and_loads_nothing_heavy(made, tmp_path):
    moved = shutil.copytree(made, tmp_path / made.name)
    output = python(
        "import sys; from grokfilm.cli.app import main;"
        f"main(['make', {str(moved)!r}, '--quality', 'draft']);"
        "print({'torch', 'manim', 'matplotlib', 'piper', 'scipy'} & set(sys.modules))"
    )
    assert output.startswith("Nothing to do")
    assert output.endswith("set()\n")


def test_render_workers_never_import_torch():
    assert python("import sys, grokfilm.render.video.frames; print('torch' in sys.modules)") == "False\n"


def test_analyse_prints_a_summary_or_only_json(grokked, capsys):
    assert main(["analyse", str(grokked.folder)]) == 0
    assert ", ".join(map(str, grokked.key_frequencies)) in capsys.readouterr().out
    assert main(["analyse", str(grokked.folder), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [row["test_loss"] for row in report["checkpoints"]] == grokked.measures.test_loss.tolist()


def test_list_and_script_facts(grokked, capsys):
    assert main(["list", str(grokked.folder.parent)]) == main(["script", str(grokked.folder), "--facts"]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert f"{grokked.folder}: step 1,200 of 1,200, modulus 31" in output
    assert "pairs 961" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyse"], "Train one with: grokfilm train"),
        (["train", "--seed", "x"], "--seed"),
        (["train", "--sede", "1"], "--seed"),
        (["make", "--theme", "drak"], "Did you mean 'dark'"),
        (["make", "--voice", "nobody"], "Unknown voice"),
        (["make", "--script", "absent.txt"], "no file absent.txt"),
    ],
)
def test_a_mistake_gives_a_short_message_and_trains_nothing(tmp_path, capsys, arguments, message):
    assert main([arguments[0], str(tmp_path / "run"), *arguments[1:]]) == 1
    output = capsys.readouterr()
    assert message in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert not (tmp_path / "run").exists()


def test_a_broken_installation_is_found_before_training(tmp_path, capsys, monkeypatch):
    assert main(["doctor"]) == 0
    monkeypatch.setitem(sys.modules, "grokfilm.scenes.engine.marks", None)
    with pytest.raises(SystemExit):
        main(["doctor"])
    assert main(["make", str(tmp_path / "run"), "--voice", "none"]) == 1
    output = capsys.readouterr()
    assert "MISSING  Drawing" in output.out
    assert system.advice() in output.err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("manager", "user", "command"),
    [
        ("apt-get", 1000, "sudo apt-get update && sudo apt-get install -y"),
        ("dnf", 0, "dnf install -y"),
        ("brew", 501, "brew install"),
        (None, 0, "install pkg-config"),
    ],
)
def test_the_set_up_advice_suits_the_package_manager(monkeypatch, manager, user, command):
    monkeypatch.setattr(shutil, "which", lambda name: name if name == manager else None)
    monkeypatch.setattr("os.geteuid", lambda: user)
    assert "the Cairo headers" in system.missing()
    assert system.advice().startswith(command)
