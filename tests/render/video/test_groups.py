"""Comparisons of groups of seeds. Logs are the cheapest runs whose every step is known in advance."""

from dataclasses import replace

import media
import numpy as np
import pytest
from inspection import beat_times, layout_faults, longest_stillness, texts

from grokfilm import api
from grokfilm.cli.app import main
from grokfilm.render.video import captions
from grokfilm.render.video.comparison import ComparisonRenderer
from grokfilm.render.video.frames import Painter
from grokfilm.scenes.comparing.groups import Groups

DRAFT = api.VideoOptions(voice="none", quality="draft")
LAST = 2000


def write_log(folder, leap, method=None):
    """Test accuracy gets to 100% at `leap`, if that is before the end."""
    steps = np.arange(0, LAST + 1, 20)
    rows = np.transpose([steps, np.minimum(steps / 60, 1), np.clip(1 + (steps - leap) / 200, 0.01, 1)])
    folder.parent.mkdir(exist_ok=True)
    np.savetxt(
        log := folder.with_suffix(".csv"), rows, "%g", ",", header="step,train_acc,test_acc", comments=""
    )
    api.import_run(log, folder, method=method)
    return api.analyse(folder)


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    leaps = (500, 540, 600, 1000, 1120, 1400, 9000, 9020)
    return {leap: write_log(folder / f"at-{leap}", leap) for leap in leaps}


@pytest.fixture
def groups(logs):
    def of(labels=(), **methods):
        runs = [
            replace(logs[leap], method=method, folder=logs[leap].folder / method)
            for method, leaps in methods.items()
            for leap in leaps
        ]
        return Groups.of([runs], labels)

    return of


def said(comparison):
    beats = ComparisonRenderer(comparison, DRAFT).beats(["compare"])
    return {beat.name.partition(".")[2]: captions.shown(beat.words) for beat in beats}


def painter(comparison):
    renderer = ComparisonRenderer(comparison, DRAFT)
    return Painter(renderer.shots(renderer.timeline(["compare"]))[0])


@pytest.mark.parametrize(
    ("baseline", "method", "gain"),
    [
        (
            (1000, 1120, 1400),
            (500, 540, 600),
            "2.1 times sooner than AdamW. The two sets of seeds do not overlap.",
        ),
        ((540, 1120, 1400), (500, 600, 1000), "1.9 times sooner than AdamW. But their seeds overlap"),
        ((1400, 9000, 9020), (500, 540, 600), "at least 3.7 times sooner"),
        ((500,), (1000, 1120, 1400), "2.2 times later than AdamW. That rests on a single seed."),
        ((500, 600), (540,), "take about as long"),
        ((9000, 9020), (1400, 9000, 9020), "Too few runs generalised"),
    ],
)
def test_a_speed_up_is_claimed_only_as_far_as_the_seeds_bear_it_out(groups, baseline, method, gain):
    assert gain in said(groups(Grokfast=method, AdamW=baseline))["gain"]


def test_runs_that_never_got_there_are_counted(groups):
    comparison = groups(AdamW=(1400, 9000, 9020), Grokfast=(500, 540, 9000))
    words, drawn = said(comparison), painter(comparison)
    assert words["result-1"] == "AdamW: Of three runs, only one got there."
    assert words["result-2"].endswith("only two got there. The median is 540 steps.")
    shown = {text for text, *_ in texts(drawn.pose(drawn.shot.cues.duration))}
    assert {"1 of 3 generalised", "2 of 3 generalised · median step 540"} <= shown


def test_recordings_without_a_method_are_never_pooled(logs):
    runs = [replace(logs[leap], folder=logs[leap].folder / "run") for leap in (500, 1000)]
    assert Groups.of([runs]).names == ("at-500/run", "at-1000/run")
    with pytest.raises(api.UserError, match="same `method`"):
        Groups.of([list(logs.values())])


@pytest.mark.parametrize("count", [1, 2, 6])
def test_text_is_legible_and_the_picture_keeps_moving(groups, count):
    leaps = [(1000, 1120, 1400), (500, 540), (600,), (9000, 9020), (540, 9000), (500, 1400)][:count]
    labels = [f"{place} and a name that is as long as a name may be" for place in range(count)]
    drawn = painter(groups(labels if count > 2 else (), **{f"m{i}": each for i, each in enumerate(leaps)}))
    assert layout_faults(drawn, beat_times(drawn.shot.cues)) == {}
    assert longest_stillness(drawn, every=1)[0] <= 4


def test_a_folder_of_methods_becomes_a_clip(tmp_path):
    for method, leap in (("Grokfast", 500), ("Grokfast", 600), ("AdamW", 1000), ("AdamW", 1200)):
        write_log(tmp_path / "runs" / f"at-{leap}", leap, method)
    arguments = ["compare", str(tmp_path / "runs"), "--voice", "none", "--quality", "draft", "--fps", "5"]
    assert main(arguments) == 0
    lines = " ".join(text for *_, text in media.subtitles(tmp_path / "runs/videos/compare.srt"))
    assert "Grokfast generalises 2.0 times sooner than AdamW" in " ".join(lines.split())
    assert not api.compare(tmp_path / "runs", options=replace(DRAFT, fps=5.0)).made
    assert api.compare_facts(*sorted((tmp_path / "runs").glob("*0")))["grouped"]
    with pytest.raises(api.UserError, match="one label for each of the 2 groups"):
        api.compare(tmp_path / "runs", labels=["one"])


def test_a_folder_for_each_method_is_compared_as_figures_take_it(tmp_path):
    for method, leap in (("slow", 1000), ("quick", 500)):
        for seed in (0, 1):
            write_log(tmp_path / method / f"seed{seed}", leap + 20 * seed, method)
    by_method = api.compare_facts(tmp_path / "quick", tmp_path / "slow")
    assert api.compare_facts(tmp_path) == by_method
