from dataclasses import replace
from pathlib import Path

import media
import numpy as np
import pytest
from hand_built import analysed, random_weights
from inspection import beat_times, layout_faults, longest_stillness, texts
from pptx import Presentation

from grokfilm.analysis.phases import Outcome
from grokfilm.api import UserError, VideoOptions
from grokfilm.api.compare import compare
from grokfilm.cli.app import main
from grokfilm.render.video import captions
from grokfilm.render.video.comparison import ComparisonRenderer
from grokfilm.render.video.frames import Painter
from grokfilm.runs.origin import Origin
from grokfilm.scenes.comparing.side_by_side import SideBySide
from grokfilm.training.settings import Settings

DRAFT = VideoOptions(voice="none", quality="draft", fps=5.0)
SMALL = Settings(modulus=11, d_model=8, heads=1, neurons=8, steps=900)


def noise(folder, checkpoints, **settings):
    settings = replace(SMALL, **settings)
    series = {step: random_weights(replace(settings, seed=step)) for step in checkpoints}
    return analysed(folder, settings, series)


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    """Imported, of another operation, with few checkpoints and a late start."""
    run = noise(tmp_path_factory.mktemp("sparse"), (100, 400, 900), operation="subtract")
    return replace(run, origin=Origin("theirs.pth", run.shapes, ("lr", "weight_decay", "seed")))


def variant(run, folder="other", outcome=None, **settings):
    """The same measures, as if under other settings or with another outcome."""
    story = replace(run.story, outcome=outcome or run.story.outcome)
    if story.outcome not in (Outcome.GROKKED, Outcome.NO_DELAY, Outcome.UNSEEN):
        story = replace(story, grokking_step=None)
    return replace(run, settings=replace(run.settings, **settings), story=story, folder=Path(folder))


def said(*runs, labels=(), options=DRAFT):
    beats = ComparisonRenderer(SideBySide(runs, labels), options).beats(["compare"])
    return {beat.name.partition(".")[2]: captions.shown(beat.words) for beat in beats}


def painter(*runs, labels=()):
    renderer = ComparisonRenderer(SideBySide(runs, labels), DRAFT)
    return Painter(renderer.shots(renderer.timeline(["compare"]))[0])


def shown(drawn, beat, share=0.9):
    return [text for text, *_ in texts(drawn.pose(drawn.shot.cues.beats[beat].part(share).start))]


def test_runs_are_named_by_what_differs_or_else_by_folder(grokked):
    def names(**settings):
        runs = variant(grokked, "old/run"), variant(grokked, "new/run", **settings)
        return [name.text for name in SideBySide(runs).names]

    assert names(weight_decay=0) == ["weight decay 1", "no weight decay"]
    assert names(lr=1e-5, seed=3) == ["learning rate 0.01, seed 0", "learning rate 0.00001, seed 3"]
    assert names(operation="multiply") == ["addition", "multiplication"]
    assert names(steps=5) == names(lr=1, seed=3, heads=2) == ["old/run", "new/run"]


def test_an_unknown_setting_is_neither_a_difference_nor_a_match(grokked):
    theirs = replace(variant(grokked, weight_decay=0, seed=5), origin=Origin("x.pth", {}, ("seed",)))
    words = said(grokked, theirs)
    assert words["setup"].endswith("They differ in weight decay.")
    assert words["lesson"].endswith("this shows no cause.")


@pytest.mark.parametrize(
    ("settings", "outcome", "lesson"),
    [
        ({"weight_decay": 0}, Outcome.MEMORISED, "only with weight decay. That is one seed."),
        ({"weight_decay": 0}, Outcome.GROKKED, "both runs learned the rule. That is one seed."),
        ({"weight_decay": 3}, Outcome.MEMORISED, "only the left run learned"),
        ({"weight_decay": 0, "lr": 1}, Outcome.MEMORISED, "cannot show which one matters"),
        ({"seed": 1}, Outcome.NO_DELAY, "is chance"),
    ],
)
def test_a_cause_is_named_only_if_the_runs_bear_it_out(grokked, settings, outcome, lesson):
    words = said(grokked, variant(grokked, outcome=outcome, **settings))["lesson"]
    assert lesson in words
    assert ("weight decay" in words) == ("weight decay" in lesson)


def test_a_run_that_stopped_before_the_other_grokked_proves_nothing(tmp_path, grokked):
    brief = noise(tmp_path, (0, 20), **vars(grokked.settings) | {"weight_decay": 0})
    lesson = said(grokked, brief)["lesson"]
    assert "might have got there too" in lesson
    assert "weight decay" not in lesson


