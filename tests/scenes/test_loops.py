"""The loops in every shape of frame, and the scenes outside the film, for runs of every kind."""

from dataclasses import replace

import numpy as np
import pytest
from hand_built import analysed, ideal_clock, random_weights
from inspection import beat_times, layout_faults, longest_stillness, painter, texts
from PIL import Image

from grokfilm import api
from grokfilm.core.layout import ASPECTS
from grokfilm.render.video import captions
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.scenes.catalogue import SCENES, scenes_in
from grokfilm.scenes.panels import Table
from grokfilm.story.labels import percent
from grokfilm.training.settings import Settings

LOOPS = [name for name, entry in SCENES.items() if entry.loop_seconds]


def faults(run, scene, **options):
    drawn = painter(run, scene, **options)
    times = (
        beat_times(drawn.shot.cues) if drawn.shot.cues.beats else np.linspace(0, drawn.shot.cues.duration, 5)
    )
    return layout_faults(drawn, times)


def last_words(run, scene, **options):
    drawn = painter(run, scene, **options)
    return [text for text, *_ in texts(drawn.pose(drawn.shot.cues.duration))]


def built(folder, keys=(), **settings):
    settings = Settings(d_model=48, neurons=120, steps=100, **settings)
    last = ideal_clock(settings, keys) if keys else random_weights(replace(settings, seed=1))
    return analysed(folder, settings, {0: random_weights(settings), 100: last})


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    folder, steps = tmp_path_factory.mktemp("logged"), np.arange(0, 2001, 20)
    columns = {
        "step": steps,
        "train_acc": np.minimum(steps / 100, 1),
        "test_acc": np.clip((steps - 900) / 300, 0, 1),
        "train_loss": np.exp(-steps / 150),
        "test_loss": np.where(steps < 1000, 8, 0.01),
        "grad_norm": np.sin(steps / 300),
    }
    np.savetxt(
        folder / "log.csv",
        np.transpose(list(columns.values())),
        "%g",
        ",",
        header=",".join(columns),
        comments="",
    )
    api.import_run(folder / "log.csv", folder / "run")
    return api.analyse(folder / "run")


@pytest.mark.parametrize("aspect", ASPECTS)
def test_every_loop_is_legible_in_every_shape(grokked, aspect):
    found = {loop: faults(grokked, loop, aspect=aspect) for loop in [*LOOPS, "curve-sharpness"]}
    assert {loop: each for loop, each in found.items() if each} == {}


@pytest.mark.parametrize(
    ("keys", "settings", "lacking"),
    [
        (range(1, 30, 3), {"modulus": 59}, []),
        (range(1, 7), {"modulus": 13}, []),
        ((3, 7), {"modulus": 32}, []),
        ((), {"modulus": 13, "operation": "divide"}, ["clocks-loop"]),
        ((), {"modulus": 13, "operation": "quadratic"}, ["clocks-loop", "spectrum-loop"]),
    ],
    ids=["ten clocks", "every frequency", "even modulus", "holes", "no ring"],
)
def test_other_runs_get_the_loops_that_suit_them(tmp_path, keys, settings, lacking):
    run = built(tmp_path, keys, **settings)
    assert [loop for loop in LOOPS if not SCENES[loop].suits(run)] == lacking
    for loop in set(LOOPS) - set(lacking):
        for aspect in ("16:9", "1:1"):
            assert faults(run, loop, aspect=aspect) == {}, (loop, aspect)
    if keys:
        assert faults(run, "maths") == {}
    table = Table(run)
    assert np.array_equal((table.lit == table.dark).all(2), ~run.arithmetic.present)


def test_a_shared_chart_keeps_its_own_title(grokked):
    assert "Clock sharpness" in last_words(grokked, "curve-sharpness")
    assert "Gini coefficient" in last_words(grokked, "curve-gini")


def test_a_log_alone_gets_curves_and_is_told_why_it_gets_no_more(logged):
    assert [loop for loop in LOOPS if SCENES[loop].suits(logged)] == ["overview", "curves-loop"]
    for aspect in ASPECTS:
        assert faults(logged, "overview", aspect=aspect) == {}
    assert not [words for words in last_words(logged, "overview") if "mod" in words]
    with pytest.raises(api.UserError, match="only a log"):
        scenes_in("wall-loop", logged)


def test_a_users_measure_is_a_loop_with_their_note(logged):
    words = last_words(logged, "curve-grad-norm", note=("1000: <b>{x}</b>",))
    assert {"grad_norm 0.37", "<b>{x}</b>", "−1"} <= set(words)
    with pytest.raises(api.UserError, match="curve-grad-norm"):
        painter(logged, "curve-grad-nrom")


@pytest.mark.parametrize("aspect", ["16:9", "1:1"])
def test_the_longest_credits_fit_a_loop(grokked, aspect, tmp_path):
    Image.new("RGBA", (300, 100), "red").save(tmp_path / "logo.png")
    credits = {"title": "A long title " * 7, "author": ("An Author " * 15,), "affiliation": "A place " * 14}
    for loop in ("overview", "wall-loop"):
        assert faults(grokked, loop, aspect=aspect, logo=tmp_path / "logo.png", **credits) == {}
    frame = painter(grokked, "table-loop", aspect=aspect, logo=tmp_path / "logo.png").frame(0)
    assert (frame[..., :3] == [255, 0, 0]).all(2).sum() > 500


def test_maths_shows_and_says_the_measured_shares(grokked):
    drawn = painter(grokked, "maths")
    beats = VideoRenderer(grokked, api.VideoOptions(voice="none")).beats(["maths"])
    said = {beat.name.partition(".")[2]: captions.shown(beat.words) for beat in beats}
    for name, beat in {
        **{name: name for name in grokked.explained},
        "products": "ridges",
        "logits": "fit",
    }.items():
        share, end = percent(grokked.explained[name]), drawn.shot.cues.beats[beat].end - 0.1
        assert f" {share} " in said[beat]
        assert f"explains {share}" in [text for text, *_ in texts(drawn.pose(end))]
    assert layout_faults(drawn, beat_times(drawn.shot.cues)) == {}
    assert longest_stillness(drawn, every=1)[0] <= 4
