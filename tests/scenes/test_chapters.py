import os
from itertools import pairwise
from pathlib import Path

import imageio.v3 as imageio
import numpy as np
import pytest
from hand_built import analysed, ideal_clock, random_weights
from inspection import beat_times, coverage, layout_faults, longest_stillness, painter, texts

from grokfilm import api
from grokfilm.scenes.catalogue import CHAPTERS, SCENES, scenes_in
from grokfilm.scenes.joins import LEAD_IN, LEAD_OUT
from grokfilm.story.labels import percent
from grokfilm.story.moments import Moments
from grokfilm.training.settings import Settings

FRAMES = Path(__file__).parent / "frames"
SPECIAL = ("log", "logarithm")
ADDING = [chapter for chapter in CHAPTERS if chapter not in SPECIAL]
KEYS = (5, 12, 14, 17, 20, 23, 27, 29)


def forming_clock(folder, p, count, operation="add", **choices):
    """A hand-built run that goes from noise to `count` clocks, the same on every machine."""
    settings = Settings(modulus=p, operation=operation, d_model=32, neurons=96, steps=12_000)
    noise, clock = random_weights(settings), ideal_clock(settings, KEYS[:count])
    series = {
        1000 * i: {
            name: np.float32(1 - i / 12) * noise[name] + np.float32(i / 12) * clock[name] for name in noise
        }
        for i in range(13)
    }
    return analysed(folder, settings, series, boundaries=(2000, 7000, 10_000), **choices)


@pytest.mark.parametrize("scene", [scene for scene in SCENES if scene not in SPECIAL])
def test_text_is_legible_and_clear_of_other_text(grokked, scene):
    drawn = painter(grokked, scene)
    assert layout_faults(drawn, beat_times(drawn.shot.cues)) == {}


@pytest.mark.parametrize(("p", "count"), [(59, 2), (60, 5), (127, 8)])
def test_layouts_hold_for_other_moduli_and_counts_of_clocks(tmp_path, p, count):
    run = forming_clock(tmp_path, p, count)
    assert run.clocks == KEYS[:count]
    for scene in [*scenes_in("film", run), "overview"]:
        drawn = painter(run, scene)
        assert layout_faults(drawn, beat_times(drawn.shot.cues)) == {}, scene


def test_a_run_that_only_memorised_gets_a_shorter_film_that_says_so(memorised):
    chapters = scenes_in("film", memorised)
    assert chapters == ["opening", "task", "grokking", "memorisation", "summary"]
    shown = set()
    for scene in [*chapters, "overview", "spectrum", "progress"]:
        drawn = painter(memorised, scene)
        times = beat_times(drawn.shot.cues)
        assert layout_faults(drawn, times) == {}, scene
        shown |= {text.lower() for time in times for text, *_ in texts(drawn.pose(time))}
    assert "memorised only" in shown
    assert not [
        text
        for text in shown
        if text.startswith(("grokking", "circuit", "cleanup", "restricted", "frequency", "unused"))
    ]
    with pytest.raises(api.UserError, match="memorised only"):
        scenes_in("circuit", memorised)


def test_burnt_in_captions_cover_nothing(grokked):
    drawn = painter(grokked, "memorisation", burn_captions=True)
    caption = drawn.shot.captions[1]
    assert caption.text.split("\n")[0] in [text for text, *_ in texts(drawn.pose(caption.start))]
    assert layout_faults(drawn, beat_times(drawn.shot.cues)) == {}


@pytest.mark.parametrize("scene", [*ADDING, "overview"])
def test_jumping_equals_playing(grokked, scene):
    played, jumped = painter(grokked, scene), painter(grokked, scene)
    times = np.linspace(0, played.shot.cues.duration, 25)
    frames = [played.frame(time).copy() for time in times]
    for index in np.random.default_rng(0).permutation(len(times)):
        assert np.array_equal(jumped.frame(times[index]), frames[index]), times[index]


