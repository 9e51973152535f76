import re

import numpy as np
import pytest
import srt

from grokfilm import api
from grokfilm.api import UserError
from grokfilm.assets.theme import load_theme
from grokfilm.render.video import captions
from grokfilm.render.video.script import DEFAULT, read_script, words_of
from grokfilm.scenes.catalogue import scenes_in
from grokfilm.story import facts, speech
from grokfilm.story.moments import Moments


def transcript(run, path=None):
    beats = read_script(path, facts.facts_of(run))
    film = scenes_in("film", run)
    return {beat.name: captions.shown(beat.words) for beat in beats if beat.name.split(".")[0] in film}


def test_the_words_carry_the_runs_own_numbers(grokked):
    said, (a, b) = transcript(grokked), grokked.pair
    assert said["task.add"] == f"Start at {a}, and go forward by {b}."
    assert f"land on {(a + b) % 31}." in said["task.land"]
    assert f"repeats {Moments(grokked).lead_clock} times" in said["clocks.count"]
    assert f"By step {grokked.story.grokking_step:,}," in said["grokking.result"]


def test_no_number_is_typed_into_the_script():
    assert not re.search(r"\d", re.sub(r"(?m)^[#\[].*", "", DEFAULT.read_text()))


def test_clocks_that_the_model_does_not_use_are_not_said_to_settle(grokked):
    unused = api.analyse(grokked.folder, api.Choices(frequencies=(grokked.control_frequency,)))
    assert "stars settle" not in transcript(unused)["cleanup.inside"]


def test_a_run_that_did_not_grok_makes_no_such_claim(memorised):
    said = transcript(memorised)
    assert said["grokking.name"] == "In this run, the network only memorised."
    assert not re.search("grokking|circuit|excluded|learned to add|sheds", " ".join(said.values()))


@pytest.mark.parametrize(
    ("fact", "shown", "spoken"),
    [
        (speech.whole(11_250), "11,250", "eleven thousand two hundred and fifty"),
        (speech.loss(0.17), "0.2", "zero point two"),
        (speech.loss(12.7), "13", "thirteen"),
        (speech.loss(1.04e-7), "1×10⁻⁷", "1 times 10 to the minus 7"),
        (speech.percent(0.9996), "99.9%", "ninety-nine point nine percent"),
        (speech.listed([3, 14, 20]), "3, 14 and 20", "three, fourteen and twenty"),
    ],
)
def test_numbers_are_rounded_as_a_person_would_say_them(fact, shown, spoken):
    assert (captions.shown(words_of(fact)), captions.spoken(words_of(fact))) == (shown, spoken)


def test_an_edited_script_from_windows_changes_only_its_beats(grokked, tmp_path):
    text = "\ufeff# mine\r\n[task.clock 4s]\r\n“Voilà”: <b>{{ modulus }}</b> &\r\nmore.\r\n[task.add]\r\n"
    (tmp_path / "mine.txt").write_bytes(text.encode())
    changed = {"task.clock": "“Voilà”: <b>31</b> & more.", "task.add": ""}
    assert transcript(grokked, tmp_path / "mine.txt") == transcript(grokked) | changed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n[task.clok]\nHi.", "line 2: Unknown beat 'task.clok'. Did you mean 'task.clock'"),
        (
            "[task.add]\nHi.\n{% if not fitted %}{{ modulos }}{% endif %}",
            "line 3: Unknown placeholder 'modulos'",
        ),
        ("[task.add]\n\n{{ a.__class__ }}", "line 3: a script takes only"),
        ("[task.add]\n{% for x in a %}{% endfor %}", "line 2: a script takes only"),
        ("[task.add]\n{{ a ", "line 2: unexpected end"),
        ("[task.add]\nOne.\nStart at {a}.", "line 3: write a fact as"),
        ("[task.add]\n{{ grokked }}", "line 2: grokked is a yes or no"),
        ("Hello.\n[task.add]", "line 1: these words come before any beat"),
        ("[task.add]\n[task.add]", "line 2: task.add is already on line 1"),
        ("[task.add 900s]", "line 1: a beat lasts from"),
        ("[task.add]\n" + "word " * 700, "over the limit"),
    ],
)
def test_a_mistake_is_reported_with_its_line(grokked, tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        transcript(grokked, tmp_path / "mine.txt")


def test_captions_keep_every_word_and_fit_two_lines_and_seven_seconds():
    rng = np.random.default_rng(0)
    for _ in range(100):
        text = " ".join(
            "x" * rng.integers(1, 15) + rng.choice(["", ",", "."], p=[0.85, 0.08, 0.07])
            for _ in range(rng.integers(1, 90))
        )
        pace = rng.uniform(5, 20)
        pieces = captions.split(words_of(text), lambda words, pace=pace: len(captions.spoken(words)) / pace)
        lines = [captions.wrap(captions.shown(piece)) for piece in pieces]
        assert " ".join(line for caption in lines for line in caption) == text
        assert max(map(len, lines)) <= 2
        assert max(len(line) for caption in lines for line in caption) <= 42
        assert max(len(captions.spoken(piece)) for piece in pieces) / pace <= 7


def test_markup_in_captions_stays_text():
    lines = [captions.Caption(1, 2.5, "<i>a</i> & b --> c")]
    assert "&lt;i&gt;a&lt;/i&gt; &amp; b --&gt; c" in captions.as_vtt(lines)
    assert "00:00:01.000 --> 00:00:02.500" in captions.as_vtt(lines)
    (parsed,) = srt.parse(captions.as_srt(lines))
    assert "<i>" not in parsed.content
    assert parsed.content.replace("\u2060", "") == lines[0].text


def test_a_theme_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('base = "light"\ntest = "#AA0000"')
    assert (load_theme(path).test, load_theme(path).background) == ("#AA0000", load_theme("light").background)
    for text, message in (
        ('tset = "#aa0000"', "Did you mean 'test'"),
        ('test = "red"', "must be written like"),
    ):
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            load_theme(path)