def test_each_run_gets_its_own_verdict(grokked, memorised, sparse):
    words = said(memorised, grokked, sparse, variant(grokked, outcome=Outcome.UNSEEN))
    assert f"step 300. It gets {memorised.measures.test_accuracy[-1]:.0%} of" in words["verdict-1"]
    assert f"By step {grokked.story.grokking_step:,}," in words["verdict-2"]
    assert f"{sparse.measures.train_accuracy[-1]:.0%} of its training pairs" in words["verdict-3"]
    assert "too far apart" in words["verdict-4"]
    assert [beat for beat, text in words.items() if "has grokked" in text] == ["verdict-2"]
    assert "sum" not in " ".join(words.values())
    assert not {"inside", "clocks", "weights"} & set(said(memorised, variant(memorised, seed=1)))


@pytest.mark.parametrize("count", [2, 3, 4])
def test_text_is_legible_and_clear_of_other_text(grokked, memorised, sparse, count):
    runs = (grokked, sparse, memorised, variant(grokked, outcome=Outcome.NO_DELAY))[:count]
    drawn = painter(*runs, labels=("a long name, which needs both of its lines",) * count)
    times = beat_times(drawn.shot.cues)
    assert layout_faults(drawn, times) == {}
    assert min(size for time in times for _, size, _ in texts(drawn.pose(time))) >= 32


def test_it_opens_on_its_title_keeps_moving_and_ends_on_a_hold(grokked, memorised):
    drawn = painter(grokked, memorised)
    end = drawn.shot.cues.duration
    assert max(size for _, size, _ in texts(drawn.pose(0))) > 100
    assert longest_stillness(drawn, every=1)[0] < 4
    assert np.array_equal(drawn.frame(end - 0.3).copy(), painter(grokked, memorised).frame(end))


def test_a_run_that_is_not_at_the_counters_step_says_where_it_is(grokked, sparse):
    drawn, leap = painter(grokked, sparse), grokked.story.grokking_step
    held = sparse.steps[sparse.steps <= leap][-1]
    assert "starts at step 100" in shown(drawn, "fit", 0.3)
    assert {f"{leap:,}", f"as of step {held}"} <= set(shown(drawn, "verdict-1"))
    assert drawn.board.comparison.own_step(sparse)(leap) == held
    assert {"1,200", "ended at step 900"} <= set(shown(drawn, "lesson"))
    assert shown(drawn, "clocks").count("no clock") == 1


def test_a_label_stays_text(grokked, memorised):
    label = "{a|b} {{ seed }} <i>"
    assert said(grokked, memorised, labels=(label, "x"))["name-1"] == f"On the left, {label}."
    assert label in shown(painter(grokked, memorised, labels=(label, "x")), "lesson")


def test_the_words_can_be_edited(grokked, memorised, tmp_path, capsys):
    script = tmp_path / "words.txt"
    assert main(["compare", "--write-script", str(script)]) == 0
    script.write_text(
        script.read_text().replace(
            "[compare.verdict 5s if not grouped]", "[compare.verdict] Mod {{ modulus }}."
        )
    )
    words = said(grokked, memorised, options=replace(DRAFT, script=script))
    assert (words["verdict-1"][:7], words["verdict-2"][:7]) == ("Mod 31.", "Mod 23.")
    assert main(["compare", str(grokked.folder), str(memorised.folder), "--facts"]) == 0
    assert "the left run" in capsys.readouterr().out


def test_the_clip_is_made_again_when_any_run_changes(tmp_path):
    runs = noise(tmp_path / "one", (0, 10)).folder, noise(tmp_path / "two", (0, 10), seed=1).folder
    assert main(["compare", *map(str, runs), "--voice", "none", "--quality", "draft", "--fps", "5"]) == 0
    assert "On the right, seed 1." in [text for *_, text in media.subtitles(runs[0] / "videos/compare.srt")]
    assert not compare(*runs, options=DRAFT).made
    deck = compare(*runs, options=replace(DRAFT, format="pptx"), out=tmp_path).path
    assert "seed 0" in Presentation(deck).slides[0].notes_slide.notes_text_frame.text
    assert main(["analyse", str(runs[1]), "--sum", "1", "1"]) == 0
    assert compare(*runs, options=DRAFT).made


def test_mistakes_are_explained(grokked, memorised, tmp_path):
    two = grokked.folder, memorised.folder
    for runs, options, message in [
        (two[:1], {}, "two runs or more"),
        (two * 2, {}, "given twice"),
        ((two[0], noise(tmp_path, (900,)).folder), {}, "single checkpoint"),
        (two, {"labels": ["one"]}, "one label for each"),
        (two, {"labels": ["one", " "]}, "empty"),
        (two, {"labels": ["one", "long " * 40]}, "too long"),
        (two, {"labels": ["one", "衰"]}, "typeface has no"),
        (two, {"options": VideoOptions(duration=5)}, "do not apply"),
    ]:
        with pytest.raises(UserError, match=message):
            compare(*runs, **options)