@pytest.mark.parametrize("scene", ADDING)
def test_a_chapter_opens_under_its_name_keeps_moving_and_ends_on_a_hold(grokked, scene):
    drawn = painter(grokked, scene)
    end = drawn.shot.cues.duration
    name = "Grokking" if scene == "opening" else CHAPTERS[scene].title
    assert name in [text for text, *_ in texts(drawn.pose(0))]
    assert longest_stillness(drawn)[0] <= 4
    assert np.array_equal(drawn.frame(end - 0.3).copy(), drawn.frame(end))


@pytest.mark.parametrize("scene", ["opening", "grokking", "memorisation", "circuit", "cleanup", "overview"])
def test_the_replay_rests_only_on_stored_checkpoints(grokked, scene):
    board = painter(grokked, scene).board
    steps = np.array([board.step(time) for time in np.arange(0, board.cues.duration, 0.1)])
    held = steps[1:][np.diff(steps) == 0]
    assert len(set(steps)) > 20
    assert {*held, *(board.step(beat.end) for beat in board.cues.beats.values())} <= set(grokked.steps)
    board.hold_still()
    assert board.step(board.poster_time) in grokked.steps


def test_each_chapter_leads_out_to_the_frame_that_the_next_leads_in_from(grokked):
    chapters = [painter(grokked, scene) for scene in scenes_in("film", grokked)]
    for before, after in pairwise(chapters):
        last = before.frame(before.shot.cues.duration + LEAD_OUT).astype(int)
        assert (np.abs(last - after.frame(-LEAD_IN)).max(2) > 40).mean() < 0.001, after.shot.scene
        assert coverage(last) > 0.2


def test_the_map_shows_the_real_network_and_the_sum_flows_through_it(grokked):
    drawn = painter(grokked, "task")
    flow = drawn.shot.cues.beats["flow"]
    before, after = (
        {text for text, *_ in texts(drawn.pose(time))} for time in (flow.part(0.5).start, flow.end)
    )
    assert {"4 heads", "128 neurons", "64 values each", "31 answers", "ReLU"} <= before
    assert after - before == {str(grokked.answer)}


def test_the_experiment_shows_the_measured_accuracies(grokked):
    drawn, m, freeze = painter(grokked, "circuit"), grokked.measures, Moments(grokked).freeze
    measured = {"freeze": m.unaided_accuracy, "reveal": m.filtered_accuracy, "control": m.control_accuracy}
    for beat, accuracy in measured.items():
        end = drawn.shot.cues.beats[beat].end
        assert [text for text, *_ in texts(drawn.pose(end)) if "%" in text] == [percent(accuracy[freeze])]
        assert drawn.board.step(end) == grokked.steps[freeze]


def test_the_longest_credits_fit(grokked):
    credits = {"title": "A long title " * 7, "author": ["Some Name"] * 14, "affiliation": "A place, " * 13}
    for scene in ("opening", "summary"):
        drawn = painter(grokked, scene, **credits)
        assert layout_faults(drawn, [0, drawn.shot.cues.duration]) == {}


@pytest.fixture(scope="module")
def fixed_run(tmp_path_factory):
    # An ideal clock's neurons tie, and rounding would settle the choice differently on each machine.
    return forming_clock(tmp_path_factory.mktemp("fixed"), 59, 3, sum=(44, 35), neurons=range(0, 32, 4))


@pytest.mark.parametrize(
    ("scene", "beat", "theme"),
    [
        ("overview", None, "dark"),
        ("task", "flow", "dark"),
        ("clocks", "star", "light"),
        ("vernier", "add", "dark"),
    ],
)
def test_reference_frames(fixed_run, scene, beat, theme):
    """After a change that is meant, look at the new frames made by: UPDATE_FRAMES=1 make test"""
    drawn, stored = painter(fixed_run, scene, theme=theme), FRAMES / f"{scene}.png"
    frame = drawn.frame(drawn.shot.cues.beats.get(beat, drawn.board.whole).part(0.7).start)[..., :3]
    if os.environ.get("UPDATE_FRAMES"):
        imageio.imwrite(stored, frame)
    # Versions of Cairo smooth edges a little differently.
    assert (np.abs(frame.astype(int) - imageio.imread(stored)).max(2) > 40).mean() < 0.001
