"""Times grokfilm beside its baselines and goals: make bench [ARGS=RUN]

Without a run it first makes the default one from nothing, which takes most of the time. `steps.py` times
training.
"""

import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import torch
from steps import textbook_step
from timing import Row, command, in_turns, seconds, table

from grokfilm import api
from grokfilm.core.memory import claim_process
from grokfilm.runs.run import Run

CHECKPOINTS = 120


def length_of(video: Path) -> float:
    with av.open(video) as clip:
        return (clip.duration or 0) / av.time_base


def analysis_per_checkpoint(run: Run, scratch: Path) -> float:
    steps = run.steps[:: -max(len(run.steps) // CHECKPOINTS, 1)]
    with TemporaryDirectory(dir=scratch) as name:
        Run.create(Path(name), run.settings, run.task).with_weights(
            {step: run.weights(step) for step in steps}
        )
        return seconds(lambda: api.analyse(name)) / len(steps)


def film_row(run: Run, scratch: Path) -> Row:
    """The whole command, from start-up to the finished MP4. Only the analysis and the speech are cached."""
    for segments in run.folder.glob("cache/analysis/*/*/segments"):
        shutil.rmtree(segments)
    took = command("render", run.folder, "--out", scratch / "film").seconds
    length = length_of(scratch / "film/film.mp4")
    return "`render` of the film at 1080p", f"{took:.0f} s", f"{length / took:.1f}× real time", "4×"


def rows(folder: Path, scratch: Path) -> Iterator[Row]:
    is_new, made, run = not folder.exists(), command("make", folder), Run.open(folder)
    if is_new:
        length = length_of(folder / "videos/film.mp4")
        stages = made.stages()
        detail = f"{made.seconds:.0f} s and {made.megabytes:.0f} MB; the film lasts {length:.0f} s ({stages})"
        yield "`make` from nothing", detail, f"{made.seconds / length:.2f}×", "0.75×; 1× with AVX2 alone"

    idle, helped = in_turns(lambda: command("make", folder).seconds, lambda: command("--help").seconds)
    yield "`make`, nothing changed", "", f"{idle:.2f} s", "1 s"
    yield "`--help`", "", f"{helped:.2f} s", "0.3 s"
    # The longest chapter, so the most to draw again.
    (scratch / "script.txt").write_text(
        f"[circuit.delete]\nNow, slowly, delete all {scratch.stat().st_ino % 89 + 9} bars."
    )
    edited = command("render", folder, "--script", scratch / "script.txt", "--out", scratch)
    yield "`render`, one sentence changed", "", f"{edited.seconds:.1f} s", "20 s"

    textbook, analysis = in_turns(
        lambda: textbook_step(run.settings), lambda: analysis_per_checkpoint(run, scratch)
    )
    yield (
        "Analysing a checkpoint",
        f"{analysis * 1e3:.0f} ms",
        f"{analysis / textbook:.2f} textbook steps",
        "0.35",
    )
    yield film_row(run, scratch)


if __name__ == "__main__":
    claim_process()
    print(f"{platform.machine()}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    with TemporaryDirectory() as temporary:
        given = Path(sys.argv[1]) if sys.argv[1:] else Path(temporary, "run")
        table(("Work", "Measured", "Result", "Goal"), rows(given, Path(temporary)))
